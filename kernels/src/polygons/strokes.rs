//! Finding the segments that pass near another.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use crate::memory::Buffer;
use crate::spatial::{Aabb, Bvh};
use crate::{Exec, Result};

/// Up to this many strokes are quicker to scan than to put in a tree.
pub(super) const FEW: usize = 48;
/// The most strokes in a leaf of the tree.
const LEAF: usize = 8;
/// Boxes fit the strokes badly if a search among them takes more steps than this.
const CROWDED: usize = 256;
/// The searches that tell whether they do.
const SAMPLES: usize = 16;

/// A segment, and everything within `radius` of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    pub from: DVec2,
    pub to: DVec2,
    pub radius: f64,
}

impl Stroke {
    /// A stroke along the middle of a box, which covers it.
    pub fn over(bounds: Aabb) -> Self {
        let (min, max) = (bounds.min.truncate(), bounds.max.truncate());
        let half = 0.5 * (max - min);
        let inset = half * if half.x < half.y { DVec2::X } else { DVec2::Y };
        Self { from: min + inset, to: max - inset, radius: half.min_element() }
    }

    /// The least and greatest corners of its box.
    #[inline]
    fn corners(&self) -> (DVec2, DVec2) {
        (self.from.min(self.to) - self.radius, self.from.max(self.to) + self.radius)
    }

    fn bounds(&self) -> Aabb {
        let (min, max) = self.corners();
        Aabb { min: min.extend(0.0), max: max.extend(0.0) }
    }

    /// The squared distance from the segment to a point.
    #[inline]
    pub fn distance_squared(&self, point: DVec2) -> f64 {
        let (along, offset) = (self.to - self.from, point - self.from);
        match offset.dot(along) {
            ahead if ahead <= 0.0 => offset.length_squared(),
            ahead if ahead >= along.length_squared() => point.distance_squared(self.to),
            _ => along.perp_dot(offset) * along.perp_dot(offset) / along.length_squared(),
        }
    }

    /// Whether the segment comes within a distance of a point. Its line rules most out cheaply.
    #[inline]
    pub fn is_within(&self, distance: f64, point: DVec2) -> bool {
        let (along, reach) = (self.to - self.from, distance * distance);
        let side = along.perp_dot(point - self.from);
        side * side <= reach * along.length_squared() && self.distance_squared(point) <= reach
    }

    /// Whether its line, at its width, may pass through a box.
    #[inline]
    pub fn may_pierce(&self, bounds: &Aabb) -> bool {
        let (min, max) = (bounds.min.truncate(), bounds.max.truncate());
        let across = (self.to - self.from).perp();
        across.dot(0.5 * (min + max) - self.from).abs()
            <= across.abs().dot(0.5 * (max - min) + self.radius)
    }

    /// The least and greatest of its places along a unit vector.
    #[inline]
    fn span(&self, axis: DVec2) -> [f64; 2] {
        let (from, to) = (axis.dot(self.from), axis.dot(self.to));
        [from.min(to) - self.radius, from.max(to) + self.radius]
    }
}

/// The band between two parallel lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Strip {
    across: DVec2,
    span: [f64; 2],
}

impl Strip {
    /// A strip that holds the strokes, and runs along the longest.
    fn around(strokes: impl Iterator<Item = Stroke> + Clone) -> Self {
        let deltas = strokes.clone().map(|stroke| stroke.to - stroke.from);
        let longest = deltas.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let across = longest.unwrap_or_default().perp().normalize_or_zero();
        let widen = |[low, high]: [f64; 2], [from, to]: [f64; 2]| [low.min(from), high.max(to)];
        let spans = strokes.map(|stroke| stroke.span(across));
        Self { across, span: spans.fold([f64::INFINITY, f64::NEG_INFINITY], widen) }
    }

    #[inline]
    fn meets(&self, stroke: &Stroke) -> bool {
        let [low, high] = stroke.span(self.across);
        low <= self.span[1] && self.span[0] <= high
    }
}

/// Strokes in a tree of boxes. Where long slanted ones crowd the boxes, each node has a strip too.
pub(super) struct StrokeIndex {
    strokes: Vec<Stroke>,
    tree: Option<Bvh>,
    strips: Option<Buffer<Strip>>,
}

impl StrokeIndex {
    pub fn new(exec: &Exec, strokes: Vec<Stroke>) -> Result<Self> {
        let len = strokes.len();
        let tree = (len > FEW)
            .then(|| Bvh::with_leaves_of(exec, LEAF, len, |item| Some(strokes[item].bounds())));
        let mut index = Self { tree: tree.transpose()?, strokes, strips: None };
        let Some(tree) = index.tree.as_ref().filter(|_| len > CROWDED) else { return Ok(index) };
        let strokes = &index.strokes;
        let steps = |sample| index.near(&strokes[sample * (len / SAMPLES - 1)], |_| {});
        if (0..SAMPLES).map(steps).sum::<usize>() > SAMPLES * CROWDED {
            let strip = |items: &[u32]| Strip::around(items.iter().map(|&i| strokes[i as usize]));
            index.strips = Some(tree.summarise(exec, strip)?);
        }
        Ok(index)
    }

    pub fn strokes(&self) -> &[Stroke] {
        &self.strokes
    }

    /// The stroke at a place in an order that keeps near ones together.
    #[inline]
    pub fn in_order(&self, place: usize) -> usize {
        self.tree.as_ref().map_or(place, |tree| tree.items()[place] as usize)
    }

    /// Visits every stroke that meets `probe`, and some that come close. Returns the steps taken.
    /// The probe's radius must allow for rounding.
    #[inline]
    pub fn near(&self, probe: &Stroke, mut visit: impl FnMut(usize)) -> usize {
        let (low, high) = probe.corners();
        let overlaps = |(min, max): (DVec2, DVec2)| (min.cmple(high) & low.cmple(max)).all();
        let is_close = |&item: &usize| overlaps(self.strokes[item].corners());
        let Some(tree) = &self.tree else {
            (0..self.strokes.len()).filter(is_close).for_each(visit);
            return self.strokes.len();
        };
        let (strips, mut steps) = (self.strips.as_deref(), 0);
        let mut enters = |node: usize, around: &Aabb| {
            steps += 1;
            overlaps((around.min.truncate(), around.max.truncate()))
                && probe.may_pierce(around)
                && strips.is_none_or(|strips| strips[node].meets(probe))
        };
        let mut walk = tree.walk();
        while let Some(leaf) = walk.next(&mut enters, |_| false) {
            for item in tree.items()[leaf].iter().map(|&item| item as usize).filter(is_close) {
                visit(item);
            }
        }
        steps
    }
}
