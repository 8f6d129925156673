//! The cells that a poll has started and that cook in cohorts, and the thread that drives those.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_scheduler::{FloatMode, Pool, contain};

use super::background::{Priority, Promise};
use super::baked::BakedCells;
use super::cooker::Seat;
use super::readers::{Reader, effects};
use super::store::Made;
use super::{CellCooker, Coord};
use crate::gpu::{Leg, Pausing, at_once};
use crate::{Cancel, Cooked, Result};

/// The cells of a leg all arrive at its end, so the nearest should not wait for too many.
const MOST_CELLS: usize = 256;

/// All that making a cell takes, apart from the world.
pub(super) struct Errand {
    pub cooker: Arc<CellCooker>,
    pub coord: Coord,
    pub sources: Vec<Cooked>,
    pub baked: Option<BakedCells>,
    pub readers: Vec<Reader>,
}

impl Errand {
    async fn make(&self, cancel: &Cancel, seat: Option<Seat>) -> Result<Made> {
        let sources = Vec::from_iter(&self.sources);
        self.cooker.make(self.coord, &sources, self.baked.as_ref(), cancel, seat).await
    }

    /// Adds what a cell means for those that read it.
    fn finish(self, made: Result<Made>) -> Result<Made> {
        let (made, index) = (made?, self.cooker.basis.level.index);
        Ok(Made {
            effects: effects(self.readers, index, &made.cooked, &self.cooker.engine.inline()),
            ..made
        })
    }

    pub fn run(self, cancel: &Cancel) -> Result<Made> {
        let made = at_once(self.make(cancel, None));
        self.finish(made)
    }
}

type Passenger = (Errand, Promise<Made>, Leg);

/// Its thread runs only while cells are waiting.
#[derive(Default)]
pub(super) struct Convoy {
    held: Vec<(Priority, Passenger)>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<(Priority, u64), Passenger>,
    submitted: u64,
    is_driven: bool,
}

impl Convoy {
    /// Adds a cell, which waits for [`release`](Self::release).
    pub fn submit(&mut self, priority: Priority, errand: Errand, promise: Promise<Made>, way: Leg) {
        self.held.push((priority, (errand, promise, way)));
    }

    pub fn release(&mut self, pool: &Pool) {
        if self.held.is_empty() {
            return;
        }
        let mut state = self.state.lock();
        for (priority, passenger) in self.held.drain(..) {
            state.submitted += 1;
            let key = (priority, state.submitted);
            state.waiting.insert(key, passenger);
        }
        if !std::mem::replace(&mut state.is_driven, true) {
            drop(state);
            let state = Arc::clone(&self.state);
            if pool.run_apart("pcg-gpu", move || drive(&state)).is_err() {
                drive(&self.state);
            }
        }
    }
}

fn drive(state: &Mutex<State>) {
    let _mode = FloatMode::standard();
    loop {
        let (mut state, mut group) = (state.lock(), Vec::<Passenger>::new());
        let Some((_, (first, ..))) = state.waiting.first_key_value() else {
            return state.is_driven = false;
        };
        let cooker = Arc::clone(&first.cooker);
        while let Some(next) = state.waiting.first_entry().filter(|_| group.len() < MOST_CELLS)
            && Arc::ptr_eq(&next.get().0.cooker, &cooker)
        {
            group.push(next.remove());
        }
        drop(state);
        // Once the engine has been shut down, a cell is only dropped.
        let Ok(_entry) = cooker.engine.enter() else { continue };
        group.retain(|(_, promise, _)| promise.begin());
        let Some((.., way)) = group.first() else { continue };
        let make = |place: usize, seat| -> Pausing<_> {
            let (errand, promise, _) = &group[place];
            Box::pin(errand.make(&promise.cancel, seat))
        };
        let leg = way.part(cooker.key(), group.len());
        let made = match contain(|| cooker.cook_in_cohorts(&leg, true, |_| true, make)) {
            Ok(made) => made,
            Err(panic) => Vec::from_iter(group.iter().map(|_| Err(panic.clone().into()))),
        };
        for ((errand, promise, _), made) in group.into_iter().zip(made) {
            promise.keep(contain(|| errand.finish(made)).unwrap_or_else(|it| Err(it.into())));
        }
    }
}
