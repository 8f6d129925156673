//! The update that waits for its cells.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use pcg_scheduler::{Cancel, Cancelled, Workers};

use super::runtime::LevelWork;
use super::{CellCooker, Coord, Update, View, World};
use crate::{Cooked, Result};

impl World {
    /// Cooks the wanted cells that are missing or stale, and then evicts.
    ///
    /// Levels go from coarse to fine. A level's cells cook on every thread at once, and are stored
    /// nearest first whatever order they finish in, so without a time budget the events are always
    /// the same. If a cell fails, those before it are kept, nothing is evicted, and the next update
    /// carries on. Whatever [`poll`](Self::poll) had started is cancelled.
    pub fn update(&mut self, view: &View) -> Result<Update> {
        let began = self.begin(view)?;
        self.work.iter_mut().for_each(LevelWork::ground);
        let mut progress = Update { settled: true, ..Update::default() };
        for index in 0..self.work.len() {
            self.update_level(index, view, began, &mut progress)?;
        }
        Ok(self.finish(view, began, progress))
    }

    fn update_level(
        &mut self,
        index: usize,
        view: &View,
        began: Instant,
        progress: &mut Update,
    ) -> Result<()> {
        let (level, above) = (&self.blueprint.levels()[index], self.blueprint.above(index));
        let queued = self.store.queue(index, level.wanted(view));
        let with_parent = |&(_, coord): &(f64, Coord)| match above {
            Some(above) => {
                let (_, parent) = self.store.fresh(above.index, level.parent_of(coord, above))?;
                Some((coord, Some(parent.clone())))
            }
            None => Some((coord, None)),
        };
        let mut cells: Vec<_> = queued.iter().filter_map(with_parent).collect();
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
                let (coord, parent) = &cells[place];
                cooker.cook(*coord, parent.as_ref(), &view.cancel).map(|cooked| (*coord, cooked))
            };
            let may_start = |place| place < cells.len() && (place == 0 || view.has_time(began));
            let lanes = self.engine.threads().min(cells.len());
            let never = Cancel::new();
            let results = in_order(Workers::new(&self.engine.pool, &never), lanes, may_start, cook);
            outcome = results.into_iter().try_for_each(|result| result.map(|it| cooked.push(it)));
        }
        progress.cooked += cooked.len();
        progress.pending += queued.len() - cooked.len();
        progress.settled &= cooked.len() == cookable;
        self.store.put(level, above, cooked);
        outcome
    }
}

/// Hands places out in order to `lanes` threads, until one may not start or one fails.
fn in_order(
    workers: Workers,
    lanes: usize,
    may_start: impl Fn(usize) -> bool + Sync,
    cook: impl Fn(usize) -> Result<(Coord, Cooked)> + Sync,
) -> Vec<Result<(Coord, Cooked)>> {
    let next = Mutex::new(Some(0));
    let take = || {
        let mut next = next.lock();
        let place = next.filter(|&place| may_start(place));
        *next = place.map(|place| place + 1);
        place
    };
    let lane = |_| {
        let cook = |place| (place, cook(place).inspect_err(|_| *next.lock() = None));
        Ok::<Vec<_>, Cancelled>(std::iter::from_fn(take).map(cook).collect())
    };
    let mut results: Vec<_> = workers.map(0..lanes, lane).into_iter().flatten().flatten().collect();
    results.sort_unstable_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}
