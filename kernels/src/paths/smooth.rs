//! Centripetal Catmull–Rom curves through the points of polylines.

use glam::DVec3;

use super::corners::Joints;
use super::sample::END_TOLERANCE;
use super::{ArcTable, Blend, Blocks, Corners, Curve, Place, settle};
use crate::geometry::Plane;
use crate::memory::Buffer;
use crate::{Exec, Result, ensure};

/// A span is measured in this many pieces.
const PIECES: usize = 8;
const NEWTON_STEPS: usize = 3;
/// A position, a tangent and a blend.
const POINT_BYTES: usize = 6 * size_of::<f32>() + size_of::<Blend>();

/// The cubic over one segment, for a parameter from 0 to 1.
struct Span {
    start: DVec3,
    /// The coefficients of the first three powers.
    powers: [DVec3; 3],
}

impl Span {
    fn over(curve: &Curve, segment: usize, joints: Joints) -> Self {
        let (start, chord) = (curve.segment(segment).start, curve.segment(segment).delta);
        // With knots the root of a chord apart, the velocity at a vertex bisects its chords.
        let velocity = |neighbour: u32| {
            (neighbour != Joints::NONE).then(|| {
                let other = curve.segment(neighbour as usize).delta;
                let (own_knot, other_knot) = (chord.length().sqrt(), other.length().sqrt());
                let weight = chord.length() * other_knot / (own_knot + other_knot);
                (chord / chord.length() + other / other.length()) * weight
            })
        };
        // A free end has no curvature.
        let free = |other: DVec3| 1.5 * chord - 0.5 * other;
        let (leaving, arriving) = match joints.neighbours.map(velocity) {
            [Some(leaving), Some(arriving)] => (leaving, arriving),
            [Some(leaving), None] => (leaving, free(leaving)),
            [None, Some(arriving)] => (free(arriving), arriving),
            [None, None] => (chord, chord),
        };
        let (early, late) = (chord - leaving, chord - arriving);
        Self { start, powers: [leaving, 2.0 * early + late, -(early + late)] }
    }

    fn position(&self, at: f64) -> DVec3 {
        let [first, second, third] = self.powers;
        self.start + (first + (second + third * at) * at) * at
    }

    fn velocity(&self, at: f64) -> DVec3 {
        let [first, second, third] = self.powers;
        first + (2.0 * second + 3.0 * third * at) * at
    }

    /// Where the path doubles back it stands still, and the chord gives the direction.
    fn tangent(&self, at: f64) -> DVec3 {
        let chord = || self.powers.iter().sum::<DVec3>().normalize_or_zero();
        self.velocity(at).try_normalize().unwrap_or_else(chord)
    }

    /// The arc between two parameters, by three-point Gauss–Legendre quadrature.
    fn arc(&self, from: f64, to: f64) -> f64 {
        let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
        let speed = |node: f64| self.velocity(middle + half * node).length();
        let node = 0.6_f64.sqrt();
        half * (5.0 * (speed(-node) + speed(node)) + 8.0 * speed(0.0)) / 9.0
    }

    /// The arc at the end of each piece.
    fn ends(&self) -> [f64; PIECES] {
        let mut sum = 0.0;
        std::array::from_fn(|piece| {
            sum += self.arc(piece as f64 / PIECES as f64, (piece + 1) as f64 / PIECES as f64);
            sum
        })
    }

    /// The parameter at a share of the arc.
    fn parameter(&self, ends: &[f64; PIECES], share: f64) -> f64 {
        let arc = share * ends[PIECES - 1];
        let Place { segment: piece, fraction } = Place::find(ends, arc, 0);
        let [low, high, mut at] =
            [0.0, 1.0, fraction].map(|it| (piece as f64 + it) / PIECES as f64);
        let wanted = arc - piece.checked_sub(1).map_or(0.0, |before| ends[before]);
        for _ in 0..NEWTON_STEPS {
            let speed = self.velocity(at).length();
            if speed > 0.0 {
                at = (at - (self.arc(low, at) - wanted) / speed).clamp(low, high);
            }
        }
        at
    }
}

/// The points of smooth curves.
#[derive(Debug)]
pub struct Smoothed {
    /// Where each one is.
    pub positions: [Plane; 3],
    /// The curve's direction there. At a corner it is the one that leaves.
    pub tangents: [Plane; 3],
    /// Its place between the input's points, by arc.
    pub blends: Buffer<Blend>,
    /// The points of each polyline.
    pub blocks: Blocks,
}

impl Smoothed {
    /// Keeps every vertex, and divides the curve between each two into the fewest equal arcs that
    /// are no longer than `spacing`.
    pub fn of(exec: &Exec, table: &ArcTable, corners: Corners, spacing: f64) -> Result<Self> {
        ensure!(spacing > 0.0, "\"spacing\" is {spacing}, but must be above 0");
        let (segments, joints) = (table.segments(), &*corners.joints(exec, table)?);
        let place = |segment: usize| {
            let line = segments.owner(segment);
            (table.curve(line), segment - segments.range(line).start)
        };
        let is_last =
            |curve: &Curve, index| !curve.line.is_closed() && index + 1 == curve.line.segments();
        let size = |segment: usize| {
            let (curve, index) = place(segment);
            let length = Span::over(&curve, index, joints[segment]).ends()[PIECES - 1];
            let steps = (length / spacing - END_TOLERANCE).ceil().max(1.0);
            Ok(steps + f64::from(is_last(&curve, index)))
        };
        let spans = Blocks::new(exec, segments.total(), POINT_BYTES, "points", size)?;
        let share = |segment: usize| {
            let (curve, index) = place(segment);
            let steps = spans.range(segment).len() - usize::from(is_last(&curve, index));
            move |rank: usize| rank as f64 / steps as f64
        };

        let [px, py, pz, tx, ty, tz] = spans.fill(exec, |segment| {
            let ((curve, index), share) = (place(segment), share(segment));
            let span = Span::over(&curve, index, joints[segment]);
            let (ends, live) = (span.ends(), joints[segment].live as usize);
            let borrowed = (live != index && live != Joints::NONE as usize).then(|| {
                let is_past = live < index && !curve.line.is_closed();
                Span::over(&curve, live, joints[segment - index + live]).tangent(is_past.into())
            });
            let vertex =
                move |end: usize| table.positions().get(curve.line.points[index + end] as usize);
            move |rank| {
                let (position, at) = match share(rank) {
                    0.0 => (vertex(0), 0.0),
                    1.0 => (vertex(1), 1.0),
                    share => {
                        let at = span.parameter(&ends, share);
                        (span.position(at), at)
                    }
                };
                let tangent = borrowed.unwrap_or_else(|| span.tangent(at)).as_vec3();
                let position = position.as_vec3();
                [position.x, position.y, position.z, tangent.x, tangent.y, tangent.z]
            }
        })?;
        let [blends] = spans.fill(exec, |segment| {
            let ((curve, segment), share) = (place(segment), share(segment));
            move |rank| [Blend::on(curve.line, Place { segment, fraction: share(rank) })]
        })?;
        Ok(Self {
            positions: [px, py, pz].map(settle),
            tangents: [tx, ty, tz].map(settle),
            blends,
            blocks: spans.grouped(exec, segments)?,
        })
    }
}
