//! Grey samples with no header.

use std::io::Read;

use pcg_kernels::Exec;

use super::Source;
use super::words::{Kind, SampleType, Target};
use crate::file::cannot_read;
use crate::image::{Decoding, Raster, RawFormat};
use crate::{Error, Result};

/// Samples converted at a time.
const BATCH: usize = 4096;

pub(super) fn decode(mut source: Source, decoding: Decoding, exec: &Exec) -> Result<Raster> {
    let (kind, bits) = match decoding.raw_format {
        RawFormat::U8 => (Kind::Unsigned, 8),
        RawFormat::U16 | RawFormat::Auto => (Kind::Unsigned, 16),
        RawFormat::I16 => (Kind::Signed, 16),
        RawFormat::U32 => (Kind::Unsigned, 32),
        RawFormat::I32 => (Kind::Signed, 32),
        RawFormat::F32 => (Kind::Float, 32),
        RawFormat::F64 => (Kind::Float, 64),
    };
    let (ty, size) = (SampleType { kind, bits }, size(decoding.raw_size, bits as u64, source.len)?);
    let mut target = Target::new(exec, size, 1, ty, None)?;
    let (mut bytes, mut words) = (vec![0; BATCH * bits / 8], vec![0; BATCH]);
    let len = size[0] * size[1];
    for start in (0..len).step_by(BATCH) {
        let count = BATCH.min(len - start);
        source.read_exact(&mut bytes[..count * bits / 8]).map_err(cannot_read)?;
        ty.unpack(&bytes, decoding.raw_order, &mut words[..count]);
        target.store(start, 1, &words[..count]);
    }
    Ok(Raster::new(size, 1, target.finish()))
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
