//! A bounding-volume hierarchy over boxes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::convert::identity;
use std::ops::{ControlFlow, Range};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Aabb;
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, split_by};

/// Items are numbered in 32 bits, so no path down the tree is longer.
const MAX_DEPTH: usize = 32;

/// A balanced tree over numbered items. It splits at medians, so no spread of positions or sizes
/// can make it deep.
///
/// The root is node 1, and node `k` has the children `2k` and `2k + 1`. The nodes of one level share
/// the items out evenly, in order, so a node stores no range.
#[derive(Debug)]
pub struct Bvh {
    items: Buffer<u32>,
    nodes: Buffer<Node>,
    depth: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Node {
    bounds: Aabb,
    /// The lowest item below, which lets a search pass over any number of ties.
    lowest: u64,
}

impl Node {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, lowest: u64::MAX };

    fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), lowest: self.lowest.min(other.lowest) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Centre {
    position: Vec3,
    item: u32,
}

/// How many nodes and items some searches have looked at, and how many they may.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// The steps so far.
    pub taken: usize,
    /// A search that takes more gives up, and its answer means nothing.
    pub allowed: usize,
}

impl Steps {
    /// No steps yet, and as many as it takes.
    pub const UNLIMITED: Self = Self { taken: 0, allowed: usize::MAX };
}

impl Bvh {
    /// A tree over the items below `len` that have `bounds`. A NaN side counts as unbounded.
    pub fn new(
        exec: &Exec,
        len: usize,
        bounds: impl Fn(usize) -> Option<Aabb> + Sync,
    ) -> Result<Self> {
        Self::with_leaves_of(exec, 4, len, bounds)
    }

    pub(crate) fn with_leaves_of(
        exec: &Exec,
        leaf: usize,
        len: usize,
        bounds: impl Fn(usize) -> Option<Aabb> + Sync,
    ) -> Result<Self> {
        Self::weighted(exec, leaf, DVec3::ONE, len, &bounds)
    }

    /// A tree that chooses where to split as if each axis were scaled by its weight.
    pub(crate) fn weighted(
        exec: &Exec,
        leaf: usize,
        weights: DVec3,
        len: usize,
        bounds: &(dyn Fn(usize) -> Option<Aabb> + Sync),
    ) -> Result<Self> {
        let mut items = exec.select(len, |item| bounds(item).is_some())?;
        let bounds = |item: u32| {
            let Aabb { min, max } = bounds(item as usize).unwrap_or(Aabb::EMPTY);
            let min = DVec3::select(min.is_nan_mask(), DVec3::NEG_INFINITY, min);
            Aabb { min, max: DVec3::select(max.is_nan_mask(), DVec3::INFINITY, max) }
        };
        let (len, listed) = (items.len(), &*items);
        let mut centres = exec.collect(len, |place| {
            let Aabb { min, max } = bounds(listed[place]);
            let centre = ((min + max) * 0.5 * weights).as_vec3();
            let position = Vec3::select(centre.is_finite_mask(), centre, Vec3::ZERO);
            Centre { position, item: listed[place] }
        })?;
        let depth = len.div_ceil(leaf).next_power_of_two().ilog2();
        arrange(exec, &mut centres, depth)?;
        items.iter_mut().zip(centres.iter()).for_each(|(item, centre)| *item = centre.item);
        drop(centres);

        let (mut nodes, ordered) = (exec.buffer::<Node>(2 << depth)?, &*items);
        let (inner, leaves) = nodes.split_at_mut(1 << depth);
        exec.workers.chunks(leaves, MORSEL.div_ceil(leaf), |start, part| {
            for (slot, node) in part.iter_mut().zip(inner.len() + start..) {
                let single = |&item: &u32| Node { bounds: bounds(item), lowest: item.into() };
                *slot = ordered[span(len, node)].iter().map(single).fold(Node::EMPTY, Node::union);
            }
            Ok::<_, Fault>(())
        })?;
        let tree = &mut *nodes;
        for node in (1..1 << depth).rev() {
            tree[node] = tree[2 * node].union(tree[2 * node + 1]);
        }
        Ok(Self { items, nodes, depth })
    }

    /// The items in the tree's order, in which near ones are together.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    /// The level of the leaves. The root is at level 0.
    pub(super) fn depth(&self) -> u32 {
        self.depth
    }

    pub(super) fn is_leaf(&self, node: usize) -> bool {
        node >> self.depth != 0
    }

    #[inline]
    pub(super) fn bounds(&self, node: usize) -> &Aabb {
        &self.nodes[node].bounds
    }

