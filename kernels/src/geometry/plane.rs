//! One component of a column.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use bytemuck::Pod;

use super::Type;
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// A type that a plane holds bit for bit.
pub trait Word: Pod + Send + Sync {
    /// The attribute type that it stands for.
    const TYPE: Type;
}

impl Word for f32 {
    const TYPE: Type = Type::F32;
}

impl Word for i32 {
    const TYPE: Type = Type::I32;
}

impl Word for u32 {
    const TYPE: Type = Type::U32;
}

/// One component of a column: a 32-bit word for each element, whatever the type, so that gathering,
/// compacting and uploading are written once. It is always a finished result.
#[derive(Clone, Debug)]
pub enum Plane {
    /// The same word for every element.
    Uniform(u32),
    /// A word for each element.
    Dense(Arc<Buffer<u32>>),
    /// A word for each element, kept by another processor.
    Remote(Arc<dyn Remote>),
}

/// Words that another processor made and still holds.
pub trait Remote: Any + Debug + Send + Sync {
    /// The words, brought to the host on first use.
    fn words(&self) -> &[u32];
}

impl Plane {
    /// The same value for every element.
    pub fn uniform<T: Word>(value: T) -> Self {
        Self::Uniform(bytemuck::cast(value))
    }

    /// The word of every element, if that is known to be one and the same.
    pub fn as_uniform(&self) -> Option<u32> {
        match *self {
            Self::Uniform(word) => Some(word),
            Self::Dense(_) | Self::Remote(_) => None,
        }
    }

    /// A reader, to be made once outside a loop.
    #[inline]
    pub fn words(&self) -> Words<'_> {
        match self {
            Self::Uniform(word) => Words { data: std::slice::from_ref(word), mask: 0 },
            Self::Dense(buffer) => Words { data: buffer, mask: usize::MAX },
            Self::Remote(remote) => Words { data: remote.words(), mask: usize::MAX },
        }
    }

    /// The listed elements, in list order.
    pub fn gather(&self, exec: &Exec, indices: &[u32]) -> Result<Self> {
        let Some(words) = self.words().dense() else { return Ok(self.clone()) };
        let mut gathered = exec.buffer(indices.len())?;
        exec.workers.chunks(&mut gathered, MORSEL, |start, part| {
            gather(words, &indices[start..], part);
            Ok::<_, Fault>(())
        })?;
        Ok(gathered.into())
    }
}

/// Copies the listed values. The loop is as short as can be, so that many cache misses overlap.
#[inline]
pub(crate) fn gather<T: Copy>(values: &[T], indices: &[u32], out: &mut [T]) {
    out.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = values[index as usize]);
}

impl<T: Word> From<Buffer<T>> for Plane {
    fn from(buffer: Buffer<T>) -> Self {
        Self::Dense(Arc::new(buffer.cast()))
    }
}

/// Reads a plane's words without a branch on its layout.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a> {
    data: &'a [u32],
    mask: usize,
}

impl<'a> Words<'a> {
    /// The word of one element.
    #[inline(always)]
    pub fn get(self, index: usize) -> u32 {
        self.data[index & self.mask]
    }

    /// All the words, unless the plane is uniform.
    pub fn dense(self) -> Option<&'a [u32]> {
        (self.mask != 0).then_some(self.data)
    }

    /// Copies the words of the elements from `start` on.
    #[inline(always)]
    pub fn read(self, start: usize, out: &mut [u32]) {
        match self.dense() {
            Some(words) => out.copy_from_slice(&words[start..start + out.len()]),
            None => out.fill(self.data[0]),
        }
    }
}
