//! The log of a bake that is under way.
//!
//! A cell's record goes in before its files appear, so whenever a bake stops, every file that it made
//! is known to be its own. The first line says how long the journal is, and every line ends in a
//! checksum, so a journal that was damaged is told from one whose bake was killed. A journal that
//! starts with an empty line has neither, and is taken as it is.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::record::Record;
use crate::file::{Durability, cannot_read, cannot_write, open_regular, write_whole};
use crate::{Error, Result};

const FORMAT_VERSION: u64 = 1;

/// A line that is no record, and so keeps a journal counted as damaged.
const GAP: &str = "records are missing";

/// The first line. It has a fixed width, as it is written again after each record.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    format_version: u64,
    /// What lies past this length was cut short by a stop, before its files appeared.
    #[serde(default)]
    bytes: u64,
}

impl Head {
    fn line(bytes: u64) -> String {
        with_checksum(&format!(r#"{{"formatVersion":{FORMAT_VERSION},"bytes":{bytes:20}}}"#))
    }
}

/// One shard's, which only the holder of that shard's lock writes. The first record creates it.
pub(super) struct Journal {
    path: PathBuf,
    writer: Mutex<Option<Writer>>,
}

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self { path, writer: Mutex::new(None) }
    }

    pub fn append(&self, record: &Record) -> Result<()> {
        self.write(&with_checksum(&record.to_json()))
    }

    /// Notes that the folder may hold files of a bake that no record names.
    pub fn note_gap(&self) -> Result<()> {
        self.write(GAP)
    }

    fn write(&self, line: &str) -> Result<()> {
        let writer = &mut *self.writer.lock();
        let writer = match writer {
            Some(writer) => writer,
            None => writer.insert(Writer::open(&self.path)?),
        };
        writer.append(line).map_err(|error| cannot_write(error).in_file(&self.path))
    }

    /// Passes the undamaged records of any shard's journal to `each`, and says whether that is all.
    pub fn read(path: &Path, each: &mut dyn FnMut(Record)) -> Result<bool> {
        let mut lines = BufReader::new(open_regular(path)?).split(b'\n');
        let Some(first) = lines.next().transpose().map_err(cannot_read)? else { return Ok(false) };
        let promised = match verified::<Head>(&first) {
            Some(Head { format_version: FORMAT_VERSION, bytes }) => Some(bytes),
            Some(Head { format_version: version, .. }) => {
                return Err(Error::invalid(format!(
                    "its formatVersion is {version}, and only {FORMAT_VERSION} is known"
                )));
            }
            None => None,
        };
        let (mut len, mut is_complete) =
            (first.len() as u64, promised.is_some() || first.is_empty());
        for line in lines {
            let line = line.map_err(cannot_read)?;
            match verified(&line)
                .or_else(|| serde_json::from_slice(&line).ok())
                .filter(Record::is_confined)
            {
                Some(record) => each(record),
                None => is_complete &= promised.is_some_and(|promised| len >= promised),
            }
            len += 1 + line.len() as u64;
        }
        Ok(is_complete && len >= promised.unwrap_or(1))
    }
}

struct Writer {
    file: File,
    len: u64,
    has_head: bool,
}

impl Writer {
    fn open(path: &Path) -> Result<Self> {
        let blame = |error| cannot_write(error).in_file(path);
        match path.symlink_metadata() {
            Ok(found) if found.is_file() => {}
            Ok(_) => return Err(blame(io::Error::other("it is not a regular file"))),
            Err(_) => write_whole(path, Durability::Derived, |out| {
                out.write_all(Head::line(Head::line(0).len() as u64).as_bytes())
                    .map_err(cannot_write)
            })?,
        }
        File::options().read(true).write(true).open(path).and_then(Self::resume).map_err(blame)
    }

    /// Goes on after the last whole record, in such a way that any damage still shows.
    fn resume(file: File) -> io::Result<Self> {
        let (len, head_len, mut first) = (file.metadata()?.len(), Head::line(0).len(), Vec::new());
        (&file).take(head_len as u64).read_to_end(&mut first)?;
        let promised = verified::<Head>(&first).map(|head| head.bytes);
        let mut writer = Self { file, len, has_head: promised.is_some() };
        match promised {
            Some(promised) if promised <= len => {
                writer.file.set_len(promised)?;
                writer.len = promised;
            }
            None if len > 1 => {}
            _ => writer.append(GAP)?,
        }
        Ok(writer)
    }

    /// Each record starts a line, so one that was cut short spoils no other.
    fn append(&mut self, line: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.len))?;
        self.file.write_all(format!("\n{line}").as_bytes())?;
        self.len += 1 + line.len() as u64;
        if self.has_head {
            self.file.rewind()?;
            self.file.write_all(Head::line(self.len).as_bytes())?;
        }
        Ok(())
    }
}

fn checksum(json: &[u8]) -> String {
    format!(" {:016x}", xxh3_64(json))
}

fn with_checksum(json: &str) -> String {
    json.to_owned() + &checksum(json.as_bytes())
}

/// The value on a line whose checksum is right.
fn verified<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (json, sum) = line.split_at(line.iter().rposition(|&byte| byte == b' ')?);
    (sum == checksum(json).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}
