//! An attribute's values as they lie in memory.

use pcg_kernels::geometry::{Type, Word};

use super::Attribute;
use crate::{Error, Result};

/// What a [`Component`] holds: `f32`, `i32` or `u32`. It cannot be implemented outside this crate.
pub trait Scalar: Sealed {}

impl Scalar for f32 {}
impl Scalar for i32 {}
impl Scalar for u32 {}

pub trait Sealed: Word {}

impl<T: Word> Sealed for T {}

/// One component of every element of an attribute, such as each point's x.
///
/// Values that are all equal may come in either form, depending on how they were cooked or loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component<'a, T> {
    /// A value for each element.
    Slice(&'a [T]),
    /// The value of every element.
    Uniform(T),
}

impl<'a> Attribute<'a> {
    /// One component of its values, with no copy. `T` must be its type, or `u32` for bools.
    ///
    /// Components are stored apart, so [`iter`](Self::iter) is the way to get whole tuples. Values that
    /// are on a GPU are read back, once.
    ///
    /// ```
    /// use pcg_engine::{Component, Geometry};
    ///
    /// let line = Geometry::slice_builder(&[[0.0, 5.0, 0.0], [1.0, 7.0, 0.0]]).build()?;
    /// let top = match line.points().get("P")?.component::<f32>(1)? {
    ///     Component::Slice(heights) => heights.iter().copied().fold(f32::MIN, f32::max),
    ///     Component::Uniform(height) => height,
    /// };
    /// assert_eq!(top, 7.0);
    /// # Ok::<(), pcg_engine::Error>(())
    /// ```
    pub fn component<T: Scalar>(self, component: usize) -> Result<Component<'a, T>> {
        let (name, shape, wanted) = (self.name(), self.column.shape(), T::TYPE);
        let refusal = |fault| Error::invalid(format!("attribute {name:?} is {shape}, {fault}"));
        if shape.ty != wanted && (shape.ty, wanted) != (Type::Bool, Type::U32) {
            return Err(refusal(format!("so its components are not {wanted}")));
        }
        let plane = self.column.planes().get(component);
        let words = plane.ok_or_else(|| refusal(format!("so it has no component {component}")))?;
        Ok(match words.words().dense() {
            Some(words) => Component::Slice(bytemuck::cast_slice(&words[..self.len()])),
            None => Component::Uniform(bytemuck::cast(words.words().get(0))),
        })
    }
}
