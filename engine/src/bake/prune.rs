//! Removing the files of earlier bakes that a finished one has no use for.

use std::fs;
use std::path::Path;

use super::block::place;
use super::disk::{file_names, remove_file};
use super::earlier::Earlier;
use super::header::Header;
use super::names::{cell_named, stored_folders};
use super::record_file::RecordFile;
use super::shared;
use super::signature::Signature;
use crate::Result;
use crate::file::PARTIAL_PREFIX;

/// Counts the cells' files that it removes. One whose bytes have changed is somebody's work, and stays.
pub(super) fn prune(
    root: &Path,
    earlier: &Earlier,
    header: &Header,
    done: &RecordFile,
) -> Result<usize> {
    let (mut removed, mut levels) = (0, earlier.levels());
    levels.extend(header.levels.iter().map(|level| level.name.clone()));
    for record in earlier.records.all() {
        let record = record?;
        let current = done.find(&record.level, place(&record.coord))?;
        for file in record.files.iter().filter(|it| !current.iter().any(|now| now.names(&it.path)))
        {
            let path = root.join(&file.path);
            let is_empty = path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
            if is_empty || file.is_intact(root) {
                remove_file(&path)?;
                removed += 1;
            }
        }
        levels.insert(record.level);
    }
    for level in levels.iter().filter(|level| !level.is_empty()) {
        for folder in stored_folders(level).iter().filter(|folder| root.join(folder).is_dir()) {
            if !earlier.gaps.is_empty() {
                removed += remove_unlisted(root, folder, level, earlier, done)?;
            }
            remove_partials(&root.join(folder))?;
            // It fails unless the folder is empty.
            _ = fs::remove_dir(root.join(folder));
        }
    }
    Ok(removed + shared::prune(root, earlier, done)?)
}

/// Counts and removes the files in one of a level's folders whose records are lost.
fn remove_unlisted(
    root: &Path,
    folder: &str,
    level: &str,
    earlier: &Earlier,
    done: &RecordFile,
) -> Result<usize> {
    let mut removed = 0;
    for name in file_names(&root.join(folder))? {
        let Some((place, _)) = cell_named(&name) else { continue };
        let path = format!("{folder}/{name}");
        let mut records = done.find(level, place)?;
        if !earlier.may_have_lost_a_later_record() {
            records.extend(earlier.records.find(level, place)?);
        }
        if records.iter().any(|record| record.names(&path)) {
            continue;
        }
        if let Signature::Whole | Signature::Blank = earlier.signature(level, &root.join(&path)) {
            remove_file(&root.join(path))?;
            removed += 1;
        }
    }
    Ok(removed)
}

/// Removes half-written files.
pub(super) fn remove_partials(folder: &Path) -> Result<()> {
    let mut partials = file_names(folder)?.filter(|name| name.starts_with(PARTIAL_PREFIX));
    partials.try_for_each(|name| remove_file(&folder.join(name)))
}
