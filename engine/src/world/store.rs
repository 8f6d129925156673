//! The stored cells, as entities.

use hecs::Entity;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::{Blueprint, Coord, Event};
use crate::warning::Warnings;
use crate::{Cooked, Warning};

/// Which cell an entity is. Its outputs are the entity's [`Cooked`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    entity: Entity,
    level: SmolStr,
    level_index: usize,
    coord: Coord,
    parent: Option<Coord>,
    cooked_at: u64,
    stale: bool,
    bytes: u64,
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

    /// Which of the world's cooks made its outputs, counted from 1.
    pub fn cooked_at(&self) -> u64 {
        self.cooked_at
    }

    /// Whether it will be cooked again when it is next wanted. It keeps its outputs until then.
    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// What its outputs count against the world's [budget](super::World::set_budget).
    pub fn size_in_bytes(&self) -> u64 {
        self.bytes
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
    /// Those of the cells stored since the host last took them, if no earlier cell had the same.
    pub new_warnings: Vec<Warning>,
    warned: Warnings,
    pub total_cooked: u64,
    pub total_evicted: u64,
    uses: u64,
}

impl Store {
    pub fn new(levels: usize) -> Self {
        Self {
            entities: hecs::World::new(),
            levels: vec![IndexMap::default(); levels],
            events: Vec::new(),
            new_warnings: Vec::new(),
            warned: Warnings::default(),
            total_cooked: 0,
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

    /// When a cell was cooked and what it holds, if it is stored and not stale.
    pub fn fresh(&mut self, level: usize, coord: Coord) -> Option<(u64, &Cooked)> {
        let entity = self.entity(level, coord)?;
        let (cell, cooked) = self.entities.query_one_mut::<(&Cell, &Cooked)>(entity).ok()?;
        (!cell.stale).then_some((cell.cooked_at, cooked))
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

    /// Stores cooked cells in order, and makes those that wait for them stale.
    pub fn put(&mut self, blueprint: &Blueprint, index: usize, cells: Vec<(Coord, Cooked)>) {
        if cells.is_empty() {
            return;
        }
        let (level, above) = (&blueprint.levels()[index], blueprint.above(index));
        let later = &blueprint.levels()[index + 1..];
        for reader in later.iter().filter(|it| it.awaited().any(|source| source == index)) {
            let new: FxHashSet<_> = cells.iter().map(|&(coord, _)| coord).collect();
            self.mark_stale(reader.index, |it| new.contains(&reader.parent_of(it.coord, level)));
        }
        for (coord, cooked) in cells {
            (self.total_cooked, self.uses) = (self.total_cooked + 1, self.uses + 1);
            let stored = self.levels[level.index].entry(coord);
            let entity = *stored.or_insert_with(|| self.entities.spawn(()));
            let cell = Cell {
                entity,
                level: level.options.name.clone(),
                level_index: level.index,
                coord,
                parent: above.map(|above| level.parent_of(coord, above)),
                cooked_at: self.total_cooked,
                stale: false,
                bytes: cooked.size_in_bytes() as u64,
            };
            let is_new = |warning: &&Warning| self.warned.add(warning);
            self.new_warnings.extend(cooked.warnings().iter().filter(is_new).cloned());
            self.events.push(Event::Ready(cell.clone(), cooked.clone()));
            self.entities.insert(entity, (cell, cooked, LastUse(self.uses))).expect(OWN_COMPONENTS);
        }
    }

    pub fn mark_stale(&mut self, level: usize, is_chosen: impl Fn(&Cell) -> bool) {
        for cell in self.entities.query_mut::<&mut Cell>() {
            cell.stale |= cell.level_index == level && is_chosen(cell);
        }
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
