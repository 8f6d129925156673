//! [`combine`](crate::hash::combine) at the corners of eight cells, in fewer steps than the compiler
//! finds, and in two halves that are each short enough for the processor to overlap with the next.

use std::arch::x86_64::*;
use std::hint::black_box;

use bytemuck::cast;

use crate::hash::{ABSORB, AVALANCHE, SCRAMBLE};
use crate::noise::cubic::Lattice;

type Words = [u32; 8];

macro_rules! rotate {
    ($words:expr, $bits:literal) => {{
        let words = $words;
        _mm256_or_si256(_mm256_slli_epi32(words, $bits), _mm256_srli_epi32(words, 32 - $bits))
    }};
}

/// The hashes before they take z. Both parts are already rotated for that step, since there are
/// fewer of them than of its results.
#[derive(Default)]
pub struct PartialHashes {
    /// By y, then x.
    states: [[Words; 2]; 2],
    z: [Words; 2],
}

impl PartialHashes {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn find<const FLAT: bool>(&mut self, lattice: Lattice, [x, y, z]: [Words; 3]) {
        let y = if FLAT { [lattice.level; 8] } else { y };
        let (x, y, z) = (scrambled_ends(x), scrambled_ends(y), scrambled_ends(z));
        let factor = absorbing_factor();
        let take = |state, end| stir(rotate!(_mm256_xor_si256(state, end), 13), factor);
        for end in 0..2 {
            let state = take(cast([lattice.seeded; 8]), x[end]);
            for layer in 0..if FLAT { 1 } else { 2 } {
                self.states[layer][end] = cast(rotate!(take(state, y[layer]), 13));
            }
            self.z[end] = cast(rotate!(z[end], 13));
        }
    }

    /// Each corner's hash.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn finish(&self) -> [__m256i; 8] {
        let (mut states, factor) = ([_mm256_setzero_si256(); 8], absorbing_factor());
        for (corner, state) in states.iter_mut().enumerate() {
            let (stem, z) = (self.states[corner >> 2][corner & 1], self.z[corner >> 1 & 1]);
            *state = stir(_mm256_xor_si256(cast(stem), cast(z)), factor);
        }
        for state in &mut states {
            *state = times(_mm256_xor_si256(*state, _mm256_srli_epi32(*state, 16)), AVALANCHE[0]);
        }
        for state in &mut states {
            *state = times(_mm256_xor_si256(*state, _mm256_srli_epi32(*state, 13)), AVALANCHE[1]);
        }
        for state in &mut states {
            *state = _mm256_xor_si256(*state, _mm256_srli_epi32(*state, 16));
        }
        states
    }
}

/// In sight, it would become a shift and an addition, and shifts are what is scarce.
#[inline(always)]
fn absorbing_factor() -> u32 {
    black_box(ABSORB[0])
}

/// What [`absorb`](crate::hash::absorb) does after rotating.
#[inline]
#[target_feature(enable = "avx2")]
fn stir(rotated: __m256i, factor: u32) -> __m256i {
    _mm256_add_epi32(times(rotated, factor), cast([ABSORB[1]; 8]))
}

/// [`scramble`](crate::hash::scramble) of each cell, and of the next.
#[inline]
#[target_feature(enable = "avx2")]
fn scrambled_ends(cells: Words) -> [__m256i; 2] {
    let low = times(cast(cells), SCRAMBLE[0]);
    let high = _mm256_add_epi32(low, cast([SCRAMBLE[0]; 8]));
    [times(rotate!(low, 15), SCRAMBLE[1]), times(rotate!(high, 15), SCRAMBLE[1])]
}

#[inline]
#[target_feature(enable = "avx2")]
fn times(words: __m256i, factor: u32) -> __m256i {
    _mm256_mullo_epi32(words, cast([factor; 8]))
}
