//! The stored cells, as entities.

use std::sync::Arc;

use hecs::Entity;
use indexmap::IndexMap;
use pcg_kernels::Exec;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::readers::Effects;
use super::thinning::Kept;
use super::{Blueprint, Coord, Event};
use crate::cook::Footprint;
use crate::warning::Warnings;
use crate::{Cooked, Id, Result, Warning};

/// Which cell an entity is. Its outputs are the entity's [`Cooked`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    entity: Entity,
    level: SmolStr,
    level_index: usize,
    coord: Coord,
    parent: Option<Coord>,
    /// The bits of each axis, so that cells can be compared.
    origin: [u64; 3],
    cooked_at: u64,
    size: usize,
    pub(super) stale: bool,
    /// Its outputs were out of date when they were stored.
    is_overtaken: bool,
}

/// A cell's outputs, on their way into the store.
pub(super) struct Made {
    pub cooked: Cooked,
    /// Counted by whoever made it, since cells are stored on one thread.
    pub size: usize,
    pub is_loaded: bool,
    pub is_overtaken: bool,
    pub effects: Effects,
}

impl Made {
    pub fn new(cooked: Cooked, is_loaded: bool) -> Self {
        let size = cooked.size_in_bytes();
        Self { cooked, size, is_loaded, is_overtaken: false, effects: Effects::default() }
    }
}

impl Cell {
    /// Its entity, which stays the same until it is evicted.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its level's name.
    pub fn level(&self) -> &str {
        &self.level
    }

    /// Its level's place, from 0 for the coarsest.
    pub fn level_index(&self) -> usize {
        self.level_index
    }

    /// Its place in the level.
    pub fn coord(&self) -> Coord {
        self.coord
    }

    /// The cell of the level above that holds its centre, which need not be stored.
    pub fn parent(&self) -> Option<Coord> {
        self.parent
    }

    /// What its positions are offsets from, as [`Cooked::origin`] gives it.
    pub fn origin(&self) -> [f64; 3] {
        self.origin.map(f64::from_bits)
    }

    /// The memory that the world holds for it: its [outputs](Cooked::size_in_bytes), or what is left of
    /// them once it is [released](super::World::release).
    pub fn size_in_bytes(&self) -> usize {
        self.size
    }

    pub(super) fn set_size(&mut self, cooked: &Cooked, kept: &Kept) {
        self.size = cooked.size_in_bytes().max(kept.bytes());
    }

    /// Which of the world's cooks or loads made its outputs, counted from 1.
    pub fn cooked_at(&self) -> u64 {
        self.cooked_at
    }

    /// Whether it will be cooked again when it is next wanted. It keeps its outputs until then.
    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// Whether later levels may cook from it.
    pub(super) fn is_readable(&self) -> bool {
        !self.stale || self.is_overtaken
    }
}

/// A component: when a cell was last wanted or cooked.
struct LastUse(u64);

/// Hosts can reach components through a shared borrow, but cannot remove the store's own.
const OWN_COMPONENTS: &str = "a stored cell has its components";

pub(super) struct Store {
    pub entities: hecs::World,
    /// Each level's cells, in the order they were first stored.
    levels: Vec<IndexMap<Coord, Entity, FxBuildHasher>>,
    pub events: Vec<Event>,
    /// Those of edits, which wait for the next update.
    pub early_events: Vec<Event>,
    /// The instances that no cell may hold.
    pub removed: FxHashSet<Id>,
    /// Those of the cells stored since the host last took them, if no earlier cell had the same.
    pub new_warnings: Vec<Warning>,
    warned: Warnings,
    pub total_stored: u64,
    pub total_loaded: u64,
    pub total_evicted: u64,
    uses: u64,
}

impl Store {
    pub fn new(levels: usize) -> Self {
        Self {
            entities: hecs::World::new(),
            levels: vec![IndexMap::default(); levels],
            events: Vec::new(),
            early_events: Vec::new(),
            removed: FxHashSet::default(),
            new_warnings: Vec::new(),
            warned: Warnings::default(),
            total_stored: 0,
            total_loaded: 0,
            total_evicted: 0,
            uses: 0,
        }
    }

    pub fn entity(&self, level: usize, coord: Coord) -> Option<Entity> {
        self.levels[level].get(&coord).copied()
    }

    pub fn entities_of(&self, level: usize) -> impl ExactSizeIterator<Item = Entity> {
        self.levels[level].values().copied()
    }

    pub fn coords_of(&self, level: usize) -> impl Iterator<Item = Coord> + Clone {
        self.levels[level].keys().copied()
    }

    /// A cell and its outputs.
    pub fn read(&self, entity: Entity) -> (Cell, Cooked) {
        let mut query = self.entities.query_one::<(&Cell, &Cooked)>(entity);
        let (cell, cooked) = query.get().expect(OWN_COMPONENTS);
        (cell.clone(), cooked.clone())
    }

    /// Whether a cell is stored, and later levels may cook from it. One that edits keep overtaking is
    /// never fresh, and they would wait for ever.
    pub fn is_readable(&mut self, level: usize, coord: Coord) -> bool {
        let cell =
            self.entity(level, coord).and_then(|it| self.entities.query_one_mut::<&Cell>(it).ok());
        cell.is_some_and(Cell::is_readable)
    }

