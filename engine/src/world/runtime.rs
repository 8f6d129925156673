//! The world itself, and reading it.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use hecs::{Component, Entity};
use pcg_scheduler::Queue;
use web_time::Instant;

use super::background::Priority;
use super::baked::BakedCells;
use super::budget::Budget;
use super::convoy::Convoy;
use super::demand::Demand;
use super::images::SetImages;
use super::share::Share;
use super::store::Store;
use super::work::LevelWork;
use super::{Basis, Blueprint, Cell, Coord, Event, Failure, Update, View, refusal};
use crate::{Cooked, Engine, Error, ErrorKind, Result, Warning};

/// The cells of a [`Blueprint`] that are near a viewer.
///
/// [`update`](Self::update) cooks them and returns when they are ready. [`poll`](Self::poll) never
/// waits, and is for a frame loop. Dropping the world cancels what it has started.
pub struct World {
    pub(super) engine: Engine,
    pub(super) blueprint: Arc<Blueprint>,
    pub(super) store: Store,
    pub(super) work: Vec<LevelWork>,
    pub(super) demands: Vec<Demand>,
    pub(super) budget: Option<Budget>,
    pub(super) share: Share,
    pub(super) queue: Queue<Priority>,
    pub(super) convoy: Convoy,
    pub(super) baked: Option<BakedCells>,
    pub(super) images: SetImages,
}

impl World {
    /// A world with no cells yet, which cooks on the engine's threads.
    pub fn new(engine: &Engine, blueprint: Blueprint) -> Self {
        Self {
            engine: engine.clone(),
            store: Store::new(blueprint.levels().len()),
            work: blueprint
                .levels()
                .iter()
                .map(|it| LevelWork::new(Basis::new(&blueprint, it.index)))
                .collect(),
            baked: None,
            images: SetImages::default(),
            demands: blueprint.levels().iter().map(|it| Demand::new(&blueprint, it)).collect(),
            blueprint: Arc::new(blueprint),
            budget: None,
            share: Share::WHOLE,
            convoy: Convoy::default(),
            queue: Queue::new(Arc::clone(&engine.pool)),
        }
    }

    /// Its seed and levels, with any edits.
    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// What the last update or poll did, in order, even if it failed. The next one discards events
    /// that were not taken. Those that an edit has caused since come last, and are kept for one more.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.store.events.append(&mut self.store.early_events);
        std::mem::take(&mut self.store.events)
    }

    /// The warnings that have not been taken yet. Each comes once in the world's life, from the first
    /// cell stored that raised it, however many others do. So does each level's warning that wanted
    /// cells are missing, for the cap or because they read a parent that is not wanted.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.store.new_warnings)
    }

    /// The cells, to query. Each has a [`Cell`], a [`Cooked`] and whatever has been attached.
    pub fn entities(&self) -> &hecs::World {
        &self.store.entities
    }

    /// Gives a cell a component of the host's, in place of any of that type. It stays through
    /// recooks, and is dropped when the cell is evicted.
    pub fn attach<T: Component>(&mut self, entity: Entity, component: T) -> Result<()> {
        if is_the_worlds::<T>() {
            return Err(refusal("Cell and Cooked are the world's own; wrap it in a type of yours"));
        }
        let attached = self.store.entities.insert_one(entity, component);
        attached.map_err(|_| refusal("the cell has been evicted"))
    }

    /// Takes a component of the host's off a cell, if it has one.
    pub fn detach<T: Component>(&mut self, entity: Entity) -> Option<T> {
        if is_the_worlds::<T>() { None } else { self.store.entities.remove_one(entity).ok() }
    }

    /// A stored cell and its outputs, even if it is stale.
    pub fn cell(&self, level: &str, coord: impl Into<Coord>) -> Result<Option<(Cell, Cooked)>> {
        let level = self.blueprint.level(level)?;
        let entity = self.store.entity(level.index, level.check_coord(coord.into())?);
        Ok(entity.map(|entity| self.store.read(entity)))
    }

    /// A level's cells and their outputs, in the order they were first stored.
    pub fn cells(
        &self,
        level: &str,
    ) -> Result<impl ExactSizeIterator<Item = (Cell, Cooked)> + use<'_>> {
        let entities = self.store.entities_of(self.blueprint.level(level)?.index);
        Ok(entities.map(|entity| self.store.read(entity)))
    }

    /// How many cells it has ever cooked, recooks included.
    pub fn total_cooked(&self) -> u64 {
        self.store.total_stored - self.store.total_loaded
    }

    /// How many cells it has ever [loaded from a bake](Self::stream_from).
    pub fn total_loaded(&self) -> u64 {
        self.store.total_loaded
    }

    /// How many cells it has ever evicted.
    pub fn total_evicted(&self) -> u64 {
        self.store.total_evicted
    }

    /// Reports a cell's failure, or with no coordinate a whole level's, as the view asks.
    pub(super) fn report_failure(
        &mut self,
        level: usize,
        coord: Option<Coord>,
        error: Error,
        view: &View,
    ) -> Result<()> {
        let is_cancelled = error.kind() == ErrorKind::Cancelled;
        if !is_cancelled && coord.is_some_and(|coord| !self.work[level].is_news(coord, &error)) {
            return Ok(());
        }
        if !view.keeps_going || is_cancelled {
            return Err(error);
        }
        let level = self.blueprint.levels()[level].name().to_owned();
        self.store.events.push(Event::Failed(Failure { level, coord, error }));
        Ok(())
    }

    /// Starts an update of either kind.
    pub(super) fn begin(&mut self, view: &View) -> Result<Instant> {
        let began = Instant::now();
        self.store.events = std::mem::take(&mut self.store.early_events);
        view.check(&self.blueprint)?;
        Ok(began)
    }

    /// Evicts, and counts up an update of either kind.
    pub(super) fn finish(&mut self, view: &View, began: Instant, progress: Update) -> Update {
        self.evict(view);
        let progress = self.evict_over_budget(view, progress);
        let count = |is_kind: fn(&&Event) -> bool| self.store.events.iter().filter(is_kind).count();
        let cooked = count(|it| matches!(it, Event::Ready(..)));
        let evicted = count(|it| matches!(it, Event::Evicted(_)));
        Update { cooked, evicted, elapsed: began.elapsed(), ..progress }
    }
}

fn is_the_worlds<T: 'static>() -> bool {
    [TypeId::of::<Cell>(), TypeId::of::<Cooked>()].contains(&TypeId::of::<T>())
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("cells", &self.store.entities.len()).finish_non_exhaustive()
    }
}
