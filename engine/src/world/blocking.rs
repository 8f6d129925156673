//! The update that waits for its cells.

use std::sync::Arc;

use pcg_scheduler::FloatMode;
use rustc_hash::FxHashMap;
use web_time::Instant;

use super::store::Made;
use super::{CellCooker, Coord, Update, View, World};
use crate::gpu::Pausing;
use crate::{Cooked, ErrorKind, Result};

impl World {
    /// Cooks the wanted cells that are missing or stale, and then evicts.
    ///
    /// Levels go from coarse to fine. A level's cells cook on every thread at once, and are stored
    /// nearest first whatever order they finish in, so without a time budget the events are always
    /// the same. If a cell fails, those before it are kept, and the next update carries on. Nothing
    /// is evicted then, unless the cause is a limit, since a world whose budget is full could never
    /// move on otherwise. A view that [keeps going](View::keep_going) gets an event instead, and that
    /// cell is not tried again until it changes. Whatever [`poll`](Self::poll) had started is cancelled.
    pub fn update(&mut self, view: &View) -> Result<Update> {
        let _mode = FloatMode::standard();
        let (began, _entry) = (self.begin(view)?, self.engine.enter()?);
        for work in &mut self.work {
            work.cancel_jobs();
            work.edited.clear();
            if !view.keeps_going {
                work.forget_failures();
            }
        }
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
        self.work[index].keep_to(&queued);
        // A window may want millions of cells, so each that they read is kept once.
        let (mut sources, mut cells) = (FxHashMap::default(), Vec::new());
        for &(_, coord) in &queued {
            if self.work[index].has_failed(coord) || !self.sources_ready(index, coord, view) {
                continue;
            }
            for cell in blueprint.source_cells(level, coord) {
                if !sources.contains_key(&cell) {
                    sources.extend(self.store.for_readers(cell.0, cell.1).map(|it| (cell, it)));
                }
            }
            cells.push(coord);
        }
        let mut untried = cells.len();
        cells.truncate(view.max_cooks.map_or(untried, |most| most - progress.cooked));
        if !queued.is_empty() {
            view.check_not_cancelled()?;
        }

        let (mut made, mut outcome) = (Vec::new(), Ok(()));
        if !cells.is_empty() && view.has_time(began) {
            match self.make_all(index, &cells, &sources, view, began) {
                Ok(results) => {
                    untried -= results.len();
                    outcome = cells.iter().zip(results).try_for_each(|(&coord, result)| {
                        result.map(|it| made.push((coord, it))).or_else(|error| {
                            self.report_failure(index, Some(coord), error, view)?;
                            self.work[index].failed.insert(coord);
                            Ok(())
                        })
                    });
                }
                Err(error) => {
                    self.report_failure(index, None, error, view)?;
                    (self.work[index].has_failed_to_prepare, untried) = (true, 0);
                }
            }
        }
        progress.cooked += made.len();
        progress.pending += queued.len() - made.len();
        progress.settled &= untried == 0;
        self.put(index, made).and(outcome)
    }

    /// The results of the first few of these cells, or why the level cannot cook any.
    fn make_all(
        &mut self,
        index: usize,
        cells: &[Coord],
        sources: &FxHashMap<(usize, Coord), Cooked>,
        view: &View,
        began: Instant,
    ) -> Result<Vec<Result<Made>>> {
        let (baked, blueprint, work) =
            (self.baked_for(index), &self.blueprint, &mut self.work[index]);
        let prepare =
            || CellCooker::prepare(&self.engine, blueprint, Arc::clone(&work.basis), &view.cancel);
        let cooker = match &mut work.cooker {
            Some(cooker) => cooker,
            unprepared => unprepared.insert(Arc::new(prepare()?)),
        };
        // The first cell was admitted before preparing, so a slow start still makes progress.
        let (cooker, baked) = (&**cooker, baked.as_ref());
        let make = |place: usize, seat| -> Pausing<_> {
            Box::pin(async move {
                let read = blueprint.source_cells(&blueprint.levels()[index], cells[place]);
                let read = Vec::from_iter(read.map(|cell| &sources[&cell]));
                cooker.make(cells[place], &read, baked, &view.cancel, seat).await
            })
        };
        cooker.cook_all(cells.len(), view.keeps_going, |it| it == 0 || view.has_time(began), make)
    }
}
