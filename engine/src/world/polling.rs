//! The update that never waits.

use std::sync::Arc;

use pcg_scheduler::FloatMode;
use web_time::Instant;

use super::background::{BackgroundJob, Priority};
use super::convoy::Errand;
use super::readers::Reader;
use super::store::Made;
use super::work::Doubt;
use super::{CellCooker, CellMode, Coord, Level, Update, View, World};
use crate::gpu::Leg;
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
    /// they read, unless their own pixels or inputs were edited. A cell that is no longer wanted is
    /// cancelled. If a level wants more cells than the cap, only the nearest are cooked.
    ///
    /// A result that an edit has overtaken is discarded. If the next one is overtaken too, it is
    /// stored, still [stale](super::Cell::is_stale), so a cell that is edited every frame keeps up.
    ///
    /// Unless the view [keeps going](View::keep_going), a cell's failure is returned once, by a poll
    /// that has still done all the above. That cell is tried again only after it has been edited,
    /// invalidated or unwanted, or what it reads has recooked.
    pub fn poll(&mut self, view: &View) -> Result<Update> {
        let _mode = FloatMode::standard();
        let (began, _entry) = (self.begin(view)?, self.engine.enter()?);
        let progress =
            Update { settled: true, pending: self.want(view, true), ..Update::default() };
        let mut poll = Poll { view, began, started: 0, progress, failure: None };
        (0..self.work.len()).for_each(|index| self.poll_level(index, &mut poll));
        let update = self.finish(view, began, poll.progress);
        self.queue.release();
        self.convoy.release(&self.engine.pool);
        poll.failure.map_or(Ok(Update { elapsed: began.elapsed(), ..update }), Err)
    }

    fn poll_level(&mut self, index: usize, poll: &mut Poll) {
        let queued = self.store.queue(index, std::mem::take(&mut self.demands[index].wanted));
        self.work[index].keep_to(&queued);
        let cooker = if queued.is_empty() { None } else { self.poll_cooker(index, poll) };
        let (mut finished, mut fresh, mut readers, mut leg) = (Vec::new(), 0, None, None);
        for &(rank, coord) in &queued {
            if self.work[index].failed.contains(&coord)
                || !self.sources_ready(index, coord, poll.view)
            {
                continue;
            }
            if let Some(made) = self.collect(index, coord, poll) {
                let is_fresh = !made.is_overtaken;
                finished.push((coord, made));
                if is_fresh {
                    fresh += 1;
                    continue;
                }
            }
            let work = &self.work[index];
            if work.has_failed(coord) {
                continue;
            }
            poll.progress.settled = false;
            let has_room = work.needs_job(coord) && work.jobs.len() < MOST_JOBS;
            if let Some((cooker, doubt)) = cooker.as_ref().filter(|_| has_room && poll.may_start())
            {
                poll.started += 1;
                let is_recook = self.store.entity(index, coord).is_some();
                let readers = is_recook.then(|| readers.get_or_insert_with(|| self.readers(index)));
                let readers = readers.and_then(|all| all.remove(&coord)).unwrap_or_default();
                let leg = leg.get_or_insert_with(|| cooker.next_leg(queued.len(), false));
                let job = self.start(Arc::clone(cooker), leg, (rank, coord), readers);
                self.work[index].jobs.insert(coord, (job, *doubt));
            }
        }
        poll.progress.pending += queued.len() - fresh;
        let stored = self.put(index, finished);
        poll.failure = poll.failure.take().or(stored.err());
    }

    fn start(
        &mut self,
        cooker: Arc<CellCooker>,
        leg: &Leg,
        (rank, coord): (f64, Coord),
        readers: Vec<Reader>,
    ) -> BackgroundJob<Made> {
        let (level, index) = (&cooker.basis.level, cooker.basis.level.index);
        let (sources, baked) = (self.sources_of(index, coord), self.baked_for(index));
        let (priority, way) = (self.priority(level, coord, rank), leg.part(cooker.key(), 1));
        let errand = Errand { cooker, coord, sources, baked, readers };
        if leg.cohorts.is_none() {
            return BackgroundJob::start(&mut self.queue, priority, |cancel| errand.run(cancel));
        }
        let (job, promise) = BackgroundJob::promised();
        self.convoy.submit(priority, errand, promise, way);
        job
    }

    fn priority(&self, level: &Level, coord: Coord, rank: f64) -> Priority {
        let (index, is_replaced) = (level.index, self.blueprint.is_replaced(level));
        let is_bounded = level.mode() != CellMode::Unbounded;
        let is_watched = is_bounded && !is_replaced && self.work[index].edited.contains(&coord);
        let has_stand_in = is_bounded && self.store.entity(index, coord).is_some();
        let tier = match has_stand_in && !is_watched {
            true => self.work.len() + usize::from(is_replaced),
            false => index,
        };
        (!is_watched, tier, rank.to_bits())
    }

    /// A cell's result, if its job has one that is worth storing.
    fn collect(&mut self, index: usize, coord: Coord, poll: &mut Poll) -> Option<Made> {
        let (job, doubt) = self.work[index].jobs.get_mut(&coord)?;
        let (result, doubt) = (job.take_result(poll.failure.is_none())?, *doubt);
        self.work[index].jobs.remove(&coord);
        let is_overtaken = match (doubt, &result) {
            (Doubt::None, _) => false,
            (Doubt::Possible, Ok(made)) => !self.still_holds(index, coord, &made.cooked),
            _ => true,
        };
        let work = &mut self.work[index];
        if !is_overtaken {
            work.overtaken.remove(&coord);
        } else if work.overtaken.insert(coord) {
            return None;
        }
        let failed = |error| {
            self.work[index].failed.extend((!is_overtaken).then_some(coord));
            poll.failure = self.report_failure(index, Some(coord), error, poll.view).err();
        };
        result.map(|made| Made { is_overtaken, ..made }).map_err(failed).ok()
    }

    /// A level's cooker, if it has one, and the doubt on what that will cook. Preparing one is a job of
    /// its own. One that an edit has overtaken serves for this poll only.
    fn poll_cooker(&mut self, index: usize, poll: &mut Poll) -> Option<(Arc<CellCooker>, Doubt)> {
        let (work, mut overtaken) = (&mut self.work[index], None);
        let arrival = work
            .preparing
            .as_mut()
            .and_then(|(job, doubt)| Some((job.take_result(poll.failure.is_none())?, *doubt)));
        match arrival.inspect(|_| work.preparing = None) {
            Some((Ok(cooker), doubt)) => {
                work.cooker = match doubt {
                    Doubt::None => Some(cooker.clone()),
                    _ => cooker.rebased(&work.basis),
                }
                .map(Arc::new);
                overtaken = Some((Arc::new(cooker), Doubt::Certain));
            }
            Some((Err(error), Doubt::None)) => {
                work.has_failed_to_prepare = true;
                poll.failure = self.report_failure(index, None, error, poll.view).err();
            }
            _ => {}
        }
        let work = &mut self.work[index];
        work.preparing.take_if(|(job, doubt)| *doubt != Doubt::None && !job.has_started());
        if work.cooker.is_none() && work.preparing.is_none() && !work.has_failed_to_prepare {
            let (engine, blueprint) = (self.engine.clone(), Arc::clone(&self.blueprint));
            let basis = Arc::clone(&work.basis);
            let job = BackgroundJob::start(&mut self.queue, (true, index, 0), move |cancel| {
                CellCooker::prepare(&engine, &blueprint, basis, cancel)
            });
            work.preparing = Some((job, Doubt::None));
        }
        poll.progress.settled &= work.preparing.is_none();
        work.cooker.clone().map(|cooker| (cooker, Doubt::None)).or(overtaken)
    }
}

impl Poll<'_> {
    fn may_start(&self) -> bool {
        self.view.max_cooks.is_none_or(|most| self.started < most) && self.view.has_time(self.began)
    }
}
