//! JPEG, as a file or as a tile of a TIFF.

use std::io::{BufRead, Seek};
use std::sync::Arc;

use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::words::{Kind, SampleType};
use super::{Header, Source, check_claim, damaged, room};
use crate::image::Raster;
use crate::image::raster::Samples;
use crate::{Error, Result};

/// The most samples that a byte can stand for: a block takes a bit, and colour may be subsampled.
pub(super) const RATIO: u64 = 2048;

/// A stream whose headers have been read.
pub(super) struct Jpeg<R: BufRead + Seek> {
    decoder: JpegDecoder<R>,
    pub size: [usize; 2],
    pub bands: usize,
}

impl<R: BufRead + Seek> Jpeg<R> {
    /// `converts` makes RGB of YCbCr. Other components stay as they are.
    pub fn open(stream: R, converts: bool) -> Result<Self> {
        // The vector paths round otherwise than the plain one, and differ by processor. Unless it
        // is strict, the decoder makes up the rest of a truncated file.
        let options = DecoderOptions::default().set_use_unsafe(false).set_strict_mode(true);
        let options = options.set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
        let mut decoder = JpegDecoder::new_with_options(stream, options);
        decoder.decode_headers().map_err(fault)?;
        let header = decoder.dimensions().zip(decoder.input_colorspace());
        let (size, stored) = header.ok_or_else(|| damaged("JPEG", "it has no frame"))?;
        let wanted = if converts && stored == ColorSpace::YCbCr { ColorSpace::RGB } else { stored };
        decoder.set_options(options.jpeg_set_out_colorspace(wanted));
        Ok(Self { decoder, size: size.into(), bands: wanted.num_components() })
    }

    pub fn samples(&mut self, exec: &Exec) -> Result<Buffer<u8>> {
        let mut samples = room(exec, self.size, self.bands)?;
        if self.decoder.buffers_all_coefficients() == Some(true) {
            exec.admit_bytes(samples.len() as f64 * size_of::<i16>() as f64)?;
        }
        samples.fill(0);
        self.decoder.decode_into(&mut samples).map_err(fault)?;
        Ok(samples)
    }

    /// Exif's code, from 1 to 8.
    fn orientation(&self) -> Option<u32> {
        let raw =
            exif::Reader::new().continue_on_error(true).read_raw(self.decoder.exif()?.clone());
        let exif = raw.or_else(|error| error.distill_partial_result(drop)).ok()?;
        exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
    }
}

fn open(source: Source) -> Result<Jpeg<Source>> {
    let len = source.len;
    let jpeg = Jpeg::open(source, true)?;
    let (size @ [width, height], bands) = (jpeg.size, jpeg.bands);
    if bands == 4 {
        return Err(unsupported("CMYK colours"));
    }
    check_claim("JPEG", size, width as f64 * height as f64 * bands as f64 / RATIO as f64, len)?;
    Ok(jpeg)
}

pub(super) fn header(source: Source) -> Result<Header> {
    let jpeg = open(source)?;
    let [width, height] = jpeg.size;
    let shown = if matches!(jpeg.orientation(), Some(5..=8)) { [height, width] } else { jpeg.size };
    Header::of_channels(shown, SampleType { kind: Kind::Unsigned, bits: 8 }, jpeg.bands)
}

pub(super) fn decode(source: Source, exec: &Exec) -> Result<Raster> {
    let mut jpeg = open(source)?;
    let (size @ [width, height], bands) = (jpeg.size, jpeg.bands);
    let stored = jpeg.samples(exec)?;
    let Some(code @ 2..=8) = jpeg.orientation() else {
        return Raster::of_channels(size, Samples::U8(Arc::new(stored)));
    };
    // The picture is read as viewers and painting programs show it.
    let shown = if code >= 5 { [height, width] } else { size };
    let mut samples = room::<u8>(exec, shown, bands)?;
    for (row, pixels) in samples.chunks_mut(shown[0] * bands).enumerate() {
        exec.check()?;
        for (column, pixel) in pixels.chunks_mut(bands).enumerate() {
            let (x, y) = if code >= 5 { (row, column) } else { (column, row) };
            let x = if matches!(code, 2 | 3 | 7 | 8) { width - 1 - x } else { x };
            let y = if matches!(code, 3 | 4 | 6 | 7) { height - 1 - y } else { y };
            pixel.copy_from_slice(&stored[(y * width + x) * bands..][..bands]);
        }
    }
    Raster::of_channels(shown, Samples::U8(Arc::new(samples)))
}

fn fault(cause: DecodeErrors) -> Error {
    match cause {
        DecodeErrors::Unsupported(_) => unsupported("lossless or arithmetic coding"),
        cause => damaged("JPEG", cause.to_string().trim()),
    }
}

fn unsupported(what: &str) -> Error {
    Error::invalid(format!(
        "cannot read a JPEG with {what}; save it as 8-bit grey or RGB, baseline or progressive"
    ))
}