    /// A cell's outputs as later levels see them.
    pub fn for_readers(&mut self, level: usize, coord: Coord) -> Option<Cooked> {
        let entity = self.entity(level, coord)?;
        let (cooked, kept) = self.entities.query_one_mut::<(&Cooked, &Kept)>(entity).ok()?;
        Some(kept.handed.as_ref().unwrap_or(cooked).clone())
    }

    /// Marks the wanted cells as used, and returns those that need cooking, nearest first.
    pub fn queue(&mut self, level: usize, mut wanted: Vec<(f64, Coord)>) -> Vec<(f64, Coord)> {
        let mut cells = self.entities.view_mut::<(&Cell, &mut LastUse)>();
        wanted.retain(|(_, coord)| {
            let stored = self.levels[level].get(coord).and_then(|&entity| cells.get_mut(entity));
            stored.is_none_or(|(cell, last_use)| {
                self.uses += 1;
                last_use.0 = self.uses;
                cell.stale
            })
        });
        wanted.sort_unstable_by(nearest_first);
        wanted
    }

    /// Stores cells in order, less their removed instances.
    pub fn put(
        &mut self,
        blueprint: &Blueprint,
        index: usize,
        cells: Vec<(Coord, Made)>,
        exec: &Exec,
    ) -> Result<()> {
        let (level, above) = (&blueprint.levels()[index], blueprint.above(index));
        for (coord, Made { mut cooked, size, is_loaded, is_overtaken, .. }) in cells {
            let mut cell = Cell {
                entity: Entity::DANGLING,
                level: level.options.name.clone(),
                level_index: level.index,
                coord,
                parent: above.map(|above| level.parent_of(coord, above)),
                origin: cooked.origin().map(f64::to_bits),
                cooked_at: self.total_stored + 1,
                size,
                stale: is_overtaken,
                is_overtaken,
            };
            let mut kept = Kept::new(&cooked);
            if !self.removed.is_empty() {
                kept.thin(
                    blueprint,
                    &mut cell,
                    &mut cooked,
                    &|id| self.removed.contains(&id),
                    exec,
                )?;
            }
            (self.total_stored, self.uses) = (self.total_stored + 1, self.uses + 1);
            self.total_loaded += u64::from(is_loaded);
            let stored = self.levels[level.index].entry(coord);
            cell.entity = *stored.or_insert_with(|| self.entities.spawn(()));
            let is_new = |warning: &&Warning| self.warned.add(warning);
            self.new_warnings.extend(cooked.warnings().iter().filter(is_new).cloned());
            self.events.push(Event::Ready(cell.clone(), cooked.clone()));
            let (entity, components) = (cell.entity, (cell, cooked, kept, LastUse(self.uses)));
            self.entities.insert(entity, components).expect(OWN_COMPONENTS);
        }
        Ok(())
    }

    /// Those of a level's cells that are not stale.
    pub fn fresh_footprints(&self, level: usize) -> Vec<(Coord, Arc<Footprint>)> {
        let cells = self.entities.view::<(&Cell, &Kept)>();
        let cells = self.entities_of(level).filter_map(|entity| cells.get(entity));
        let fresh = cells.filter(|(cell, _)| !cell.stale);
        fresh.map(|(cell, kept)| (cell.coord, Arc::clone(&kept.footprint))).collect()
    }

    /// Asks only about cells that are not stale yet.
    pub fn mark_stale(&mut self, level: usize, mut is_chosen: impl FnMut(Coord, &Kept) -> bool) {
        let mut cells = self.entities.view_mut::<(&mut Cell, &Kept)>();
        for &entity in self.levels[level].values() {
            let (cell, kept) = cells.get_mut(entity).expect(OWN_COMPONENTS);
            cell.stale = cell.stale || is_chosen(cell.coord, kept);
        }
    }

    /// Keeps the first `kept` levels, and makes room for `count` in all.
    pub fn replace_levels(&mut self, kept: usize, count: usize) {
        let before = self.events.len();
        (kept..self.levels.len()).for_each(|level| self.evict(level, |_| false, 0));
        self.early_events.extend(self.events.drain(before..));
        self.levels.resize_with(count, IndexMap::default);
    }

    /// Drops the cells that may not stay, and then the least recently used above `cap`.
    pub fn evict(&mut self, level: usize, may_stay: impl Fn(Coord) -> bool, cap: usize) {
        let (cells, mut dropped) = (&mut self.levels[level], Vec::new());
        cells.retain(|&coord, &mut entity| {
            let stays = may_stay(coord);
            dropped.extend((!stays).then_some(entity));
            stays
        });
        if let excess @ 1.. = cells.len().saturating_sub(cap) {
            let uses = self.entities.view_mut::<&LastUse>();
            let last_use = |entity| uses.get(entity).map_or(0, |last_use| last_use.0);
            let mut by_age: Vec<_> = cells.values().map(|&it| (last_use(it), it)).collect();
            let (oldest, &mut (first_kept, _), _) = by_age.select_nth_unstable(excess);
            oldest.sort_unstable();
            dropped.extend(oldest.iter().map(|&(_, entity)| entity));
            cells.retain(|_, &mut entity| last_use(entity) >= first_kept);
        }
        for entity in dropped {
            let cell = self.entities.query_one_mut::<&Cell>(entity).expect(OWN_COMPONENTS).clone();
            self.entities.despawn(entity).expect(OWN_COMPONENTS);
            self.total_evicted += 1;
            self.events.push(Event::Evicted(cell));
        }
    }
}

/// By rank, then by coordinate.
pub(super) fn nearest_first(a: &(f64, Coord), b: &(f64, Coord)) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}
