//! Decoding heightmaps and masks at their full depth. No colour conversion is applied.
//!
//! Each format's own crate is used, as the general ones turn away what heightmaps most often are:
//! one channel of floats or of signed integers.

mod exr;
mod jpeg;
mod png;
mod raw;
mod source;
mod tiff;
mod words;

use std::fmt::Display;
use std::io::BufRead;

use bytemuck::Pod;
use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;

use self::source::Source;
use super::format::Format;
use super::raster::Samples;
use super::{Decoding, Raster, RawFormat};
use crate::file::{OpenFile, cannot_read};
use crate::panics::silenced;
use crate::{Error, ErrorKind, Result};

/// The most that an image's pixels may take.
const MOST_BYTES: u64 = 4 << 30;

/// The most bytes that one byte of a Deflate stream can stand for.
const DEFLATE_RATIO: u64 = 1032;

/// Decodes on the calling thread alone.
pub(crate) fn decode(file: OpenFile, decoding: Decoding, exec: &Exec) -> Result<Raster> {
    let source = Source::new(file, exec);
    let raster = silenced(|| by_format(source, decoding, exec));
    // A cancelled source looks damaged to its decoder.
    exec.check()?;
    let mut raster = raster.map_err(|cause| damaged("image", cause))??;
    raster.extremes = extremes(&raster);
    Ok(raster)
}

fn by_format(mut source: Source, decoding: Decoding, exec: &Exec) -> Result<Raster> {
    if decoding.raw_format != RawFormat::Auto {
        return raw::decode(source, decoding, exec);
    }
    let start = source.fill_buf().map_err(cannot_read)?;
    match Format::of(start) {
        Some(Format::Png) => png::decode(source, decoding.keeps_codes, exec),
        Some(Format::Tiff) => tiff::decode(source, exec),
        Some(Format::Exr) => exr::decode(source, exec),
        Some(Format::Jpeg) => jpeg::decode(source, exec),
        None if start.len() < 4 => {
            Err(damaged("image", format_args!("it has only {} bytes", start.len())))
        }
        None => Err(Error::invalid(
            "this is not a PNG, TIFF, EXR or JPEG image; raw pixels need \"rawFormat\", \
             or the extension .r8, .r16, .raw or .r32",
        )),
    }
}

/// The least and greatest samples of one band that may be measurements, and not a brightness.
fn extremes(raster: &Raster) -> Option<[f32; 2]> {
    fn of<T: Copy + Into<f32>>(all: &[T], no_data: f32) -> [f32; 2] {
        // Lanes of their own let the loop use vector instructions.
        let mut lanes = [[f32::INFINITY; 16], [f32::NEG_INFINITY; 16]];
        for part in all.chunks(16) {
            let [least, greatest] = &mut lanes;
            for ((&sample, least), greatest) in part.iter().zip(least).zip(greatest) {
                let sample: f32 = sample.into();
                let is_data = sample != no_data && sample.is_finite();
                *least = if is_data && sample < *least { sample } else { *least };
                *greatest = if is_data && sample > *greatest { sample } else { *greatest };
            }
        }
        let least = lanes[0].into_iter().fold(f32::INFINITY, f32::min);
        [least, lanes[1].into_iter().fold(f32::NEG_INFINITY, f32::max)]
    }
    let no_data = raster.declared.no_data.map_or(f32::NAN, f32::from);
    match &raster.samples {
        _ if raster.bands > 1 => None,
        Samples::F32(all) => Some(of(all, no_data)),
        _ if !raster.declared.is_georeferenced => None,
        Samples::U8(all) => Some(of(all, no_data)),
        Samples::U16(all) => Some(of(all, no_data)),
    }
}

/// Room for an image's samples, to be overwritten whole.
fn room<T: Pod>(exec: &Exec, [width, height]: [usize; 2], bands: usize) -> Result<Buffer<T>> {
    let len = width.saturating_mul(height).saturating_mul(bands);
    if len.saturating_mul(size_of::<T>()) as u64 > MOST_BYTES {
        let message =
            format!("{width} × {height} pixels are over the limit of 4 GiB for one image");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    exec.buffer(len).map_err(|it| Error::from(it).within(format_args!("{width} × {height} pixels")))
}

/// Refuses a header that claims pixels which would take `least` bytes, where the file has `len`.
fn check_claim(format: &str, [width, height]: [usize; 2], least: f64, len: u64) -> Result<()> {
    if least > len as f64 {
        let cause = format!("it claims {width} × {height} pixels, which {len} bytes cannot hold");
        return Err(damaged(format, cause));
    }
    Ok(())
}

fn damaged(format: &str, cause: impl Display) -> Error {
    Error::invalid(format!("the {format} is truncated or damaged: {cause}"))
}
