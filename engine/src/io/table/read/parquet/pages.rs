//! The pages of one column, each held to the limits before it is decompressed or decoded.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::file::OpenFile;
use crate::io::Importer;

/// The most that a decoded value takes.
pub(super) const VALUE_BYTES: usize = 40;

pub(super) struct Pages {
    pages: SerializedPageReader<Stored>,
    importer: Importer,
    /// Of the values that the file's footer declares.
    values_left: i64,
}

impl Pages {
    pub fn new(
        file: &OpenFile,
        chunk: &ColumnChunkMetaData,
        rows: usize,
        importer: &Importer,
    ) -> Result<Self> {
        let stored = Stored { file: file.at(0)?, importer: importer.clone() };
        let pages = SerializedPageReader::new(Arc::new(stored), chunk, rows, None)?;
        Ok(Self { pages, importer: importer.clone(), values_left: chunk.num_values() })
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        let count = i64::from(page.num_values());
        let is_possible = if page.is_dictionary_page() {
            count <= 8 * page.buffer().len() as i64
        } else {
            self.values_left = self.values_left.saturating_sub(count);
            self.values_left >= 0
        };
        if !is_possible {
            return Err(ParquetError::General("a page claims more values than there are".into()));
        }
        if page.is_dictionary_page() {
            admit(&self.importer, count as f64 * VALUE_BYTES as f64)?;
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl Length for OpenFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for OpenFile {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.at(start)?))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len {
            return Err(ParquetError::EOF("a page lies outside the file".into()));
        }
        let mut bytes = vec![0; length];
        self.at(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// The file, as the reader of pages asks for it: a stream at each header, and then the page's bytes.
struct Stored {
    file: OpenFile,
    importer: Importer,
}

impl Length for Stored {
    fn len(&self) -> u64 {
        self.file.len
    }
}

impl ChunkReader for Stored {
    type T = BufReader<OpenFile>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = self.file.get_read(start)?;
        admit(&self.importer, decompressed_size(header.fill_buf()?) as f64)?;
        Ok(header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// The second field of a page's header, which the reader allocates for and tells nobody. In Thrift's
/// compact form it follows the page's type, as a zigzag varint.
fn decompressed_size(header: &[u8]) -> u64 {
    const NEXT_I32: u8 = 0x15;
    let [NEXT_I32, _, NEXT_I32, size @ ..] = header else { return 0 };
    let len = size.iter().take(4).take_while(|&&byte| byte >= 0x80).count() + 1;
    size.iter().take(len).rfold(0, |size, &byte| size << 7 | u64::from(byte & 0x7F)) >> 1
}

fn admit(importer: &Importer, bytes: f64) -> Result<()> {
    importer.admit_bytes(bytes).map_err(|error| ParquetError::External(Box::new(error)))
}
