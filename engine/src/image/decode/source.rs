//! The file that a decoder reads.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use pcg_kernels::Exec;

const BUFFER_BYTES: usize = 64 << 10;

trait File: Read + Seek {}

impl<F: Read + Seek> File for F {}

/// A file that cannot be read once the cook is cancelled, which stops any decoder.
pub(super) struct Source<'a> {
    file: BufReader<Box<dyn File + 'a>>,
    exec: &'a Exec<'a>,
    pub len: u64,
}

impl<'a> Source<'a> {
    pub fn new(file: impl Read + Seek + 'a, len: u64, exec: &'a Exec<'a>) -> Self {
        Self { len, file: BufReader::with_capacity(BUFFER_BYTES, Box::new(file)), exec }
    }

    fn check(&self) -> io::Result<()> {
        if self.file.buffer().is_empty() {
            self.exec.check().map_err(io::Error::other)?;
        }
        Ok(())
    }
}

impl Read for Source<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.check()?;
        self.file.read(bytes)
    }
}

impl BufRead for Source<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.check()?;
        self.file.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.file.consume(count);
    }
}

impl Seek for Source<'_> {
    /// Keeps the buffer where it can, as strips are small and follow one another.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let now = self.file.stream_position()?;
        let step = match to {
            SeekFrom::Start(place) => place.checked_signed_diff(now),
            SeekFrom::Current(step) => Some(step),
            SeekFrom::End(_) => None,
        };
        match step.and_then(|step| Some((step, now.checked_add_signed(step)?))) {
            Some((step, place)) => self.file.seek_relative(step).map(|()| place),
            None => self.file.seek(to),
        }
    }
}
