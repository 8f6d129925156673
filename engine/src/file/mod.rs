//! Reading a file, and writing one whole or not at all.

mod pattern;
mod source;

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(crate) use self::pattern::{Matches, Numbers, Pattern, check_tile_count};
pub(crate) use self::source::{FileSource, OpenFile};
use crate::{Error, ErrorKind, Result};

/// How the name of a file starts while it is being written. A killed process leaves one behind.
pub(crate) const PARTIAL_PREFIX: &str = ".pcg-partial-";

/// The coarsest clock that a file system stamps files with.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// A file's length and time. One so new that another write could leave both the same has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64, SystemTime);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(&path.metadata().ok()?)
    }

    pub fn new(metadata: &Metadata) -> Option<Self> {
        let written = metadata.modified().ok()?;
        (written.elapsed().ok()? > CLOCK_TICK).then_some(Self(metadata.len(), written))
    }
}

/// How much a file's loss would cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    /// A file that the user named: it is synced, keeps its permissions, and a link stays a link.
    Document,
    /// A file that a checksum vouches for and a rerun can make again: it is only renamed into place.
    Derived,
}

/// Replaces a file whole or not at all, as the engine does its own. A link is followed, and a pipe
/// or a device is written to.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_whole(path.as_ref(), Durability::Document, |out| {
        out.write_all(bytes).map_err(cannot_write)
    })
}

/// Replaces the file at `path` with what `fill` writes. If anything fails, it is left as it was.
pub(crate) fn write_whole(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    replace(path, durability, fill).map_err(|error| error.in_file(path))
}

fn replace(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    let write = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        fill(&mut out)?;
        out.flush().map_err(cannot_write)
    };
    let old = (durability == Durability::Document).then(|| fs::metadata(path).ok()).flatten();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced, only written to.
        return write(&File::options().write(true).open(path).map_err(cannot_write)?);
    }
    let target = old.as_ref().and_then(|_| path.canonicalize().ok());
    let target = target.as_deref().unwrap_or(path);
    let partial = tempfile::Builder::new()
        .prefix(PARTIAL_PREFIX)
        .make_in(folder_of(target), |partial| File::create_new(partial))
        .map_err(cannot_write)?;
    if let Some(old) = old {
        partial.as_file().set_permissions(old.permissions()).map_err(cannot_write)?;
    }
    write(partial.as_file())?;
    if durability == Durability::Document {
        partial.as_file().sync_all().map_err(cannot_write)?;
    }
    partial.persist(target).map(drop).map_err(|failure| cannot_write(failure.error))
}

/// The folder that a file is in.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// A path with each `..` taken back, whatever links there are.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir if plain.file_name().is_some() || plain.has_root() => {
                _ = plain.pop();
            }
            _ => plain.push(component),
        }
    }
    plain
}

/// A file's extension in lower case, or nothing.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a file to read, but not a pipe or a device, which might never end.
pub(crate) fn open_regular(path: &Path) -> Result<File> {
    if !fs::metadata(path).map_err(cannot_read)?.is_file() {
        return Err(cannot_read(io::Error::other("it is not a regular file")));
    }
    File::open(path).map_err(cannot_read)
}

/// The bytes of a regular file.
#[cfg(feature = "light-io")]
pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>> {
    FileSource::default().read(path)
}

pub(crate) fn cannot_read(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read the file: {cause}"))
}

pub(crate) fn cannot_write(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write the file: {cause}"))
}
