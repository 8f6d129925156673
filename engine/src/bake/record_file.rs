//! Records kept in a temporary file, so that memory holds only an index of them.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use parking_lot::Mutex;
use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::block::{Place, place};
use super::names::stem;
use super::record::Record;
use crate::Result;
use crate::file::{PARTIAL_PREFIX, cannot_read, cannot_write};

#[derive(Clone, Copy)]
struct Entry {
    /// A hash of the level's folder.
    level: u32,
    place: Place,
    start: u64,
    len: u32,
}

fn level_id(name: &str) -> u32 {
    xxh3_64(stem(name).as_bytes()) as u32
}

/// A [`RecordFile`] that is being filled.
pub(super) struct RecordWriter {
    file: BufWriter<File>,
    path: TempPath,
    len: u64,
    index: Vec<Entry>,
}

impl RecordWriter {
    pub fn new(folder: &Path) -> Result<Self> {
        let named = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(folder);
        let (file, path) = named.map_err(|error| cannot_write(error).in_file(folder))?.into_parts();
        Ok(Self { file: BufWriter::new(file), path, len: 0, index: Vec::new() })
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let (json, level) = (record.to_json(), level_id(&record.level));
        self.file.write_all(json.as_bytes()).map_err(cannot_write)?;
        let (start, len) = (self.len, json.len() as u32);
        self.index.push(Entry { level, place: place(&record.coord), start, len });
        self.len += u64::from(len);
        Ok(())
    }

    pub fn finish(mut self) -> Result<RecordFile> {
        let file = self.file.into_inner().map_err(|error| cannot_write(error.into_error()))?;
        self.index.sort_unstable_by_key(|entry| (entry.level, entry.place, entry.start));
        Ok(RecordFile { file: Mutex::new(file), _path: self.path, index: self.index })
    }
}

/// Records, found by their cell.
pub(super) struct RecordFile {
    file: Mutex<File>,
    /// Dropped after the file is closed, as not every system removes an open one.
    _path: TempPath,
    index: Vec<Entry>,
}

impl RecordFile {
    pub fn find(&self, level: &str, place: Place) -> Result<Vec<Record>> {
        let cell = (level_id(level), place);
        let first = self.index.partition_point(|entry| (entry.level, entry.place) < cell);
        let entries = self.index[first..].iter().take_while(|it| (it.level, it.place) == cell);
        entries.map(|entry| self.read(entry)).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = Result<Record>> {
        self.index.iter().map(|entry| self.read(entry))
    }

    fn read(&self, entry: &Entry) -> Result<Record> {
        let (mut json, mut file) = (vec![0; entry.len as usize], self.file.lock());
        file.seek(SeekFrom::Start(entry.start)).map_err(cannot_read)?;
        file.read_exact(&mut json).map_err(cannot_read)?;
        drop(file);
        serde_json::from_slice(&json).map_err(|error| cannot_read(error.into()))
    }
}
