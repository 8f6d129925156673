//! Decoding heightmaps and masks at their full depth. No colour conversion is applied.
//!
//! Each format's own crate is used, as the general ones turn away what heightmaps most often are:
//! one channel of floats or of signed integers.

mod exr;
mod header;
mod jpeg;
mod png;
mod raw;
mod source;
mod tiff;
mod words;

use std::fmt::Display;
use std::io::BufRead;

use pcg_kernels::Exec;

pub(super) use self::header::Header;
use self::raw::Raw;
use self::source::Source;
use self::tiff::Tiff;
use super::format::Format;
use super::raster::{Samples, room};
use super::{Decoding, Raster, RawFormat};
use crate::file::{OpenFile, cannot_read};
use crate::panics::silenced;
use crate::{Error, Result};

/// The most bytes that one byte of a Deflate stream can stand for.
const DEFLATE_RATIO: u64 = 1032;

/// The arms that test this keep the larger decoders from being linked.
const IS_LIGHT: bool = cfg!(not(feature = "io"));

fn only_png() -> Error {
    Error::invalid("this build reads only PNG and raw images; convert it, or supply its pixels")
}

/// Decodes on the calling thread alone.
pub(crate) fn decode(file: OpenFile, decoding: Decoding, exec: &Exec) -> Result<Raster> {
    let len = file.len;
    whole(Source::new(file, len, exec), decoding, exec)
}

fn whole(mut source: Source, decoding: Decoding, exec: &Exec) -> Result<Raster> {
    measured(contained(exec, || match format(&mut source, decoding)? {
        None => {
            let raw = Raw::new(decoding, source.len)?;
            raw.decode(source, raw.size.map(|len| 0..len), exec)
        }
        Some(Format::Png) => png::decode(source, decoding.keeps_codes, exec),
        Some(_) if IS_LIGHT => Err(only_png()),
        Some(Format::Tiff) => {
            let tiff = Tiff::read(&mut source)?;
            tiff.decode(source, tiff.size().map(|len| 0..len), exec)
        }
        Some(Format::Exr) => exr::decode(source, exec),
        Some(Format::Jpeg) => jpeg::decode(source, exec),
    }))
}

/// Runs a decoder, which may panic on a damaged file.
fn contained<T>(exec: &Exec, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = silenced(decode);
    // A cancelled source looks damaged to its decoder.
    exec.check()?;
    result.map_err(|cause| damaged("image", cause))?
}

/// Nothing for a raw file.
fn format(source: &mut Source, decoding: Decoding) -> Result<Option<Format>> {
    if decoding.raw_format != RawFormat::Auto {
        return Ok(None);
    }
    let start = source.fill_buf().map_err(cannot_read)?;
    match Format::of(start) {
        Some(format) => Ok(Some(format)),
        None if start.len() < 4 => {
            Err(damaged("image", format_args!("it has only {} bytes", start.len())))
        }
        None => Err(Error::invalid(
            "this is not a PNG, TIFF, EXR or JPEG image; raw pixels need \"rawFormat\", \
             or the extension .r8, .r16, .raw or .r32",
        )),
    }
}

fn measured(raster: Result<Raster>) -> Result<Raster> {
    raster.map(|raster| Raster { extremes: extremes(&raster), ..raster })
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
        _ if raster.declared.georeference.is_none() => None,
        Samples::U8(all) => Some(of(all, no_data)),
        Samples::U16(all) => Some(of(all, no_data)),
    }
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
