//! Finding the targets that a box may meet.
//!
//! The plain index is one tree of axis-aligned bounds. Rods and slabs defeat that: a node that holds
//! some of each direction is large and empty, and so is the bound of a slanted one. The fitted index
//! has a tree for each shape, split across its thin axes first, with turned boxes around its nodes.

use std::ops::ControlFlow;

use glam::DVec3;

use super::body::{Stored, bounds};
use crate::memory::Buffer;
use crate::spatial::{Aabb, Bvh, OrientedBox, Steps};
use crate::{Exec, Result};

const LEAF: usize = 8;
/// A box is thin on an axis where it is so many times shorter than on its longest.
const THIN: f64 = 16.0;
/// The most by which one axis is favoured over another when a tree is split.
const MOST_BIAS: f64 = 1e9;

pub(super) struct Index {
    trees: Vec<Tree>,
    is_fitted: bool,
}

struct Tree {
    bvh: Bvh,
    /// Each item's bounds, in the tree's order.
    bounds: Buffer<Aabb>,
    /// A box around each node, or none.
    hulls: Buffer<OrientedBox>,
}

impl Tree {
    fn new(exec: &Exec, bvh: Bvh, all_bounds: &[Aabb]) -> Result<Self> {
        let items = bvh.items();
        let bounds = exec.collect(items.len(), |place| all_bounds[items[place] as usize])?;
        Ok(Self { bvh, bounds, hulls: Buffer::default() })
    }
}

impl Index {
    pub fn plain(exec: &Exec, targets: &[Stored]) -> Result<Self> {
        let all = &*exec.collect(targets.len(), |target| bounds(&hull(&targets[target])))?;
        let bvh = Bvh::with_leaves_of(exec, LEAF, all.len(), |target| Some(all[target]))?;
        Ok(Self { trees: vec![Tree::new(exec, bvh, all)?], is_fitted: false })
    }

    /// `query_size` is the mean size of the queries' bounds.
    pub fn fitted(exec: &Exec, targets: &[Stored], query_size: DVec3) -> Result<Self> {
        let all = &*exec.collect(targets.len(), |target| bounds(&hull(&targets[target])))?;
        let size = |target: usize| all[target].max - all[target].min;
        let shape = |target| (size(target) * THIN).cmplt(DVec3::splat(size(target).max_element()));
        let shapes = &*exec.collect(all.len(), |target| shape(target).bitmask() as u8)?;
        let mut sums = [(DVec3::ZERO, 0.0); 8];
        for (target, &shape) in shapes.iter().enumerate() {
            let (sum, count) = &mut sums[usize::from(shape)];
            (*sum, *count) = (*sum + size(target), *count + 1.0);
        }
        let mut trees = Vec::new();
        for (shape, (sum, count)) in (0..).zip(sums).filter(|(_, (_, count))| *count > 0.0) {
            // A split parts few boxes along an axis on which they, or the queries, are long.
            let reach = sum / count + query_size;
            let reach = reach + reach.max_element() / MOST_BIAS + f64::MIN_POSITIVE;
            let of_shape = |target: usize| (shapes[target] == shape).then(|| all[target]);
            let bvh = Bvh::weighted(exec, LEAF, reach.min_element() / reach, all.len(), &of_shape)?;
            let mut tree = Tree::new(exec, bvh, all)?;
            let hull_of = |&item: &u32| hull(&targets[item as usize]);
            if tree.bvh.items().iter().any(|item| is_slanted(&hull_of(item))) {
                let of_items = |items: &[u32]| {
                    around(&items.iter().map(hull_of).collect::<smallvec::SmallVec<[_; LEAF]>>())
                };
                tree.hulls =
                    tree.bvh.fold(exec, of_items, |&left, &right| around(&[left, right]))?;
            }
            trees.push(tree);
        }
        Ok(Self { trees, is_fitted: true })
    }

    /// Visits every target whose hull may share a point with `hull`, unless the steps run out.
    #[inline]
    pub fn visit(
        &self,
        hull: OrientedBox,
        steps: &mut Steps,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let wanted = bounds(&hull);
        let is_slanted = self.is_fitted && is_slanted(&hull);
        let hull = if self.is_fitted { longest_first(hull) } else { hull };
        for Tree { bvh, bounds, hulls } in &self.trees {
            let (items, bounds, hulls, mut walk) = (bvh.items(), &**bounds, &**hulls, bvh.walk());
            let enters = |node: usize, around: &Aabb| {
                around.overlaps(&wanted)
                    && match hulls.get(node) {
                        Some(fitted) => !hull.is_apart(fitted),
                        None => !is_slanted || !hull.is_apart(&upright(around)),
                    }
            };
            while let Some(run) = walk.next(
                |node, around| {
                    steps.taken += 1;
                    steps.taken <= steps.allowed && enters(node, around)
                },
                |_| false,
            ) {
                steps.taken += run.len();
                for (bounds, &item) in bounds[run.clone()].iter().zip(&items[run]) {
                    if bounds.overlaps(&wanted) {
                        visit(item)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline]
fn hull(target: &Stored) -> OrientedBox {
    target.hull(&target.place(target.own()))
}

/// Whether an axis of the box runs along none of the world's.
fn is_slanted(hull: &OrientedBox) -> bool {
    hull.axes.iter().any(|axis| axis.abs().max_element() < 1.0 - 1e-12)
}

fn upright(bounds: &Aabb) -> OrientedBox {
    let (centre, half_extents) = ((bounds.min + bounds.max) * 0.5, (bounds.max - bounds.min) * 0.5);
    let tight = OrientedBox { centre, axes: DVec3::AXES, half_extents };
    tight.grown(tight.rounding(centre))
}

/// The same box with its longest axis first, as [`OrientedBox::is_apart`] likes it.
fn longest_first(hull: OrientedBox) -> OrientedBox {
    let order = [0, 1, 2].map(|k| (hull.half_extents.max_position() + k) % 3);
    let half_extents = order.map(|axis| hull.half_extents[axis]).into();
    OrientedBox { axes: order.map(|axis| hull.axes[axis]), half_extents, ..hull }
}

/// A box around some, which is turned as the longest of them is.
fn around(hulls: &[OrientedBox]) -> OrientedBox {
    let length = |hull: &&OrientedBox| hull.half_extents.max_element();
    let longest = hulls.iter().max_by(|a, b| length(a).total_cmp(&length(b)));
    let [first, second, _] = longest.map_or(DVec3::AXES, |hull| longest_first(*hull).axes);
    OrientedBox::along(first, second, hulls.iter().flat_map(|hull| hull.corners()))
}
