//! Every change to a bake's folder.

use std::io::Write;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::block::{Place, place};
use super::disk::{create_folder, file_names, remove_file};
use super::earlier::Earlier;
use super::encoder::Encoded;
use super::gaps::Gaps;
use super::header::Header;
use super::journal::Journal;
use super::lock::{self, Access, Lock};
use super::names::{Listing, LockName, level_folder};
use super::prune::{prune, remove_partials};
use super::record::{Record, Stored};
use super::record_file::RecordWriter;
use super::signature::Signature;
use super::{Report, Shard, manifest};
use crate::file::{Durability, cannot_write, read_whole, write_whole};
use crate::{Cancel, Error, ErrorKind, Result};

pub(super) struct Folder {
    root: PathBuf,
    shard: Shard,
    cancel: Cancel,
    journal: Journal,
    earlier: Earlier,
    /// The cells that are now known to be right.
    done: Mutex<(RecordWriter, Report)>,
    /// Last, so that it outlives the open files.
    lock: Lock,
}

impl Folder {
    /// Takes the shard's lock and reads the records that `concern` it. `None` if the lock is taken.
    pub fn open(
        root: &Path,
        shard: Shard,
        concerns: &dyn Fn(&Record) -> bool,
        cancel: &Cancel,
    ) -> Result<Option<Self>> {
        let own = root.join(LockName::Shard(shard).file_name());
        let Some(lock) = Lock::take(&own, Access::Exclusive)? else { return Ok(None) };
        for name in file_names(root)? {
            if let Some(LockName::Shard(other)) = LockName::named(&name)
                && other.count != shard.count
                && Lock::is_taken(&root.join(name))
            {
                let fault = format!("another bake, shard {other}, is still writing to this folder");
                return Err(Error::new(ErrorKind::Io, fault).in_file(root));
            }
        }
        let reading = lock_manifests(root, shard, Access::Shared, cancel)?;
        let earlier = Earlier::read(root, root, concerns)?;
        drop(reading);
        Ok(Some(Self {
            root: root.to_owned(),
            shard,
            cancel: cancel.clone(),
            journal: Journal::new(root.join(Listing::Journal(shard).file_name())),
            earlier,
            done: Mutex::new((RecordWriter::new(root)?, Report::default())),
            lock,
        }))
    }

    pub fn earlier(&self) -> &Earlier {
        &self.earlier
    }

    /// Counts a cell as done if an earlier record of it is this bake's, and its files are intact.
    pub fn reuse(&self, header: &Header, level: &str, place: Place) -> Result<bool> {
        let mut records = self.earlier.records.find(level, place)?;
        records.sort_by_key(|record| record.footprint.is_none());
        let found =
            records.iter().find(|it| header.lists(it) && self.earlier.is_intact(&self.root, it));
        found.map_or(Ok(false), |record| self.keep(record).map(|()| true))
    }

    /// Counts a cell as done, with the files that it has.
    pub fn keep(&self, record: &Record) -> Result<()> {
        self.count(record, true)
    }

    /// Puts a cell's files in place. One that is there, but not a bake's, must have the same bytes.
    pub fn store(&self, Encoded { record, contents, shared }: &Encoded) -> Result<()> {
        let earlier = self.earlier.records.find(&record.level, place(&record.coord))?;
        let mut changed = Vec::new();
        for (file, bytes) in record.files.iter().zip(contents) {
            let path = self.root.join(&file.path);
            match path.symlink_metadata() {
                Ok(_) if file.is_intact(&self.root) => continue,
                Ok(_) if self.earlier.signature(&record.level, &path) != Signature::Foreign => {
                    // If the bake stops before it is replaced, it must not look edited.
                    let old = read_whole(&path).map_err(|error| error.in_file(&path))?;
                    let files = vec![Stored::of(file.path.clone(), &old)];
                    self.journal.append(&Record { files, key: String::new(), ..record.clone() })?;
                }
                Ok(found) if found.is_file() && earlier.iter().any(|it| it.names(&file.path)) => {}
                Ok(_) => return Err(self.in_the_way(&path)),
                Err(_) => {}
            }
            changed.push((path, bytes));
        }
        self.journal.append(record)?;
        shared.iter().try_for_each(|file| self.earlier.shared.restore(&self.root, file))?;
        for (path, bytes) in changed {
            create_folder(&self.root.join(level_folder(&record.level)))?;
            write_whole(&path, Durability::Derived, |out| {
                out.write_all(bytes).map_err(cannot_write)
            })?;
        }
        self.count(record, false)
    }

