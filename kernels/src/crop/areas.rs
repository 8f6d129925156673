//! The primitives that stay whole: whether one touches a box, and which others go with it.

use std::ops::{ControlFlow, Range};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::shapes::Shapes;
use super::tree::{LEAF, Sweep, Tree};
use crate::spatial::Aabb;
use crate::{Exec, Result};

/// An area with more corners has a tree of its edges.
const FEW_CORNERS: usize = 4 * LEAF;

#[derive(Debug, Default)]
pub(super) struct Areas {
    large: FxHashMap<u32, (Sweep, Tree)>,
    /// Each outline with each of its holes, ascending.
    holes: Vec<[u32; 2]>,
}

impl Areas {
    pub fn new(exec: &Exec, shapes: Shapes, is_area: impl Fn(u32) -> bool) -> Result<Self> {
        let (mut areas, outline_of) = (Self::default(), shapes.outline_test());
        for area in (0..shapes.geometry.topology().counts.len() as u32).filter(|&it| is_area(it)) {
            let count = shapes.points(area).len();
            if count > FEW_CORNERS {
                let plan = shapes.flattened(true);
                let edge = |rank| Sweep::segment(plan.chord(area, [rank, rank + 1]));
                let sweep = Sweep::around(shapes.corners(area));
                areas.large.insert(area, (sweep, Tree::new(exec, count, edge)?));
            }
            areas.holes.extend(outline_of(area).filter(|&it| is_area(it)).map(|it| [it, area]));
        }
        areas.holes.sort_unstable();
        Ok(areas)
    }

    pub fn sweep(&self, shapes: Shapes, area: u32) -> Sweep {
        self.large.get(&area).map_or_else(|| Sweep::around(shapes.corners(area)), |it| it.0)
    }

    /// Whether in plan its boundary touches a window, or goes round it.
    pub fn touches(&self, shapes: Shapes, area: u32, window: &Aabb) -> bool {
        let (plan, mut winding) = (shapes.flattened(true), 0);
        let flat = Aabb { min: window.min.with_y(0.0), max: window.max.with_y(0.0) };
        // A stretch whose hull misses the window goes as far round it as its chord does.
        let mut visit = |ends: [DVec3; 2], is_near: bool| {
            winding += crossing(ends.map(DVec3::xz), flat.min.xz());
            is_near && Sweep::segment(ends).touches(&flat)
        };
        self.sweep(shapes, area).may_touch(window)
            && (self.any_stretch(plan, area, &|it| it.may_touch(&flat), &mut visit) || winding != 0)
    }

    /// Whether `test` passes the chord of any stretch of its boundary, in `plan`. Each edge that may
    /// be `near` is a stretch of its own, and `test` is told so.
    pub fn any_stretch(
        &self,
        plan: Shapes,
        area: u32,
        near: &impl Fn(&Sweep) -> bool,
        test: &mut impl FnMut([DVec3; 2], bool) -> bool,
    ) -> bool {
        let mut visit = |mut ranks: Range<usize>, is_near: bool| {
            let passes = match is_near {
                true => ranks.any(|rank| test(plan.chord(area, [rank, rank + 1]), true)),
                false => test(plan.chord(area, [ranks.start, ranks.end]), false),
            };
            if passes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match self.large.get(&area) {
            Some((_, edges)) => edges.walk(near, &mut visit).is_break(),
            None => visit(0..plan.points(area).len(), true).is_break(),
        }
    }

    /// Adds the outline of each hole and the holes of each outline, and sorts them all.
    pub fn complete(&self, shapes: Shapes, areas: &mut Vec<u32>) {
        let sort = |areas: &mut Vec<u32>| {
            areas.sort_unstable();
            areas.dedup();
        };
        if !self.holes.is_empty() {
            let outline_of = shapes.outline_test();
            let is_listed = |pair: &[u32; 2]| self.holes.binary_search(pair).is_ok();
            let pairs = areas.iter().filter_map(|&hole| Some([outline_of(hole)?, hole]));
            areas.extend(pairs.filter(is_listed).map(|[outline, _]| outline).collect::<Vec<_>>());
            sort(areas);
            for outline in areas.clone() {
                let from = &self.holes[self.holes.partition_point(|it| it[0] < outline)..];
                areas.extend(from.iter().take_while(|it| it[0] == outline).map(|it| it[1]));
            }
        }
        sort(areas);
    }
}

/// What a segment adds to the winding number about a place that is not on it.
fn crossing([from, to]: [DVec2; 2], place: DVec2) -> i32 {
    let side = (to - from).perp_dot(place - from);
    match (from.y <= place.y, to.y <= place.y) {
        (true, false) if side > 0.0 => 1,
        (false, true) if side < 0.0 => -1,
        _ => 0,
    }
}
