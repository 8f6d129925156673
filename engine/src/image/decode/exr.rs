//! OpenEXR: the first layer's R, G, B and A, or else its one channel.

use std::sync::Arc;

use exr::block::reader::{ChunksReader, Reader};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::attribute::{ChannelDescription, SampleType};
use exr::meta::header::Header;
use half::f16;
use pcg_kernels::Exec;

use super::{DEFLATE_RATIO, Source, check_claim, damaged, room, words};
use crate::image::Raster;
use crate::image::raster::{Frame, Samples};
use crate::{Error, Result};

/// A chunk has an entry in the table of offsets, a place and a length.
const LEAST_CHUNK_BYTES: f64 = 16.0;

/// A reader that is past the headers, and the place of the layer to read.
fn open(source: Source) -> Result<(Reader<Source>, usize)> {
    let len = source.len;
    let file = exr::block::read(source, false).map_err(fault)?;
    for header in file.headers() {
        check_claim("EXR", [header.layer_size.0, header.layer_size.1], least_bytes(header), len)?;
    }
    let layer = file.headers().iter().position(|header| !header.deep);
    let layer = layer.ok_or_else(|| Error::invalid("cannot read an EXR with only deep data"))?;
    Ok((file, layer))
}

pub(super) fn header(source: Source) -> Result<super::Header> {
    let (file, layer) = open(source)?;
    let header = &file.headers()[layer];
    let size = frame(header)?.map_or([header.layer_size.0, header.layer_size.1], |it| it.size);
    let ty = words::SampleType { kind: words::Kind::Float, bits: 32 };
    super::Header::of_channels(size, ty, choose(&header.channels.list)?.len())
}

pub(super) fn decode(source: Source, exec: &Exec) -> Result<Raster> {
    let (file, layer) = open(source)?;
    let header = file.headers()[layer].clone();
    let (size, chosen) =
        ([header.layer_size.0, header.layer_size.1], choose(&header.channels.list)?);
    let Vec2(block_width, block_height) = header.max_block_pixel_size().min(header.layer_size);
    exec.admit_bytes(
        block_width as f64 * block_height as f64 * header.channels.bytes_per_pixel as f64,
    )?;
    let mut samples = room::<f32>(exec, size, chosen.len())?;
    let chunks =
        file.filter_chunks(true, |_, _, block| block.layer == layer && block.level == Vec2(0, 0));
    let chunks = chunks.map_err(fault)?;
    // A chunk that a damaged file leaves out has no data.
    samples.fill(f32::NAN);
    for block in chunks.sequential_decompressor(true) {
        let block = block.map_err(fault)?;
        exec.check()?;
        if block.index.layer != layer || block.index.level != Vec2(0, 0) {
            return Err(damaged("EXR", "a chunk is not where its table says"));
        }
        for line in block.lines(&header.channels) {
            let (channel, Vec2(column, row)) = (line.location.channel, line.location.position);
            let Some(band) = chosen.iter().position(|&it| it == channel) else { continue };
            let start = (row * size[0] + column) * chosen.len() + band;
            let slots = samples[start..].iter_mut().step_by(chosen.len());
            match header.channels.list[channel].sample_type {
                SampleType::F16 => copy(line.value, slots, |it| f16::from_ne_bytes(it).to_f32()),
                SampleType::F32 => copy(line.value, slots, f32::from_ne_bytes),
                SampleType::U32 => copy(line.value, slots, |it| u32::from_ne_bytes(it) as f32),
            }
        }
    }
    let mut raster = Raster::of_channels(size, Samples::F32(Arc::new(samples)))?;
    raster.declared.frame = frame(&header)?;
    Ok(raster)
}

fn copy<'a, const N: usize>(
    bytes: &[u8],
    slots: impl Iterator<Item = &'a mut f32>,
    number: impl Fn([u8; N]) -> f32,
) {
    slots.zip(bytes.as_chunks().0).for_each(|(slot, &bytes)| *slot = number(bytes));
}

/// The size of the smallest file that could hold a layer.
fn least_bytes(header: &Header) -> f64 {
    let ratio = match header.compression {
        _ if header.deep => f64::INFINITY,
        Compression::Uncompressed => 1.0,
        Compression::RLE => 64.0,
        // These deflate one number for every 8 × 8 pixels, or runs of equal bytes.
        Compression::DWAA(_) | Compression::DWAB(_) => (DEFLATE_RATIO * 256) as f64,
        _ => (DEFLATE_RATIO * 2) as f64,
    };
    let pixels = header.layer_size.0 as f64 * header.layer_size.1 as f64;
    let bytes = pixels * header.channels.bytes_per_pixel as f64;
    bytes / ratio + header.chunk_count as f64 * LEAST_CHUNK_BYTES
}

/// The display window, unless it is the data window.
fn frame(header: &Header) -> Result<Option<Frame>> {
    let (data, display) = (header.data_window(), header.shared_attributes.display_window);
    let size = [display.size.0, display.size.1];
    if size.contains(&0) {
        return Err(damaged("EXR", "its display window is empty"));
    }
    let origin = [
        i64::from(data.position.0) - i64::from(display.position.0),
        i64::from(data.position.1) - i64::from(display.position.1),
    ];
    Ok((data != display).then_some(Frame { size, origin }))
}

/// The places of the channels to read.
fn choose(all: &[ChannelDescription]) -> Result<Vec<usize>> {
    // A channel may be named within a layer, as in `terrain.R`.
    let named = |letter: char| {
        let is_it = |name: String| name.rsplit('.').next() == Some(letter.encode_utf8(&mut [0; 4]));
        all.iter().position(|channel| is_it(channel.name.to_string().to_uppercase()))
    };
    let sets = ["RGBA", "RGB", "YA", "Y", "RA", "R"].into_iter();
    let found = sets.filter_map(|letters| letters.chars().map(named).collect()).next();
    found.or_else(|| (all.len() == 1).then(|| vec![0])).ok_or_else(|| {
        let names = pcg_kernels::choices(all.iter().map(|channel| channel.name.to_string()));
        Error::invalid(format!(
            "the EXR needs R, G and B, or Y, or only one channel; it has: {names}"
        ))
    })
}

fn fault(cause: exr::error::Error) -> Error {
    match cause {
        exr::error::Error::NotSupported(what) => Error::invalid(format!(
            "cannot read an EXR with {what}; save it with ZIP or PIZ compression"
        )),
        cause => damaged("EXR", cause),
    }
}
