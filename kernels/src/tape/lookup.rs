//! Instructions that ask something outside the tape: an image, or an index over another geometry.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::alloc::Step;
use super::registers::{CHUNKS, Registers, lanes_mut};
use super::{Class, F32, F64, Op, Trace, U32, ValueId};
use crate::geometry::{Derived, Plane};
use crate::isa::{BLOCK, Isa, LANES};
use crate::{Exec, Result};

/// The most steps that a search may take for each element of a block, on average.
pub const LOOKUP_STEPS: usize = 1024;

/// What a [`Lookup`] is asked. A *place* is three f32 and an f64 limit, which counts if it is above 0.
/// Where nothing is found, a word is [`MISS`](crate::spatial::MISS) and an f64 number is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// An index, to the word there, or 0 past the end.
    Word,
    /// The two words of an id, to its place in a list.
    Id,
    /// Two columns and two rows, whole f64 that are clamped to the image, to the four values where
    /// they cross, row by row.
    Pixels,
    /// A place, to the nearest point and the f32 distance.
    Point,
    /// A place, to the primitive that a ray from it meets and the three weights there, all as f64.
    Ray,
    /// A place, to the nearest edge, the share along that and the distance, all as f64.
    Path,
    /// A place, to the signed f32 distance to an area and the primitive that holds it or is nearest.
    Area,
    /// A place whose limit is a margin, and a shoulder, to a height, a weight and the slopes of both.
    Press,
}

impl Question {
    pub(super) fn results(self) -> (Class, usize) {
        match self {
            Self::Word | Self::Id => (Class::Word, 1),
            Self::Point | Self::Area => (Class::Word, 2),
            Self::Path => (Class::Wide, 3),
            Self::Pixels | Self::Ray => (Class::Wide, 4),
            Self::Press => (Class::Wide, 6),
        }
    }
}

