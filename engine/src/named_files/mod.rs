//! Where a graph's images, meshes and tables come from.

mod geometries;
mod reads;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::Exec;

use self::geometries::Geometries;
pub(crate) use self::geometries::GeometryReader;
use self::reads::ReadLog;
pub(crate) use self::reads::{ImagePart, Reads};
use crate::file::folder_of;
use crate::image::{Decoding, Image, ImageFiles, Raster, RawSize, Sidecar};
use crate::{Digest, Error, Item, Result};

#[derive(Clone, Default)]
pub(crate) struct NamedFiles {
    pub folder: PathBuf,
    pub supplied: BTreeMap<String, Image>,
    images: Arc<ImageFiles>,
    geometries: Arc<Geometries>,
    log: Option<Arc<ReadLog>>,
}

impl NamedFiles {
    /// Those in the folder of this graph file or world file.
    pub fn beside(file: &Path) -> Self {
        Self { folder: folder_of(file).to_owned(), ..Self::default() }
    }

    pub fn raster(&self, path: &str, decoding: Decoding, exec: &Exec) -> Result<Arc<Raster>> {
        match self.supplied.get(path) {
            Some(supplied) => Ok(Arc::clone(&supplied.raster)),
            None => self.images.raster(self.file(path)?, decoding, exec),
        }
    }

    /// The file beside an image in which GDAL keeps a mask, a no-data value or a scale for it.
    pub fn sidecar(&self, path: &str, raw_size: RawSize) -> Option<Sidecar> {
        let file = self.file(path).ok().filter(|_| !self.supplied.contains_key(path))?;
        self.images.sidecar(file, raw_size)
    }

    /// The file that a path names, if there is none and the host has not supplied its pixels.
    pub fn missing(&self, path: &str) -> Option<PathBuf> {
        Some(self.folder.join(path)).filter(|it| !self.supplied.contains_key(path) && !it.exists())
    }

    pub fn has_read_files(&self) -> bool {
        !self.images.is_empty() || self.geometries.has_read()
    }

    /// Notices files that have changed. Until then, every cook sees them as they first were.
    pub fn refresh(&self) {
        self.images.refresh();
        self.geometries.refresh();
    }

    /// The content of an image, for a key.
    pub fn image_digest(&self, path: &str, raw_size: RawSize) -> Result<Digest> {
        match self.supplied.get(path) {
            Some(supplied) => Ok(supplied.digest),
            None => self.images.digest(self.file(path)?, raw_size),
        }
    }

    pub fn geometry(&self, path: &str) -> Result<Item> {
        let item = self.geometries.entry(self.folder.join(path))?.item.clone();
        self.note_geometry(path, &item);
        Ok(item)
    }

    /// The content of a mesh or a table, for a key.
    pub fn geometry_digest(&self, path: &str) -> Result<Digest> {
        Ok(self.geometries.entry(self.folder.join(path))?.digest())
    }

    pub fn read_geometries_with(&mut self, reader: GeometryReader) {
        self.geometries = Arc::new(Geometries::new(reader));
    }

    fn file(&self, path: &str) -> Result<PathBuf> {
        match path {
            "" => Err(Error::invalid("param \"path\" is empty; name an image file")),
            path => Ok(self.folder.join(path)),
        }
    }
}

impl fmt::Debug for NamedFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NamedFiles").field("folder", &self.folder).finish_non_exhaustive()
    }
}
