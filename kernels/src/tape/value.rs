//! Typed handles on a trace's values, so that a formula reads as it is written.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

use smallvec::SmallVec;

use super::{Arithmetic, Class, Comparison, Op, Table, Trace, Transcendental, ValueId};
use crate::noise::Noise;
use crate::rotation::LocalAxis;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident: $class:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'t> {
            pub(super) trace: &'t Trace,
            pub(super) id: ValueId,
        }

        impl<'t> $name<'t> {
            pub(super) fn new(trace: &'t Trace, id: ValueId) -> Self {
                Self { trace, id }
            }

            fn of(trace: &'t Trace, op: Op, operands: &[ValueId]) -> Self {
                Self::new(trace, trace.emit::<1>(op, operands)[0])
            }

            /// This where `condition` holds, and `otherwise` where it does not.
            pub fn when(self, condition: Mask<'t>, otherwise: Self) -> Self {
                Self::of(self.trace, Op::Select(Class::$class), &[condition.id, self.id, otherwise.id])
            }
        }
    )*};
}

handles! {
    /// An f32 for each element.
    F32: Word;
    /// An f64 for each element.
    F64: Wide;
    /// A 32-bit word for each element.
    U32: Word;
    /// True or false for each element.
    Mask: Word;
}

macro_rules! float {
    ($name:ident, $class:ident, $scalar:ty, $literal:ident) => {
        impl<'t> $name<'t> {
            /// An operation of one operand.
            pub fn unary(self, op: Arithmetic) -> Self {
                Self::of(self.trace, Op::Arithmetic(Class::$class, op), &[self.id])
            }

            /// An operation of two operands.
            pub fn binary(self, op: Arithmetic, other: Self) -> Self {
                Self::of(self.trace, Op::Arithmetic(Class::$class, op), &[self.id, other.id])
            }

            /// An IEEE comparison.
            pub fn compare(self, comparison: Comparison, other: Self) -> Mask<'t> {
                Mask::of(self.trace, Op::Compare(Class::$class, comparison), &[self.id, other.id])
            }

            /// Rounds toward −∞.
            pub fn floor(self) -> Self {
                self.unary(Arithmetic::Floor)
            }

            /// The square root.
            pub fn sqrt(self) -> Self {
                self.unary(Arithmetic::Sqrt)
            }

            /// Whether it equals `other`.
            pub fn eq(self, other: Self) -> Mask<'t> {
                self.compare(Comparison::Eq, other)
            }

            /// Whether it is below `other`.
            pub fn lt(self, other: Self) -> Mask<'t> {
                self.compare(Comparison::Lt, other)
            }

            /// Whether it is at or below `other`.
            pub fn le(self, other: Self) -> Mask<'t> {
                self.compare(Comparison::Le, other)
            }
        }

        float!(@operators $name, $scalar, $literal, Add add, Sub sub, Mul mul, Div div);
    };
    (@operators $name:ident, $scalar:ty, $literal:ident, $($op:ident $method:ident),*) => {$(
        impl $op for $name<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Arithmetic::$op, other)
            }
        }

        impl $op<$scalar> for $name<'_> {
            type Output = Self;
            fn $method(self, literal: $scalar) -> Self {
                self.binary(Arithmetic::$op, self.trace.$literal(literal))
            }
        }
    )*};
}

float!(F32, Word, f32, literal_f32);
float!(F64, Wide, f64, literal);

impl<'t> F32<'t> {
    /// The same number as f64.
    pub fn widen(self) -> F64<'t> {
        F64::of(self.trace, Op::Widen, &[self.id])
    }

    /// Its bits as they are, to store.
    pub fn as_word(self) -> U32<'t> {
        U32::new(self.trace, self.id)
    }

    /// Its bits with every NaN made one, to hash.
    pub fn bits(self) -> U32<'t> {
        U32::of(self.trace, Op::Bits, &[self.id])
    }

    /// Whether it is neither NaN nor infinite.
    pub fn is_finite(self) -> Mask<'t> {
        Mask::of(self.trace, Op::IsFinite, &[self.id])
    }
}

