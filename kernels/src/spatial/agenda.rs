//! Preparing several searches before the first is made, so that their cache misses overlap.

use std::ops::Range;

use super::Aabb;
use super::Search;
use super::grid::Rows;
use super::points::{touch, with_slack};
use crate::isa::LANES;

/// An agenda ends at so many runs, since a search may make those after it needless.
const FULL: usize = 192;

/// Some slots, and the runs that a search around each looks through.
#[derive(Default)]
pub(super) struct Agenda {
    /// Each slot, and where its runs end.
    slots: Vec<(usize, usize)>,
    runs: Vec<Range<usize>>,
}

impl Agenda {
    /// Replaces the agenda with the first few of `slots`, and returns whether there were any.
    #[inline(never)]
    pub fn draw_up(
        &mut self,
        search: &Search,
        slots: impl Iterator<Item = usize>,
        radius: f64,
    ) -> bool {
        let (search, cells) = (*search, search.cells().copied());
        self.slots.clear();
        self.runs.clear();
        for slot in slots {
            let centre = search.position(slot);
            match &cells {
                Some(cells) => {
                    let around = Aabb::at(centre).grown(with_slack(radius));
                    Rows::over(cells, search.starts, around).for_each(|run| self.runs.push(run));
                }
                None => self.runs.extend(search.runs(centre, radius)),
            }
            self.slots.push((slot, self.runs.len()));
            if self.runs.len() >= FULL {
                break;
            }
        }
        for values in search.axes.iter().filter_map(|axis| axis.varying()) {
            touch(
                self.runs
                    .iter()
                    .flat_map(|run| [values[run.start], values[run.start + LANES - 1]])
                    .map(f32::to_bits),
            );
        }
        !self.slots.is_empty()
    }

    #[inline(always)]
    pub fn searches(&self) -> impl Iterator<Item = (usize, &[Range<usize>])> {
        let mut start = 0;
        self.slots
            .iter()
            .map(move |&(slot, end)| (slot, &self.runs[std::mem::replace(&mut start, end)..end]))
    }
}
