//! PNG, at any depth.

use std::io::{BufRead, Seek};

use pcg_kernels::raster::{Raster, Samples};
use png::{BitDepth, Decoder, Transformations};

use super::{admit, damaged};
use crate::Result;
use crate::image::pixels::raster;

pub(super) fn decode(file: impl BufRead + Seek) -> Result<Raster> {
    let damaged = |cause| damaged("PNG", cause);
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size = [reader.info().width as usize, reader.info().height as usize];
    let (color, depth) = reader.output_color_type();
    let samples = if depth == BitDepth::Sixteen {
        let mut samples = vec![0; admit(size, 2 * color.samples())? / 2];
        reader.next_frame(bytemuck::cast_slice_mut(&mut samples)).map_err(damaged)?;
        samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
        Samples::U16(samples)
    } else {
        let mut samples = vec![0; admit(size, color.samples())?];
        reader.next_frame(&mut samples).map_err(damaged)?;
        Samples::U8(samples)
    };
    raster(size, samples)
}