/// One block's operands, and room for its results. Those that a [`Question`] lacks mean nothing.
#[allow(missing_docs)]
pub struct Asked<'a> {
    pub words: [&'a [u32]; 3],
    pub wides: [&'a [f64]; 4],
    pub word_results: [&'a mut [u32]; 2],
    pub wide_results: [&'a mut [f64]; 6],
}

impl<'a> Asked<'a> {
    /// The coordinates of its places.
    pub fn places(&self) -> [&'a [f32]; 3] {
        self.words.map(bytemuck::cast_slice)
    }
}

/// Answers one kind of [`Question`], for each element by itself.
pub trait Lookup: Debug + Send + Sync {
    /// Answers a block. It is false if that would take more than [`LOOKUP_STEPS`], which ends the run
    /// as an unmet guard does.
    fn answer(&self, isa: Isa, asked: Asked) -> bool;

    /// What a device keeps its [`table`](Self::table) under, unless only the CPU can answer.
    fn serial(&self) -> Option<Serial> {
        None
    }

    /// Its data, as the shader of its question reads them.
    fn table(&self, _exec: &Exec) -> Result<Vec<u32>> {
        Ok(Vec::new())
    }
}

/// A number that stands for some immutable data, and never for any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Serial(u64);

impl Serial {
    /// One that has not been used.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The words of a plane, to read by index.
#[derive(Debug)]
pub struct WordList {
    plane: Plane,
    len: usize,
    serial: Serial,
}

impl WordList {
    /// The first `len` words of a plane.
    pub fn new(plane: Plane, len: usize) -> Arc<Self> {
        Arc::new(Self { plane, len, serial: Serial::fresh() })
    }

    /// The same, kept with the plane's geometry, so that a device is sent it once.
    pub fn kept(derived: &Derived, plane: &Plane, len: usize) -> Result<Arc<Self>> {
        // The list keeps its plane alive, and with that the address.
        let address = plane.words().dense().map(|words| words.as_ptr().addr());
        let list = || Ok(Self { plane: plane.clone(), len, serial: Serial::fresh() });
        derived.get((address, plane.as_uniform(), len), list)
    }
}

impl Lookup for WordList {
    fn answer(&self, _: Isa, Asked { words: [indices, ..], word_results, .. }: Asked) -> bool {
        let (words, [found, _]) = (self.plane.words(), word_results);
        for (found, &index) in found.iter_mut().zip(indices) {
            *found = if (index as usize) < self.len { words.get(index as usize) } else { 0 };
        }
        true
    }

    fn serial(&self) -> Option<Serial> {
        Some(self.serial)
    }

    fn table(&self, _: &Exec) -> Result<Vec<u32>> {
        let mut table = vec![self.len as u32; 1 + self.len];
        self.plane.words().read(0, &mut table[1..]);
        Ok(table)
    }
}

impl Trace {
    /// Asks a question whose results are words.
    pub fn ask_words<'t, const N: usize>(
        &'t self,
        (question, lookup): (Question, Arc<dyn Lookup>),
        words: &[U32<'t>],
        wides: &[F64<'t>],
    ) -> [U32<'t>; N] {
        self.ask(question, lookup, words, wides).map(|id| U32::new(self, id))
    }

    /// Asks a question whose results are f64.
    pub fn ask_numbers<'t, const N: usize>(
        &'t self,
        (question, lookup): (Question, Arc<dyn Lookup>),
        words: &[U32<'t>],
        wides: &[F64<'t>],
    ) -> [F64<'t>; N] {
        self.ask(question, lookup, words, wides).map(|id| F64::new(self, id))
    }

    fn ask<const N: usize>(
        &self,
        question: Question,
        lookup: Arc<dyn Lookup>,
        words: &[U32],
        wides: &[F64],
    ) -> [ValueId; N] {
        let operands = words.iter().map(|it| it.id).chain(wides.iter().map(|it| it.id));
        let op = Op::Lookup(question, self.bind_lookup(lookup));
        self.emit(op, &operands.collect::<SmallVec<[_; 6]>>())
    }
}

impl<'t> U32<'t> {
    /// The list's word at this index, or 0 past its end.
    pub fn word_of(self, list: Arc<WordList>) -> Self {
        self.trace.ask_words::<1>((Question::Word, list), &[self], &[])[0]
    }
}

impl<'t> F32<'t> {
    /// Three coordinates, as a place's words.
    pub fn place(coordinates: [Self; 3]) -> [U32<'t>; 3] {
        coordinates.map(Self::as_word)
    }
}

/// A lookup's operands, copied out of the registers, which its results may share.
pub(super) struct Operands {
    words: [[[u32; LANES]; CHUNKS]; 3],
    wides: [[[f64; LANES]; CHUNKS]; 4],
}

impl Default for Operands {
    fn default() -> Self {
        const { assert!(CHUNKS * LANES == BLOCK) };
        Self { words: [[[0; LANES]; CHUNKS]; 3], wides: [[[0.0; LANES]; CHUNKS]; 4] }
    }
}

/// Evaluates [`Op::Lookup`] for the first `len` lanes.
pub(super) fn answer(
    isa: Isa,
    lookup: &dyn Lookup,
    (registers, operands): (&mut Registers, &mut Operands),
    step: &Step,
    len: usize,
) -> bool {
    let chunks = len.div_ceil(LANES);
    for (copy, register) in operands.words.iter_mut().zip(&step.words) {
        (0..chunks).for_each(|chunk| copy[chunk] = registers.words[register.chunk(chunk)]);
    }
    for (copy, register) in operands.wides.iter_mut().zip(&step.wides) {
        (0..chunks).for_each(|chunk| copy[chunk] = registers.wides[register.chunk(chunk)]);
    }
    let (mut word_results, mut wide_results) = Default::default();
    match step.op.results().0 {
        Class::Word => word_results = results(registers.words, step, len),
        Class::Wide => wide_results = results(registers.wides, step, len),
    }
    let words = operands.words.each_ref().map(|it| &it.as_flattened()[..len]);
    let wides = operands.wides.each_ref().map(|it| &it.as_flattened()[..len]);
    lookup.answer(isa, Asked { words, wides, word_results, wide_results })
}

/// The first `len` lanes of each of a step's results. The rest of their last chunks are cleared,
/// since stale lanes would send later steps down their slow paths.
fn results<'a, T: Copy + Default, const N: usize>(
    file: &'a mut [[T; LANES]],
    step: &Step,
    len: usize,
) -> [&'a mut [T]; N] {
    let chunks = len.div_ceil(LANES);
    for &register in &step.results {
        lanes_mut(file, register, chunks)[len..].fill(T::default());
    }
    let range = |place: usize| step.results.get(place).map_or(0..0, |it| it.range(chunks));
    let registers = file.get_disjoint_mut(std::array::from_fn(range));
    registers.expect("results have registers of their own").map(|register| {
        let lanes = register.as_flattened_mut();
        let len = len.min(lanes.len());
        &mut lanes[..len]
    })
}
