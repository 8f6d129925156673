//! Cooking a bake's cells on the device, many at a time, before the threads that encode them ask.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::encoder::CellEncoder;
use super::walk::Visit;
use crate::gpu::{Leg, LevelKey};
use crate::world::CellMode;

/// The cells that are cooked ahead take about this much, or an eighth of the engine's memory.
const BYTES: u64 = 256 << 20;
const FEWEST_CELLS: usize = 16;
const MOST_CELLS: usize = 4096;

/// A bake's cells, in their order.
pub(super) struct Ahead<'a, I, F> {
    encoder: &'a CellEncoder<'a>,
    cells: I,
    /// Whether a cell is sure to be cooked.
    is_due: F,
    key: LevelKey,
    left: usize,
    /// With how many of its cells have been handed on, and how many of those were due.
    leg: Option<(Leg, [usize; 2])>,
    ready: VecDeque<Arc<Visit>>,
    at_once: usize,
}

impl<'a, I: Iterator<Item = Arc<Visit>>, F: Fn(&Visit) -> bool> Ahead<'a, I, F> {
    /// `len` is how many cells there are. `purpose` sets it apart from bakes whose cells take another time.
    pub fn new(
        encoder: &'a CellEncoder<'a>,
        (cells, len): (I, usize),
        purpose: &str,
        is_due: F,
    ) -> Self {
        let names = Vec::from_iter(encoder.blueprint.levels().iter().map(|level| level.name()));
        let nodes =
            encoder.blueprint.levels().iter().map(|level| level.graph().nodes().len()).sum();
        let key = LevelKey { hash: FxBuildHasher.hash_one((purpose, names)), nodes };
        let ready = VecDeque::new();
        Self { encoder, cells, is_due, key, left: len, leg: None, ready, at_once: FEWEST_CELLS }
    }

    fn cook_some(&mut self, leg: &Leg, count: usize) -> usize {
        self.ready.extend(self.cells.by_ref().take(count));
        let levels = self.encoder.blueprint.levels();
        let is_shared = |it: &&Visit| {
            levels[it.level].mode() != CellMode::Unbounded && it.cooked.get().is_none()
        };
        let due =
            self.ready.iter().map(|it| &**it).filter(is_shared).filter(|it| (self.is_due)(it));
        let mut due = Vec::from_iter(due);
        due.sort_by_key(|visit| visit.level);
        due.chunk_by(|a, b| a.level == b.level).for_each(|it| self.encoder.cook_ahead(leg, it));

        let size =
            |visit: &&Visit| visit.early.lock().as_ref().map_or(0, |it| it.size_in_bytes() as u64);
        let each = due.iter().take(FEWEST_CELLS).map(size).max().unwrap_or(0);
        let room = BYTES.min(self.encoder.engine.limits().memory() / 8);
        self.at_once = ((room / each.max(1)) as usize).clamp(1, MOST_CELLS.min(8 * self.at_once));
        due.len()
    }
}

impl<I: Iterator<Item = Arc<Visit>>, F: Fn(&Visit) -> bool> Iterator for Ahead<'_, I, F> {
    type Item = Arc<Visit>;

    fn next(&mut self) -> Option<Arc<Visit>> {
        if let Some(visit) = self.ready.pop_front() {
            return Some(visit);
        }
        let engine = self.encoder.engine;
        if let Some((leg, [handed, due])) =
            self.leg.take_if(|(leg, [handed, _])| *handed >= leg.cells)
        {
            // Cells that were up to date say nothing of either side's pace.
            engine.accelerator.finish_leg(leg, if 2 * due > handed { handed } else { 0 });
        }
        if self.left == 0 {
            return None;
        }
        let start =
            || (engine.accelerator.next_leg(self.key, self.left, engine.threads(), true), [0, 0]);
        let (leg, [handed, due]) = self.leg.take().unwrap_or_else(start);
        let (count, cooked) = match leg.cohorts {
            Some(_) => {
                let count = self.at_once.min(leg.cells - handed);
                (count, self.cook_some(&leg, count))
            }
            None => {
                self.ready.extend(self.cells.next());
                (1, usize::from(self.ready.front().is_some_and(|it| (self.is_due)(it))))
            }
        };
        (self.leg, self.left) = (Some((leg, [handed + count, due + cooked])), self.left - count);
        self.ready.pop_front()
    }
}