    /// The nodes, to be fetched once outside a loop.
    #[inline]
    pub(super) fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.nodes)
    }

    /// Where a node's items are in [`items`](Self::items).
    #[inline]
    pub(super) fn places(&self, node: usize) -> Range<usize> {
        span(self.items.len(), node)
    }

    /// `summary(items below)` for each node, under the number that searches give it.
    pub(crate) fn summarise<T: Pod + Send>(
        &self,
        exec: &Exec,
        summary: impl Fn(&[u32]) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let (mut summaries, items) = (exec.buffer(self.nodes.len())?, self.items());
        for level in 0..=self.depth {
            let (first, task) = (1 << level, MORSEL / (1 + (items.len() >> level)) + 1);
            exec.workers.chunks(&mut summaries[first..2 * first], task, |start, part| {
                for (slot, node) in part.iter_mut().zip(first + start..) {
                    *slot = summary(&items[span(items.len(), node)]);
                }
                Ok::<_, Fault>(())
            })?;
        }
        Ok(summaries)
    }

    /// A summary for each node, under the number that searches give it: of its items if it is a leaf,
    /// and otherwise of its children's summaries.
    pub(crate) fn fold<T: Pod + Send + Sync>(
        &self,
        exec: &Exec,
        of_items: impl Fn(&[u32]) -> T + Sync,
        of_children: impl Fn(&T, &T) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let (mut summaries, items) = (exec.buffer(self.nodes.len())?, self.items());
        for level in (0..=self.depth).rev() {
            let first = 1 << level;
            let (nodes, below) = summaries[first..].split_at_mut(first);
            exec.workers.chunks(nodes, MORSEL / 16, |start, part| {
                for (slot, place) in part.iter_mut().zip(start..) {
                    *slot = match level == self.depth {
                        true => of_items(&items[span(items.len(), first + place)]),
                        false => of_children(&below[2 * place], &below[2 * place + 1]),
                    };
                }
                Ok::<_, Fault>(())
            })?;
        }
        Ok(summaries)
    }

    /// Visits, in no stated order, every item whose box passes `enters`, and a few beside them.
    /// `enters` is given a node's number and box, and must pass any that holds a box that it passes.
    #[inline]
    pub fn visit<B>(
        &self,
        mut enters: impl FnMut(usize, &Aabb) -> bool,
        mut visit: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let items = self.items();
        let mut walk = self.walk();
        while let Some(run) = walk.next(&mut enters, |_| false) {
            items[run].iter().try_for_each(|&item| visit(item))?;
        }
        ControlFlow::Continue(())
    }

    pub(crate) fn walk(&self) -> Walk<'_> {
        let len = self.items.len();
        Walk { nodes: &self.nodes, len, node: usize::from(len > 0) }
    }

    /// The item of least `cost` up to `limit`, the lowest on a tie, with that cost. `floor` gives a
    /// cost that nothing in a node, given by number and box, is below, or `None` to rule it out.
    #[inline]
    pub fn cheapest(
        &self,
        limit: f64,
        steps: &mut Steps,
        floor: impl Fn(usize, &Aabb) -> Option<f64>,
        mut cost: impl FnMut(u32) -> Option<f64>,
    ) -> Option<(u32, f64)> {
        let found = self.cheapest_with(limit, steps, floor, |item| Some((cost(item)?, ())));
        found.map(|(item, cost, ())| (item, cost))
    }

    /// [`cheapest`](Self::cheapest), which also keeps what `cost` worked out about that item.
    #[inline]
    pub(crate) fn cheapest_with<T: Default>(
        &self,
        limit: f64,
        steps: &mut Steps,
        floor: impl Fn(usize, &Aabb) -> Option<f64>,
        mut cost: impl FnMut(u32) -> Option<(f64, T)>,
    ) -> Option<(u32, f64, T)> {
        let (nodes, items) = (&*self.nodes, self.items());
        // A `let` cannot give a closure an attribute, but an argument can.
        let rated = identity(
            #[inline(always)]
            |node: usize| Some(((floor(node, &nodes[node].bounds)?, nodes[node].lowest), node)),
        );
        let (mut best, mut kept) = ((limit, u64::MAX), T::default());
        let (mut waiting, mut height) = ([((0.0, 0), 0); MAX_DEPTH], 0);
        let (mut next, Steps { mut taken, allowed }) = (rated(1), *steps);
        loop {
            match next.take().filter(|(rating, _)| *rating < best) {
                Some((_, node)) if node >> self.depth != 0 => {
                    let leaf = &items[span(items.len(), node)];
                    taken += leaf.len();
                    for &item in leaf {
                        let found = cost(item).map(|(cost, more)| ((cost, u64::from(item)), more));
                        (best, kept) = found.filter(|found| found.0 < best).unwrap_or((best, kept));
                    }
                }
                Some((_, node)) => {
                    taken += 1;
                    match (rated(2 * node), rated(2 * node + 1)) {
                        (Some(left), Some(right)) => {
                            let (near, far) =
                                if right.0 < left.0 { (right, left) } else { (left, right) };
                            (next, waiting[height]) = (Some(near), far);
                            height += 1;
                        }
                        (left, right) => next = left.or(right),
                    }
                }
                None if height == 0 || taken > allowed => {
                    steps.taken = taken;
                    return Some((u32::try_from(best.1).ok()?, best.0, kept));
                }
                None => {
                    height -= 1;
                    next = Some(waiting[height]);
                }
            }
        }
    }
}

