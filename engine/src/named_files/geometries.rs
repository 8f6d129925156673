//! Meshes and tables that `dataInput` nodes name: each is read when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::data::digest;
use crate::file::{FileSource, Stamp};
use crate::{Digest, Geometry, Item, MapOrigin, Result};

/// Gives a file's geometry, and the other files that it took to read it.
type Read = dyn Fn(&Path, Option<&MapOrigin>) -> Result<(Geometry, Vec<PathBuf>)> + Send + Sync;

/// How files are read. `io` knows the formats, so it makes these, and the default one too.
#[derive(Clone)]
pub(crate) struct GeometryReader(pub Arc<Read>);

/// The files that one graph and its clones have read.
#[derive(Default)]
pub(super) struct Geometries {
    reader: OnceLock<GeometryReader>,
    /// The reader's.
    source: FileSource,
    has_read: AtomicBool,
    /// Reading is serial, so a thread that waits on this lock never keeps the reader from finishing.
    entries: Mutex<FxHashMap<PathBuf, Arc<Entry>>>,
}

pub(super) struct Entry {
    pub item: Item,
    digest: OnceLock<Digest>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl Geometries {
    pub fn new(reader: GeometryReader, source: FileSource) -> Self {
        Self { reader: reader.into(), source, ..Self::default() }
    }

    /// The same reader, with nothing read yet.
    pub fn emptied(&self) -> Self {
        Self { reader: self.reader.clone(), source: self.source.clone(), ..Self::default() }
    }

    /// Whether any was ever read. A result can outlive the entry that it was made from.
    pub fn has_read(&self) -> bool {
        self.has_read.load(Ordering::Relaxed)
    }

    /// Forgets the files that may have changed.
    pub fn refresh(&self) {
        let holds =
            |(path, stamp): &(PathBuf, _)| Option::is_some(stamp) && Stamp::of(path) == *stamp;
        self.entries.lock().retain(|_, entry| entry.stamps.iter().all(holds));
    }

    /// `map` must be the same at every call.
    pub fn entry(&self, path: PathBuf, map: Option<&MapOrigin>) -> Result<Arc<Entry>> {
        let mut entries = self.entries.lock();
        if let Some(entry) = entries.get(&path) {
            return Ok(Arc::clone(entry));
        }
        // Taken first, so that a write during the reading shows as a change.
        let stamped =
            |path: &PathBuf| self.source.is_on_disk(path).then(|| (path.clone(), Stamp::of(path)));
        let own = stamped(&path);
        let (geometry, others) = self.reader.get_or_init(GeometryReader::default).0(&path, map)?;
        let stamps = others.iter().filter_map(stamped).chain(own).collect();
        let entry = Arc::new(Entry { item: geometry.into(), digest: OnceLock::new(), stamps });
        self.has_read.store(true, Ordering::Relaxed);
        entries.insert(path, Arc::clone(&entry));
        Ok(entry)
    }
}

impl Entry {
    /// Its content, for a key.
    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| digest([("", std::slice::from_ref(&self.item))].into_iter()))
    }
}
