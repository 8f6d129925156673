//! Where files are read from: the disk, or the host's callback.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind::NotFound, Read, Seek, SeekFrom};
use std::panic::AssertUnwindSafe;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Stamp, cannot_read, folder_of, open_regular};
use crate::{Error, Result};

type Callback = dyn Fn(&str) -> io::Result<SharedBytes> + Send + Sync;
type Overlaid = (PathBuf, Arc<[u8]>);

/// The disk, by default, or a callback. With a callback, nothing here touches the disk or the working
/// directory. It remembers no file, and cloning shares it.
#[derive(Clone, Default)]
pub(crate) struct FileSource {
    callback: Option<Arc<AssertUnwindSafe<Box<Callback>>>>,
    /// Bytes that are read in place of these files, whether or not they exist.
    overlay: Option<Arc<[Overlaid]>>,
}

impl FileSource {
    /// `read` gets a relative path with `/` between its names, none of which is `.` or `..`.
    pub fn callback<B: AsRef<[u8]> + Send + Sync + 'static>(
        read: impl Fn(&str) -> io::Result<B> + Send + Sync + 'static,
    ) -> Self {
        let shared = move |name: &str| read(name).map(|bytes| SharedBytes(Arc::new(bytes)));
        Self { callback: Some(Arc::new(AssertUnwindSafe(Box::new(shared)))), overlay: None }
    }

    /// The same source under another overlay.
    pub fn overlaid(self, files: impl Iterator<Item = Overlaid>) -> Self {
        let files = files.map(|(path, bytes)| (self.identity(&path), bytes)).collect();
        Self { overlay: Some(files), ..self }
    }

    /// Whether what no overlay holds is on the disk.
    pub fn is_disk(&self) -> bool {
        self.callback.is_none()
    }

    pub fn is_only_disk(&self) -> bool {
        self.is_disk() && self.overlay.is_none()
    }

    /// Whether this path is read from the disk.
    pub fn is_on_disk(&self, path: &Path) -> bool {
        self.is_disk() && self.in_overlay(path).is_none()
    }

    fn in_overlay(&self, path: &Path) -> Option<&Arc<[u8]>> {
        let mut files = self.overlay.as_deref()?.iter().rev();
        let is_it =
            |file: &Path| file.file_name() == path.file_name() && file == self.identity(path);
        files.find(|(file, _)| is_it(file)).map(|(_, bytes)| bytes)
    }

    /// What all the paths to a file come to, though it may not exist.
    fn identity(&self, path: &Path) -> PathBuf {
        let folder = self.canonical(&Path::new(".").join(folder_of(path)));
        folder.map_or_else(|_| path.to_owned(), |it| it.join(path.file_name().unwrap_or_default()))
    }

    /// The bytes of a regular file. An error does not name it.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.open(path)?.into_bytes()
    }

    /// Opens a regular file. A callback's error is of the kind `Host`, unless it finds no such file.
    pub fn open(&self, path: &Path) -> Result<OpenFile> {
        if let Some(bytes) = self.in_overlay(path) {
            return Ok(OpenFile::in_memory(Arc::clone(bytes)));
        }
        let Some(callback) = &self.callback else {
            let file = open_regular(path)?;
            let metadata = file.metadata().map_err(cannot_read)?;
            let (len, stamp) = (metadata.len(), Stamp::new(&metadata));
            return Ok(OpenFile { content: Content::Disk(file), len, stamp });
        };
        match callback.0(&clean(path)?) {
            Ok(bytes) => Ok(OpenFile::of(bytes)),
            Err(cause) if cause.kind() == NotFound => Err(cannot_read(cause)),
            Err(cause) => Err(Error::host(cause).within("cannot read the file")),
        }
    }

    /// Whether anything is there. A callback can only say so by giving the file.
    pub fn exists(&self, path: &Path) -> bool {
        if self.in_overlay(path).is_some() {
            return true;
        }
        let Some(callback) = &self.callback else { return path.exists() };
        clean(path).is_ok_and(|name| !callback.0(&name).is_err_and(|it| it.kind() == NotFound))
    }

    /// A path that leads to the same place if the working directory changes.
    pub fn anchored(&self, path: &Path) -> Result<PathBuf> {
        match self.callback {
            None => std::path::absolute(path).map_err(cannot_read),
            Some(_) => self.canonical(path),
        }
    }

    /// The one path of a file or a folder, without links or dots.
    pub fn canonical(&self, path: &Path) -> Result<PathBuf> {
        match self.callback {
            None => path.canonicalize().map_err(cannot_read),
            Some(_) => clean(path).map(PathBuf::from),
        }
    }
}

impl fmt::Debug for FileSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_disk() { "Disk" } else { "Callback" })
    }
}

/// A path as a callback gets it.
fn clean(path: &Path) -> Result<String> {
    let refuse = |why| Error::invalid(format!("the host's files have no such path, as it {why}"));
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => {
                names.push(name.to_str().ok_or_else(|| refuse("is not UTF-8"))?);
            }
            Component::ParentDir => {
                _ = names.pop().ok_or_else(|| refuse("leads above their root"))?
            }
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return Err(refuse("is absolute")),
        }
    }
    Ok(names.join("/"))
}

/// Whatever a callback returned, which is not copied.
#[derive(Clone)]
struct SharedBytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// A file of either source, to read and seek in.
pub(crate) struct OpenFile {
    content: Content,
    pub len: u64,
    pub stamp: Option<Stamp>,
}

enum Content {
    Disk(File),
    Memory(Cursor<SharedBytes>),
}

impl OpenFile {
    pub fn in_memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::of(SharedBytes(Arc::new(bytes)))
    }

    fn of(bytes: SharedBytes) -> Self {
        let len = bytes.as_ref().len() as u64;
        Self { content: Content::Memory(Cursor::new(bytes)), len, stamp: None }
    }

    /// Another handle, at this offset. On disk, all handles of a file move together.
    pub fn at(&self, offset: u64) -> io::Result<Self> {
        let content = match &self.content {
            Content::Disk(file) => Content::Disk(file.try_clone()?),
            Content::Memory(bytes) => Content::Memory(bytes.clone()),
        };
        let mut other = Self { content, ..*self };
        other.seek(SeekFrom::Start(offset)).map(|_| other)
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes).map(|_| bytes).map_err(cannot_read)
    }

    fn reader(&mut self) -> &mut dyn Read {
        match &mut self.content {
            Content::Disk(file) => file,
            Content::Memory(bytes) => bytes,
        }
    }
}

impl Read for OpenFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.reader().read(bytes)
    }

    /// Both kinds know their length, and so allocate once.
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> io::Result<usize> {
        self.reader().read_to_end(bytes)
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match &mut self.content {
            Content::Disk(file) => file.seek(to),
            Content::Memory(bytes) => bytes.seek(to),
        }
    }
}
