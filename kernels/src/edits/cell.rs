//! One value of a table of edits.

use std::fmt;

use crate::geometry::{Column, Strings, Type};
use crate::hash;

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Number(f64),
    Text(&'a str),
}

impl<'a> Cell<'a> {
    /// `None` if it is empty, as NaN and `""` are.
    pub fn of(column: &'a Column, row: usize, component: usize) -> Option<Self> {
        match column.ty() {
            Type::String => {
                Some(column.text(row, component)).filter(|it| !it.is_empty()).map(Self::Text)
            }
            _ => {
                Some(column.numbers(component).get(row)).filter(|it| !it.is_nan()).map(Self::Number)
            }
        }
    }

    /// One word among numbers makes a whole column text, so text may be a number too.
    fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) if text.eq_ignore_ascii_case("true") => Some(1.0),
            Self::Text(text) if text.eq_ignore_ascii_case("false") => Some(0.0),
            Self::Text(text) => text.parse().ok(),
        }
    }

    /// The word that stores it in a numeric type, if that can hold it.
    pub fn word(self, ty: Type) -> Option<u32> {
        let number = self.number()?;
        let word = ty.encode(number);
        let fits = match ty {
            Type::F32 => f32::from_bits(word).is_finite(),
            Type::Bool => number == 0.0 || number == 1.0,
            _ => ty.decode(word) == number,
        };
        fits.then_some(word)
    }

    /// Its number in a table of strings.
    pub fn intern(self, table: &mut Strings) -> u32 {
        match self {
            Self::Text(text) => table.intern(text),
            number => table.intern(&number.to_string()),
        }
    }

    /// The same whichever type the other rows have given its column.
    pub fn hash(self) -> u32 {
        match (self.number(), self) {
            (None, Self::Text(text)) => hash::string(text),
            (number, _) => hash::bits(number.unwrap_or_default() as f32 + 0.0),
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => f.write_str(text),
            Self::Number(number) if number.fract() == 0.0 => number.fmt(f),
            Self::Number(number) => (number as f32).fmt(f),
        }
    }
}
