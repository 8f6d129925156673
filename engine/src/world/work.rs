//! What is prepared, under way or has failed on one level.
//!
//! An edit never cancels a job, or a cell that is edited every frame would never finish. It
//! casts a [`Doubt`] on it instead, which is settled when the result arrives.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::background::BackgroundJob;
use super::store::Made;
use super::{Basis, CellCooker, Coord};
use crate::Error;

pub(super) struct LevelWork {
    pub basis: Arc<Basis>,
    /// It is always on the level's present basis.
    pub cooker: Option<Arc<CellCooker>>,
    pub preparing: Option<(BackgroundJob<CellCooker>, Doubt)>,
    pub jobs: FxHashMap<Coord, (BackgroundJob<Made>, Doubt)>,
    /// The cells whose last result was out of date when it arrived.
    pub overtaken: FxHashSet<Coord>,
    /// Those whose failure has been reported, and which are not tried every frame.
    pub failed: FxHashSet<Coord>,
    /// What was reported of each. An edit elsewhere gives it another try, which need not be reported.
    reported: FxHashMap<Coord, String>,
    /// The stored cells whose own pixels or inputs were edited. A player is waiting to see that, so
    /// they do not wait for sources that are stale too. They cook again if those give them
    /// something else.
    pub edited: FxHashSet<Coord>,
    pub has_failed_to_prepare: bool,
}

/// Whether a job's result will be out of date.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    None,
    /// Its footprint will tell.
    Possible,
    Certain,
}

impl LevelWork {
    pub fn new(basis: Basis) -> Self {
        Self {
            basis: Arc::new(basis),
            cooker: None,
            preparing: None,
            jobs: FxHashMap::default(),
            overtaken: FxHashSet::default(),
            failed: FxHashSet::default(),
            reported: FxHashMap::default(),
            edited: FxHashSet::default(),
            has_failed_to_prepare: false,
        }
    }

    /// Moves on to another basis, with the cooker if that still fits.
    pub fn rebase(&mut self, basis: Basis) {
        self.basis = Arc::new(basis);
        self.cooker = self.cooker.take().and_then(|it| it.rebased(&self.basis)).map(Arc::new);
        self.preparing.iter_mut().for_each(|(_, doubt)| *doubt = Doubt::Possible);
    }

    /// Notes that what the chosen cells are cooked from has changed. Those that failed get another try.
    pub fn disturb(&mut self, doubt: Doubt, is_chosen: impl Fn(Coord) -> bool) {
        self.failed.retain(|&coord| !is_chosen(coord));
        self.has_failed_to_prepare = false;
        if doubt == Doubt::Certain {
            self.reported.retain(|&coord, _| !is_chosen(coord));
            self.edited.retain(|&coord| !is_chosen(coord));
        }
        for (_, (_, earlier)) in self.jobs.iter_mut().filter(|(coord, _)| is_chosen(**coord)) {
            *earlier = doubt.max(*earlier);
        }
    }

    /// Whether a cell, or what all the level's cells share, has failed.
    pub fn has_failed(&self, coord: Coord) -> bool {
        self.has_failed_to_prepare || self.failed.contains(&coord)
    }

    /// Whether a cell has no job, or only a waiting one whose result is sure to be out of date.
    pub fn needs_job(&self, coord: Coord) -> bool {
        self.jobs
            .get(&coord)
            .is_none_or(|(job, doubt)| *doubt == Doubt::Certain && !job.has_started())
    }

    /// Whether a cell's failure is another than the one that was last reported of it.
    pub fn is_news(&mut self, coord: Coord, error: &Error) -> bool {
        self.reported.insert(coord, error.to_string()) != Some(error.to_string())
    }

    pub fn forget_failures(&mut self) {
        self.failed.clear();
        self.reported.clear();
        self.has_failed_to_prepare = false;
    }

    /// Forgets the cells that are not among these, and cancels their jobs.
    pub fn keep_to(&mut self, queued: &[(f64, Coord)]) {
        let sets = [&mut self.failed, &mut self.overtaken, &mut self.edited];
        if self.jobs.is_empty() && self.reported.is_empty() && sets.iter().all(|it| it.is_empty()) {
            return;
        }
        let queued = FxHashSet::from_iter(queued.iter().map(|&(_, coord)| coord));
        self.jobs.retain(|coord, _| queued.contains(coord));
        self.reported.retain(|coord, _| queued.contains(coord));
        sets.into_iter().for_each(|set| set.retain(|coord| queued.contains(coord)));
    }

    pub fn cancel_jobs(&mut self) {
        self.preparing = None;
        self.jobs.clear();
    }
}
