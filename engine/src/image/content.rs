//! The bytes that an image file had when it was hashed, and reading them again later.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pcg_kernels::Exec;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::format::Format;
use super::shared::Shared;
use super::{Decoding, Georeference, Raster, RawSize, mosaic};
use crate::file::{OpenFile, cannot_read};
use crate::{Digest, Error, Result};

/// How many bytes have a checksum of their own.
const SEGMENT: u64 = 32 << 10;

/// Graphs that read the same bytes, as the levels of a world do, share one.
pub(super) struct Content {
    pub digest: Digest,
    len: u64,
    checksums: Vec<u64>,
    /// What its header says of its place, once that has been asked.
    pub georeference: OnceLock<Option<Arc<Georeference>>>,
    /// Its pixels, for each way in which it has been decoded whole.
    ///
    /// Decoding is serial, so a thread that waits on this lock never keeps the decoder from finishing.
    pub decoded: Mutex<FxHashMap<Decoding, Arc<Raster>>>,
}

impl Content {
    pub fn of(file: &OpenFile, size: RawSize, exec: &Exec) -> Result<Arc<Self>> {
        static IN_USE: Shared<Digest, Content> = Shared::new();
        let (mut file, mut segment) = (file.at(0).map_err(cannot_read)?, Vec::new());
        read_segment(&mut file, &mut segment).map_err(cannot_read)?;
        let mut hasher = Xxh3::with_seed(Format::of(&segment).map_or(0, Format::revision));
        hasher.update(size.map(u64::to_le_bytes).as_flattened());
        let (mut len, mut checksums) = (0, Vec::new());
        while !segment.is_empty() {
            exec.check()?;
            hasher.update(&segment);
            checksums.push(xxh3_64(&segment));
            len += segment.len() as u64;
            read_segment(&mut file, &mut segment).map_err(cannot_read)?;
        }
        let (digest, decoded) = (Digest(hasher.digest128()), Mutex::default());
        let content = Self { digest, len, checksums, georeference: OnceLock::new(), decoded };
        Ok(IN_USE.share(digest, Arc::new(content)))
    }

    /// Has `read` take these very bytes from a file. It fails if any that it reaches are others now,
    /// which a file's time cannot tell.
    pub fn read_from<T>(
        &self,
        file: OpenFile,
        read: impl FnOnce(Verified, u64) -> Result<T>,
    ) -> Result<T> {
        let has_changed = &Cell::new(file.len != self.len);
        let verified = Verified {
            file,
            content: self,
            place: 0,
            segment: Vec::new(),
            held: None,
            has_changed,
        };
        let result = (!has_changed.get()).then(|| read(verified, self.len));
        result.filter(|_| !has_changed.get()).unwrap_or_else(|| {
            Err(Error::invalid(
                "the file has changed since it was first read; cook or bake again, or invalidate \
                 the world",
            ))
        })
    }
}

impl Drop for Content {
    fn drop(&mut self) {
        mosaic::forget(self);
    }
}

fn read_segment(file: &mut OpenFile, segment: &mut Vec<u8>) -> io::Result<()> {
    segment.clear();
    segment.reserve(SEGMENT as usize);
    file.take(SEGMENT).read_to_end(segment).map(drop)
}

/// A file that gives only segments whose checksums are right.
pub(super) struct Verified<'a> {
    file: OpenFile,
    content: &'a Content,
    place: u64,
    segment: Vec<u8>,
    /// Which segment that is.
    held: Option<u64>,
    has_changed: &'a Cell<bool>,
}

impl Read for Verified<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.place >= self.content.len {
            return Ok(0);
        }
        let index = self.place / SEGMENT;
        if self.held.take() != Some(index) {
            self.file.seek(SeekFrom::Start(index * SEGMENT))?;
            read_segment(&mut self.file, &mut self.segment)?;
            if self.content.checksums.get(index as usize) != Some(&xxh3_64(&self.segment)) {
                self.has_changed.set(true);
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
        self.held = Some(index);
        let mut rest = self.segment.get((self.place % SEGMENT) as usize..).unwrap_or_default();
        rest.read(bytes).inspect(|&count| self.place += count as u64)
    }
}

impl Seek for Verified<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let place = match to {
            SeekFrom::Start(place) => Some(place),
            SeekFrom::Current(step) => self.place.checked_add_signed(step),
            SeekFrom::End(step) => self.content.len.checked_add_signed(step),
        };
        self.place = place.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.place)
    }
}
