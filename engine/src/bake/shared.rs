//! The models and textures that a bake's cells share.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::disk::{file_names, remove_file};
use super::earlier::Earlier;
use super::prune::remove_partials;
use super::record::Stored;
use super::record_file::RecordFile;
use crate::Result;
use crate::file::read_whole;
use crate::io::SharedFile;

/// The paths of those that are known to be intact, so that each is read once and written once.
#[derive(Default)]
pub(super) struct Intact(Mutex<FxHashSet<String>>);

impl Intact {
    pub fn holds(&self, root: &Path, file: &Stored) -> bool {
        let known = &mut *self.0.lock();
        known.contains(&file.path) || (file.is_intact(root) && known.insert(file.path.clone()))
    }

    /// Writes a file unless it is there. Its name is its content's, so any other under it is damaged.
    pub fn restore(&self, root: &Path, file: &SharedFile) -> Result<()> {
        let known = &mut *self.0.lock();
        if !known.contains(&file.path) {
            if !Stored::of_shared(file).is_intact(root) {
                file.save(root)?;
            }
            known.insert(file.path.clone());
        }
        Ok(())
    }
}

/// Counts and removes those that earlier cells referred to and no cell does now, unless they were edited.
pub(super) fn prune(root: &Path, earlier: &Earlier, done: &RecordFile) -> Result<usize> {
    let folders = SharedFile::FOLDERS.into_iter().filter(|folder| root.join(folder).is_dir());
    let folders = Vec::from_iter(folders);
    if folders.is_empty() {
        return Ok(0);
    }
    let paths = |records: &RecordFile| -> Result<BTreeSet<String>> {
        let mut paths = BTreeSet::new();
        for record in records.all() {
            paths.extend(record?.shared.into_iter().map(|file| file.path));
        }
        Ok(paths)
    };
    let (mut former, current, mut removed) = (paths(&earlier.records)?, paths(done)?, 0);
    for folder in folders.iter().filter(|_| !earlier.gaps.is_empty()) {
        former.extend(file_names(&root.join(folder))?.map(|name| format!("{folder}/{name}")));
    }
    for path in former.difference(&current) {
        let found = read_whole(&root.join(path)).map(|bytes| Stored::of(path.clone(), &bytes));
        if found.is_ok_and(|file| SharedFile::fits(path, &file.xxh128)) {
            remove_file(&root.join(path))?;
            removed += 1;
        }
    }
    for folder in folders {
        remove_partials(&root.join(folder))?;
        if former.iter().any(|path| path.starts_with(folder)) {
            // It fails unless the folder is empty.
            _ = fs::remove_dir(root.join(folder));
        }
    }
    Ok(removed)
}
