//! Cooking many cells of a level at once, on the CPU's threads or in cohorts on the device.

use pcg_scheduler::{Cancel, Workers};

use super::cooker::Seat;
use super::{CellCooker, CellMode};
use crate::gpu::{Leg, Pausing, at_once};
use crate::{Error, Result};

impl CellCooker {
    /// How the next of the cells that are due are to cook. See `Accelerator::next_leg`.
    pub fn next_leg(&self, due: usize, may_try: bool) -> Leg {
        let is_lone = self.basis.level.mode() == CellMode::Unbounded;
        let leg = self.engine.accelerator.next_leg(
            self.key(),
            due,
            self.engine.threads(),
            may_try && !is_lone,
        );
        // A lone cell has nothing to share, and its jobs run side by side.
        if is_lone { leg.alone() } else { leg }
    }

    /// The results of the first so many of `len` cells: up to one that may not start, or one that fails
    /// unless it `keeps_going`.
    pub(super) fn cook_all<'a, T: Send>(
        &self,
        len: usize,
        keeps_going: bool,
        may_start: impl Fn(usize) -> bool + Sync,
        cell: impl Fn(usize, Option<Seat>) -> Pausing<'a, Result<T>> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let (mut results, never) = (Vec::with_capacity(len), Cancel::new());
        let workers = Workers::new(&self.engine.pool, &never);
        while results.len() < len {
            let (first, leg) = (results.len(), self.next_leg(len - results.len(), true));
            let (may_start, cell) = (|it| may_start(first + it), |it, seat| cell(first + it, seat));
            let made = match leg.cohorts {
                Some(_) => self.cook_in_cohorts(&leg, keeps_going, may_start, cell),
                None if keeps_going => {
                    let made = workers.in_order(leg.cells, may_start, |it| {
                        Ok::<_, Error>(at_once(cell(it, None)))
                    })?;
                    made.into_iter().map(Result::flatten).collect()
                }
                None => workers.in_order(leg.cells, may_start, |it| at_once(cell(it, None)))?,
            };
            let goes_on =
                made.len() == leg.cells && (keeps_going || made.iter().all(Result::is_ok));
            self.engine.accelerator.finish_leg(leg, made.len());
            results.extend(made);
            if !goes_on {
                break;
            }
        }
        Ok(results)
    }

    /// The same for one leg that has cohorts. The caller has entered the engine, and waits for the device.
    ///
    /// A cell that fails in its cohort is cooked again by itself. That gives the error which the CPU gives,
    /// or none if the cohort only lacked memory.
    pub fn cook_in_cohorts<'a, T: Send>(
        &self,
        leg: &Leg,
        keeps_going: bool,
        may_start: impl Fn(usize) -> bool + Sync,
        cell: impl Fn(usize, Option<Seat>) -> Pausing<'a, Result<T>> + Sync,
    ) -> Vec<Result<T>> {
        let (engine, never, mut has_failed) = (&self.engine, Cancel::new(), false);
        let exec = engine.runner(&never, &self.tapes).exec;
        let seated = |place, mailbox| cell(place, leg.cohorts.map(|share| (mailbox, share)));
        let made =
            engine.accelerator.in_cohorts((&exec, engine.pool.gate()), leg, may_start, seated);
        let results = made.into_iter().enumerate().map_while(|(place, made)| {
            let may_run = keeps_going || !has_failed;
            let result = may_run.then(|| {
                made.filter(Result::is_ok).unwrap_or_else(|| at_once(cell(place, None)))
            })?;
            has_failed = result.is_err();
            Some(result)
        });
        results.collect()
    }
}
