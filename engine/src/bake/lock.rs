//! Locks between processes, which the system frees on a kill.
//!
//! On Windows and SMB a lock stops others from reading or writing its file. So each lock has an empty
//! file of its own, which nobody reads or writes, and no other file is ever locked.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pcg_scheduler::Cancelled;
use same_file::Handle;

use super::disk::cannot;
use crate::file::open_regular;
use crate::{Cancel, Result};

/// How often a lock that another process holds is tried.
const RETRY: Duration = Duration::from_millis(50);

/// Windows denies access to a file that is being removed until the last process has closed it.
const RETRIES_WHILE_DENIED: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Shared,
    Exclusive,
}

/// A lock that is held. Its last holder removes its file.
pub(super) struct Lock {
    path: PathBuf,
    access: Access,
    handle: Option<Handle>,
}

impl Lock {
    /// `None` if another has it.
    pub fn take(path: &Path, access: Access) -> Result<Option<Self>> {
        let blame = cannot("lock the file", path);
        loop {
            let file = open(path).map_err(&blame)?;
            match if access == Access::Shared { file.try_lock_shared() } else { file.try_lock() } {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(blame(error)),
            }
            // Its last holder may have removed it since it was opened.
            let handle = Handle::from_file(file).map_err(&blame)?;
            if Handle::from_path(path).is_ok_and(|named| named == handle) {
                return Ok(Some(Self { path: path.to_owned(), access, handle: Some(handle) }));
            }
        }
    }

    /// Whether anyone has it alone.
    pub fn is_taken(path: &Path) -> bool {
        open_regular(path)
            .is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Removes the file of a lock that nobody holds.
    pub fn clear(path: &Path) {
        drop(Self::take(path, Access::Exclusive));
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let is_refused = self.access == Access::Exclusive && fs::remove_file(&self.path).is_err();
        self.handle = None;
        if is_refused {
            // A system that removes no open file will refuse again if another has opened it since.
            _ = fs::remove_file(&self.path);
        } else if self.access == Access::Shared {
            Self::clear(&self.path);
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
    for _ in 0..RETRIES_WHILE_DENIED {
        match open() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                std::thread::sleep(RETRY)
            }
            outcome => return outcome,
        }
    }
    open()
}

/// Repeats `attempt` until it has its lock.
pub(super) fn wait<T>(cancel: &Cancel, attempt: impl Fn() -> Result<Option<T>>) -> Result<T> {
    loop {
        match attempt()? {
            Some(held) => return Ok(held),
            None if cancel.is_cancelled() => return Err(Cancelled.into()),
            None => std::thread::sleep(RETRY),
        }
    }
}
