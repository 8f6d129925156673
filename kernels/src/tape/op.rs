//! The instruction set.

use smallvec::SmallVec;

use super::{Fold, Question};
use crate::noise::Noise;
use crate::rotation::LocalAxis;

/// The size of a value. An f32, a u32 and a mask (all ones or all zeros) are each a word, so
/// reading one as another costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// 32 bits. Float instructions read it as f32.
    Word,
    /// An f64.
    Wide,
}

/// One result of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(u32);

impl ValueId {
    pub(super) fn new(instruction: usize, result: usize) -> Self {
        Self((instruction << 4 | result) as u32)
    }

    /// The instruction's place in its program.
    pub fn instruction(self) -> usize {
        self.0 as usize >> 4
    }

    /// Which of its results.
    pub fn result(self) -> usize {
        self.0 as usize & 15
    }
}

/// An operation and its operands. Word operands come before wide ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// Results of earlier instructions.
    pub operands: SmallVec<[ValueId; 4]>,
}

impl Instruction {
    #[inline]
    pub(super) fn new(op: Op, operands: &[ValueId]) -> Self {
        // Most have so few that a call to copy them would cost more than the rest of recording.
        let operands = match operands.len() {
            len @ ..=4 => {
                let at = |place| operands.get(place).copied().unwrap_or(ValueId(0));
                SmallVec::from_buf_and_len([at(0), at(1), at(2), at(3)], len)
            }
            _ => SmallVec::from_slice(operands),
        };
        Self { op, operands }
    }
}

/// A range of [`Bindings::tables`](super::Bindings::tables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Table {
    pub start: u32,
    pub len: u32,
}

/// Correctly rounded IEEE operations. `Min` and `Max` let NaN win and put −0 below +0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Arithmetic { Add, Sub, Mul, Div, Min, Max, Abs, Floor, Trunc, Sqrt }

/// IEEE comparisons: with a NaN only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Comparison { Eq, Ne, Lt, Le }

/// The functions of [`math::block`](crate::math::block). `Atan2` and `FieldPow` take two operands,
/// and `SinCos` has two results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Transcendental {
    Sin, Cos, Tan, Asin, Acos, Atan, Exp, Exp2, Log, Log2, SinCos, Atan2, FieldPow,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits.
    Literal(Class, u64),
    /// The bits in this slot of [`Bindings::uniforms`](super::Bindings::uniforms).
    Uniform(Class, u32),
    /// The element's word in this slot of [`Bindings::planes`](super::Bindings::planes).
    Load(u32),
    /// The element's index in the input, before any filter.
    Index,

    /// One or two floats to a float of the same class.
    Arithmetic(Class, Arithmetic),
    /// Two floats to a mask.
    Compare(Class, Comparison),
    /// f64 to f64.
    Transcendental(Transcendental),
    /// A mask and two values, to the first where the mask is set.
    Select(Class),
    /// Two words, bit by bit.
    And,
    /// Two words, bit by bit.
    Or,
    /// One word, bit by bit.
    Not,
    /// Two words to a mask.
    SameBits,
    /// An f32 to a mask.
    IsFinite,

    /// f32 to f64.
    Widen,
    /// f64 to the nearest f32.
    Narrow,
    /// u32 to f64.
    FromU32,
    /// i32 to f64.
    FromI32,
    /// f64 to u32, by [`hash::wrap`](crate::hash::wrap).
    Wrap,
    /// f32 to u32, by [`hash::bits`](crate::hash::bits).
    Bits,
    /// One to four words, by [`hash::combine`](crate::hash::combine).
    Hash,
    /// A hash to an f32, by [`hash::unit`](crate::hash::unit).
    Unit,

    /// f64 to f64, piecewise linear. The table is ascending positions, each followed by its value.
    Ramp(Table),
    /// A whole f64 to the entry of that number, clamped to the table. NaN gives entry 0.
    Entry(Table),
    /// f64 to f64: how many entries of an ascending table are at or below it.
    Rank(Table),

    /// A lattice seed, a position, a frequency and an offset (1 word and 3 + 1 + 3 f64), to the raw
    /// f32. Only the position may vary.
    Noise(Noise),
    /// The same operands, to the three f32 of the nearest feature point.
    WorleyFeature {
        /// Whether to search past the 27 nearest cells.
        exact: bool,
    },

    /// Three sines and three cosines to a quaternion, by [`rotation::euler`](crate::rotation::euler).
    Euler,
    /// A quaternion and a vector to a vector, by [`rotation::rotate`](crate::rotation::rotate).
    Rotate,
    /// Two quaternions to one, by [`rotation::product`](crate::rotation::product).
    Product,
    /// A direction and an up hint, of any length, to a quaternion:
    /// [`rotation::orient`](crate::rotation::orient) of their [`unit`](crate::rotation::unit)s.
    Orient(LocalAxis),
    /// A quaternion and a scale (7 f32) to 9 f32, by [`rotation::matrix`](crate::rotation::matrix).
    Matrix,

    /// Asks the one in this slot of [`Bindings::lookups`](super::Bindings::lookups).
    Lookup(Question, u32),

    /// Sums a word up in this slot of [`Results::tallies`](super::Results::tallies).
    Tally(Fold, u32),
    /// Fails the run unless the mask is set for every element that reaches it.
    Require,
    /// Ends a stage: only the elements whose mask is set go on, in order.
    Keep,
    /// Writes a word to this plane of the results.
    Store(u32),
    /// Writes a [`Matrix`](Self::Matrix) and a translation (12 f32) as a column-major 4×4. There is
    /// at most one, and it comes before any filter.
    StoreTransform,
}

impl Op {
    /// The class and number of its results. An instruction with none is run for its effect.
    pub fn results(self) -> (Class, usize) {
        use Op::*;
        match self {
            Literal(class, _) | Uniform(class, _) | Arithmetic(class, _) | Select(class) => {
                (class, 1)
            }
            Load(_) | Index | Compare(..) | And | Or | Not | SameBits | IsFinite => {
                (Class::Word, 1)
            }
            Narrow | Wrap | Bits | Hash | Unit | Noise(_) => (Class::Word, 1),
            Transcendental(self::Transcendental::SinCos) => (Class::Wide, 2),
            Transcendental(_) | Widen | FromU32 | FromI32 => (Class::Wide, 1),
            Ramp(_) | Entry(_) | Rank(_) => (Class::Wide, 1),
            WorleyFeature { .. } => (Class::Word, 3),
            Rotate => (Class::Wide, 3),
            Euler | Product | Orient(_) => (Class::Wide, 4),
            Matrix => (Class::Word, 9),
            Lookup(question, _) => question.results(),
            Tally(..) | Require | Keep | Store(_) | StoreTransform => (Class::Word, 0),
        }
    }

    /// Whether it is run for what it does, and so is never dead.
    pub fn is_effect(self) -> bool {
        self.results().1 == 0
    }

    /// Whether it reads the input by position, and so must come before any filter.
    pub fn reads_input(self) -> bool {
        matches!(self, Op::Load(_) | Op::Index)
    }
}
