//! Moving a block's survivors to its front.

use super::alloc::Step;
use super::registers::{CHUNKS, Registers, lanes, lanes_mut};
use crate::isa::{BLOCK, Isa};

/// Evaluates [`Op::Keep`](super::Op::Keep) on a block of `len` elements, and returns how many stay.
#[allow(unsafe_code)]
pub(super) fn keep(isa: Isa, registers: &mut Registers, step: &Step, len: usize) -> usize {
    let mask = step.words[0];
    if mask.is_uniform() {
        return if registers.words[mask.chunk(0)][0] != 0 { len } else { 0 };
    }
    #[cfg(target_arch = "x86_64")]
    if isa.level() == crate::isa::Level::Avx512 {
        // SAFETY: an `Isa` of this level exists only where its features have been detected.
        return unsafe { avx512::keep(registers, step, len) };
    }
    let _ = isa;

    const { assert!(BLOCK <= 1 << u8::BITS) };
    let (mut survivors, mut count) = ([0_u8; BLOCK], 0);
    for (lane, &set) in lanes(registers.words, mask, CHUNKS)[..len].iter().enumerate() {
        survivors[count % BLOCK] = lane as u8;
        count += (set & 1) as usize;
    }
    if count < len {
        for &register in &step.words[1..] {
            gather(lanes_mut(registers.words, register, CHUNKS), &survivors[..count]);
        }
        for &register in &step.wides {
            gather(lanes_mut(registers.wides, register, CHUNKS), &survivors[..count]);
        }
    }
    count
}

#[inline(always)]
fn gather<T: Copy>(block: &mut [T], survivors: &[u8]) {
    for (place, &lane) in survivors.iter().enumerate() {
        block[place] = block[usize::from(lane)];
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::{
        _mm512_maskz_compress_epi32, _mm512_maskz_compress_pd, _mm512_movepi32_mask,
    };

    use bytemuck::cast;

    use super::{CHUNKS, Registers, Step, lanes_mut};
    use crate::isa::LANES;

    #[target_feature(enable = "avx512f,avx512dq,popcnt")]
    pub fn keep(registers: &mut Registers, step: &Step, len: usize) -> usize {
        let (mut masks, chunks) = ([0_u16; CHUNKS], len.div_ceil(LANES));
        for (chunk, mask) in masks[..chunks].iter_mut().enumerate() {
            let present = u16::MAX >> ((chunk + 1) * LANES).saturating_sub(len);
            *mask =
                _mm512_movepi32_mask(cast(registers.words[step.words[0].chunk(chunk)])) & present;
        }
        let masks = &masks[..chunks];
        for &register in &step.words[1..] {
            let block = lanes_mut(registers.words, register, CHUNKS);
            squeeze(block, masks, |mask, chunk: [u32; 16]| {
                cast(_mm512_maskz_compress_epi32(mask, cast(chunk)))
            });
        }
        for &register in &step.wides {
            let (block, halves) =
                (lanes_mut(registers.wides, register, CHUNKS), bytemuck::cast_slice(masks));
            squeeze(block, halves, |mask: u8, chunk: [f64; 8]| {
                cast(_mm512_maskz_compress_pd(mask, cast(chunk)))
            });
        }
        masks.iter().map(|mask| mask.count_ones() as usize).sum()
    }

    /// A whole vector is written each time. It ends no later than the one it was read from, so it
    /// overwrites nothing that is still to be read.
    #[inline(always)]
    fn squeeze<T: Copy, M: Copy + Into<u32>, const N: usize>(
        block: &mut [T],
        masks: &[M],
        compress: impl Fn(M, [T; N]) -> [T; N],
    ) {
        let mut count = 0;
        for (vector, &mask) in masks.iter().enumerate() {
            let packed = compress(mask, block.as_chunks().0[vector]);
            block[count..count + N].copy_from_slice(&packed);
            count += mask.into().count_ones() as usize;
        }
    }
}
