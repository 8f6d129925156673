//! Stored cells that hold less than was cooked: removed instances, and released outputs.

use std::sync::Arc;

use hecs::Entity;
use pcg_kernels::Exec;
use rustc_hash::FxHashSet;

use super::{Blueprint, Cell, Event, World, refusal};
use crate::cook::Footprint;
use crate::{Cooked, Id, Item, Result};

/// A component: what the world needs of a cell, whatever has become of its outputs.
pub(super) struct Kept {
    pub footprint: Arc<Footprint>,
    /// The outputs that later levels read, as they were cooked, once the cell's own are not.
    pub handed: Option<Cooked>,
    /// The instances that were taken out of it.
    removed: Vec<Id>,
    /// Those that it had when it was released.
    released: Vec<Id>,
}

impl World {
    /// Takes the instances with these ids out of the world, as when a player fells a tree, and says
    /// whether a stored cell had any. They stay out of every cell that is cooked or loaded later.
    ///
    /// Nothing is cooked: their cells are [ready](Event::Ready) again at once, and the levels that read
    /// those are as they were. A [released](Self::release) cell goes stale instead. Each call looks at
    /// every stored instance, so pass a frame's ids together.
    pub fn remove_instances(&mut self, ids: impl IntoIterator<Item = Id>) -> Result<bool> {
        let ids = FxHashSet::from_iter(ids);
        self.store.removed.extend(&ids);
        self.thin(&|id| ids.contains(&id), &|_| false)
    }

    /// The ids of the removed instances, ascending, for a game to save.
    pub fn removed_instances(&self) -> Vec<Id> {
        let mut ids = Vec::from_iter(self.store.removed.iter().copied());
        ids.sort_unstable();
        ids
    }

    /// Makes these the removed instances, as when a game is loaded. Cells in which one comes back go stale.
    pub fn set_removed_instances(&mut self, ids: impl IntoIterator<Item = Id>) -> Result<()> {
        let now = FxHashSet::from_iter(ids);
        let before = std::mem::replace(&mut self.store.removed, now.clone());
        self.thin(&|id| now.contains(&id) && !before.contains(&id), &|id| !now.contains(&id))?;
        Ok(())
    }

    /// Drops a cell's outputs, as a renderer may once it has uploaded them, and leaves a [`Cooked`] with
    /// none. The cell stays stored, and is ready again if it is ever recooked. What later levels read
    /// of it is kept.
    pub fn release(&mut self, entity: Entity) -> Result<()> {
        let query =
            self.store.entities.query_one_mut::<(&mut Cell, &mut Cooked, &mut Kept)>(entity);
        let (cell, cooked, kept) = query.map_err(|_| refusal("the cell has been evicted"))?;
        kept.hand_down(&self.blueprint, cell, cooked);
        kept.released.extend(ids(cooked));
        *cooked = Cooked { origin: cooked.origin, ..Cooked::of(Vec::new()) };
        cell.set_size(cooked, kept);
        Ok(())
    }

    /// Says whether any stored cell had an instance that `goes`.
    fn thin(&mut self, goes: &dyn Fn(Id) -> bool, returns: &dyn Fn(Id) -> bool) -> Result<bool> {
        let (exec, mut has_found) = (self.engine.inline(), false);
        for entity in Vec::from_iter((0..self.work.len()).flat_map(|it| self.store.entities_of(it)))
        {
            let query =
                self.store.entities.query_one_mut::<(&mut Cell, &mut Cooked, &mut Kept)>(entity);
            let Ok((cell, cooked, kept)) = query else { continue };
            let was_released = kept.released.iter().any(|&id| goes(id));
            cell.stale |= was_released || kept.removed.iter().any(|&id| returns(id));
            has_found |= was_released;
            if kept.thin(&self.blueprint, cell, cooked, goes, &exec)? {
                self.store.early_events.push(Event::Ready(cell.clone(), cooked.clone()));
                has_found = true;
            }
        }
        Ok(has_found)
    }
}

impl Kept {
    pub fn new(cooked: &Cooked) -> Self {
        let footprint = cooked.footprint.clone().expect("a world's cell has a footprint");
        Self { footprint, handed: None, removed: Vec::new(), released: Vec::new() }
    }

    /// Whether a level that starts to read another output of it would not find that.
    pub fn lacks_outputs(&self) -> bool {
        self.handed.is_some()
    }

    /// What it takes. Until the cell is released, that is mostly shared with the cell's own outputs.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.released[..]) + self.handed.as_ref().map_or(0, Cooked::size_in_bytes)
    }

    /// Takes instances out of a cell, and says whether it had any.
    pub fn thin(
        &mut self,
        blueprint: &Blueprint,
        cell: &mut Cell,
        cooked: &mut Cooked,
        goes: &dyn Fn(Id) -> bool,
        exec: &Exec,
    ) -> Result<bool> {
        // The result is the smaller, so a full budget must not stop it.
        let exec = Exec { limits: exec.limits.with_memory(u64::MAX), ..*exec };
        let Some(thinned) = cooked.without_in(&exec, goes)? else { return Ok(false) };
        self.hand_down(blueprint, cell, cooked);
        self.removed.extend(ids(cooked).filter(|&id| goes(id)));
        *cooked = thinned;
        cell.set_size(cooked, self);
        Ok(true)
    }

    fn hand_down(&mut self, blueprint: &Blueprint, cell: &Cell, cooked: &Cooked) {
        self.handed.get_or_insert_with(|| {
            let read =
                Vec::from_iter(blueprint.outputs_read(&blueprint.levels()[cell.level_index()]));
            match read.is_empty() {
                true => Cooked::of(Vec::new()),
                false => cooked.only(|output| read.contains(&output)),
            }
        });
    }
}

fn ids(cooked: &Cooked) -> impl Iterator<Item = Id> {
    let batches = cooked.outputs().flat_map(|(_, items)| items).filter_map(Item::as_instances);
    batches.flatten().filter_map(|batch| batch.ids()).flatten()
}
