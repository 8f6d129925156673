//! The log of a bake that is under way.
//!
//! A cell's record goes in before its files appear, so whenever a bake stops, every file that it made
//! is known to be its own. The journal is also the shard's lock, which the system frees on a kill.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::record::Record;
use crate::Result;
use crate::file::{cannot_read, cannot_write, open_regular};

pub(super) struct Journal {
    path: PathBuf,
    file: Mutex<File>,
}

impl Journal {
    /// Opens or starts one, unless another bake has it.
    pub fn lock(path: &Path) -> Result<Option<Self>> {
        let blame = |error| cannot_write(error).in_file(path);
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(blame(io::Error::other("it is not a regular file")));
        }
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(blame)?;
        match file.try_lock() {
            // Its last holder may have removed it since it was opened.
            Ok(()) => Ok(path.exists().then(|| Self { path: path.to_owned(), file: file.into() })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(blame(error)),
        }
    }

    /// Whether a running bake has it.
    pub fn is_locked(path: &Path) -> bool {
        open_regular(path)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Each record starts a line, so one that was cut short spoils no other.
    pub fn append(&self, record: &Record) -> Result<()> {
        let line = format!("\n{}", record.to_json());
        let written = self.file.lock().write_all(line.as_bytes());
        written.map_err(|error| cannot_write(error).in_file(&self.path))
    }

    /// Passes the whole records of any shard's journal to `each`.
    pub fn read(&self, path: &Path, each: &mut dyn FnMut(Record)) -> Result<()> {
        // Where locks are mandatory, its own can be read only through the handle that holds it.
        let file = match path == self.path {
            true => self.file.lock().try_clone().map_err(cannot_read)?,
            false => open_regular(path)?,
        };
        for line in BufReader::new(file).split(b'\n') {
            serde_json::from_slice(&line.map_err(cannot_read)?).into_iter().for_each(&mut *each);
        }
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.path.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            _ = fs::remove_file(&self.path);
        }
    }
}
