//! The points that outrank all that they conflict with, where radii vary and reach many points.
//!
//! Listing every conflict would cost their square. A point needs only one rival to lose, and a tree
//! that knows the best rank and the widest radius below each node leads straight to one.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::points::PAIRS;
use super::{Aabb, Bvh, Search, Steps};
use crate::groups::Groups;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, MORSEL, Result};

/// The most that the points below a node can do to another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Dominance {
    rank: u64,
    radius: f64,
}

impl Dominance {
    const NONE: Self = Self { rank: u64::MAX, radius: 0.0 };

    fn union(self, other: Self) -> Self {
        Self { rank: self.rank.min(other.rank), radius: self.radius.max(other.radius) }
    }

    fn beats(self, other: Self, squared: f64) -> bool {
        let radius = self.radius.max(other.radius);
        self.rank < other.rank && squared < radius * radius
    }
}

/// The slots with no lower `rank` closer than the larger of their two radii, ascending.
pub(super) fn maxima_by_trees(
    exec: &Exec,
    search: &Search,
    radius: impl Fn(usize) -> f64 + Sync,
    rank: impl Fn(usize) -> u64 + Sync,
) -> Result<Buffer<u32>> {
    let dominance = |slot: usize| {
        let radius = radius(slot);
        Dominance { rank: rank(slot), radius: if radius > 0.0 { radius } else { 0.0 } }
    };
    // Radii within a factor of four share a tree, so that no rank is paired with a far wider one.
    let len = search.points().len();
    let classes =
        Groups::by_key(exec, len, |slot| (dominance(slot).radius.to_bits() >> 53) as u32)?;
    let trees = (0..classes.len()).rev().map(|class| {
        let slots = classes.members(class);
        let bounds = |item: usize| Some(Aabb::at(search.position(slots[item] as usize)));
        let tree = Bvh::new(exec, slots.len(), bounds)?;
        let own = |&item: &u32| dominance(slots[item as usize] as usize);
        let dominances = tree.summarise(exec, |items| {
            items.iter().map(own).fold(Dominance::NONE, Dominance::union)
        })?;
        Ok((slots, tree, dominances))
    });
    let trees = trees.collect::<Result<Vec<_>>>()?;

    let (mut lost, meter) = (exec.buffer::<u8>(len)?, Meter::work(exec, PAIRS));
    exec.workers.chunks(&mut lost, MORSEL / 16, |start, part| {
        meter.run(|tally| {
            for (lost, slot) in part.iter_mut().zip(start..) {
                let (centre, own) = (search.position(slot), dominance(slot));
                let (is_beaten, mut steps) = (Cell::new(false), Steps::UNLIMITED);
                for (slots, tree, dominances) in trees.iter().take_while(|_| !is_beaten.get()) {
                    let floor = |node: usize, bounds: &Aabb| {
                        let squared = bounds.distance_squared(centre);
                        (!is_beaten.get() && dominances[node].beats(own, squared))
                            .then_some(squared)
                    };
                    tree.cheapest(f64::INFINITY, &mut steps, floor, |item| {
                        let other = slots[item as usize] as usize;
                        let squared = (search.position(other) - centre).length_squared();
                        is_beaten.set(is_beaten.get() || dominance(other).beats(own, squared));
                        None
                    });
                }
                *lost = is_beaten.get().into();
                tally.add(steps.taken)?;
            }
            Ok(())
        })
    })?;
    let lost = &*lost;
    exec.select(len, |slot| lost[slot] == 0)
}
