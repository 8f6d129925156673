//! The bytes of a document's files as they would be saved. The engine reads these in place of the disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pcg_engine::io::Importer;
use pcg_engine::{Graph, Registry, Watch};
use serde_json::Value;

use crate::{importing, json};

/// A larger file is only ever read by the engine.
const MOST_BYTES: u64 = 256 << 20;

pub type Bytes = Arc<[u8]>;

/// Every path is [real](super::paths::real).
#[derive(Clone, Default)]
pub struct Files {
    /// Each file that has been read, as it was before any edit. It is `None` if there was none.
    pub(super) unedited: BTreeMap<PathBuf, Option<Bytes>>,
    pub(super) edited: BTreeMap<PathBuf, Bytes>,
    pub(super) watch: Watch,
}

impl Files {
    /// A file's bytes, if it has been read and is there.
    pub(super) fn held(&self, path: &Path) -> Option<&Bytes> {
        self.edited.get(path).or_else(|| self.unedited.get(path)?.as_ref())
    }

    /// Reads a file, if there is one, and keeps it as it is now.
    pub(super) fn read(&mut self, path: &Path) -> Result<Option<Bytes>> {
        if !self.unedited.contains_key(path) {
            // Watching starts first, so that a write during the reading is not missed.
            self.watch.include([path.to_owned()]);
            self.unedited.insert(path.to_owned(), from_disk(path)?);
        }
        Ok(self.held(path).cloned())
    }

    pub(super) fn require(&mut self, path: &Path) -> Result<Bytes> {
        self.read(path)?.with_context(|| format!("there is no file {}", path.display()))
    }

    pub(super) fn write(&mut self, path: &Path, bytes: impl Into<Bytes>) -> Result<()> {
        let bytes = bytes.into();
        if self.read(path)?.as_ref() != Some(&bytes) {
            self.edited.insert(path.to_owned(), bytes);
        }
        Ok(())
    }

    /// A graph or a world that the engine has loaded.
    pub(super) fn json(&mut self, path: &Path) -> Result<Value> {
        json::parse_checked(&self.require(path)?)
    }

    /// A file that already says the same keeps its author's formatting.
    pub(super) fn write_json(&mut self, path: &Path, document: &Value) -> Result<()> {
        let held = self.read(path)?.and_then(|bytes| json::parse_checked(&bytes).ok());
        match held.as_ref() == Some(document) {
            true => Ok(()),
            false => self.write(path, json::print(document).into_bytes()),
        }
    }

    /// A path in a folder that no file has yet, such as `roads.csv` or `roads2.csv`.
    pub(super) fn fresh_path(&self, folder: &Path, stem: &str, extension: &str) -> PathBuf {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        let path = |stem: &str| folder.join(format!("{stem}.{extension}"));
        let is_taken = |stem: &str| path(stem).exists() || self.held(&path(stem)).is_some();
        path(&super::fresh_name(&stem.replace(|it| !is_plain(it), "_"), is_taken))
    }

    pub(super) fn importer(&self) -> Importer {
        let held = |path: &PathBuf| Some((path.clone(), Arc::clone(self.held(path)?)));
        importing::importer().overlay(self.unedited.keys().filter_map(held))
    }

    pub(super) fn graph(&self, path: &Path) -> pcg_engine::Result<Graph> {
        self.importer().load_graph(&Registry::builtin(), path)
    }
}

pub(super) fn from_disk(path: &Path) -> Result<Option<Bytes>> {
    let read = || {
        let metadata = match path.metadata() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            metadata => metadata?,
        };
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
        let mut bytes = Vec::new();
        File::open(path)?.read_to_end(&mut bytes)?;
        Ok(Some(bytes.into()))
    };
    read().with_context(|| path.display().to_string())
}
