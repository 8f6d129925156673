//! OpenEXR: the first layer's R, G, B and A, or else its one channel.

use std::io::{Read, Seek};

use exr::prelude::{AnyChannel, FlatSamples, ReadChannels, ReadLayers, read};
use pcg_kernels::raster::{Raster, Samples};

use super::{admit, damaged};
use crate::image::pixels::raster;
use crate::{Error, Result};

pub(super) fn decode(file: impl Read + Seek) -> Result<Raster> {
    let chunks = exr::block::read(file, false).map_err(fault)?;
    for header in chunks.headers() {
        admit([header.layer_size.0, header.layer_size.1], 4 * header.channels.list.len())?;
    }
    let reader = read().no_deep_data().largest_resolution_level().all_channels();
    let reader = reader.first_valid_layer().all_attributes().non_parallel().pedantic();
    let layer = reader.from_chunks(chunks).map_err(fault)?.layer_data;
    let chosen = choose(&layer.channel_data.list)?;
    let mut samples = vec![0.0; layer.size.area() * chosen.len()];
    for (place, channel) in chosen.iter().enumerate() {
        let slots = samples.iter_mut().skip(place).step_by(chosen.len());
        slots.zip(channel.sample_data.values_as_f32()).for_each(|(slot, value)| *slot = value);
    }
    raster([layer.size.0, layer.size.1], Samples::F32(samples))
}

fn choose(all: &[AnyChannel<FlatSamples>]) -> Result<Vec<&AnyChannel<FlatSamples>>> {
    // A channel may be named within a layer, as in `terrain.R`.
    let named = |letter: char| {
        let is_it = |name: String| name.rsplit('.').next() == Some(letter.encode_utf8(&mut [0; 4]));
        all.iter().find(|channel| is_it(channel.name.to_string().to_uppercase()))
    };
    let sets = ["RGBA", "RGB", "YA", "Y", "RA", "R"].into_iter();
    let found = sets.filter_map(|letters| letters.chars().map(named).collect()).next();
    found.or_else(|| (all.len() == 1).then(|| vec![&all[0]])).ok_or_else(|| {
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
