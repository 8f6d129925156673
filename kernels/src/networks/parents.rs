//! Edges from each point to a parent that it names.

use super::Edge;
use crate::geometry::Numbers;
use crate::memory::Buffer;
use crate::{Exec, Result};

/// A parent's index for each point of a cloud.
#[derive(Clone, Copy, Debug)]
pub struct Parents<'a> {
    /// The indices, before truncation.
    pub index: Numbers<'a>,
    /// The index that stands for no parent.
    pub root: f64,
    /// The number of points.
    pub len: usize,
}

#[derive(PartialEq)]
enum Link {
    Root,
    Miss,
    Parent,
}

impl Parents<'_> {
    /// The points that are not roots, but name no other point.
    pub fn misses(&self, exec: &Exec) -> Result<Buffer<u32>> {
        exec.select(self.len, |point| self.link(point) == Link::Miss)
    }

    /// An edge from each point that has a parent, in point order.
    pub fn edges(&self, exec: &Exec) -> Result<Buffer<Edge>> {
        let children = exec.select(self.len, |point| self.link(point) == Link::Parent)?;
        let children = &*children;
        exec.collect(children.len(), |i| [children[i], self.index.get(children[i] as usize) as u32])
    }

    #[inline]
    fn link(&self, point: usize) -> Link {
        // A cast truncates in one instruction, and saturates only far outside any cloud.
        let index = self.index.get(point);
        let whole = index as i64;
        if whole == self.root as i64 && (whole.unsigned_abs() < 1 << 53 || index == self.root) {
            Link::Root
        } else if (0..self.len as i64).contains(&whole) && whole != point as i64 {
            Link::Parent
        } else {
            Link::Miss
        }
    }
}
