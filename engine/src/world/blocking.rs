//! The update that waits for its cells.

use std::sync::Arc;
use std::time::Instant;

use pcg_scheduler::{Cancel, FloatMode, Workers};
use rustc_hash::FxHashMap;

use super::runtime::LevelWork;
use super::{CellCooker, Update, View, World};
use crate::{ErrorKind, Result};

impl World {
    /// Cooks the wanted cells that are missing or stale, and then evicts.
    ///
    /// Levels go from coarse to fine. A level's cells cook on every thread at once, and are stored
    /// nearest first whatever order they finish in, so without a time budget the events are always
    /// the same. If a cell fails, those before it are kept, and the next update carries on. Nothing
    /// is evicted then, unless the cause is a limit, since a world whose budget is full could never
    /// move on otherwise. Whatever [`poll`](Self::poll) had started is cancelled.
    pub fn update(&mut self, view: &View) -> Result<Update> {
        let _mode = FloatMode::standard();
        let began = self.begin(view)?;
        self.work.iter_mut().for_each(LevelWork::cancel_jobs);
        let mut progress = Update { settled: true, ..Update::default() };
        loop {
            progress.pending = self.want(view, false);
            for index in 0..self.work.len() {
                if let Err(error) = self.update_level(index, view, began, &mut progress) {
                    if error.kind() == ErrorKind::Limit || self.budget.is_some() {
                        self.finish(view, began, progress);
                    }
                    return Err(error);
                }
            }
            if !(progress.settled && self.has_room_for_more(view)) {
                return Ok(self.finish(view, began, progress));
            }
        }
    }

    fn update_level(
        &mut self,
        index: usize,
        view: &View,
        began: Instant,
        progress: &mut Update,
    ) -> Result<()> {
        let blueprint = Arc::clone(&self.blueprint);
        let level = &blueprint.levels()[index];
        let queued = self.store.queue(index, std::mem::take(&mut self.demands[index].wanted));
        // A window may want millions of cells, so each that they read is kept once.
        let (mut sources, mut cells) = (FxHashMap::default(), Vec::new());
        for &(_, coord) in &queued {
            if self.sources_ready(index, coord, view).is_none() {
                continue;
            }
            for cell in blueprint.source_cells(level, coord) {
                if let Some((_, cooked)) = self.store.fresh(cell.0, cell.1) {
                    sources.entry(cell).or_insert_with(|| cooked.clone());
                }
            }
            cells.push(coord);
        }
        let cookable = cells.len();
        cells.truncate(view.max_cooks.map_or(cookable, |most| most - progress.cooked));

        let (mut cooked, mut outcome) = (Vec::new(), Ok(()));
        if !queued.is_empty() {
            view.check_not_cancelled()?;
        }
        if !cells.is_empty() && view.has_time(began) {
            let prepare =
                || CellCooker::prepare(&self.engine, &self.blueprint, index, &view.cancel);
            let cooker = match &mut self.work[index].cooker {
                Some(cooker) => cooker,
                unprepared => unprepared.insert(Arc::new(prepare()?)),
            };
            // The first cell was admitted before preparing, so a slow start still makes progress.
            let cook = |place: usize| {
                let coord = cells[place];
                let read = blueprint.source_cells(level, coord).map(|cell| &sources[&cell]);
                cooker.cook(coord, &Vec::from_iter(read), &view.cancel).map(|it| (coord, it))
            };
            let (may_start, never) = (|place| place == 0 || view.has_time(began), Cancel::new());
            let workers = Workers::new(&self.engine.pool, &never);
            let results = workers.in_order(cells.len(), may_start, cook)?;
            outcome = results.into_iter().try_for_each(|result| result.map(|it| cooked.push(it)));
        }
        progress.cooked += cooked.len();
        progress.pending += queued.len() - cooked.len();
        progress.settled &= cooked.len() == cookable;
        self.store.put(&blueprint, index, cooked);
        outcome
    }
}
