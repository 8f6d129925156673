//! The world itself: reading it, and changing it between updates.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use hecs::{Component, Entity};
use pcg_scheduler::Queue;
use rustc_hash::FxHashMap;

use super::background::{BackgroundJob, Priority};
use super::budget::Budget;
use super::demand::Demand;
use super::store::Store;
use super::{Blueprint, Cell, CellCooker, Coord, Event, Update, View, refusal};
use crate::{Cooked, Engine, Error, Graph, Param, Result, Warning};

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
    pub(super) queue: Queue<Priority>,
}

/// What is prepared or under way for one level.
#[derive(Default)]
pub(super) struct LevelWork {
    pub cooker: Option<Arc<CellCooker>>,
    pub preparing: Option<BackgroundJob<CellCooker>>,
    /// Each with the latest `cooked_at` among the cells that it was started from.
    pub jobs: FxHashMap<Coord, (u64, BackgroundJob<Cooked>)>,
}

impl World {
    /// A world with no cells yet, which cooks on the engine's threads.
    pub fn new(engine: &Engine, blueprint: Blueprint) -> Self {
        Self {
            engine: engine.clone(),
            store: Store::new(blueprint.levels().len()),
            work: blueprint.levels().iter().map(|_| LevelWork::default()).collect(),
            demands: blueprint.levels().iter().map(|it| Demand::new(&blueprint, it)).collect(),
            blueprint: Arc::new(blueprint),
            budget: None,
            queue: Queue::new(Arc::clone(&engine.pool)),
        }
    }

    /// Its seed and levels, with any edits.
    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// What the last update or poll did, in order, even if it failed. The next one discards events
    /// that were not taken.
    pub fn take_events(&mut self) -> Vec<Event> {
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
        self.store.total_cooked
    }

    /// How many cells it has ever evicted.
    pub fn total_evicted(&self) -> u64 {
        self.store.total_evicted
    }

    /// Edits a level's graph, which makes its cells stale. If `edit` fails, or leaves a graph that
    /// the level cannot use, nothing changes.
    pub fn edit<T>(
        &mut self,
        level: &str,
        edit: impl FnOnce(&mut Graph) -> Result<T>,
    ) -> Result<T> {
        let level = self.blueprint.level(level)?;
        let (index, mut graph) = (level.index, level.graph().clone());
        let outcome = edit(&mut graph)?;
        let edited = level.edited(graph, self.blueprint.params());
        self.blueprint = Arc::new(self.blueprint.rebuilt(|place, options| {
            if place == index {
                options.clone_from(&edited);
            }
            Ok(())
        })?);
        self.work[index].cooker = None;
        self.make_stale(index);
        Ok(outcome)
    }

    /// Changes one of the world's [params](Blueprint::params), named without a `$`. That makes the
    /// levels that use it stale, and those that read them. If it fails, nothing changes.
    pub fn set_param(&mut self, name: &str, value: impl Into<Param>) -> Result<()> {
        let names = self.blueprint.params().iter().map(|param| param.name());
        let place = names.clone().position(|it| it == name);
        let place = place.ok_or_else(|| Error::unknown("world param", name, names).in_world())?;
        let edited = Blueprint::clone(&self.blueprint).with_param(place, value.into())?;
        let before = std::mem::replace(&mut self.blueprint, Arc::new(edited));
        let (address, mut is_stale) = (before.params()[place].address(), Vec::new());
        for level in before.levels() {
            // Bound, so that a value which a bind replaces does not count.
            let [old, new] = [&before, &self.blueprint].map(|world| {
                world
                    .sample_graph(&world.levels()[level.index])
                    .and_then(|it| it.get(&address))
                    .ok()
            });
            if old != new {
                self.work[level.index].cooker = None;
            }
            is_stale.push(old != new || level.sources().any(|source| is_stale[source]));
            if is_stale[level.index] {
                self.make_stale(level.index);
            }
        }
        Ok(())
    }

    /// Makes every cell stale, so that it is cooked again when it is next wanted. Images, meshes
    /// and tables that its graphs name, and that have changed, are read again.
    pub fn invalidate(&mut self) {
        (0..self.work.len()).for_each(|level| self.make_stale(level));
    }

    /// Makes a level's cells stale.
    pub fn invalidate_level(&mut self, level: &str) -> Result<()> {
        self.make_stale(self.blueprint.level(level)?.index);
        Ok(())
    }

    /// Makes one cell stale, if it is stored or being cooked.
    pub fn invalidate_cell(&mut self, level: &str, coord: impl Into<Coord>) -> Result<()> {
        let level = self.blueprint.level(level)?;
        let coord = level.check_coord(coord.into())?;
        self.store.mark_stale(level.index, |cell| cell.coord() == coord);
        self.work[level.index].jobs.remove(&coord);
        self.forget_sizes(level.index, |it| it == coord);
        Ok(())
    }

    fn make_stale(&mut self, level: usize) {
        let files = &self.blueprint.levels()[level].graph().files;
        if files.has_read_files() {
            files.refresh();
            // What the cells share may have been sampled from the old pixels.
            self.work[level].cooker = None;
        }
        self.store.mark_stale(level, |_| true);
        self.work[level].cancel_jobs();
        self.forget_sizes(level, |_| true);
    }

    /// Starts an update of either kind.
    pub(super) fn begin(&mut self, view: &View) -> Result<Instant> {
        let began = Instant::now();
        self.store.events.clear();
        drop(self.engine.enter()?);
        view.check(&self.blueprint)?;
        Ok(began)
    }

    /// Evicts, and counts up an update of either kind.
    pub(super) fn finish(&mut self, view: &View, began: Instant, progress: Update) -> Update {
        let cooked = self.store.events.len();
        self.evict(view);
        let progress = self.evict_over_budget(view, progress);
        let evicted = self.store.events.len() - cooked;
        Update { cooked, evicted, elapsed: began.elapsed(), ..progress }
    }
}

impl LevelWork {
    /// Cancels all that is under way, and forgets what has failed.
    pub fn cancel_jobs(&mut self) {
        self.preparing = None;
        self.jobs.clear();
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
