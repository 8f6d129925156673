//! The straight skeleton: the ridges, hips and valleys of a roof whose faces all have one slope.
//!
//! Buildings are full of ties, such as the four hips of a square. So the corners are shaken a
//! little, the `wavefront` meets its events one at a time, and `faces` welds what the shaking
//! parted and puts it back on the true planes. The result is then verified against the true
//! outline, and one that fails is tried again with another shake, and at last with another
//! kind of [`Shake`].
//!
//! Each reflex corner is compared with every edge, and again whenever the edge that it was heading
//! for has gone. The rest takes n log n.

mod faces;
mod wavefront;

use glam::{DVec2, DVec3};

use crate::hash::{combine, unit};
use crate::meter::Meter;
use crate::{Exec, Result};

/// The first shake, as a share of the outline's size. Its square is still clear of rounding in f64.
const SHAKE: f64 = 1.0 / (1 << 22) as f64;
/// For each kind of shake. Every second attempt shakes twice as hard.
const ATTEMPTS: u32 = 16;
/// What a corner costs in all.
const CORNER_BYTES: usize = 800;

/// How a shake is shared among the corners.
#[derive(Clone, Copy)]
pub(super) enum Shake {
    /// All move about as far, which parts ties best. But that turns a short edge, and if its face
    /// reaches far, as at a small step in a wall, the far end misses the true plane by many shakes.
    Even,
    /// Each moves in proportion to its shorter edge, so that no plane moves by much more than the
    /// shake anywhere over the outline.
    Proportional,
}

/// An edge, with the inside on its left. It has the number of the corner that it starts at.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: DVec2,
    /// A unit vector.
    pub along: DVec2,
    pub length: f64,
    pub before: usize,
    pub after: usize,
}

impl Line {
    fn of(rings: &[Vec<DVec2>]) -> Vec<Self> {
        let mut lines = Vec::new();
        for ring in rings {
            let (first, len) = (lines.len(), ring.len());
            lines.extend(super::ring::sides(ring).enumerate().map(|(edge, (start, end))| {
                let length = start.distance(end);
                let [before, after] = [len - 1, 1].map(|step| first + (edge + step) % len);
                Self { start, along: (end - start) / length, length, before, after }
            }));
        }
        lines
    }

    /// How far inside of it a point is.
    #[inline]
    pub fn distance(&self, point: DVec2) -> f64 {
        self.along.perp_dot(point - self.start)
    }
}

/// The way of a corner of the wavefront from one node up to another.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: usize,
    pub to: usize,
    /// The edges whose faces are on its left and on its right.
    pub faces: [usize; 2],
}

/// A verified skeleton.
pub(super) struct Skeleton {
    pub lines: Vec<Line>,
    /// The corners, and then the points where arcs meet. Z is the distance from their faces' edges.
    pub nodes: Vec<DVec3>,
    /// Where several events tie, some have no length.
    pub arcs: Vec<Arc>,
    /// The counter-clockwise triangles of each edge's face in turn, with that edge.
    pub triangles: Vec<(usize, [usize; 3])>,
}

impl Skeleton {
    /// The skeleton of an outline and its holes, which may touch but not cross, and have the inside
    /// on their left. Their corners are only known to within `rounding`.
    pub fn of(
        exec: &Exec,
        rings: &[Vec<DVec2>],
        rounding: f64,
        work: &Meter,
    ) -> Result<Option<Self>> {
        match Self::by(exec, Shake::Even, rings, rounding, work)? {
            None => Self::by(exec, Shake::Proportional, rings, rounding, work),
            found => Ok(found),
        }
    }

    /// The same, if one kind of shake finds it.
    pub fn by(
        exec: &Exec,
        kind: Shake,
        rings: &[Vec<DVec2>],
        rounding: f64,
        work: &Meter,
    ) -> Result<Option<Self>> {
        let lines = Line::of(rings);
        let _charge = exec.charge(lines.len() * CORNER_BYTES)?;
        let origin = lines[0].start;
        let size =
            lines.iter().map(|it| (it.start - origin).abs().max_element()).fold(0.0, f64::max);
        for attempt in 0..ATTEMPTS {
            let shake = size * SHAKE * f64::from(1 << (attempt / 2));
            let reach = |shorter: f64| match kind {
                Shake::Even => shake.min(shorter / 16.0),
                Shake::Proportional => shake * (shorter / size),
            };
            let mut corners = (0..lines.len()).map(|it| shaken(&lines, it, reach, attempt));
            let ring = |ring: &Vec<_>| corners.by_ref().take(ring.len()).collect();
            let moved = Line::of(&rings.iter().map(ring).collect::<Vec<_>>());
            let traced = work.run(|work| wavefront::propagate(&moved, work))?;
            let Some((nodes, arcs)) = traced else { continue };
            let mut skeleton = Self { lines: lines.clone(), nodes, arcs, triangles: Vec::new() };
            let weld = (2.0 * rounding).max(16.0 * shake);
            if skeleton.fill(exec)? {
                skeleton.settle(origin, weld);
                if skeleton.is_roof(4.0 * weld) {
                    return Ok(Some(skeleton));
                }
            }
        }
        Ok(None)
    }
}

/// A corner, measured from the first, and moved outward so that rings that touch come apart.
/// `reach` gives about how far, from the length of its shorter edge.
fn shaken(lines: &[Line], corner: usize, reach: impl Fn(f64) -> f64, attempt: u32) -> DVec2 {
    let (arriving, leaving) = (lines[lines[corner].before], lines[corner]);
    let outward = -(arriving.along + leaving.along).perp().normalize_or_zero();
    let draw = |axis| unit(combine(&[attempt, corner as u32, axis]));
    let way = outward * (0.5 + draw(0)) + outward.perp() * (0.25 * (draw(1) - 0.5));
    leaving.start - lines[0].start + way * reach(arriving.length.min(leaving.length))
}
