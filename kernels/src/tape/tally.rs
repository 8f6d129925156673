//! One word that sums up all the elements of a stage.

use super::{Op, Trace, U32};
use crate::isa::Isa;

/// How words are summed up. Each is mapped to a key, of which the greatest or the union is kept, so
/// no order of the elements matters. With no elements the key is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// The least of f32 that are not NaN.
    Least,
    /// The greatest of them.
    Greatest,
    /// The least of u32.
    First,
    /// The bits that any has.
    Union,
}

/// A word that sorts as an f32 does.
#[inline(always)]
fn ordered(bits: u32) -> u32 {
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

impl Fold {
    /// The key of two sets of words together.
    pub fn join(self, a: u32, b: u32) -> u32 {
        if self == Self::Union { a | b } else { a.max(b) }
    }

    /// The key of some words together.
    pub(super) fn key(self, isa: Isa, words: &[u32]) -> u32 {
        let flip = if self == Self::Least { u32::MAX } else { 0 };
        match self {
            Self::Union => words.iter().fold(0, |all, word| all | word),
            Self::First => words.iter().fold(0, |most, word| most.max(!word)),
            Self::Least | Self::Greatest => isa.run(
                #[inline(always)]
                || words.iter().fold(0, |most, &word| most.max(ordered(word) ^ flip)),
            ),
        }
    }

    /// The word that has this key.
    fn word(self, key: u32) -> u32 {
        let unordered = |key: u32| if key >> 31 == 1 { key ^ 1 << 31 } else { !key };
        match self {
            Self::Least => unordered(!key),
            Self::Greatest => unordered(key),
            Self::First => !key,
            Self::Union => key,
        }
    }
}

/// Where a run's results have a summary.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    fold: Fold,
    slot: usize,
}

impl Tally {
    /// The summary, from [`Results::tallies`](super::Results::tallies). Of no elements, the least and
    /// the greatest are NaN.
    pub fn word(self, tallies: &[u32]) -> u32 {
        self.fold.word(tallies[self.slot])
    }
}

impl Trace {
    /// Asks for a summary of the words of the elements that have survived so far.
    pub fn tally(&self, fold: Fold, word: U32) -> Tally {
        let slot = self.next_tally();
        let [] = self.emit(Op::Tally(fold, slot), &[word.id]);
        Tally { fold, slot: slot as usize }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tape::Tape;
    use crate::{Exec, MORSEL};

    #[test]
    fn a_tally_sums_up_the_survivors_of_every_morsel() {
        let trace = Trace::new();
        let index = trace.index().unsigned();
        trace.keep(trace.uniform(5.0).le(index));
        let centred = (index - 100.0).narrow().as_word();
        let tallies = [
            trace.tally(Fold::Least, centred),
            trace.tally(Fold::Greatest, centred),
            trace.tally(Fold::First, trace.index()),
            trace.tally(Fold::Union, trace.index()),
        ];
        let (program, bindings) = trace.finish();
        let run = |len| {
            let results = Tape::compile(&program).run(&Exec::inline(), len, &bindings);
            let keys = results.unwrap().unwrap().tallies;
            tallies.map(|tally| tally.word(&keys))
        };
        let last = 2 * MORSEL as u32;
        let ends = [-95.0, last as f32 - 100.0].map(f32::to_bits);
        assert_eq!(run(2 * MORSEL + 1), [ends[0], ends[1], 5, 2 * last - 1]);
        assert!(run(3)[..2].iter().all(|&word| f32::from_bits(word).is_nan()));
    }
}
