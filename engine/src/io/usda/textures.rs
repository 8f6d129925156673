//! The image files beside a USD file, which cannot hold them itself.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use crate::Result;
use crate::file::{Durability, cannot_write, write_whole};
use crate::io::Model;
use crate::io::materials::{Material, Slot};

const FOLDER: &str = "textures";

/// The images that a file refers to. Each is named by its content, so exports can share the folder.
#[derive(Default)]
pub(in crate::io) struct Textures {
    /// Whether there is a place to save them. If not, materials go without.
    has_folder: bool,
    /// The model and the place among its images, by path.
    files: BTreeMap<String, (Model, usize)>,
    /// By the address of the image's bytes, which the exporter keeps alive.
    paths: FxHashMap<usize, String>,
}

impl Textures {
    pub fn beside_a_file() -> Self {
        Self { has_folder: true, ..Self::default() }
    }

    /// The path, from the USD file, of the image behind a material's reference to a texture.
    pub(super) fn path(&mut self, model: &Model, reference: &Value) -> Option<String> {
        let place = image_of(model, reference).filter(|_| self.has_folder)?;
        let image = &model.materials().images[place];
        let path = self.paths.entry(image.bytes.as_ptr().addr()).or_insert_with(|| {
            let extension = if image.media_type == "image/png" { "png" } else { "jpg" };
            format!("{FOLDER}/{:032x}.{extension}", xxh3_128(&image.bytes))
        });
        self.files.insert(path.clone(), (model.clone(), place));
        Some(format!("./{path}"))
    }

    /// Writes the images, for a USD file in this folder.
    pub fn save(&self, folder: &Path) -> Result<()> {
        for (path, (model, place)) in &self.files {
            let textures = folder.join(FOLDER);
            fs::create_dir_all(&textures).map_err(|it| cannot_write(it).in_file(&textures))?;
            let bytes = &model.materials().images[*place].bytes;
            write_whole(&folder.join(path), Durability::Derived, |out| {
                std::io::Write::write_all(out, bytes).map_err(cannot_write)
            })?;
        }
        Ok(())
    }
}

/// Whether any of a material's textures is in a format that USD does not read.
pub(in crate::io) fn unreadable_textures(model: &Model, material: Material) -> bool {
    let mut references = Slot::ALL.into_iter().filter_map(|slot| material.texture(slot));
    references.any(|reference| image_of(model, reference).is_none())
}

/// The place of a texture's image, if USD can read it.
fn image_of(model: &Model, reference: &Value) -> Option<usize> {
    let materials = model.materials();
    let place =
        materials.textures.get(reference["index"].as_u64()? as usize)?["source"].as_u64()?;
    materials.images.get(place as usize)?.is_common().then_some(place as usize)
}
