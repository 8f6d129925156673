//! Decoding the strips or tiles of a directory, a row at a time.

use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;

use super::codec::Codec;
use super::layout::{Chunk, Layout, Predictor};
use super::{YCBCR, damaged};
use crate::image::ByteOrder;
use crate::image::decode::jpeg::Jpeg;
use crate::image::decode::words::Target;
use crate::image::decode::{Source, check_claim};
use crate::image::raster::{Samples, Window};
use crate::{Error, Result};

/// A JPEG stream starts and ends with a marker of this length.
const MARKER: usize = 2;

/// An absent chunk is all `no_data`, or else all 0.
pub(super) fn read(
    source: &mut Source,
    layout: &Layout,
    window: &Window,
    no_data: Option<u64>,
    exec: &Exec,
) -> Result<Samples> {
    let mut rows = Rows {
        layout,
        window,
        exec,
        target: Target::new(
            exec,
            window.clone().map(|it| it.len()),
            layout.bands,
            layout.ty,
            no_data,
        )?,
        bytes: exec.buffer(layout.row_bytes())?,
        words: exec.buffer(layout.chunk_size[0].min(layout.size[0]) * layout.chunk_bands)?,
    };
    for mut chunk in layout.chunks(window) {
        let Some([mut offset, len]) = chunk.extent else {
            rows.words.fill(no_data.unwrap_or(0));
            (0..chunk.size[1]).try_for_each(|row| rows.store(&chunk, row))?;
            continue;
        };
        if layout.codec == Codec::None {
            let wanted = common(&window[1], chunk.origin[1], chunk.size[1]);
            offset += (wanted.start - chunk.origin[1]) as u64 * layout.row_bytes() as u64;
            (chunk.origin[1], chunk.size[1]) = (wanted.start, wanted.len());
        }
        source.seek(SeekFrom::Start(offset)).map_err(broken)?;
        match layout.codec {
            Codec::None => rows.read(&chunk, source)?,
            Codec::Jpeg => rows.read(&chunk, &mut &*jpeg(source, len, layout, exec)?)?,
            codec => {
                rows.read(&chunk, &mut codec.open(source.by_ref().take(len)).map_err(broken)?)?
            }
        }
    }
    Ok(rows.target.finish())
}

/// The part of a range that lies among `len` pixels from `start` on.
fn common(range: &Range<usize>, start: usize, len: usize) -> Range<usize> {
    range.start.max(start)..range.end.min(start + len)
}

pub(super) fn check_extents(layout: &Layout, file_len: u64) -> Result<()> {
    let mut chunks = layout.chunks(&layout.size.map(|len| 0..len));
    chunks.try_for_each(|chunk| check_extent(layout, &chunk, file_len))
}

/// Refuses a chunk that ends after the file does, or is too short for its pixels.
fn check_extent(layout: &Layout, chunk: &Chunk, file_len: u64) -> Result<()> {
    let Some([offset, len]) = chunk.extent else { return Ok(()) };
    let left = file_len.saturating_sub(offset);
    let len = if layout.codec == Codec::None { left } else { len };
    if offset == 0 || len > left {
        return Err(damaged("TIFF", "a strip or tile lies outside the file"));
    }
    let bytes = layout.row_bytes() as f64 * chunk.size[1] as f64;
    let size = [layout.chunk_size[0], chunk.size[1]];
    check_claim("TIFF", size, bytes / layout.codec.ratio() as f64, len)
}

