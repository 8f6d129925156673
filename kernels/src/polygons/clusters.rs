//! Sets that grow by joining, and the rings that can affect each other.

use std::ops::ControlFlow;

use crate::groups::Groups;
use crate::spatial::{Aabb, Bvh};
use crate::{Exec, MORSEL, Result};

/// Boxes that overlap more than this many others, on average, are taken to be one cluster.
const CROWDED: usize = 64;

/// Disjoint sets of numbers, each known by its lowest.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    /// Each number below `len` by itself.
    pub fn new(len: usize) -> Self {
        Self((0..len as u32).collect())
    }

    #[inline]
    pub fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other) as usize] = one.min(other);
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// The set of each number.
    pub fn labels(mut self) -> Vec<u32> {
        (0..self.0.len()).for_each(|member| self.0[member] = self.0[self.0[member] as usize]);
        self.0
    }
}

/// Groups boxes so that those of different groups are apart.
pub(super) fn clusters(exec: &Exec, boxes: &[Aabb]) -> Result<Groups> {
    let tree = Bvh::new(exec, boxes.len(), |item| Some(boxes[item]))?;
    let (mut sets, mut met) = (Sets::new(boxes.len()), 0);
    for (place, &one) in tree.items().iter().enumerate() {
        if place % MORSEL == 0 {
            exec.check()?;
        }
        if met > CROWDED * boxes.len() {
            return Groups::by_key(exec, boxes.len(), |_| 0);
        }
        let own = &boxes[one as usize];
        let _: ControlFlow<()> = tree.visit(
            |_, around| around.overlaps(own),
            |other| {
                if one < other && boxes[other as usize].overlaps(own) {
                    sets.join(one, other);
                    met += 1;
                }
                ControlFlow::Continue(())
            },
        );
    }
    let labels = sets.labels();
    Groups::by_key(exec, boxes.len(), |item| labels[item])
}
