//! Where a graph's images, meshes and tables come from.

mod geometries;
mod reads;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::Exec;
use rustc_hash::FxHashSet;

use self::geometries::Geometries;
pub(crate) use self::geometries::GeometryReader;
use self::reads::ReadLog;
pub(crate) use self::reads::{ImagePart, Reads};
use crate::file::{FileSource, Pattern};
use crate::image::{Decoding, Image, ImageFiles, Picture, RawSize, Sidecar};
use crate::map::Crs;
use crate::{Digest, Error, ErrorKind, Item, MapOrigin, Result};

#[derive(Clone, Default)]
pub(crate) struct NamedFiles {
    pub folder: PathBuf,
    pub supplied: BTreeMap<String, Image>,
    source: FileSource,
    map: Option<MapOrigin>,
    /// The files that a callback is known to have.
    found: Arc<Mutex<FxHashSet<PathBuf>>>,
    images: Arc<ImageFiles>,
    geometries: Arc<Geometries>,
    log: Option<Arc<ReadLog>>,
}

impl NamedFiles {
    /// `reader` reads from `source`.
    pub fn new(source: FileSource, reader: GeometryReader) -> Self {
        let mut files = Self::default();
        files.read_with(source, reader);
        files
    }

    pub fn source(&self) -> &FileSource {
        &self.source
    }

    pub fn map(&self) -> Option<&MapOrigin> {
        self.map.as_ref()
    }

    /// Meshes and tables are placed as they are read, so another origin forgets them.
    pub fn set_map(&mut self, map: Option<MapOrigin>) {
        if self.map != map {
            (self.map, self.geometries) = (map, Arc::new(self.geometries.emptied()));
        }
    }

    /// The reference system that an image states.
    pub fn image_crs(&self, path: &str, raw_size: RawSize) -> Result<Option<Crs>> {
        let georeference = match self.supplied.get(path) {
            Some(supplied) => supplied.raster.declared.georeference.clone(),
            None => self.images.georeference(self.file(path)?, raw_size)?,
        };
        georeference.map_or(Ok(None), |it| it.crs())
    }

    pub fn picture(&self, path: &str, decoding: Decoding, exec: &Exec) -> Result<Picture> {
        match self.supplied.get(path) {
            Some(supplied) => Ok(Picture::Whole(Arc::clone(&supplied.raster))),
            None => self.images.picture(self.file(path)?, decoding, exec),
        }
    }

    /// The pixels of a file, outside any cook.
    pub fn decoded(&self, path: &str, decoding: Decoding) -> Result<Image> {
        let (file, exec) = (self.file(path)?, Exec::inline());
        let raster = self.images.picture(file.clone(), decoding, &exec)?.into_raster(&exec);
        raster.map(Image::of).map_err(|error| error.in_file(&file))
    }

    /// The file beside an image in which GDAL keeps a mask, a no-data value or a scale for it.
    pub fn sidecar(&self, path: &str, raw_size: RawSize) -> Option<Sidecar> {
        let file = self.file(path).ok().filter(|_| !self.supplied.contains_key(path))?;
        self.images.sidecar(file, raw_size)
    }

    /// The file that a path names, if there is none and the host has not supplied its pixels.
    pub fn missing(&self, path: &str) -> Option<PathBuf> {
        Some(self.folder.join(path)).filter(|it| !self.supplied.contains_key(path) && !self.has(it))
    }

    /// The tiles that a path names, if it is a pattern.
    pub fn tiles(&self, path: &str) -> Vec<PathBuf> {
        let pattern = Pattern::of(&self.source, &self.folder.join(path));
        let matches = pattern.and_then(|pattern| pattern.matches(&self.source).ok());
        matches.map_or(Vec::new(), |matches| matches.files.into_values().collect())
    }

    fn has(&self, file: &Path) -> bool {
        if self.found.lock().contains(file) {
            return true;
        }
        let exists = match Pattern::of(&self.source, file) {
            // Any other fault in a set is its node's to report.
            Some(set) => !set.matches(&self.source).is_err_and(|it| it.kind() == ErrorKind::Io),
            None => self.source.exists(file),
        };
        if exists && !self.source.is_disk() {
            self.found.lock().insert(file.to_owned());
        }
        exists
    }

    pub fn has_read_files(&self) -> bool {
        !self.images.is_empty() || self.geometries.has_read()
    }

    /// Notices files that have changed. Until then, every cook sees them as they first were. A
    /// callback's files never change.
    pub fn refresh(&self) {
        if self.source.is_disk() {
            self.images.refresh();
            self.geometries.refresh();
        }
    }

    /// The content of an image, for a key.
    pub fn image_digest(&self, path: &str, raw_size: RawSize) -> Result<Digest> {
        match self.supplied.get(path) {
            Some(supplied) => {
                let place =
                    supplied.raster.declared.georeference.as_ref().filter(|_| self.map.is_some());
                Ok(place.map_or_else(|| supplied.digest(), |it| it.mixed_into(supplied.digest())))
            }
            None => self.images.digest(self.file(path)?, raw_size),
        }
    }

    pub fn geometry(&self, path: &str) -> Result<Item> {
        let item = self.geometries.entry(self.folder.join(path), self.map())?.item.clone();
        self.note_geometry(path, &item);
        Ok(item)
    }

    /// All the content of a mesh or a table.
    pub fn geometry_key(&self, path: &str) -> Result<Digest> {
        Ok(self.geometries.entry(self.folder.join(path), self.map())?.item.content_key())
    }

    /// The same without its precise positions, as the keys of stored bakes have it.
    pub fn geometry_digest(&self, path: &str) -> Result<Digest> {
        Ok(self.geometries.entry(self.folder.join(path), self.map())?.digest())
    }

    /// Chooses where files come from, and how meshes and tables are read from there.
    pub fn read_with(&mut self, source: FileSource, reader: GeometryReader) {
        if !(source.is_only_disk() && self.source.is_only_disk()) {
            (self.images, self.found) = (Arc::new(ImageFiles::new(source.clone())), Arc::default());
        }
        self.geometries = Arc::new(Geometries::new(reader, source.clone()));
        self.source = source;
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
