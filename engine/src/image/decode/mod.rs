//! Decoding heightmaps and masks at their full depth. No colour conversion is applied.
//!
//! Each format's own crate is used, as the general ones turn away what heightmaps most often are:
//! one channel of floats or of signed integers.

mod exr;
mod png;
mod tiff;

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use pcg_kernels::raster::{Raster, Samples};

use crate::file::{cannot_read, extension_of, open_regular};
use crate::image::pixels::raster;
use crate::{Error, ErrorKind, Result};

/// The most that an image's pixels may take.
const MOST_BYTES: u64 = 4 << 30;

/// Decodes on the calling thread alone. `raw_size` is what the graph states for a raw file.
pub(super) fn decode(path: &Path, raw_size: [u64; 2]) -> Result<Raster> {
    let file = open_regular(path)?;
    let len = file.metadata().map_err(cannot_read)?.len();
    let mut file = BufReader::with_capacity(256 << 10, file);
    if matches!(&*extension_of(path), "r16" | "raw") {
        return raw(file, len, raw_size);
    }
    match file.fill_buf().map_err(cannot_read)? {
        [0x89, b'P', b'N', b'G', ..] => png::decode(file),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::decode(file),
        [0x76, 0x2F, 0x31, 0x01, ..] => exr::decode(file),
        short if short.len() < 4 => Err(damaged("image", format_args!("it has only {len} bytes"))),
        _ => Err(Error::invalid(
            "this is not a PNG, TIFF or EXR image; raw 16-bit pixels need the extension .r16 or .raw",
        )),
    }
}

/// Little-endian, unsigned and grey, with no header.
fn raw(mut file: impl Read, len: u64, [width, height]: [u64; 2]) -> Result<Raster> {
    let height = if height == 0 { width } else { height };
    let (side, needed) = ((len / 2).isqrt(), width.saturating_mul(height).saturating_mul(2));
    if width == 0 || needed != len {
        let fault = match width {
            0 => "a raw file does not hold its size; set \"rawWidth\" and \"rawHeight\"".to_owned(),
            _ => format!(
                "the file has {len} bytes, but a size of {width} × {height} 16-bit pixels needs {needed}"
            ),
        };
        let hint =
            (len > 0 && side * side * 2 == len).then(|| format!(" ({side} × {side} would fit)"));
        return Err(Error::invalid(fault + &hint.unwrap_or_default()));
    }
    let size = [width as usize, height as usize];
    let mut samples = vec![0; admit(size, 2)? / 2];
    file.read_exact(bytemuck::cast_slice_mut(&mut samples)).map_err(cannot_read)?;
    samples.iter_mut().for_each(|sample| *sample = u16::from_le(*sample));
    raster(size, Samples::U16(samples))
}

/// The bytes that an image of this size takes, unless that is too many.
fn admit([width, height]: [usize; 2], pixel_bytes: usize) -> Result<usize> {
    let bytes = width.saturating_mul(height).saturating_mul(pixel_bytes);
    if bytes as u64 > MOST_BYTES {
        let message =
            format!("{width} × {height} pixels are over the limit of 4 GiB for one image");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(bytes)
}

fn damaged(format: &str, cause: impl Display) -> Error {
    Error::invalid(format!("the {format} is truncated or damaged: {cause}"))
}
