//! Whether and where two segments cross.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::spatial::Aabb;

/// Segments are parallel up to this sine of their angle.
pub(super) const PARALLEL: f64 = 1e-6;
/// Far more than rounding can move a place on a segment, as a share of its coordinates.
const ROUNDING: f64 = 1e-12;

/// Whether a meeting at a segment's end is a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoints {
    /// It is not.
    Exclude,
    /// It is.
    Include,
}

/// What counts as a crossing.
#[derive(Clone, Copy, Debug)]
pub struct CrossingRule {
    /// The widest gap, and how near an end counts as at it.
    pub tolerance: f64,
    /// Whether a meeting at an end counts.
    pub endpoints: Endpoints,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Segment {
    pub ends: [DVec3; 2],
    pub points: [u32; 2],
    pub primitive: u32,
    padding: u32,
}

/// Two segments that cross. Its measures are worked out when they are asked for.
#[derive(Clone, Copy, Debug)]
pub struct Crossing<'a> {
    pub(super) rule: CrossingRule,
    pub(super) segments: [&'a Segment; 2],
}

impl Segment {
    pub fn new(primitive: u32, points: [u32; 2], ends: [DVec3; 2]) -> Self {
        Self { ends, points, primitive, padding: 0 }
    }

    pub fn is_a_point(&self) -> bool {
        self.ends[0] == self.ends[1]
    }

    #[inline]
    pub fn direction(&self) -> DVec3 {
        self.ends[1] - self.ends[0]
    }

    /// A distance from it within which all its crossings lie.
    #[inline]
    pub fn margin(&self, tolerance: f64) -> f64 {
        let magnitude = self.ends[0].abs().max(self.ends[1].abs()).element_sum();
        0.5 * tolerance + ROUNDING * (magnitude + tolerance)
    }

    /// A box around all its crossings.
    #[inline]
    pub fn bounds(&self, tolerance: f64) -> Aabb {
        let [from, to] = self.ends;
        Aabb { min: from.min(to), max: from.max(to) }.grown(self.margin(tolerance))
    }
}

impl CrossingRule {
    #[inline]
    pub(super) fn crosses(self, one: &Segment, other: &Segment) -> bool {
        self.meeting(one, other).is_some()
    }

    /// Where two segments cross, and their gap there. `one` must be of the lower primitive.
    #[inline]
    pub(super) fn meeting(self, one: &Segment, other: &Segment) -> Option<(DVec3, f64)> {
        let (own_way, other_way) = (one.direction(), other.direction());
        let (own_square, other_square) = (own_way.length_squared(), other_way.length_squared());
        let alignment = own_way.dot(other_way);
        let determinant = own_square * other_square - alignment * alignment;
        if determinant <= PARALLEL * PARALLEL * own_square * other_square {
            return None;
        }
        let counts_ends = self.endpoints == Endpoints::Include;
        if let Some(end) = one.points.iter().position(|point| other.points.contains(point)) {
            return counts_ends.then_some((one.ends[end], 0.0));
        }

        let offset = one.ends[0] - other.ends[0];
        let (own_offset, other_offset) = (own_way.dot(offset), other_way.dot(offset));
        let free =
            ((alignment * other_offset - own_offset * other_square) / determinant).clamp(0.0, 1.0);
        let (own_share, other_share) = match (alignment * free + other_offset) / other_square {
            ..0.0 => ((-own_offset / own_square).clamp(0.0, 1.0), 0.0),
            share if share > 1.0 => (((alignment - own_offset) / own_square).clamp(0.0, 1.0), 1.0),
            share => (free, share),
        };
        let (here, there) =
            (one.ends[0] + own_way * own_share, other.ends[0] + other_way * other_share);
        let gap = (here - there).length();
        let is_at_end =
            |share: f64, square: f64| share.min(1.0 - share) * square.sqrt() <= self.tolerance;
        let touches = || is_at_end(own_share, own_square) || is_at_end(other_share, other_square);
        (gap <= self.tolerance && (counts_ends || !touches())).then(|| (0.5 * (here + there), gap))
    }
}

impl Crossing<'_> {
    /// The two primitives, ascending.
    pub fn primitives(self) -> [u32; 2] {
        self.segments.map(|segment| segment.primitive)
    }

    /// The place halfway between the segments, and the gap between them there.
    pub fn place_and_gap(self) -> (DVec3, f64) {
        self.rule.meeting(self.segments[0], self.segments[1]).unwrap_or_default()
    }

    /// The unit vector that halves their acute angle.
    pub fn bisector(self) -> DVec3 {
        let [one, other] = self.directions();
        (one + other) / (one + other).length()
    }

    /// The unit vector that is square to both.
    pub fn normal(self) -> DVec3 {
        let [one, other] = self.directions();
        one.cross(other) / one.cross(other).length()
    }

    /// Their unit directions, the second turned to agree with the first.
    fn directions(self) -> [DVec3; 2] {
        let [one, other] = self.segments.map(Segment::direction);
        let sign = if one.dot(other) < 0.0 { -1.0 } else { 1.0 };
        [one * (1.0 / one.length()), other * (sign / other.length())]
    }
}
