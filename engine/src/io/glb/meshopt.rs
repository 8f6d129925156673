//! `EXT_meshopt_compression`: floats rounded to a step, and the codecs that pack them.
//!
//! Every attribute stays a float in its own place, by the exponential filter, so no node needs a
//! transform to undo anything. Steps are powers of two, so neighbouring cells round a shared vertex alike.

use optimesh::indexcodec::{
    encode_index_buffer, encode_index_buffer_bound, encode_index_sequence,
    encode_index_sequence_bound,
};
use optimesh::vcacheoptimizer::optimize_vertex_cache_strip;
use optimesh::vertexcodec::{encode_vertex_buffer_bound, encode_vertex_buffer_level};

use crate::io::{Mode, Part};

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

/// The extension knows only the first version of the vertex codec, which has no levels of effort.
const VERTEX_CODEC: i32 = 0;

/// A filtered float has 24 bits for a signed whole number, and 8 for a power of two.
const MOST_WHOLE: f64 = ((1 << 23) - 1) as f64;

/// The power of two that floats are rounded to a multiple of.
#[derive(Clone, Copy, Default)]
pub(super) struct Step(i32);

impl Step {
    pub const DIRECTION: Self = Self(-8);
    pub const COLOR: Self = Self(-9);
    pub const ROTATION: Self = Self(-11);
    pub const UV: Self = Self(-13);
    /// The step that gives so many bits to the least of some sizes.
    pub fn for_size(size: f32, bits: i32) -> Self {
        let exponent = (size.abs().to_bits() >> 23) as i32 - 127;
        Self((exponent - bits).max(-100))
    }

    /// About a millimetre, in a unit of so many metres.
    pub fn for_places(unit: f64) -> Self {
        Self::for_size(unit.recip() as f32, 10)
    }

    /// The same, or a finer one for a small shape.
    pub fn for_shape(self, size: f32) -> Self {
        Self(Self::for_size(size, 14).0.min(self.0))
    }

    /// A float as a whole number and a power of two. A great one takes a greater power.
    fn split(self, float: f32) -> (i32, i32) {
        let whole = |exponent: i32| (f64::from(float) * power_of_two(-exponent)).round();
        let exponent = (self.0..127).find(|&it| whole(it).abs() <= MOST_WHOLE).unwrap_or(127);
        (whole(exponent) as i32, exponent)
    }

    /// What a reader gets back.
    pub fn rounded(self, float: f32) -> f32 {
        let (whole, exponent) = self.split(float);
        (f64::from(whole) * power_of_two(exponent)) as f32
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// What a buffer view holds.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    /// Tuples of so many words. With a step they are floats, and are rounded to it.
    Tuples(usize, Option<Step>),
    Indices(Mode),
}

/// A compressed buffer view, and what its reader is told.
pub(super) struct Packed {
    pub bytes: Vec<u8>,
    pub stride: usize,
    pub mode: &'static str,
    pub filter: Option<&'static str>,
}

impl Stream {
    /// It may overwrite the words.
    pub fn pack(self, words: &mut [u32]) -> Packed {
        let filled = |bound: usize, encode: &dyn Fn(&mut [u8]) -> usize| {
            let mut bytes = vec![0; bound];
            let len = encode(&mut bytes);
            bytes.truncate(len);
            bytes
        };
        let vertices = || words.iter().max().map_or(0, |&last| last as usize + 1);
        let (bytes, stride, mode, filter) = match self {
            Self::Indices(Mode::Triangles) => {
                let bound = encode_index_buffer_bound(words.len(), vertices());
                (filled(bound, &|out| encode_index_buffer(out, words)), 4, "TRIANGLES", None)
            }
            Self::Indices(_) => {
                let bound = encode_index_sequence_bound(words.len(), vertices());
                (filled(bound, &|out| encode_index_sequence(out, words)), 4, "INDICES", None)
            }
            Self::Tuples(width, step) => {
                if let Some(step) = step {
                    for word in &mut *words {
                        let (whole, exponent) = step.split(f32::from_bits(*word));
                        *word = (exponent << 24 | whole & 0xFF_FFFF).cast_unsigned();
                    }
                }
                let (count, stride, plain) =
                    (words.len() / width, 4 * width, bytemuck::cast_slice(words));
                let bytes = filled(encode_vertex_buffer_bound(count, stride), &|out| {
                    encode_vertex_buffer_level(out, plain, count, stride, 0, VERTEX_CODEC)
                });
                (bytes, stride, "ATTRIBUTES", step.map(|_| "EXPONENTIAL"))
            }
        };
        Packed { bytes, stride, mode, filter }
    }
}

/// The same triangles, with them and their vertices in the order that the codecs pack best.
pub(super) fn reordered(part: &Part) -> Part {
    let mut indices = vec![0; part.indices.len()];
    optimize_vertex_cache_strip(&mut indices, &part.indices, part.positions.len());
    part.select(indices.into_iter())
}
