//! A tape value that knows its numeric type.

use pcg_kernels::geometry::Type;
use pcg_kernels::tape::{Arithmetic, Comparison, F32, F64, Mask, Trace, U32};
use smallvec::SmallVec;

/// One component of a column. Integers and plain params enter the next step unrounded.
#[derive(Clone, Copy)]
pub(crate) enum Number<'t> {
    F32(F32<'t>),
    I32(U32<'t>),
    U32(U32<'t>),
    F64(F64<'t>),
}

/// All the components of a column.
pub(crate) type Tuple<'t> = SmallVec<[Number<'t>; 4]>;

impl<'t> Number<'t> {
    /// Reads a stored word. A bool reads as an f32.
    pub fn stored(ty: Type, word: U32<'t>) -> Self {
        match ty {
            Type::F32 => Self::F32(word.as_f32()),
            Type::I32 => Self::I32(word),
            Type::Bool => Self::F32(word.unsigned().narrow()),
            _ => Self::U32(word),
        }
    }

    /// The exact value.
    pub fn wide(self) -> F64<'t> {
        match self {
            Self::F32(value) => value.widen(),
            Self::I32(word) => word.signed(),
            Self::U32(word) => word.unsigned(),
            Self::F64(value) => value,
        }
    }

    /// The nearest f32.
    pub fn single(self) -> F32<'t> {
        if let Self::F32(value) = self { value } else { self.wide().narrow() }
    }

    /// One operation, rounded to f32. On f32 operands the native operation gives the same bits as
    /// rounding the f64 one.
    pub fn unary(self, op: Arithmetic) -> Self {
        Self::F32(if let Self::F32(x) = self {
            x.unary(op)
        } else {
            self.wide().unary(op).narrow()
        })
    }

    /// As [`unary`](Self::unary), for two operands.
    pub fn binary(self, op: Arithmetic, other: Self) -> Self {
        Self::F32(match (self, other) {
            (Self::F32(a), Self::F32(b)) => a.binary(op, b),
            _ => self.wide().binary(op, other.wide()).narrow(),
        })
    }

    /// Compares the exact values.
    pub fn compare(self, comparison: Comparison, other: Self) -> Mask<'t> {
        match (self, other) {
            (Self::F32(a), Self::F32(b)) => a.compare(comparison, b),
            _ => self.wide().compare(comparison, other.wide()),
        }
    }

    /// Zero, of either sign when compared.
    pub fn zero(trace: &'t Trace) -> Self {
        Self::F32(trace.literal_f32(0.0))
    }
}

/// The three products summed left to right.
pub(crate) fn dot<'t>(a: [F64<'t>; 3], b: [F64<'t>; 3]) -> F64<'t> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
