//! Where an attribute lives and what it holds.

use std::fmt;

use crate::hash;

/// The elements that an attribute belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Domain {
    /// One value for each point.
    Point,
    /// One value for each use of a point by a primitive.
    Vertex,
    /// One value for each polygon or polyline.
    Primitive,
    /// One value for the whole geometry.
    Detail,
}

impl Domain {
    /// All four, in their canonical order.
    pub const ALL: [Self; 4] = [Self::Point, Self::Vertex, Self::Primitive, Self::Detail];

    /// Its name in graph files and reports.
    pub const fn name(self) -> &'static str {
        ["point", "vertex", "primitive", "detail"][self as usize]
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The type of an attribute's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// A 32-bit float.
    F32,
    /// A 32-bit signed integer.
    I32,
    /// A 32-bit unsigned integer.
    U32,
    /// One byte, normally 0 or 1.
    Bool,
    /// Text.
    String,
}

impl Type {
    /// Its name in graph files and reports.
    pub const fn name(self) -> &'static str {
        ["f32", "i32", "u32", "bool", "string"][self as usize]
    }

    /// The word that storing `x` gives: rounded for f32, truncated and wrapped for the rest.
    #[doc(hidden)]
    #[inline]
    pub fn encode(self, x: f64) -> u32 {
        match self {
            Self::F32 => (x as f32).to_bits(),
            Self::Bool => hash::wrap(x) & 0xFF,
            Self::I32 | Self::U32 | Self::String => hash::wrap(x),
        }
    }

    /// The number that a stored word stands for.
    #[doc(hidden)]
    #[inline]
    pub fn decode(self, word: u32) -> f64 {
        match self {
            Self::F32 => f32::from_bits(word).into(),
            Self::I32 => word.cast_signed().into(),
            Self::U32 | Self::Bool | Self::String => word.into(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An attribute's type and tuple size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The type of each component.
    pub ty: Type,
    /// How many components an element has.
    pub width: usize,
}

impl Shape {
    /// One i32.
    pub const I32: Self = Self { ty: Type::I32, width: 1 };
    /// One u32.
    pub const U32: Self = Self { ty: Type::U32, width: 1 };
    /// One bool.
    pub const BOOL: Self = Self { ty: Type::Bool, width: 1 };
    /// One string.
    pub const STRING: Self = Self { ty: Type::String, width: 1 };

    /// A tuple of f32.
    pub const fn f32(width: usize) -> Self {
        Self { ty: Type::F32, width }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width {
            1 => write!(f, "{}", self.ty),
            width => write!(f, "{}x{width}", self.ty),
        }
    }
}
