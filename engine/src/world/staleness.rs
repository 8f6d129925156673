//! Which stored cells a change makes stale: those whose footprints no longer hold.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bind::Source;
use super::demand::Demand;
use super::work::{Doubt, LevelWork};
use super::{Basis, Bind, Blueprint, Coord, Level, World};
use crate::cook::Footprint;
use crate::{Cooked, Item};

impl World {
    /// Moves on to another blueprint. If it `rereads` files, it does so for every level, as levels
    /// can share what they have read.
    pub(super) fn adopt(&mut self, mut blueprint: Blueprint, rereads: bool) {
        blueprint.supply_images(&self.images);
        blueprint.levels().iter().filter(|_| rereads).for_each(|it| it.graph().files.refresh());
        let before = std::mem::replace(&mut self.blueprint, Arc::new(blueprint));
        let blueprint = Arc::clone(&self.blueprint);
        let pairs = || before.levels().iter().zip(blueprint.levels());
        let kept = pairs().take_while(|(old, new)| old.has_cells_of(new)).count();
        self.store.replace_levels(kept, blueprint.levels().len());
        self.budget.iter_mut().for_each(|it| it.replace_levels(kept, blueprint.levels().len()));
        self.work.truncate(kept);
        self.demands.truncate(kept);
        for (old, new) in pairs().take(kept) {
            let rereads = rereads || !Arc::ptr_eq(&new.graph().files, &old.graph().files);
            self.adopt_level(old, Basis::new(&blueprint, new.index), rereads);
        }
        let added = blueprint.levels()[kept..].iter();
        self.demands.extend(added.clone().map(|level| Demand::new(&blueprint, level)));
        self.work.extend(added.map(|it| LevelWork::new(Basis::new(&blueprint, it.index))));
        for level in blueprint.levels() {
            let old = before.levels().get(level.index).into_iter();
            if blueprint.outputs_read(level).ne(old.flat_map(|old| before.outputs_read(old))) {
                self.store.mark_stale(level.index, |_, kept| kept.lacks_outputs());
            }
        }
    }

    /// Starts afresh on what the levels want, after a change to their windows or to what they read.
    pub(super) fn reset_demands(&mut self) {
        let levels = self.blueprint.levels().iter();
        self.demands = levels.map(|level| Demand::new(&self.blueprint, level)).collect();
    }

    fn adopt_level(&mut self, old: &Level, basis: Basis, rereads: bool) {
        let (new, is_same) = (&basis.level, basis.shared() == self.work[old.index].basis.shared());
        if !is_same || !new.has_code_of(old) {
            self.work[old.index].rebase(basis);
            return self.make_stale(old.index, |_| true);
        }
        let has_changed = |(address, bind): &(&String, &Bind)| {
            old.options.binds.get(*address).is_none_or(|old| old.revisions().ne(bind.revisions()))
        };
        let changed = new.options.binds.iter().filter(has_changed);
        let changed = Vec::from_iter(changed.map(|(address, _)| address.clone()));
        if changed.is_empty() && !rereads {
            return self.work[old.index].rebase(basis);
        }
        self.recheck(basis, |address| changed.iter().any(|it| it == address), |_| rereads);
    }

    /// Moves a level on to a basis that differs only in data: in the `inputs` at some addresses, and
    /// in files, of which the cells that `may_see` the change have read some.
    pub(super) fn recheck(
        &mut self,
        basis: Basis,
        inputs: impl Fn(&str) -> bool,
        may_see: impl Fn(&Footprint) -> bool,
    ) {
        let (index, exec) = (basis.level.index, self.engine.inline());
        let work = &mut self.work[index];
        work.rebase(basis);
        work.disturb(Doubt::Possible, |_| true);
        let basis = &work.basis;
        let has_changed = |coord, footprint: &Footprint| {
            let cell = basis.context(coord, &[]);
            basis.check_inputs(footprint, &cell, |address, _| inputs(address), &exec).is_err()
                || (may_see(footprint) && basis.check_reads(&footprint.reads, &exec).is_err())
        };
        self.store.mark_stale(index, |coord, kept| {
            let has_changed = has_changed(coord, &kept.footprint);
            work.edited.extend(has_changed.then_some(coord));
            has_changed
        });
        if let Some(budget) = &mut self.budget {
            budget.forget((&self.blueprint, &self.store), index, has_changed);
        }
    }

    /// Makes cells stale whatever their footprints say.
    pub(super) fn make_stale(&mut self, level: usize, is_chosen: impl Fn(Coord) -> bool) {
        self.store.mark_stale(level, |coord, _| is_chosen(coord));
        if let Some(budget) = &mut self.budget {
            budget.forget((&self.blueprint, &self.store), level, |coord, _| is_chosen(coord));
        }
        self.work[level].disturb(Doubt::Certain, is_chosen);
    }

    /// Whether a cell that was cooked before some edit is still right.
    pub(super) fn still_holds(&mut self, index: usize, coord: Coord, cooked: &Cooked) -> bool {
        let (sources, basis) = (self.sources_of(index, coord), &self.work[index].basis);
        let sources = Vec::from_iter(&sources);
        let (cell, exec) = (basis.context(coord, &sources), self.engine.inline());
        let check = |it| basis.check(it, &cell, |bind| !bind.is_supplied(), &exec).is_ok();
        cooked.footprint.as_deref().is_some_and(check)
    }

    /// What a cell reads, once that [is ready](Self::sources_ready).
    pub(super) fn sources_of(&mut self, index: usize, coord: Coord) -> Vec<Cooked> {
        let cells = self.blueprint.source_cells(&self.blueprint.levels()[index], coord);
        cells.filter_map(|(level, coord)| self.store.for_readers(level, coord)).collect()
    }
}

impl Level {
    /// Whether a stored cell of the other can stand for the same place in this one.
    fn has_cells_of(&self, other: &Self) -> bool {
        self.name() == other.name() && self.layout == other.layout
    }

    /// Whether what no footprint covers is the same: the host's functions and node types, and which
    /// levels it reads.
    pub(super) fn has_code_of(&self, other: &Self) -> bool {
        let code = |level: &Self| {
            let binds = level.options.binds.values().filter_map(|bind| match &bind.0 {
                Source::Host(function) => Some(function.address()),
                Source::Supply(function) => Some(function.address()),
                _ => None,
            });
            let types = level.graph().host_types().into_iter().map(|it| Arc::as_ptr(it).addr());
            Vec::from_iter(binds.chain(types))
        };
        self.sources == other.sources && code(self) == code(other)
    }
}

impl Bind {
    /// Those of the items that it holds.
    fn revisions(&self) -> impl Iterator<Item = u64> {
        let items = if let Source::Items(items) = &self.0 { &items[..] } else { &[] };
        items.iter().map(Item::revision)
    }
}

impl Blueprint {
    /// The outputs of a level that later ones can read.
    pub(super) fn outputs_read<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = &'a str> {
        let mut read = FxHashSet::default();
        for reader in self.readers(level.index) {
            let binds = reader.options.binds.values();
            for bind in binds.filter(|bind| bind.source(reader) == Some(level.index)) {
                match &bind.0 {
                    Source::Parent(output) | Source::Level(_, output) => _ = read.insert(&**output),
                    _ => read.extend(level.outputs()),
                }
            }
        }
        level.outputs().filter(move |output| read.contains(output))
    }
}