impl<'t> F64<'t> {
    /// The nearest f32.
    pub fn narrow(self) -> F32<'t> {
        match self.trace.undo(Op::Widen, self.id) {
            Some(original) => F32::new(self.trace, original),
            None => F32::of(self.trace, Op::Narrow, &[self.id]),
        }
    }

    /// Whether it is a literal or a uniform, and not worked out.
    pub fn is_given(self) -> bool {
        matches!(self.trace.op(self.id), Op::Literal(..) | Op::Uniform(..))
    }

    /// Truncated, and reduced modulo 2^32.
    pub fn wrap(self) -> U32<'t> {
        let undo = |op| self.trace.undo(op, self.id);
        match undo(Op::FromU32).or_else(|| undo(Op::FromI32)) {
            Some(original) => U32::new(self.trace, original),
            None => U32::of(self.trace, Op::Wrap, &[self.id]),
        }
    }

    /// A transcendental function of one or two operands, with one result.
    pub fn transcendental(function: Transcendental, operands: &[Self]) -> Self {
        Self::apply::<1>(Op::Transcendental(function), &[operands])[0]
    }

    /// Follows a piecewise linear curve. See [`Op::Ramp`].
    pub fn ramp(self, stops: Table) -> Self {
        Self::of(self.trace, Op::Ramp(stops), &[self.id])
    }

    /// The table's entry of this number. See [`Op::Entry`].
    pub fn entry(self, table: Table) -> Self {
        Self::of(self.trace, Op::Entry(table), &[self.id])
    }

    /// How many of the table's ascending entries are at or below it.
    pub fn rank(self, table: Table) -> Self {
        Self::of(self.trace, Op::Rank(table), &[self.id])
    }

    /// The quaternion that turns by these degrees about world X, then Y, then Z.
    pub fn euler(degrees: [Self; 3]) -> [Self; 4] {
        let sin_cos = Op::Transcendental(Transcendental::SinCos);
        let halves =
            degrees.map(|d| Self::apply::<2>(sin_cos, &[&[d * std::f64::consts::PI / 360.0]]));
        Self::apply(Op::Euler, &[&halves.map(|[sin, _]| sin), &halves.map(|[_, cos]| cos)])
    }

    /// Turns a vector by a quaternion.
    pub fn rotate(quaternion: [Self; 4], vector: [Self; 3]) -> [Self; 3] {
        Self::apply(Op::Rotate, &[&quaternion, &vector])
    }

    /// The rotation `second` after `first`.
    pub fn product(second: [Self; 4], first: [Self; 4]) -> [Self; 4] {
        Self::apply(Op::Product, &[&second, &first])
    }

    /// The quaternion that points `axis` along `direction`. See [`Op::Orient`].
    pub fn orient(direction: [Self; 3], up: [Self; 3], axis: LocalAxis) -> [Self; 4] {
        Self::apply(Op::Orient(axis), &[&direction, &up])
    }

    fn apply<const N: usize>(op: Op, operands: &[&[Self]]) -> [Self; N] {
        let trace = operands[0][0].trace;
        let ids: SmallVec<[_; 8]> =
            operands.iter().copied().flatten().map(|value| value.id).collect();
        trace.emit(op, &ids).map(|id| Self::new(trace, id))
    }
}

impl<'t> U32<'t> {
    /// Hashes one to four words.
    pub fn hash<const N: usize>(words: [Self; N]) -> Self {
        const { assert!(1 <= N && N <= 4) };
        Self::of(words[0].trace, Op::Hash, &words.map(|word| word.id))
    }

    /// This hash as a number in `[0, 1)`.
    pub fn unit(self) -> F32<'t> {
        F32::of(self.trace, Op::Unit, &[self.id])
    }

    /// Its lowest eight bits.
    pub fn low_byte(self) -> Self {
        Self::of(self.trace, Op::And, &[self.id, self.trace.literal_word(0xFF).id])
    }

    /// The f32 with these bits.
    pub fn as_f32(self) -> F32<'t> {
        F32::new(self.trace, self.id)
    }

    /// The word as an unsigned number.
    pub fn unsigned(self) -> F64<'t> {
        F64::of(self.trace, Op::FromU32, &[self.id])
    }

    /// The word as a signed number.
    pub fn signed(self) -> F64<'t> {
        F64::of(self.trace, Op::FromI32, &[self.id])
    }

    /// Whether it has the bits of `other`.
    pub fn eq(self, other: Self) -> Mask<'t> {
        Mask::of(self.trace, Op::SameBits, &[self.id, other.id])
    }

    /// The raw noise that this lattice seed gives at `position · frequency + offset`.
    pub fn noise(
        self,
        noise: Noise,
        position: [F64<'t>; 3],
        frequency: f64,
        offset: [f64; 3],
    ) -> F32<'t> {
        self.sample::<1>(Op::Noise(noise), position, frequency, offset)[0]
    }

    /// The nearest Worley feature point that this lattice seed gives, in `position`'s space.
    pub fn worley_feature(
        self,
        exact: bool,
        position: [F64<'t>; 3],
        frequency: f64,
        offset: [f64; 3],
    ) -> [F32<'t>; 3] {
        self.sample(Op::WorleyFeature { exact }, position, frequency, offset)
    }

    fn sample<const N: usize>(
        self,
        op: Op,
        [x, y, z]: [F64<'t>; 3],
        frequency: f64,
        [dx, dy, dz]: [f64; 3],
    ) -> [F32<'t>; N] {
        let [frequency, dx, dy, dz] = [frequency, dx, dy, dz].map(|x| self.trace.literal(x).id);
        let operands = [self.id, x.id, y.id, z.id, frequency, dx, dy, dz];
        self.trace.emit(op, &operands).map(|id| F32::new(self.trace, id))
    }
}

impl<'t> Mask<'t> {
    /// `word` where it is set, and 0 where it is not.
    pub fn gives(self, word: u32) -> U32<'t> {
        U32::of(self.trace, Op::And, &[self.id, self.trace.literal_word(word).id])
    }

    /// 1 where it is set, and 0 where it is not.
    pub fn as_number(self) -> F32<'t> {
        self.gives(1_f32.to_bits()).as_f32()
    }
}

impl BitAnd for Mask<'_> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self::of(self.trace, Op::And, &[self.id, other.id])
    }
}

impl BitOr for Mask<'_> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self::of(self.trace, Op::Or, &[self.id, other.id])
    }
}

impl Not for Mask<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Self::of(self.trace, Op::Not, &[self.id])
    }
}
