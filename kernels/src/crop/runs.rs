//! Joining the segments that were found into polylines.

use std::ops::Range;

use glam::Vec3Swizzles;

use super::shapes::Shapes;
use crate::proximity::STUB;

/// Consecutive vertices of one primitive, which are a primitive of the part.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub primitive: u32,
    pub ranks: Range<usize>,
}

impl Run {
    pub fn whole(shapes: Shapes, primitive: u32) -> Self {
        Self { primitive, ranks: 0..shapes.points(primitive).len() }
    }

    pub fn is_whole(&self, shapes: Shapes) -> bool {
        self.ranks.len() == shapes.points(self.primitive).len()
    }
}

/// The runs of some ascending primitives and ranks.
///
/// A run goes on while it ends where it began, as it would pass for an area. It also goes one
/// segment past a stub of a road that is up to `half_width` to each side, whose grade that decides.
pub(super) fn join(shapes: Shapes, segments: &[[u32; 2]], half_width: f64) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for stretch in segments.chunk_by(|a, b| *b == [a[0], a[1] + 1]) {
        let [primitive, first] = stretch[0];
        let (mut first, end) = (first as usize, shapes.points(primitive).len() - 1);
        let mut last = first + stretch.len();
        let length = |rank: usize| {
            let [from, to] = shapes.chord(primitive, [rank, rank + 1]);
            from.xz().distance(to.xz())
        };
        let is_stub = |rank: usize| length(rank) < STUB * 2.0 * half_width;
        if is_stub(first) {
            first = (0..first).rfind(|&rank| length(rank) != 0.0).unwrap_or(0);
        }
        if is_stub(last - 1) {
            last = (last..end).find(|&rank| length(rank) != 0.0).map_or(end, |rank| rank + 1);
        }
        loop {
            match runs.pop_if(|run| run.primitive == primitive && run.ranks.end > first) {
                Some(run) => {
                    (first, last) = (first.min(run.ranks.start), last.max(run.ranks.end - 1))
                }
                None if !shapes.returns(primitive, [first, last]) => break,
                None if last < end => last += 1,
                None if first > 0 => first -= 1,
                None => break,
            }
        }
        runs.push(Run { primitive, ranks: first..last + 1 });
    }
    runs
}
