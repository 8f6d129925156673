//! Reading the point a fixed number of steps along a walk.

use super::{Polylines, Visits, settle};
use crate::geometry::{Column, Plane};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The source of a point that has none.
const MISS: u32 = u32::MAX;

/// What a step past either end of a walk does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    /// It carries on from the other end.
    Wrap,
    /// It stops at the end.
    Clamp,
    /// It finds nothing.
    Miss,
}

/// For each point, the point that it reads from, if any.
#[derive(Debug)]
pub struct Shift {
    sources: Buffer<u32>,
}

impl Shift {
    /// Pairs each point of a walk with the one `offset` steps on.
    pub fn new(
        exec: &Exec,
        lines: &Polylines,
        point_count: usize,
        offset: i64,
        overrun: Overrun,
    ) -> Result<Self> {
        let visits = Visits::new(exec, lines, point_count)?;
        let [sources] = visits.blocks().fill(exec, |line| {
            let walk = lines.get(line).walk();
            let len = walk.len() as i64;
            let offset = match overrun {
                Overrun::Wrap => offset.rem_euclid(len),
                Overrun::Clamp | Overrun::Miss => offset.clamp(-len, len),
            };
            move |step| match (step as i64 + offset, overrun) {
                (step, _) if (0..len).contains(&step) => [walk[step as usize]],
                (step, Overrun::Wrap) => [walk[(step - len) as usize]],
                (step, Overrun::Clamp) => [walk[step.clamp(0, len - 1) as usize]],
                (_, Overrun::Miss) => [MISS],
            }
        })?;
        Ok(Self { sources: visits.to_points(exec, sources, MISS)? })
    }

    /// The column with each point's value replaced by its source's, or by the default.
    pub fn apply(&self, exec: &Exec, column: &Column) -> Result<Column> {
        let sources = &*self.sources;
        let shifted = |(plane, &default): (&Plane, &u32)| {
            if plane.as_uniform() == Some(default) {
                return Ok(plane.clone());
            }
            let words = plane.words();
            let word = |source| if source == MISS { default } else { words.get(source as usize) };
            exec.collect(sources.len(), |point| word(sources[point])).map(settle)
        };
        let planes = column.planes().iter().zip(column.default_words()).map(shifted);
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }

    /// 1 for each point that has a source, and otherwise 0.
    pub fn hits(&self, exec: &Exec) -> Result<Plane> {
        let sources = &*self.sources;
        exec.collect(sources.len(), |point| u32::from(sources[point] != MISS)).map(settle)
    }
}
