//! The raw offset of a run of points, loops and all.

use std::f64::consts::PI;

use glam::DVec2;

use crate::paths::Blend;
use crate::polygons::plan::{ARC_STEP, angle, arc, tolerance};
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result, math};

/// What fills the outside of a corner.
#[derive(Clone, Copy, Debug)]
pub enum Join {
    /// The two sides go on until they meet, but are cut off at this many distances from the corner.
    Miter(f64),
    /// An arc about the corner.
    Round,
}

/// A point of the input.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub position: DVec2,
    pub height: f64,
    pub distance: f64,
    pub point: u32,
}

/// A corner of a raw offset.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub position: DVec2,
    pub knot: Knot,
    /// Whether it is the knot itself, which the offset goes back to inside a tight corner. That
    /// makes its winding number the count of the segments and joins that sweep over a place.
    pub is_pivot: bool,
}

/// The raw offset to the right of two or more `knots`, by their distances times `sign`.
pub(super) fn side(knots: &[Knot], is_closed: bool, join: Join, sign: f64) -> Vec<Mark> {
    let (len, mut marks) = (knots.len(), Vec::with_capacity(knots.len()));
    let chord = |from: usize| knots[(from + 1) % len].position - knots[from].position;
    for (place, &knot) in knots.iter().enumerate() {
        let (before_first, after_last) = if is_closed { (len - 1, len - 1) } else { (0, len - 2) };
        let chords =
            [place.checked_sub(1).unwrap_or(before_first), place.min(after_last)].map(chord);
        let ([into, out], distance) = (chords.map(DVec2::normalize), sign * knot.distance);
        let [first, last] = [into, out].map(|direction| -direction.perp() * distance);
        let mark = |arm: DVec2| Mark { position: knot.position + arm, knot, is_pivot: false };
        let (sin, cos) = (into.perp_dot(out), into.dot(out));
        let miter = || mark((first + last) / (1.0 + cos));
        if distance == 0.0 || into == out {
            marks.push(mark(first));
        } else if sin * distance < 0.0 {
            let room = 0.5 * chords[0].length().min(chords[1].length());
            match (distance * sin).abs() <= room * (1.0 + cos) {
                true => marks.push(miter()),
                false => marks.extend([
                    mark(first),
                    Mark { is_pivot: true, ..mark(DVec2::ZERO) },
                    mark(last),
                ]),
            }
        } else {
            let turn = angle(into, out).abs();
            let (half_sin, half_cos) = math::sin_cos(0.5 * turn);
            match join {
                Join::Round if turn > ARC_STEP => {
                    let between = arc(DVec2::ZERO, first, turn.copysign(distance));
                    marks.extend([first].into_iter().chain(between).chain([last]).map(mark));
                }
                Join::Miter(limit) if turn > ARC_STEP && limit * half_cos < 1.0 => {
                    let further = distance.abs() * (limit - half_cos) / half_sin;
                    marks.extend([first + into * further, last - out * further].map(mark));
                }
                _ => marks.push(miter()),
            }
        }
    }
    marks
}

/// The half circle about an end, counter-clockwise from its mark if the distance is positive.
pub(super) fn cap(end: Mark) -> impl Iterator<Item = DVec2> + Clone {
    let Knot { position, distance, .. } = end.knot;
    arc(position, end.position - position, PI.copysign(distance)).collect::<Vec<_>>().into_iter()
}

/// The segments of raw offsets, for finding where a place on them came from.
pub(super) struct Sources {
    pub segments: Vec<[Mark; 2]>,
    /// How near things must be to coincide.
    pub tolerance: f64,
    index: StrokeIndex,
}

impl Sources {
    pub fn new(exec: &Exec, segments: Vec<[Mark; 2]>) -> Result<Self> {
        let size = |mark: &Mark| mark.position.abs().max(mark.knot.position.abs()).max_element();
        let magnitude = segments.as_flattened().iter().map(size).fold(0.0, f64::max);
        let stroke =
            |[from, to]: &[Mark; 2]| Stroke { from: from.position, to: to.position, radius: 0.0 };
        let index = StrokeIndex::new(exec, segments.iter().map(stroke).collect())?;
        Ok(Self { segments, tolerance: tolerance(magnitude), index })
    }

    /// The segment that a place is on.
    pub fn find(&self, position: DVec2) -> usize {
        self.index.nearest(position, self.tolerance)
    }

    /// The place between the input's points that a place on a segment stands for.
    pub fn blend(&self, segment: usize, position: DVec2) -> Blend {
        let [from, to] = self.segments[segment];
        let fraction = match [from, to].map(|it| it.position.distance(position) <= self.tolerance) {
            [true, _] => 0.0,
            [_, true] => 1.0,
            _ => self.index.strokes()[segment].share(position).clamp(0.0, 1.0),
        };
        Blend { ends: [from.knot.point, to.knot.point], fraction }
    }
}
