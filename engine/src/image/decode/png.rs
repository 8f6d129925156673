//! PNG, at any depth.

use std::sync::Arc;

use pcg_kernels::Exec;
use png::{BitDepth, ColorType, Decoder, Reader, Transformations};

use super::words::{Kind, SampleType, Target};
use super::{DEFLATE_RATIO, Header, Source, check_claim, damaged, room};
use crate::Result;
use crate::image::raster::Samples;
use crate::image::{ByteOrder, Raster};

/// A reader that is past the header, and the width and height.
fn open(source: Source, keeps_codes: bool) -> Result<(Reader<Source>, [usize; 2])> {
    let (damaged, len) = (|cause| damaged("PNG", cause), source.len);
    let mut decoder = Decoder::new(source);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (size, bits) = ([header.width as usize, header.height as usize], header.bits_per_pixel());
    let bytes = size[0] as f64 * size[1] as f64 * bits as f64 / 8.0;
    check_claim("PNG", size, bytes / DEFLATE_RATIO as f64, len)?;
    if !(keeps_codes && (header.color_type == ColorType::Indexed || bits < 8)) {
        decoder.set_transformations(Transformations::EXPAND);
    }
    Ok((decoder.read_info().map_err(damaged)?, size))
}

pub(super) fn header(source: Source, keeps_codes: bool) -> Result<Header> {
    let (reader, size) = open(source, keeps_codes)?;
    let (color, depth) = reader.output_color_type();
    Header::of_channels(
        size,
        SampleType { kind: Kind::Unsigned, bits: depth as usize },
        color.samples(),
    )
}

pub(super) fn decode(source: Source, keeps_codes: bool, exec: &Exec) -> Result<Raster> {
    let (damaged, (mut reader, size)) = (|cause| damaged("PNG", cause), open(source, keeps_codes)?);
    let samples = match reader.output_color_type() {
        (color, BitDepth::Sixteen) => {
            let mut samples = room::<u16>(exec, size, color.samples())?;
            reader.next_frame(bytemuck::cast_slice_mut(&mut samples)).map_err(damaged)?;
            samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
            Samples::U16(Arc::new(samples))
        }
        (color, BitDepth::Eight) => {
            let mut samples = room(exec, size, color.samples())?;
            reader.next_frame(&mut samples).map_err(damaged)?;
            Samples::U8(Arc::new(samples))
        }
        (_, depth) => {
            let bits = depth as usize;
            let (ty, row_bytes) =
                (SampleType { kind: Kind::Unsigned, bits }, (size[0] * bits).div_ceil(8));
            let mut target = Target::new(exec, size, 1, ty, None)?;
            let (mut packed, mut words) =
                (exec.buffer(row_bytes * size[1])?, exec.buffer(size[0])?);
            packed.fill(0);
            reader.next_frame(&mut packed).map_err(damaged)?;
            for (row, bytes) in packed.chunks(row_bytes).enumerate() {
                ty.unpack(bytes, ByteOrder::Big, &mut words);
                target.store(row * size[0], 1, &words);
            }
            target.finish()
        }
    };
    Raster::of_channels(size, samples)
}
