//! Reading any numeric data as f64.

use glam::DVec3;

use super::plane::gather;
use super::{Plane, Type};

/// One number for each element: a component of a column, a field's result or a plain param.
#[derive(Clone, Copy, Debug)]
pub enum Numbers<'a> {
    /// The same for every element.
    Constant(f64),
    /// Floats.
    F32(&'a [f32]),
    /// Signed integers.
    I32(&'a [i32]),
    /// Unsigned integers or bools.
    U32(&'a [u32]),
}

impl<'a> Numbers<'a> {
    /// Reads a plane of this type.
    pub fn new(ty: Type, plane: &'a Plane) -> Self {
        let words = plane.words();
        match (words.dense(), ty) {
            (None, _) => Self::Constant(ty.decode(words.get(0))),
            (Some(words), Type::F32) => Self::F32(bytemuck::cast_slice(words)),
            (Some(words), Type::I32) => Self::I32(bytemuck::cast_slice(words)),
            (Some(words), _) => Self::U32(words),
        }
    }

    /// One element's value, widened exactly.
    #[inline(always)]
    pub fn get(self, index: usize) -> f64 {
        match self {
            Self::Constant(value) => value,
            Self::F32(values) => values[index].into(),
            Self::I32(values) => values[index].into(),
            Self::U32(values) => values[index].into(),
        }
    }

    /// The listed elements' values, rounded to f32.
    #[inline]
    pub(crate) fn gather(self, indices: &[u32], out: &mut [f32]) {
        match self {
            Self::Constant(value) => out.fill(value as f32),
            Self::F32(values) => gather(values, indices, out),
            _ => out.iter_mut().zip(indices).for_each(|(x, &i)| *x = self.get(i as usize) as f32),
        }
    }

    /// The value of every element, if that is known to be one and the same.
    pub fn as_constant(self) -> Option<f64> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

/// Three numbers for each element.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<'a>(pub [Numbers<'a>; 3]);

impl Vectors<'_> {
    /// The same vector for every element.
    pub fn constant(value: DVec3) -> Self {
        Self(value.to_array().map(Numbers::Constant))
    }

    /// One element's vector, widened exactly.
    #[inline(always)]
    pub fn get(&self, index: usize) -> DVec3 {
        DVec3::new(self.0[0].get(index), self.0[1].get(index), self.0[2].get(index))
    }
}
