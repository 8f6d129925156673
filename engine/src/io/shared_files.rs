//! The files that scenes refer to and do not hold: models and textures.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::{Format, Model};
use crate::file::{Durability, cannot_write, folder_of, write_whole};
use crate::world::paths::stem;
use crate::{Digest, Error, Result};

const MODELS: &str = "assets";
const TEXTURES: &str = "textures";

/// How many digits of its digest a model's name has.
const LEAST_DIGITS: usize = 16;

/// It is named by its content, so any number of exports, or of shards, can share its folder.
#[derive(Debug)]
pub(crate) struct SharedFile {
    /// In one of [`FOLDERS`](Self::FOLDERS), with `/`.
    pub path: String,
    /// The id that it is the model of.
    pub asset: Option<String>,
    pub bytes: Vec<u8>,
    pub digest: Digest,
}

impl SharedFile {
    pub const FOLDERS: [&str; 2] = [MODELS, TEXTURES];

    /// Whether a path is one that a file with this digest could have. No other is ever read or removed.
    pub fn fits(path: &str, digest: &str) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let Some((folder, file)) = path.split_once('/') else { return false };
        let Some((name, extension)) = file.split_once('.') else { return false };
        let digits = name.rsplit('-').next().unwrap_or(name);
        Self::FOLDERS.contains(&folder)
            && name.bytes().chain(extension.bytes()).all(is_plain)
            && digits.len() >= LEAST_DIGITS
            && digest.starts_with(digits)
    }

    pub fn save(&self, root: &Path) -> Result<()> {
        let path = root.join(&self.path);
        let folder = folder_of(&path);
        fs::create_dir_all(folder).map_err(|it| cannot_write(it).in_file(folder))?;
        write_whole(&path, Durability::Derived, |it| {
            it.write_all(&self.bytes).map_err(cannot_write)
        })
    }
}

/// Those of one scene. The default has no place for any.
#[derive(Default)]
pub(crate) struct SharedFiles {
    /// The way from the scene's folder to the one that has theirs.
    root: Option<&'static str>,
    files: BTreeMap<String, Arc<SharedFile>>,
}

impl SharedFiles {
    /// For a scene that has their folders beside it.
    pub fn beside() -> Self {
        Self { root: Some("./"), ..Self::default() }
    }

    /// For a scene in a folder that is beside theirs.
    pub fn above() -> Self {
        Self { root: Some("../"), ..Self::default() }
    }

    pub fn into_files(self) -> impl Iterator<Item = Arc<SharedFile>> {
        self.files.into_values()
    }

    /// The path of the image behind a material's reference to a texture, if it is a PNG or a JPEG and
    /// there is a place for it.
    pub(super) fn texture(&mut self, model: &Model, reference: &Value) -> Option<String> {
        let (root, place) = (self.root?, model.materials().common_image(reference)?);
        let files = model.files(&format!("image {place}"), || {
            let image = &model.materials().images[place];
            let extension = if image.media_type == "image/png" { "png" } else { "jpg" };
            let (digest, bytes) = (Digest(xxh3_128(&image.bytes)), image.bytes.clone());
            let path = format!("{TEXTURES}/{digest}.{extension}");
            Ok(vec![Arc::new(SharedFile { path, asset: None, bytes, digest })])
        });
        Some(format!("{root}{}", self.add(&files.ok()?).path))
    }

    /// The path of an asset's own file, and that file. It is written once for each `variant`.
    pub(super) fn model(
        &mut self,
        (id, model): (&str, &Model),
        (format, variant): (Format, bool),
        write: impl FnOnce(&mut Self, &mut Vec<u8>) -> Result<()>,
    ) -> Result<(String, Arc<SharedFile>)> {
        let fault = "shared models need a folder to go in; use Exporter::save";
        let root = self.root.ok_or_else(|| Error::invalid(fault))?;
        let files = model.files(&format!("{format} {variant} {id}"), || {
            let (mut textures, mut bytes) = (Self::above(), Vec::new());
            write(&mut textures, &mut bytes)?;
            let digest = Digest(xxh3_128(&bytes));
            let extension = if format == Format::Tscn { "tres" } else { format.extension() };
            let digits = &digest.to_string()[..LEAST_DIGITS];
            let path = format!("{MODELS}/{}-{digits}.{extension}", stem(id));
            let own = SharedFile { path, asset: Some(id.to_owned()), bytes, digest };
            Ok([Arc::new(own)].into_iter().chain(textures.into_files()).collect())
        })?;
        let own = self.add(&files);
        Ok((format!("{root}{}", own.path), own))
    }

    /// Returns the first, which refers to the others.
    fn add(&mut self, files: &[Arc<SharedFile>]) -> Arc<SharedFile> {
        self.files.extend(files.iter().map(|file| (file.path.clone(), Arc::clone(file))));
        Arc::clone(&files[0])
    }
}
