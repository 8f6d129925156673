//! The Rust types that an attribute's values convert to and from.

use glam::{Quat, Vec2, Vec3, Vec4};
use pcg_kernels::geometry::{Shape, Type};

/// One element of an attribute: `f32`, `i32`, `u32`, `bool`, an array of one of those, or glam's
/// `Vec2`, `Vec3`, `Vec4` or `Quat`. It cannot be implemented outside this crate.
pub trait Element: Sealed {}

impl<T: Sealed> Element for T {}

pub trait Sealed: Copy {
    const SHAPE: Shape;
    fn from_words(word: impl Fn(usize) -> u32) -> Self;
    fn word(self, component: usize) -> u32;
}

macro_rules! scalars {
    ($($scalar:ty: $ty:ident, $from:expr, $into:expr;)*) => {$(
        impl Sealed for $scalar {
            const SHAPE: Shape = Shape { ty: Type::$ty, width: 1 };
            fn from_words(word: impl Fn(usize) -> u32) -> Self {
                $from(word(0))
            }
            fn word(self, _: usize) -> u32 {
                $into(self)
            }
        }

        impl<const N: usize> Sealed for [$scalar; N] {
            const SHAPE: Shape = Shape { ty: Type::$ty, width: N };
            fn from_words(word: impl Fn(usize) -> u32) -> Self {
                std::array::from_fn(|component| $from(word(component)))
            }
            fn word(self, component: usize) -> u32 {
                $into(self[component])
            }
        }
    )*};
}

scalars! {
    f32: F32, f32::from_bits, f32::to_bits;
    i32: I32, u32::cast_signed, i32::cast_unsigned;
    u32: U32, u32::from, u32::from;
    bool: Bool, (|word| word != 0), u32::from;
}

macro_rules! vectors {
    ($($vector:ty: $width:literal),*) => {$(
        impl Sealed for $vector {
            const SHAPE: Shape = Shape::f32($width);
            fn from_words(word: impl Fn(usize) -> u32) -> Self {
                Self::from_array(Sealed::from_words(word))
            }
            fn word(self, component: usize) -> u32 {
                self.to_array().word(component)
            }
        }
    )*};
}

vectors!(Vec2: 2, Vec3: 3, Vec4: 4, Quat: 4);
