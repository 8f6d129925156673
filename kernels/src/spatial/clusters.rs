//! Which points are joined by chains of short steps.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;

use super::points::PAIRS;
use super::{Bvh, PointIndex, Search};
use crate::geometry::Vectors;
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::{Exec, MORSEL, Result};

/// Once a search around a point takes more steps than this, joining whole subtrees is quicker.
const NARROW_STEPS: usize = 96;

/// For each of `len` points, the lowest one that it reaches by steps of at most `distance`. A point
/// that is not finite reaches only itself.
pub(crate) fn clusters(
    exec: &Exec,
    positions: Vectors,
    len: usize,
    distance: f64,
) -> Result<Buffer<u32>> {
    let (forest, meter) = (Forest::new(exec, len)?, Meter::work(exec, PAIRS));
    let mut index = PointIndex::new(exec, positions, len, distance)?;
    if index.search().tree().is_none() && index.search().are_wide(NARROW_STEPS, |_| distance)? {
        index = PointIndex::tree(exec, positions, len)?;
    }
    let search = index.search();
    match search.tree() {
        Some(tree) => join_subtrees(exec, &meter, search, tree, distance, &forest)?,
        None => join_neighbours(exec, &meter, search, distance, &forest)?,
    }
    exec.collect(len, |point| forest.root(point as u32))
}

/// Sets of points that any thread may join. A parent is never above its child, so a set's root is
/// its lowest point whatever the order of the joins, and a stale parent is still an ancestor.
struct Forest(Vec<AtomicU32>);

impl Forest {
    fn new(exec: &Exec, len: usize) -> Result<Self> {
        exec.admit_bytes(len as f64 * size_of::<AtomicU32>() as f64)?;
        Ok(Self((0..len as u32).map(AtomicU32::new).collect()))
    }

    #[inline]
    fn root(&self, mut point: u32) -> u32 {
        loop {
            let parent = self.0[point as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            self.0[point as usize].store(grandparent, Relaxed);
            point = grandparent;
        }
    }

    #[inline]
    fn join(&self, mut a: u32, mut b: u32) {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if a == b || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }
}

/// Joins each point to all that are near it.
fn join_neighbours(
    exec: &Exec,
    meter: &Meter,
    search: Search,
    distance: f64,
    forest: &Forest,
) -> Result<()> {
    let points = search.points();
    let joined = exec.workers.morsels(points.len(), MORSEL / 4, |slots| {
        meter.run(|tally| {
            exec.isa.run(
                #[inline(always)]
                || {
                    for slot in slots {
                        let join = |other: usize, _| {
                            if other < slot {
                                forest.join(points[slot], points[other]);
                            }
                        };
                        tally.add(search.within(search.position(slot), distance, join))?;
                    }
                    Ok(())
                },
            )
        })
    });
    joined.map(drop)
}

/// Joins the points within each node of the tree, from the leaves up. Nodes of one level share no
/// set, so the steps that each takes do not depend on the threads.
fn join_subtrees(
    exec: &Exec,
    meter: &Meter,
    search: Search,
    tree: &Bvh,
    distance: f64,
    forest: &Forest,
) -> Result<()> {
    let (len, squared) = (search.points().len(), distance * distance);
    let mut united = exec.filled(2 << tree.depth(), 0_u8)?;
    for level in (0..=tree.depth()).rev().filter(|_| len > 0) {
        let first = 1 << level;
        let (upper, below) = united.split_at_mut(2 * first);
        let joiner =
            Joiner { search, tree, squared, forest, united: below, first_known: 2 * first };
        exec.workers.chunks(
            &mut upper[first..],
            MORSEL / (1 + (len >> level)) + 1,
            |start, part| {
                meter.run(|tally| {
                    for (is_united, node) in part.iter_mut().zip(first + start..) {
                        *is_united = joiner.within(node, tally)?.into();
                    }
                    Ok(())
                })
            },
        )?;
    }
    Ok(())
}

struct Joiner<'a> {
    search: Search<'a>,
    tree: &'a Bvh,
    squared: f64,
    forest: &'a Forest,
    /// Whether each node from `first_known` on has all its points in one set. One link to such a
    /// node does for all of them, which keeps piles and long steps from costing a step for each pair.
    united: &'a [u8],
    first_known: usize,
}

impl Joiner<'_> {
    fn root(&self, slot: usize) -> u32 {
        self.forest.root(self.search.points()[slot])
    }

    /// The root that all of a node's points have, if they are known to have one.
    fn shared_root(&self, node: usize) -> Option<u32> {
        (self.united[node - self.first_known] != 0).then(|| self.root(self.tree.places(node).start))
    }

    fn are_united(&self, a: usize, b: usize) -> bool {
        self.shared_root(a).is_some_and(|root| self.shared_root(b) == Some(root))
    }

    /// Joins the points of a node whose children are done, and says whether they are now one set.
    fn within(&self, node: usize, tally: &mut Tally) -> Result<bool> {
        if !self.tree.is_leaf(node) {
            self.across(2 * node, 2 * node + 1, tally)?;
            return Ok(self.are_united(2 * node, 2 * node + 1));
        }
        let slots = self.tree.places(node);
        for slot in slots.clone() {
            // A repeat of the point before it has no other links to add.
            let position = self.search.position(slot);
            let repeats = slot > slots.start && self.search.position(slot - 1) == position;
            self.link(slot, position, if repeats { slot - 1 } else { slots.start }..slot);
        }
        tally.add(slots.len().pow(2) / 2)?;
        Ok(slots.clone().all(|slot| self.root(slot) == self.root(slots.start)))
    }

    /// Joins the points of one node to those of another.
    fn across(&self, node: usize, other: usize, tally: &mut Tally) -> Result<()> {
        let (own, others) = (self.tree.bounds(node), self.tree.bounds(other));
        let gap = (own.min - others.max).max(others.min - own.max).max(DVec3::ZERO);
        tally.add(1)?;
        if gap.length_squared() > self.squared || self.are_united(node, other) {
            return Ok(());
        }
        if !self.tree.is_leaf(node) {
            self.across(2 * node, other, tally)?;
            return self.across(2 * node + 1, other, tally);
        }
        let mut slots = self.tree.places(node);
        slots.try_for_each(|slot| tally.add(self.reach(slot, self.search.position(slot), other)))
    }

    /// Joins one point to those of a node, and gives the steps that took.
    fn reach(&self, slot: usize, position: DVec3, node: usize) -> usize {
        if self.tree.bounds(node).distance_squared(position) > self.squared
            || self.shared_root(node).is_some_and(|root| root == self.root(slot))
        {
            return 1;
        }
        if !self.tree.is_leaf(node) {
            return 1
                + self.reach(slot, position, 2 * node)
                + self.reach(slot, position, 2 * node + 1);
        }
        self.link(slot, position, self.tree.places(node));
        self.tree.places(node).len()
    }

    fn link(&self, slot: usize, position: DVec3, others: std::ops::Range<usize>) {
        let points = self.search.points();
        for other in others {
            if (self.search.position(other) - position).length_squared() <= self.squared {
                self.forest.join(points[slot], points[other]);
            }
        }
    }
}
