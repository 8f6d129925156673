//! What is prepared, under way or has failed on one level.
//!
//! An edit never cancels a job that has started, or a cell that is edited every frame would never
//! finish. It casts a [`Doubt`] on it instead, which is settled when the result arrives.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::background::BackgroundJob;
use super::store::Made;
use super::{Basis, CellCooker, Coord};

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
            has_failed_to_prepare: false,
        }
    }

    /// Moves on to another basis, with the cooker if that still fits.
    pub fn rebase(&mut self, basis: Basis) {
        self.basis = Arc::new(basis);
        self.cooker = self.cooker.take().and_then(|it| it.rebased(&self.basis)).map(Arc::new);
        self.preparing.take_if(|(job, _)| !job.has_started());
        self.preparing.iter_mut().for_each(|(_, doubt)| *doubt = Doubt::Possible.max(*doubt));
        self.has_failed_to_prepare = false;
    }

    /// Drops what the level's cells share, since the host says that it may have changed.
    pub fn discard_cooker(&mut self) {
        self.cooker = None;
        self.preparing.iter_mut().for_each(|(_, doubt)| *doubt = Doubt::Certain);
    }

    /// Notes that what the chosen cells are cooked from has changed. Those that failed get another try.
    pub fn disturb(&mut self, doubt: Doubt, is_chosen: impl Fn(Coord) -> bool) {
        self.failed.retain(|&coord| !is_chosen(coord));
        self.jobs.retain(|&coord, (job, earlier)| {
            if !is_chosen(coord) {
                return true;
            }
            *earlier = doubt.max(*earlier);
            job.has_started()
        });
    }

    /// Forgets the cells that are not among these, and cancels their jobs.
    pub fn keep_to(&mut self, queued: &[(f64, Coord)]) {
        if self.jobs.is_empty() && self.failed.is_empty() && self.overtaken.is_empty() {
            return;
        }
        let queued = FxHashSet::from_iter(queued.iter().map(|&(_, coord)| coord));
        self.jobs.retain(|coord, _| queued.contains(coord));
        self.failed.retain(|coord| queued.contains(coord));
        self.overtaken.retain(|coord| queued.contains(coord));
    }

    pub fn cancel_jobs(&mut self) {
        self.preparing = None;
        self.jobs.clear();
    }
}
