//! How finely a field's values are kept between its functions.

use pcg_kernels::tape::{Arithmetic, Comparison, F64, Mask, Trace, U32};

use super::Number;

/// In world space every function rounds to f32. In cell space none does, as any may be given a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    /// The result of a function that was worked out in f64.
    pub fn round(self, value: F64) -> Number {
        match self {
            Self::Single => Number::F32(value.narrow()),
            Self::Double => Number::F64(value),
        }
    }

    /// An operand that is passed on as a result, and so is a float.
    pub fn float(self, number: Number) -> Number {
        if let Number::F32(_) = number { number } else { self.round(number.wide()) }
    }

    pub fn literal(self, trace: &Trace, value: f64) -> Number<'_> {
        match self {
            Self::Single => Number::F32(trace.literal_f32(value as f32)),
            Self::Double => Number::F64(trace.literal(value)),
        }
    }

    pub fn uniform(self, trace: &Trace, value: f64) -> Number<'_> {
        match self {
            Self::Single => Number::F32(trace.uniform_word((value as f32).to_bits()).as_f32()),
            Self::Double => Number::F64(trace.uniform(value)),
        }
    }

    pub fn unary(self, op: Arithmetic, x: Number) -> Number {
        match self {
            Self::Single => x.unary(op),
            Self::Double => Number::F64(x.wide().unary(op)),
        }
    }

    pub fn binary<'t>(self, op: Arithmetic, a: Number<'t>, b: Number<'t>) -> Number<'t> {
        match self {
            Self::Single => a.binary(op, b),
            Self::Double => Number::F64(a.wide().binary(op, b.wide())),
        }
    }

    /// `chosen` where `condition` holds, and `otherwise` where it does not.
    pub fn select<'t>(
        self,
        condition: Mask<'t>,
        chosen: Number<'t>,
        otherwise: Number<'t>,
    ) -> Number<'t> {
        match [chosen, otherwise].map(|it| self.float(it)) {
            [Number::F32(a), Number::F32(b)] => Number::F32(a.when(condition, b)),
            [a, b] => Number::F64(a.wide().when(condition, b.wide())),
        }
    }

    /// A written number is rounded to meet an f32, so that an attribute set to 0.1 equals 0.1.
    pub fn compare<'t>(self, comparison: Comparison, a: Number<'t>, b: Number<'t>) -> Mask<'t> {
        let meeting = |number: Number<'t>, other| match (number, other) {
            (Number::F64(value), Number::F32(_)) if value.is_given() => Number::F32(value.narrow()),
            _ => number,
        };
        meeting(a, b).compare(comparison, meeting(b, a))
    }

    /// The word to hash for a number. What an f32 cannot hold of an f64 counts too.
    pub fn key(self, number: Number) -> U32 {
        let rounded = number.single();
        let Number::F64(value) = number else { return rounded.bits() };
        let rest = (value - rounded.widen()).narrow().bits();
        rounded.bits().when(value.eq(rounded.widen()), U32::hash([rounded.bits(), rest]))
    }
}
