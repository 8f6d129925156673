//! Taking values made along the walks back to the points.

use glam::DVec3;

use super::{Blocks, Polyline, Polylines, settle};
use crate::geometry::{Plane, Word};
use crate::hash::{CANONICAL_NAN, bits};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The last visit of a point that is on no polyline.
const NEVER: u32 = u32::MAX;
/// Marks a visit that writes nothing. No value has these bits once its NaNs are canonical.
pub(super) const SKIPPED: u32 = CANONICAL_NAN + 1;
/// What lies under a vector that no visit writes.
pub(super) const ZEROS: [Plane; 3] = [const { Plane::Uniform(0) }; 3];

/// The order in which one walk is visited.
#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// Whether it goes against the walk.
    pub backward: bool,
    /// How many steps, in its own direction, are put off until the end.
    pub rotation: usize,
}

/// The walks of some polylines laid end to end. A point may be visited several times, and then the
/// last visit that writes to it stands.
#[derive(Debug)]
pub struct Visits {
    blocks: Blocks,
    points: Buffer<u32>,
    point_count: usize,
    /// Each point's last visit, unless the visits are simply the points in order.
    last: Option<Buffer<u32>>,
}

impl Visits {
    /// Visits each walk from its start.
    pub fn new(exec: &Exec, lines: &Polylines, point_count: usize) -> Result<Self> {
        Self::routed(exec, lines, point_count, |_| Route::default())
    }

    /// Visits each walk by `route(line)`, which must be quick.
    pub fn routed(
        exec: &Exec,
        lines: &Polylines,
        point_count: usize,
        route: impl Fn(usize) -> Route + Sync,
    ) -> Result<Self> {
        let steps = |line| Ok(lines.get(line).walk().len() as f64);
        let blocks = Blocks::new(exec, lines.len(), size_of::<u32>(), "vertices", steps)?;
        let [points] = blocks.fill(exec, |line| {
            let (walk, Route { backward, rotation }) = (lines.get(line).walk(), route(line));
            move |rank| {
                let step = rank + rotation;
                let step = if step < walk.len() { step } else { step - walk.len() };
                [walk[if backward { walk.len() - 1 - step } else { step }]]
            }
        })?;
        // With no early exit, the comparison is vectorised.
        let differing = |bits, (visit, &point): (usize, &u32)| bits | (point ^ visit as u32);
        let in_order =
            points.len() == point_count && points.iter().enumerate().fold(0, differing) == 0;
        let mut last = (!in_order).then(|| exec.filled(point_count, NEVER)).transpose()?;
        if let Some(last) = last.as_deref_mut() {
            points.iter().zip(0..).for_each(|(&point, visit)| last[point as usize] = visit);
        }
        Ok(Self { blocks, points, point_count, last })
    }

    /// The visits, in a block for each polyline.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// The point of each visit.
    pub fn points(&self) -> &[u32] {
        &self.points
    }

    /// The last visit to the point of this one.
    #[inline]
    pub fn last_like(&self, visit: usize) -> usize {
        self.last.as_deref().map_or(visit, |last| last[self.points[visit] as usize] as usize)
    }

    /// Gives each point the value of its last visit, or `default` if it has none.
    pub fn to_points<T: Word>(
        &self,
        exec: &Exec,
        values: Buffer<T>,
        default: T,
    ) -> Result<Buffer<T>> {
        let Some(last) = self.last.as_deref() else { return Ok(values) };
        let values = &*values;
        exec.collect(last.len(), |point| *values.get(last[point] as usize).unwrap_or(&default))
    }

    /// Gives each point the vector of the last visit that has one, or zero. `along` gives a function
    /// of the step along a polyline's walk.
    pub(super) fn vectors<'a, F: FnMut(usize) -> Option<DVec3>>(
        &self,
        exec: &Exec,
        lines: &Polylines<'a>,
        along: impl Fn(usize, Polyline<'a>) -> F + Sync,
    ) -> Result<[Plane; 3]> {
        let words = self.blocks.fill(exec, |line| {
            let mut vector = along(line, lines.get(line));
            move |step| encode(vector(step))
        })?;
        self.write_vectors(exec, words, &ZEROS)
    }

    /// [`write`](Self::write) for each of three components.
    pub(super) fn write_vectors(
        &self,
        exec: &Exec,
        [x, y, z]: [Buffer<u32>; 3],
        under: &[Plane],
    ) -> Result<[Plane; 3]> {
        let write = |words, axis: usize| self.write(exec, words, &under[axis]);
        Ok([write(x, 0)?, write(y, 1)?, write(z, 2)?])
    }

    /// Gives each point the word of its last visit that is not [`SKIPPED`], or else its word in
    /// `under`.
    pub(super) fn write(
        &self,
        exec: &Exec,
        mut words: Buffer<u32>,
        under: &Plane,
    ) -> Result<Plane> {
        let under = under.words();
        if self.last.is_none() {
            let skipped = words.iter_mut().enumerate().filter(|(_, word)| **word == SKIPPED);
            skipped.for_each(|(point, word)| *word = under.get(point));
            return Ok(settle(words));
        }
        let mut written = exec.buffer(self.point_count)?;
        let slots = &mut *written;
        under.read(0, slots);
        for (&point, &word) in self.points.iter().zip(words.iter()) {
            if word != SKIPPED {
                slots[point as usize] = word;
            }
        }
        Ok(settle(written))
    }
}

/// The words that store a vector as f32, or that skip the visit.
#[inline(always)]
pub(super) fn encode(vector: Option<DVec3>) -> [u32; 3] {
    vector.map_or([SKIPPED; 3], |v| [bits(v.x as f32), bits(v.y as f32), bits(v.z as f32)])
}
