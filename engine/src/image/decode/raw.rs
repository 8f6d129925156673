//! Grey samples with no header.

use std::io::{Read, Seek, SeekFrom};

use pcg_kernels::Exec;

use super::Source;
use super::words::{Kind, SampleType, Target};
use crate::file::cannot_read;
use crate::image::raster::Window;
use crate::image::{ByteOrder, Decoding, Raster, RawFormat};
use crate::{Error, Result};

/// Samples converted at a time.
const BATCH: usize = 4096;

/// How a raw file's samples lie.
#[derive(Clone, Copy)]
pub(super) struct Raw {
    pub size: [usize; 2],
    pub ty: SampleType,
    order: ByteOrder,
}

impl Raw {
    pub fn new(decoding: Decoding, len: u64) -> Result<Self> {
        let (kind, bits) = match decoding.raw_format {
            RawFormat::U8 => (Kind::Unsigned, 8),
            RawFormat::U16 | RawFormat::Auto => (Kind::Unsigned, 16),
            RawFormat::I16 => (Kind::Signed, 16),
            RawFormat::U32 => (Kind::Unsigned, 32),
            RawFormat::I32 => (Kind::Signed, 32),
            RawFormat::F32 => (Kind::Float, 32),
            RawFormat::F64 => (Kind::Float, 64),
        };
        let size = size(decoding.raw_size, bits as u64, len)?;
        Ok(Self { size, ty: SampleType { kind, bits }, order: decoding.raw_order })
    }

    pub fn decode(
        self,
        mut source: Source,
        [columns, rows]: Window,
        exec: &Exec,
    ) -> Result<Raster> {
        let (size, each) = ([columns.len(), rows.len()], self.ty.bits / 8);
        let mut target = Target::new(exec, size, 1, self.ty, None)?;
        let (mut bytes, mut words) = (vec![0; BATCH * each], vec![0; BATCH]);
        // Whole rows follow one another in the file.
        let (runs, len) =
            if size[0] == self.size[0] { (1, size[0] * size[1]) } else { (size[1], size[0]) };
        for run in 0..runs {
            let first = (rows.start + run) as u64 * self.size[0] as u64 + columns.start as u64;
            source.seek(SeekFrom::Start(first * each as u64)).map_err(cannot_read)?;
            for start in (0..len).step_by(BATCH) {
                let count = BATCH.min(len - start);
                source.read_exact(&mut bytes[..count * each]).map_err(cannot_read)?;
                self.ty.unpack(&bytes, self.order, &mut words[..count]);
                target.store(run * len + start, 1, &words[..count]);
            }
        }
        Ok(Raster::new(size, 1, target.finish()))
    }
}

/// The size that the graph states, if it is that of a file of `len` bytes.
fn size([width, height]: [u64; 2], bits: u64, len: u64) -> Result<[usize; 2]> {
    let height = if height == 0 { width } else { height };
    let bytes = |pixels: u64, bits: u64| pixels.saturating_mul(bits / 8);
    let (pixels, side) = (width.saturating_mul(height), (len / (bits / 8)).isqrt());
    let fault = match bytes(pixels, bits) {
        0 => "a raw file does not hold its size; set \"rawWidth\" and \"rawHeight\"".to_owned(),
        needed if needed == len => return Ok([width as usize, height as usize]),
        needed => format!(
            "the file has {len} bytes, but a size of {width} × {height} {bits}-bit pixels needs {needed}"
        ),
    };
    let formats = [("u8", 8), ("u16", 16), ("f32", 32), ("f64", 64)];
    let hint = match formats.into_iter().find(|&(_, bits)| bytes(pixels, bits) == len) {
        _ if len == 0 => String::new(),
        Some((format, _)) => format!(" (a \"rawFormat\" of {format:?} would fit)"),
        None if bytes(side * side, bits) == len => format!(" ({side} × {side} would fit)"),
        None => String::new(),
    };
    Err(Error::invalid(fault + &hint))
}