/// The samples of a chunk that is a JPEG stream, whose tables the directory may hold.
fn jpeg(source: &mut Source, len: u64, layout: &Layout, exec: &Exec) -> Result<Buffer<u8>> {
    let tables = &layout.jpeg_tables[..layout.jpeg_tables.len().saturating_sub(MARKER)];
    let start = tables.len().saturating_sub(MARKER);
    let mut stream = exec.buffer::<u8>(start + (len as usize).max(MARKER))?;
    source.read_exact(&mut stream[start..]).map_err(broken)?;
    stream[..tables.len()].copy_from_slice(tables);
    let mut jpeg = Jpeg::open(Cursor::new(&*stream), layout.photometric == YCBCR)?;
    // The last strip may be coded at the full height, which is no more than the image's.
    let ([width, height], bands) = (layout.chunk_size, layout.chunk_bands);
    if jpeg.size[0] != width || jpeg.size[1] > height.next_multiple_of(32) || jpeg.bands != bands {
        return Err(damaged("TIFF", "a JPEG strip or tile is not of the size that it declares"));
    }
    jpeg.samples(exec)
}

fn broken(cause: io::Error) -> Error {
    match cause.kind() {
        ErrorKind::UnexpectedEof => damaged("TIFF", "a strip or tile ends early"),
        _ => damaged("TIFF", cause),
    }
}

/// Where rows go, and room for one on its way there.
struct Rows<'a> {
    layout: &'a Layout,
    window: &'a Window,
    exec: &'a Exec<'a>,
    target: Target,
    bytes: Buffer<u8>,
    words: Buffer<u64>,
}

impl Rows<'_> {
    fn read(&mut self, chunk: &Chunk, stream: &mut dyn Read) -> Result<()> {
        for row in 0..chunk.size[1] {
            stream.read_exact(&mut self.bytes).map_err(broken)?;
            self.unpack();
            self.store(chunk, row)?;
        }
        if self.layout.codec.has_checksum() {
            let padding = (self.layout.chunk_size[1] - chunk.size[1]) as u64;
            let mut rest =
                stream.take(padding.saturating_mul(self.bytes.len() as u64).saturating_add(1));
            match io::copy(&mut rest, &mut io::sink()) {
                Err(cause) if cause.kind() != ErrorKind::UnexpectedEof => {
                    return Err(broken(cause));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn unpack(&mut self) {
        let Layout { ty, order, predictor, chunk_bands: bands, .. } = *self.layout;
        let (bytes, words) = (&mut *self.bytes, &mut *self.words);
        if predictor == Predictor::FloatingPoint {
            accumulate(bytes, bands, u8::wrapping_add);
            words.fill(0);
            for plane in bytes.chunks(self.layout.row_samples()) {
                let pairs = words.iter_mut().zip(plane);
                pairs.for_each(|(word, &byte)| *word = *word << 8 | u64::from(byte));
            }
            return;
        }
        // libtiff takes 24 bits for a machine word, and swaps their bytes where the orders differ.
        if ty.bits == 24 && order == ByteOrder::Big {
            bytes.chunks_mut(3).for_each(<[u8]>::reverse);
        }
        ty.unpack(bytes, order, words);
        if predictor == Predictor::Horizontal {
            accumulate(words, bands, u64::wrapping_add);
            words.iter_mut().for_each(|word| *word &= ty.full());
        }
    }

    fn store(&mut self, chunk: &Chunk, row: usize) -> Result<()> {
        let (Layout { bands, chunk_bands, .. }, [columns, rows]) = (self.layout, self.window);
        let (row, wanted) =
            (chunk.origin[1] + row, common(columns, chunk.origin[0], chunk.size[0]));
        if rows.contains(&row) {
            let pixel = (row - rows.start) * columns.len() + wanted.start - columns.start;
            let words = &self.words[(wanted.start - chunk.origin[0]) * chunk_bands..];
            let words = &words[..wanted.len() * chunk_bands];
            self.target.store(pixel * bands + chunk.first_band, bands / chunk_bands, words);
        }
        Ok(self.exec.check()?)
    }
}

/// Replaces differences from the item `stride` before with the items themselves.
fn accumulate<T: Copy + Default>(items: &mut [T], stride: usize, add: impl Fn(T, T) -> T) {
    for first in 0..stride.min(items.len()) {
        let mut sum = T::default();
        for item in items[first..].iter_mut().step_by(stride) {
            sum = add(sum, *item);
            *item = sum;
        }
    }
}
