//! A bake's folder: what earlier bakes left in it, and every change to it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::block::{Place, place};
use super::journal::Journal;
use super::kitchen::Encoded;
use super::manifest::Header;
use super::names::{Listing, belongs_to_cell, stem};
use super::record::Record;
use super::spool::{Spool, SpoolWriter};
use super::{Report, Shard};
use crate::file::{PARTIAL_PREFIX, Worth, cannot_write, write_whole};
use crate::{Error, ErrorKind, Result};

pub(super) struct Folder {
    root: PathBuf,
    shard: Shard,
    journal: Journal,
    listings: Vec<Listing>,
    /// Those of the manifests that were there.
    pub headers: Vec<(Shard, Header)>,
    /// What the listings say. A file is a bake's if one of these names it.
    earlier: Spool,
    /// The cells that are now known to be right.
    done: Mutex<(SpoolWriter, Report)>,
}

impl Folder {
    /// Takes the shard's lock and reads the records that `concern` it. `None` if the lock is taken.
    pub fn open(
        root: &Path,
        shard: Shard,
        concerns: &dyn Fn(&Record) -> bool,
    ) -> Result<Option<Self>> {
        let own = root.join(Listing::Journal(shard).file_name());
        let Some(journal) = Journal::lock(&own)? else { return Ok(None) };
        let mut listings: Vec<_> = file_names(root)?.filter_map(|it| Listing::named(&it)).collect();
        listings.sort_unstable();

        let (mut earlier, mut spooled, mut headers) = (SpoolWriter::new(root)?, Ok(()), Vec::new());
        let mut keep = |record: Record| {
            let mut paths = record.files.iter().map(|file| &file.path);
            let is_sound = paths.all(|path| belongs_to_cell(path, &record.level, &record.coord));
            if spooled.is_ok() && is_sound && concerns(&record) {
                spooled = earlier.push(&record);
            }
        };
        for &listing in &listings {
            let path = root.join(listing.file_name());
            match listing {
                Listing::Manifest(of) => {
                    headers.extend(Header::read(&path, &mut keep)?.map(|it| (of, it)))
                }
                Listing::Journal(of) if of.count != shard.count && Journal::is_locked(&path) => {
                    let fault =
                        format!("another bake, shard {of}, is still writing to this folder");
                    return Err(Error::new(ErrorKind::Io, fault).in_file(root));
                }
                Listing::Journal(_) => match journal.read(&path, &mut keep) {
                    // A shard that wrote nothing takes its journal with it.
                    Err(error) if path.exists() => return Err(error.in_file(&path)),
                    _ => {}
                },
            }
        }
        let earlier = spooled.and_then(|()| earlier.finish()).map_err(|it| it.in_file(root))?;
        let done = Mutex::new((SpoolWriter::new(root)?, Report::default()));
        Ok(Some(Self { root: root.to_owned(), shard, journal, listings, headers, earlier, done }))
    }

    /// Counts a cell as done if an earlier record of it is this bake's, and its files are intact.
    pub fn reuse(&self, header: &Header, level: &str, place: Place) -> Result<bool> {
        let is_right = |record: &Record| {
            record.key == header.key(record)
                && record.files.iter().all(|it| it.is_intact(&self.root))
        };
        let found = self.earlier.find(level, place)?.into_iter().find(is_right);
        found.map_or(Ok(false), |record| self.count(&record, true).map(|()| true))
    }

    /// Puts a cell's files in place. One that is there, but not a bake's, must have the same bytes.
    pub fn store(&self, Encoded { record, contents }: &Encoded) -> Result<()> {
        let earlier = self.earlier.find(&record.level, place(&record.coord))?;
        let mut changed = Vec::new();
        for (file, bytes) in record.files.iter().zip(contents) {
            let path = self.root.join(&file.path);
            let is_listed = earlier.iter().flat_map(|it| &it.files).any(|it| it.path == file.path);
            match path.symlink_metadata() {
                Ok(_) if file.is_intact(&self.root) => {}
                Ok(found) if !(is_listed && found.is_file()) => {
                    let fault = "no bake here wrote this file, so it is left alone; move it, or bake elsewhere";
                    return Err(Error::new(ErrorKind::Io, fault).in_file(&path));
                }
                _ => changed.push((path, bytes)),
            }
        }
        self.journal.append(record)?;
        create(&self.root.join(stem(&record.level)))?;
        for (path, bytes) in changed {
            write_whole(&path, Worth::Derived, |out| out.write_all(bytes).map_err(cannot_write))?;
        }
        self.count(record, false)
    }

    fn count(&self, record: &Record, is_reused: bool) -> Result<()> {
        let (spool, report) = &mut *self.done.lock();
        report.add(record, is_reused);
        spool.push(record).map_err(|error| error.in_file(&self.root))
    }

    /// Writes the manifest. A whole bake also clears away whatever a first, straight run would not
    /// have left. Listings go last, so that this too can be stopped and done again.
    pub fn finish(self, header: &Header) -> Result<Report> {
        let Self { root, shard, journal: _held, listings, earlier, done, .. } = self;
        let (done, mut report) = done.into_inner();
        let done = done.finish().map_err(|error| error.in_file(&root))?;
        if shard == Shard::WHOLE {
            report.removed = prune(&root, &earlier, &done)?;
        }
        let cells = header.cells().filter_map(|(level, place)| {
            done.find(&level.name, place).map(|mut found| found.pop()).transpose()
        });
        let manifest = Listing::Manifest(shard);
        report.manifest = root.join(manifest.file_name());
        header.write(&report.manifest, cells)?;
        if shard == Shard::WHOLE {
            // Its own journal is its lock, and the last to go.
            let own = Listing::Journal(shard);
            let others = listings.into_iter().filter(|&it| it != manifest && it != own);
            others.chain([own]).try_for_each(|listing| remove(&root.join(listing.file_name())))?;
        }
        Ok(report)
    }
}

/// Removes half-written files, and counts and removes those of earlier bakes that this one has no
/// use for. One whose bytes have changed is somebody's work, and stays.
fn prune(root: &Path, earlier: &Spool, done: &Spool) -> Result<usize> {
    let (mut removed, mut folders) = (0, BTreeSet::new());
    for record in earlier.all() {
        let record = record?;
        let current = done.find(&record.level, place(&record.coord))?;
        for file in &record.files {
            let is_used = current.iter().flat_map(|it| &it.files).any(|it| it.path == file.path);
            if !is_used && file.is_intact(root) {
                remove(&root.join(&file.path))?;
                removed += 1;
            }
            folders.insert(root.join(stem(&record.level)));
        }
    }
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        remove_partials(folder)?;
        // It fails unless the folder is empty.
        _ = fs::remove_dir(folder);
    }
    remove_partials(root).map(|()| removed)
}

fn remove_partials(folder: &Path) -> Result<()> {
    let mut partials = file_names(folder)?.filter(|name| name.starts_with(PARTIAL_PREFIX));
    partials.try_for_each(|name| remove(&folder.join(name)))
}

pub(super) fn create(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(cannot("create the folder", folder))
}

fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.map_err(cannot("remove the file", file)),
    }
}

pub(super) fn file_names(folder: &Path) -> Result<impl Iterator<Item = String> + use<>> {
    let entries = fs::read_dir(folder).map_err(cannot("read the folder", folder))?;
    Ok(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()))
}

fn cannot(what: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(ErrorKind::Io, format!("cannot {what}: {cause}")).in_file(path)
}
