//! The value by which elements of different geometries are matched.

use std::fmt;

use super::{Column, Type};

/// A string or a whole number, whatever table or type it was stored with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key<'a> {
    Text(&'a str),
    /// The bits of a whole f64 that is not −0.
    Number(u64),
}

impl<'a> Key<'a> {
    /// An element's first component. The error is that number, if it is not whole.
    #[inline]
    pub fn of(column: &'a Column, element: usize) -> Result<Self, f64> {
        if column.ty() == Type::String {
            return Ok(Self::Text(column.text(element, 0)));
        }
        match column.numbers(0).get(element) {
            value if value - value.trunc() == 0.0 => Ok(Self::Number((value + 0.0).to_bits())),
            value => Err(value),
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Number(bits) => write!(f, "{}", f64::from_bits(bits)),
        }
    }
}