/// The nodes of a [`Bvh`].
#[derive(Clone, Copy)]
pub(super) struct Nodes<'a>(&'a [Node]);

impl<'a> Nodes<'a> {
    /// A node's box and its lowest item.
    #[inline(always)]
    pub fn get(self, node: usize) -> (&'a Aabb, u32) {
        (&self.0[node].bounds, self.0[node].lowest as u32)
    }
}

/// A walk that meets the items in ascending order.
pub(crate) struct AscendingWalk<'a> {
    tree: &'a Bvh,
    /// A lowest item and the node that it is below, or an item and 0.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
}

impl<'a> AscendingWalk<'a> {
    /// A walk that is over, until it is [`restart`](Self::restart)ed.
    pub fn new(tree: &'a Bvh) -> Self {
        Self { tree, waiting: BinaryHeap::new() }
    }

    pub fn restart(&mut self) {
        self.waiting.clear();
        self.waiting.push(Reverse((0, 1)));
    }

    /// The next item. A box that fails `enters` is dropped for good, with every item in it.
    pub fn next(&mut self, mut enters: impl FnMut(&Aabb) -> bool) -> Option<u32> {
        let (nodes, items) = (&*self.tree.nodes, self.tree.items());
        loop {
            match self.waiting.pop()?.0 {
                (item, 0) => return Some(item as u32),
                (_, node) if !enters(&nodes[node].bounds) => {}
                (_, node) if 2 * node < nodes.len() => {
                    let children = [2 * node, 2 * node + 1];
                    self.waiting
                        .extend(children.map(|child| Reverse((nodes[child].lowest, child))));
                }
                (_, node) => {
                    let leaf = items[span(items.len(), node)].iter();
                    self.waiting.extend(leaf.map(|&item| Reverse((item.into(), 0))));
                }
            }
        }
    }
}

/// A depth-first walk. It needs no stack, as a node's number spells out its path.
#[derive(Clone)]
pub(crate) struct Walk<'a> {
    nodes: &'a [Node],
    len: usize,
    /// 0 once the walk is over.
    node: usize,
}

impl Walk<'_> {
    /// The places of the next leaf that passes `enters`, or of a whole subtree that is `covered`.
    #[inline]
    pub fn next(
        &mut self,
        mut enters: impl FnMut(usize, &Aabb) -> bool,
        covered: impl Fn(&Aabb) -> bool,
    ) -> Option<Range<usize>> {
        while self.node != 0 {
            let (node, bounds) = (self.node, &self.nodes[self.node].bounds);
            let entered = enters(node, bounds);
            if entered && 2 * node < self.nodes.len() && !covered(bounds) {
                self.node = 2 * node;
                continue;
            }
            let left_child = node >> node.trailing_ones();
            self.node = left_child + usize::from(left_child != 0);
            if entered {
                return Some(span(self.len, node));
            }
        }
        None
    }
}

/// The places of a node's items among `len`.
#[inline]
fn span(len: usize, node: usize) -> Range<usize> {
    let level = node.ilog2();
    let edge = |place: usize| ((place as u64 * len as u64) >> level) as usize;
    let place = node - (1 << level);
    edge(place)..edge(place + 1)
}

/// Puts the centres in the tree's order: level by level while nodes are large, then a subtree a task.
fn arrange(exec: &Exec, centres: &mut [Centre], depth: u32) -> Result<()> {
    let len = centres.len();
    for level in 0..depth {
        let last = if len >> level > MORSEL { level + 1 } else { depth };
        let nodes = 1 << level..2 << level;
        let parts = split_by(centres, nodes.clone().map(|node| span(len, node).len()));
        exec.workers.map(parts.zip(nodes), |(part, node)| {
            split(part, len, node, last - level);
            Ok::<_, Fault>(())
        })?;
        if last == depth {
            break;
        }
    }
    Ok(())
}

/// Splits a node's centres at the median of their longest side, and so on for `levels` levels.
fn split(centres: &mut [Centre], len: usize, node: usize, levels: u32) {
    if levels == 0 || centres.len() < 2 {
        return;
    }
    let (low, high) = centres.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), centre| {
        (low.min(centre.position), high.max(centre.position))
    });
    let (axis, middle) = ((high - low).max_position(), span(len, 2 * node).len());
    centres.select_nth_unstable_by(middle, |a, b| {
        a.position.as_ref()[axis].total_cmp(&b.position.as_ref()[axis])
    });
    let (left, right) = centres.split_at_mut(middle);
    split(left, len, 2 * node, levels - 1);
    split(right, len, 2 * node + 1, levels - 1);
}
