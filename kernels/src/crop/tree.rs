//! A tree whose bounds stay tight round long slanted things.

use std::ops::{ControlFlow, Range};

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::memory::Buffer;
use crate::spatial::Aabb;
use crate::{Exec, Result};

pub(super) const LEAF: usize = 8;

/// More than rounding can change a share of a sweep, so that a node is met if anything in it is.
const SLACK: f64 = 1e-12;

/// All that a box covers as it changes evenly into another, which is the hull of both.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sweep(pub [Aabb; 2]);

impl Sweep {
    const EMPTY: Self = Self([Aabb::EMPTY; 2]);

    pub fn segment(ends: [DVec3; 2]) -> Self {
        Self(ends.map(Aabb::at))
    }

    /// One that holds the corners, and runs between two that are far apart.
    pub fn around(corners: impl Iterator<Item = DVec3> + Clone) -> Self {
        let furthest = |from: DVec3| {
            let further = |a: DVec3, b: DVec3| match b.distance_squared(from) {
                distance if distance > a.distance_squared(from) => b,
                _ => a,
            };
            corners.clone().fold(from, further)
        };
        let from = furthest(corners.clone().next().unwrap_or_default());
        let to = furthest(from);
        let aside = Aabb::around(corners.map(|corner| {
            let share = (corner - from).dot(to - from) / from.distance_squared(to);
            corner - from - (to - from) * if share > 0.0 { share.min(1.0) } else { 0.0 }
        }));
        Self([from, to].map(|end| Aabb { min: end + aside.min, max: end + aside.max }))
    }

    pub fn bounds(&self) -> Aabb {
        self.0[0].union(self.0[1])
    }

    fn union(self, other: Self) -> Self {
        Self([0, 1].map(|end| self.0[end].union(other.0[end])))
    }

    #[inline]
    pub fn touches(&self, window: &Aabb) -> bool {
        self.share_inside(window) >= 0.0
    }

    /// True if any sweep that it holds [`touches`](Self::touches).
    #[inline]
    pub fn may_touch(&self, window: &Aabb) -> bool {
        self.share_inside(window) >= -SLACK
    }

    /// The share of its way for which it overlaps a window, which is negative if it never does.
    #[inline]
    fn share_inside(&self, window: &Aabb) -> f64 {
        let gaps = |end: Aabb| [end.min - window.max, window.min - end.max].map(<[f64; 3]>::from);
        let ([firsts, lasts], mut enter, mut leave) = (self.0.map(gaps), 0.0_f64, 1.0_f64);
        for (&first, &last) in firsts.as_flattened().iter().zip(lasts.as_flattened()) {
            match (first > 0.0, last > 0.0) {
                (true, true) => return -1.0,
                (true, false) => enter = enter.max(first / (first - last)),
                (false, true) => leave = leave.min(first / (first - last)),
                (false, false) => {}
            }
        }
        leave - enter
    }
}

/// A sweep for each half of a list, for each half of those, and so on. Node `k` has the children
/// `2k` and `2k + 1`.
#[derive(Debug)]
pub(super) struct Tree {
    nodes: Buffer<Sweep>,
    len: usize,
}

impl Tree {
    /// Over a list in which near things are together.
    pub fn new(exec: &Exec, len: usize, sweep: impl Fn(usize) -> Sweep) -> Result<Self> {
        let mut nodes = exec.buffer(2 * len.div_ceil(LEAF).next_power_of_two())?;
        fill(&mut nodes, 1, 0..len, &sweep);
        Ok(Self { nodes, len })
    }

    /// Gives `visit` the whole list in stretches, each with whether it is a leaf that passes `enters`.
    pub fn walk(
        &self,
        enters: &impl Fn(&Sweep) -> bool,
        visit: &mut impl FnMut(Range<usize>, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.descend(1, 0..self.len, enters, visit)
    }

    fn descend(
        &self,
        node: usize,
        places: Range<usize>,
        enters: &impl Fn(&Sweep) -> bool,
        visit: &mut impl FnMut(Range<usize>, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let is_entered = enters(&self.nodes[node]);
        let Some([left, right]) = halves(&places).filter(|_| is_entered) else {
            return visit(places, is_entered);
        };
        self.descend(2 * node, left, enters, visit)?;
        self.descend(2 * node + 1, right, enters, visit)
    }
}

fn halves(places: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let middle = places.start + places.len() / 2;
    (places.len() > LEAF).then_some([places.start..middle, middle..places.end])
}

fn fill(nodes: &mut [Sweep], node: usize, places: Range<usize>, sweep: &impl Fn(usize) -> Sweep) {
    nodes[node] = match halves(&places) {
        None => places.map(sweep).fold(Sweep::EMPTY, Sweep::union),
        Some([left, right]) => {
            fill(nodes, 2 * node, left, sweep);
            fill(nodes, 2 * node + 1, right, sweep);
            nodes[2 * node].union(nodes[2 * node + 1])
        }
    };
}

/// Orders things for a [`Tree`] by the places of both their ends, so that those of one node also
/// run the same way.
pub(super) fn arrange<T>(things: &mut [T], ends: &impl Fn(&T) -> &[f32; 6]) {
    let Some([left, _]) = halves(&(0..things.len())) else { return };
    let (mut low, mut high) = ([f32::MAX; 6], [f32::MIN; 6]);
    for ends in things.iter().map(ends) {
        low = std::array::from_fn(|axis| low[axis].min(ends[axis]));
        high = std::array::from_fn(|axis| high[axis].max(ends[axis]));
    }
    let extent = |axis: usize| high[axis] - low[axis];
    let axis = (0..6).max_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
    things.select_nth_unstable_by(left.end, |a, b| ends(a)[axis].total_cmp(&ends(b)[axis]));
    let (left, right) = things.split_at_mut(left.end);
    arrange(left, ends);
    arrange(right, ends);
}
