//! TIFF, including the signed and float kinds that elevation data comes in.

use std::io::{Read, Seek};

use pcg_kernels::raster::{Raster, Samples};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{MOST_BYTES, admit, damaged};
use crate::image::pixels::raster;
use crate::{Error, Result};

/// The value of `PlanarConfiguration` for one whole channel after another.
const SEPARATE_PLANES: u16 = 2;

pub(super) fn decode(file: impl Read + Seek) -> Result<Raster> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MOST_BYTES.try_into().unwrap_or(usize::MAX);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = Decoder::new(file).map_err(fault)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(fault)?;
    let size = [width as usize, height as usize];
    let (channels, bits) = match decoder.colortype().map_err(fault)? {
        ColorType::Gray(bits @ (8 | 16 | 32 | 64)) => (1, bits),
        ColorType::GrayA(bits @ (8 | 16 | 32 | 64)) => (2, bits),
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => (3, bits),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => (4, bits),
        ColorType::Multiband {
            bit_depth: bits @ (8 | 16 | 32 | 64),
            num_samples: bands @ 1..=4,
        } => (bands.into(), bits),
        other => return Err(unsupported(format_args!("its pixels are {other:?}"))),
    };
    let layout = decoder.find_tag_unsigned(Tag::PlanarConfiguration).map_err(fault)?;
    if channels > 1 && layout == Some(SEPARATE_PLANES) {
        return Err(unsupported("its channels are not interleaved"));
    }
    admit(size, channels * usize::from(bits / 8))?;
    fn floats<T>(all: Vec<T>, float: impl Fn(T) -> f32) -> Samples {
        Samples::F32(all.into_iter().map(float).collect())
    }
    let samples = match decoder.read_image().map_err(fault)? {
        DecodingResult::U8(all) => Samples::U8(all),
        DecodingResult::U16(all) => Samples::U16(all),
        DecodingResult::F32(all) => Samples::F32(all),
        DecodingResult::F16(all) => floats(all, f32::from),
        DecodingResult::F64(all) => floats(all, |it| it as f32),
        DecodingResult::I8(all) => floats(all, f32::from),
        DecodingResult::I16(all) => floats(all, f32::from),
        DecodingResult::I32(all) => floats(all, |it| it as f32),
        DecodingResult::I64(all) => floats(all, |it| it as f32),
        DecodingResult::U32(all) => floats(all, |it| it as f32),
        DecodingResult::U64(all) => floats(all, |it| it as f32),
    };
    raster(size, samples)
}

fn fault(cause: TiffError) -> Error {
    match cause {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        cause => damaged("TIFF", cause),
    }
}

fn unsupported(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "cannot read this TIFF: {cause}; save it as interleaved grey or RGB of 8 bits or more, \
         with LZW, Deflate or no compression"
    ))
}
