//! Noticing that files have changed, by their length and time.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustc_hash::FxBuildHasher;

use crate::file::{FileSource, Pattern};

/// It is `None` for a file that is not there.
type Stamp = Option<(u64, SystemTime)>;

/// The length and time that some files had, such as [a world's](crate::world::Blueprint::files), to
/// tell when to load them again. It differs from its own [`now`](Self::now) once any has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watch(HashMap<PathBuf, Stamp>);

impl Watch {
    /// These files, as they are now. They need not exist.
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut watch = Self::default();
        watch.include(paths);
        watch
    }

    /// Starts on those of `paths` that are new to it.
    pub fn include(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    /// The same files, as they are now.
    pub fn now(&self) -> Self {
        Self::of(self.0.keys().cloned())
    }

    /// Those of `paths` that differ from the last look. A file seen for the first time does not.
    pub fn changes(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let has_changed = |path: &PathBuf| {
            let now = stamp(path);
            self.0.insert(path.clone(), now).is_some_and(|before| before != now)
        };
        paths.into_iter().filter(has_changed).collect()
    }

    /// Takes a file as it is now, so that the host's own write is no change.
    pub fn restart(&mut self, path: &Path) {
        self.0.insert(path.to_owned(), stamp(path));
    }
}

/// That of a pattern changes when a tile comes or goes.
fn stamp(path: &Path) -> Stamp {
    let disk = FileSource::default();
    if let Some(pattern) = Pattern::of(&disk, path) {
        return Some((FxBuildHasher.hash_one(pattern.matches(&disk).ok()?.files), UNIX_EPOCH));
    }
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
