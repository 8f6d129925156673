//! The update that never waits.

use std::sync::Arc;
use std::time::Instant;

use pcg_scheduler::FloatMode;

use super::background::BackgroundJob;
use super::{CellCooker, Update, View, World};
use crate::{Error, Result};

/// The most cells of a level that wait for a thread. A job takes memory before it has made anything.
const MOST_JOBS: usize = 1 << 16;

/// One poll under way.
struct Poll<'a> {
    view: &'a View,
    began: Instant,
    started: usize,
    progress: Update,
    failure: Option<Error>,
}

impl World {
    /// Stores the cells that have finished, starts the wanted ones on the engine's threads, evicts,
    /// and returns. It cooks nothing itself.
    ///
    /// Cells get the same bytes as from [`update`](Self::update), and are ready after those that
    /// they read. A cell that is no longer wanted, or goes stale while it cooks, is cancelled. If a
    /// level wants more cells than the cap, only the nearest are cooked.
    ///
    /// A cell's failure is returned once, by a poll that has still done all the above. That cell is
    /// tried again only after it has been invalidated or unwanted, or what it reads has recooked.
    pub fn poll(&mut self, view: &View) -> Result<Update> {
        let _mode = FloatMode::standard();
        let began = self.begin(view)?;
        let progress =
            Update { settled: true, pending: self.want(view, true), ..Update::default() };
        let mut poll = Poll { view, began, started: 0, progress, failure: None };
        (0..self.work.len()).for_each(|index| self.poll_level(index, &mut poll));
        let update = self.finish(view, began, poll.progress);
        self.queue.release();
        poll.failure.map_or(Ok(Update { elapsed: began.elapsed(), ..update }), Err)
    }

    fn poll_level(&mut self, index: usize, poll: &mut Poll) {
        let blueprint = Arc::clone(&self.blueprint);
        let queued = self.store.queue(index, std::mem::take(&mut self.demands[index].wanted));
        let cooker = if queued.is_empty() { None } else { self.poll_cooker(index, poll) };

        // Jobs that are not carried over are dropped with this map, which cancels them.
        let mut earlier = std::mem::take(&mut self.work[index].jobs);
        let (mut finished, mut under_way) = (Vec::new(), 0);
        for &(rank, coord) in &queued {
            let Some(cooker) = &cooker else { break };
            let Some(read_at) = self.sources_ready(index, coord, poll.view) else { continue };
            let job = match earlier.remove(&coord).filter(|(cook, _)| *cook == read_at) {
                Some((_, mut job)) => match job.take_result(&mut poll.failure) {
                    Some(cooked) => {
                        finished.push((coord, cooked));
                        continue;
                    }
                    None => job,
                },
                None if under_way < MOST_JOBS && poll.may_start() => {
                    poll.started += 1;
                    let sources = blueprint.source_cells(&blueprint.levels()[index], coord);
                    let read = |(level, coord)| Some(self.store.fresh(level, coord)?.1.clone());
                    let (cooker, sources) =
                        (Arc::clone(cooker), Vec::from_iter(sources.filter_map(read)));
                    BackgroundJob::start(&mut self.queue, (index, rank.to_bits()), move |cancel| {
                        cooker.cook(coord, &Vec::from_iter(&sources), cancel)
                    })
                }
                None => {
                    poll.progress.settled = false;
                    continue;
                }
            };
            under_way += usize::from(!job.has_failed());
            poll.progress.settled &= job.has_failed();
            self.work[index].jobs.insert(coord, (read_at, job));
        }
        poll.progress.pending += queued.len() - finished.len();
        self.store.put(&blueprint, index, finished);
    }

    /// A level's cooker, if it is ready. Preparing one is a job of its own, which its cells wait for.
    fn poll_cooker(&mut self, index: usize, poll: &mut Poll) -> Option<Arc<CellCooker>> {
        let work = &mut self.work[index];
        match &mut work.preparing {
            _ if work.cooker.is_some() => {}
            Some(job) => {
                work.cooker = job.take_result(&mut poll.failure).map(Arc::new);
                poll.progress.settled &= work.cooker.is_some() || job.has_failed();
            }
            None => {
                let (engine, blueprint) = (self.engine.clone(), Arc::clone(&self.blueprint));
                poll.progress.settled = false;
                work.preparing =
                    Some(BackgroundJob::start(&mut self.queue, (index, 0), move |cancel| {
                        CellCooker::prepare(&engine, &blueprint, index, cancel)
                    }));
            }
        }
        work.cooker.clone()
    }
}

impl Poll<'_> {
    fn may_start(&self) -> bool {
        self.view.max_cooks.is_none_or(|most| self.started < most) && self.view.has_time(self.began)
    }
}
