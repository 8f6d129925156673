//! What a recooked cell means for the stored cells that read it.

use std::sync::Arc;

use pcg_kernels::Exec;
use rustc_hash::FxHashMap;

use super::store::Made;
use super::work::Doubt;
use super::{Basis, Bind, Coord, World};
use crate::cook::Footprint;
use crate::{Cooked, Result};

/// A stored cell that is not stale, as it was when a cell that it reads began to cook again.
pub(super) struct Reader {
    basis: Arc<Basis>,
    coord: Coord,
    footprint: Arc<Footprint>,
}

/// Whether each reader gets something else from a new result, by its level and coordinate. An answer
/// stands for as long as the reader has the footprint that is kept with it.
pub(super) type Effects = FxHashMap<(usize, Coord), (Arc<Footprint>, bool)>;

/// A source's job asks this itself, as indexing and cropping a large result would stall a frame.
pub(super) fn effects(
    readers: Vec<Reader>,
    source: usize,
    cooked: &Cooked,
    exec: &Exec,
) -> Effects {
    let effect = |Reader { basis, coord, footprint }| {
        let has_changed = basis.gets_other(&footprint, coord, (source, cooked), exec);
        ((basis.level.index, coord), (footprint, has_changed))
    };
    readers.into_iter().map(effect).collect()
}

impl World {
    /// The readers of each cell of a level.
    pub(super) fn readers(&self, index: usize) -> FxHashMap<Coord, Vec<Reader>> {
        let (source, mut found) =
            (&self.blueprint.levels()[index], FxHashMap::<_, Vec<_>>::default());
        for level in self.blueprint.readers(index) {
            for (coord, footprint) in self.store.fresh_footprints(level.index) {
                let basis = Arc::clone(&self.work[level.index].basis);
                let reader = Reader { basis, coord, footprint };
                found.entry(level.parent_of(coord, source)).or_default().push(reader);
            }
        }
        found
    }

    /// Stores cells, and makes stale those that now read something else from them.
    pub(super) fn put(&mut self, index: usize, cells: Vec<(Coord, Made)>) -> Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        let (blueprint, exec) = (&*self.blueprint, self.engine.inline());
        for reader in blueprint.readers(index) {
            let new = FxHashMap::from_iter(cells.iter().map(|(coord, made)| (*coord, made)));
            let read = |coord| new.get(&reader.parent_of(coord, &blueprint.levels()[index]));
            let work = &mut self.work[reader.index];
            work.disturb(Doubt::Possible, |coord| read(coord).is_some());
            self.store.mark_stale(reader.index, |coord, kept| {
                read(coord).is_some_and(|made| match made.effects.get(&(reader.index, coord)) {
                    Some((asked, has_changed)) if Arc::ptr_eq(asked, &kept.footprint) => {
                        *has_changed
                    }
                    _ => {
                        work.basis.gets_other(&kept.footprint, coord, (index, &made.cooked), &exec)
                    }
                })
            });
        }
        self.store.put(blueprint, index, cells, &exec)
    }
}

impl Basis {
    /// Whether a cell would get other items than its footprint has, from this cell of that level.
    fn gets_other(
        &self,
        footprint: &Footprint,
        coord: Coord,
        (source, cooked): (usize, &Cooked),
        exec: &Exec,
    ) -> bool {
        let nothing = Cooked::of(Vec::new());
        let sources = self.level.sources().map(|it| if it == source { cooked } else { &nothing });
        let sources = Vec::from_iter(sources);
        let reads_it = |_: &str, bind: &Bind| bind.source(&self.level) == Some(source);
        self.check_inputs(footprint, &self.context(coord, &sources), reads_it, exec).is_err()
    }
}