    fn in_the_way(&self, file: &Path) -> Error {
        let mut fault =
            "no bake here wrote this file, so it is left alone; move it, or bake elsewhere"
                .to_owned();
        if self.earlier.listings.iter().all(|it| matches!(it, Listing::Journal(_))) {
            fault += ". If a bake's manifest.json was deleted here, put an empty one in its place";
        }
        Error::new(ErrorKind::Io, fault).in_file(file)
    }

    fn count(&self, record: &Record, is_reused: bool) -> Result<()> {
        let (records, report) = &mut *self.done.lock();
        report.add(record, is_reused);
        records.push(record).map_err(|error| error.in_file(&self.root))
    }

    /// Writes the manifest. A whole bake also clears away whatever a first, straight run would not
    /// have left. Listings go last, so that this too can be stopped and done again.
    pub fn finish(self, header: &Header) -> Result<Report> {
        if self.shard != Shard::WHOLE {
            self.copy_manifest_to_journal(header)?;
        }
        let Self { lock: _held, root, shard, cancel, journal, earlier, done } = self;
        let (done, mut report) = done.into_inner();
        let done = done.finish().map_err(|error| error.in_file(&root))?;
        if shard == Shard::WHOLE {
            report.removed = prune(&root, &earlier, header, &done)?;
            match super::root::update(&root, (&earlier, header), &done)? {
                Some(Err(warning)) => report.warnings.push(warning),
                written => report.root = written.and_then(Result::ok),
            }
        }
        let cells = header.cells().filter_map(|(level, place)| {
            done.find(&level.name, place).map(|mut found| found.pop()).transpose()
        });
        report.manifest = root.join(Listing::Manifest(shard).file_name());
        let _replacing = lock_manifests(&root, shard, Access::Exclusive, &cancel)?;
        manifest::write(&report.manifest, header, cells)?;
        // Not every system removes a file that is open.
        drop((journal, earlier, done));
        if shard == Shard::WHOLE {
            clear_working_files(&root)?;
        }
        Ok(report)
    }

    /// A shard removes no files, so what its old manifest says of them must last until the merge.
    fn copy_manifest_to_journal(&self, header: &Header) -> Result<()> {
        let (own, earlier) = (Listing::Manifest(self.shard), &self.earlier);
        let is_same = earlier.headers.iter().any(|(of, old)| *of == self.shard && old == header);
        if !earlier.listings.contains(&own) || (is_same && earlier.is_complete(own)) {
            return Ok(());
        }
        if !earlier.is_complete(own) && !earlier.is_complete(Listing::Journal(self.shard)) {
            self.journal.note_gap()?;
        }
        let (path, mut copied) = (self.root.join(own.file_name()), Ok(()));
        let mut copy = |record| {
            if copied.is_ok() {
                copied = self.journal.append(&record);
            }
        };
        let read = manifest::read(&path, self.shard, &mut Gaps::default(), &mut copy);
        read.map_err(|error| error.in_file(&path)).and(copied)
    }
}

/// Windows replaces no file that another process is reading. A whole bake has the folder to itself.
fn lock_manifests(
    root: &Path,
    shard: Shard,
    access: Access,
    cancel: &Cancel,
) -> Result<Option<Lock>> {
    let path = root.join(LockName::Manifests.file_name());
    (shard != Shard::WHOLE).then(|| lock::wait(cancel, || Lock::take(&path, access))).transpose()
}

/// Removes the journals, the shards' manifests, and what killed bakes have left.
fn clear_working_files(root: &Path) -> Result<()> {
    remove_partials(root)?;
    for name in file_names(root)? {
        match (Listing::named(&name), LockName::named(&name)) {
            (Some(Listing::Manifest(Shard::WHOLE)), _) | (None, None) => {}
            (Some(_), _) => remove_file(&root.join(name))?,
            (_, Some(_)) => Lock::clear(&root.join(name)),
        }
    }
    Ok(())
}
