//! The files that a model names: its buffers, textures and material libraries.
//!
//! Whatever is read here may end up in an export, so a stranger's model must not reach other files.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use pcg_kernels::Exec;

use super::Importer;
use crate::error::shortened;
use crate::file::{FileSource, folder_of, without_dots};
use crate::{Error, Result};

/// A file is held as bytes, as text, and as what was parsed or decoded from that.
const COPIES: f64 = 3.0;

/// Reads one model's files, which count against the limits together.
pub(super) struct ModelFolder<'a> {
    /// For the importer's limits.
    pub exec: Exec<'a>,
    source: &'a FileSource,
    outside_files: bool,
    model: &'a Path,
    bytes_held: Cell<f64>,
    /// The files that the model has named so far.
    pub named: RefCell<Vec<PathBuf>>,
}

impl<'a> ModelFolder<'a> {
    pub fn new(model: &'a Path, importer: &'a Importer) -> Self {
        Self {
            exec: importer.exec(),
            source: &importer.source,
            outside_files: importer.outside_files,
            model,
            bytes_held: Cell::new(0.0),
            named: RefCell::default(),
        }
    }

    /// The bytes of the model's own file.
    pub fn read_model(&self) -> Result<Vec<u8>> {
        self.read_file(self.model)
    }

    /// The bytes of a file that is named relative to the model, with either kind of slash.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.resolve(&name.replace('\\', "/"));
        self.named.borrow_mut().extend(path.iter().cloned());
        let bytes = path.and_then(|path| self.read_file(&path));
        bytes.map_err(|error| error.within(format_args!("it refers to {:?}", shortened(name))))
    }

    /// Checks that there is room for so many bytes, beside those that are held.
    pub fn admit(&self, bytes: f64) -> Result<()> {
        Ok(self.exec.admit_bytes(self.bytes_held.get() + bytes)?)
    }

    /// Checks and counts bytes that are about to be kept.
    pub fn hold(&self, bytes: f64) -> Result<()> {
        self.admit(bytes).map(|()| self.bytes_held.set(self.bytes_held.get() + bytes))
    }

    fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        let file = self.source.open(path)?;
        self.hold(file.len as f64 * COPIES)?;
        file.into_bytes()
    }

    fn resolve(&self, name: &str) -> Result<PathBuf> {
        let named_folder = Path::new(".").join(folder_of(self.model));
        if self.outside_files {
            return Ok(if is_absolute(name) { name.into() } else { named_folder.join(name) });
        }
        let folder = self.source.canonical(&named_folder)?;
        let named_folder = self.source.anchored(&named_folder)?;
        // The name is judged first, so that nothing outside is touched, nor its existence told.
        let path = without_dots(&if is_absolute(name) { name.into() } else { folder.join(name) });
        if path.starts_with(&folder) || path.starts_with(without_dots(&named_folder)) {
            let target = self.source.canonical(&path)?;
            if target.starts_with(&folder) {
                return Ok(target);
            }
        }
        Err(Error::invalid(
            "that is outside the model's folder; move it in, or pass --allow-outside-files",
        ))
    }
}

/// Whether a name starts at a root or a drive, on whichever system wrote it.
pub(super) fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..])
}
