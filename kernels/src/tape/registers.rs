//! Where a block's values live.
//!
//! A register is a run of chunks of [`LANES`] values. A uniform register has one chunk, which is
//! read for every chunk of the block, so one loop serves any mix of uniform and varying operands.
//! An f64 whose register holds words is widened as it is read, and narrowed as it is written.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Class;
use super::alloc::Step;
use crate::isa::{BLOCK, Isa, LANES};

/// Chunks in a block.
pub(super) const CHUNKS: usize = BLOCK / LANES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register {
    first: u32,
    /// Applied to a chunk's number: all ones, or 0 for a uniform register.
    mask: u16,
    class: Class,
}

impl Register {
    pub fn uniform(class: Class, chunk: u32) -> Self {
        Self { first: chunk, mask: 0, class }
    }

    pub fn varying(class: Class, first: u32) -> Self {
        Self { first, mask: u16::MAX, class }
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        self.class
    }

    #[inline(always)]
    pub fn is_uniform(self) -> bool {
        self.mask == 0
    }

    /// Where its first `chunks` chunks are, if it has as many.
    #[inline(always)]
    pub fn range(self, chunks: usize) -> Range<usize> {
        self.first as usize..self.first as usize + chunks
    }

    #[inline(always)]
    pub fn chunk(self, chunk: usize) -> usize {
        self.first as usize + (chunk & self.mask as usize)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A thread's memory for registers, kept between tapes.
#[derive(Default)]
pub(super) struct Arena(Vec<CacheLine>);

impl Arena {
    /// Room for this many chunks of words and of f64. Their contents are arbitrary.
    pub fn registers(&mut self, [words, wides]: [usize; 2]) -> Registers<'_> {
        let word_lines = words * size_of::<[u32; LANES]>() / size_of::<CacheLine>();
        let lines = word_lines + wides * size_of::<[f64; LANES]>() / size_of::<CacheLine>();
        self.0.resize(self.0.len().max(lines), CacheLine::zeroed());
        let (words, wides) = self.0[..lines].split_at_mut(word_lines);
        Registers { words: bytemuck::cast_slice_mut(words), wides: bytemuck::cast_slice_mut(wides) }
    }
}

pub(super) struct Registers<'a> {
    pub words: &'a mut [[u32; LANES]],
    pub wides: &'a mut [[f64; LANES]],
}

/// The first `chunks` chunks of a register that has as many, as one slice.
#[inline(always)]
pub(super) fn lanes<T>(file: &[[T; LANES]], register: Register, chunks: usize) -> &[T] {
    file[register.range(chunks)].as_flattened()
}

/// [`lanes`], to write.
#[inline(always)]
pub(super) fn lanes_mut<T>(file: &mut [[T; LANES]], register: Register, chunks: usize) -> &mut [T] {
    file[register.range(chunks)].as_flattened_mut()
}

/// The registers that a step is known to have.
#[inline(always)]
pub(super) fn first<const N: usize>(registers: &[Register]) -> [Register; N] {
    *registers.first_chunk().expect("a step has its operation's operands and results")
}

/// What an instruction's operands and results are made of.
pub(super) trait Lane: Pod {
    fn read(registers: &Registers, register: Register, chunk: usize) -> [Self; LANES];

    fn write(registers: &mut Registers, register: Register, chunk: usize, lanes: [Self; LANES]);
}

impl Lane for u32 {
    #[inline(always)]
    fn read(registers: &Registers, register: Register, chunk: usize) -> [Self; LANES] {
        registers.words[register.chunk(chunk)]
    }

    #[inline(always)]
    fn write(registers: &mut Registers, register: Register, chunk: usize, lanes: [Self; LANES]) {
        registers.words[register.first as usize + chunk] = lanes;
    }
}

#[allow(clippy::needless_range_loop)]
impl Lane for f64 {
    #[inline(always)]
    fn read(registers: &Registers, register: Register, chunk: usize) -> [Self; LANES] {
        if register.class == Class::Wide {
            return registers.wides[register.chunk(chunk)];
        }
        let (words, mut lanes) = (u32::read(registers, register, chunk), [0.0; LANES]);
        for i in 0..LANES {
            lanes[i] = f32::from_bits(words[i]).into();
        }
        lanes
    }

    #[inline(always)]
    fn write(registers: &mut Registers, register: Register, chunk: usize, lanes: [Self; LANES]) {
        if register.class == Class::Wide {
            return registers.wides[register.first as usize + chunk] = lanes;
        }
        let mut words = [0; LANES];
        for i in 0..LANES {
            words[i] = (lanes[i] as f32).to_bits();
        }
        u32::write(registers, register, chunk, words);
    }
}

impl Registers<'_> {
    /// The same registers as a value, for a kernel to take and keep in the processor's own.
    #[inline(always)]
    pub fn lend(&mut self) -> Registers<'_> {
        Registers { words: self.words, wides: self.wides }
    }

    /// Runs a step whose results are `lane` of its word operands and its f64 operands.
    // Indexed loops, because iterator adapters are not reliably inlined into `isa.run`.
    #[allow(clippy::needless_range_loop)]
    #[inline(always)]
    pub fn map<const WORDS: usize, const WIDES: usize, const RESULTS: usize, T: Lane>(
        &mut self,
        isa: Isa,
        step: &Step,
        chunks: usize,
        lane: impl Fn([u32; WORDS], [f64; WIDES]) -> [T; RESULTS],
    ) {
        let (word_operands, wide_operands) =
            (first::<WORDS>(&step.words), first::<WIDES>(&step.wides));
        let results = first::<RESULTS>(&step.results);
        let registers = self.lend();
        isa.run(
            #[inline(always)]
            move || {
                let registers = &mut { registers };
                for chunk in 0..chunks {
                    let (mut word_chunks, mut wide_chunks) =
                        ([[0; LANES]; WORDS], [[0.0; LANES]; WIDES]);
                    for k in 0..WORDS {
                        word_chunks[k] = u32::read(registers, word_operands[k], chunk);
                    }
                    for k in 0..WIDES {
                        wide_chunks[k] = f64::read(registers, wide_operands[k], chunk);
                    }
                    let mut out = [[T::zeroed(); LANES]; RESULTS];
                    for i in 0..LANES {
                        let (mut word_lane, mut wide_lane) = ([0; WORDS], [0.0; WIDES]);
                        for k in 0..WORDS {
                            word_lane[k] = word_chunks[k][i];
                        }
                        for k in 0..WIDES {
                            wide_lane[k] = wide_chunks[k][i];
                        }
                        let result = lane(word_lane, wide_lane);
                        for k in 0..RESULTS {
                            out[k][i] = result[k];
                        }
                    }
                    for k in 0..RESULTS {
                        T::write(registers, results[k], chunk, out[k]);
                    }
                }
            },
        );
    }
}
