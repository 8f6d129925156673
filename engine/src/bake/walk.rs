//! The order of a bake's cells: depth first, so that a cell that others read is cooked once, and
//! soon dropped.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Region;
use super::block::{Block, Place, coord, place};
use crate::ceilings::{BAKED_CELLS, deeper};
use crate::world::{Blueprint, Coord, Level};
use crate::{Cooked, Error, Result};

/// A cell on its way through a bake. It keeps the cells that it reads, and so their outputs, alive.
pub(super) struct Visit {
    pub level: usize,
    pub coord: Coord,
    pub sources: Vec<Arc<Visit>>,
    pub cooked: OnceLock<Result<Cooked>>,
    /// What a cohort has made of it, until its turn comes.
    pub early: Mutex<Option<Cooked>>,
}

/// A level's place, and a cell's in it.
type Cell = (usize, Place);

/// The cells that have been met and will be again, each with how many more times.
type Awaited = FxHashMap<Cell, (Arc<Visit>, usize)>;

pub(super) struct Walk<'a> {
    blueprint: &'a Blueprint,
    /// For each level, the cells that overlap the region.
    pub wanted: Vec<Vec<Block>>,
    /// Those, with the parents of reached cells and the cells that they read. These hold a cell's
    /// centre, which may lie outside the region.
    reached: Vec<Vec<Block>>,
}

impl<'a> Walk<'a> {
    pub fn new(blueprint: &'a Blueprint, region: &Region) -> Result<Self> {
        let levels = blueprint.levels();
        if !levels.iter().any(Level::is_baked) {
            return Err(Error::invalid(
                "every level's bakeOutputs is empty, so there is nothing to bake",
            ));
        }
        blueprint.map_origin().map_or(Ok(()), |map| region.check_on(map))?;
        let blocks =
            |level: &Level| if level.is_baked() { region.blocks(level) } else { Ok(Vec::new()) };
        let wanted = levels.iter().map(blocks).collect::<Result<Vec<_>>>()?;
        let mut walk = Self { blueprint, reached: wanted.clone(), wanted };
        BAKED_CELLS.check(walk.len())?;
        for level in (1..levels.len()).rev() {
            for block in walk.reached[level].clone() {
                for above in levels[level].sources().chain([level - 1]) {
                    let [first, last] =
                        [block.first, block.last].map(|it| walk.holder((level, it), above));
                    add_apart(&mut walk.reached[above], Block { first, last });
                }
            }
        }
        Ok(walk)
    }

    pub fn len(&self) -> usize {
        self.wanted.iter().flatten().map(|block| block.len()).fold(0, usize::saturating_add)
    }

    /// The wanted cells, each after its parent.
    pub fn cells(&self) -> impl Iterator<Item = Arc<Visit>> + Send {
        let mut awaited = Awaited::default();
        self.under(0, None).filter_map(move |cell @ (level, place)| {
            let visit = self.meet(cell, &mut awaited);
            self.wanted[level].iter().any(|block| block.contains(place)).then_some(visit)
        })
    }

    /// The reached cells of this level and those below it that descend from `parent`.
    fn under(
        &self,
        level: usize,
        parent: Option<Place>,
    ) -> Box<dyn Iterator<Item = Cell> + Send + '_> {
        let Some(blocks) = self.reached.get(level) else { return Box::new(std::iter::empty()) };
        let own =
            move |&block| parent.map_or(block, |it| self.held_by((level - 1, it), level, block));
        let places = blocks.iter().map(own).filter(|block| block.len() > 0).flat_map(Block::places);
        Box::new(places.flat_map(move |place| {
            std::iter::once((level, place)).chain(self.under(level + 1, Some(place)))
        }))
    }

    /// The one visit of a reached cell. It is met once in its own turn and once for each cell that
    /// reads it. Unless the sizes divide, some of those descend from its neighbours, before or after.
    fn meet(&self, cell @ (level, place): Cell, awaited: &mut Awaited) -> Arc<Visit> {
        let (visit, meetings) = awaited.remove(&cell).unwrap_or_else(|| {
            let sources = self.blueprint.levels()[level].sources();
            let meet = |source| deeper(|| self.meet((source, self.holder(cell, source)), awaited));
            let (coord, sources) = (self.coord(level, place), sources.map(meet).collect());
            let readers = self.blueprint.readers(level).flat_map(|reader| {
                let blocks = self.reached[reader.index()].iter();
                blocks.map(move |&block| self.held_by(cell, reader.index(), block).len())
            });
            let visit =
                Visit { level, coord, sources, cooked: OnceLock::new(), early: Mutex::default() };
            (Arc::new(visit), 1 + readers.sum::<usize>())
        });
        if meetings > 1 {
            awaited.insert(cell, (Arc::clone(&visit), meetings - 1));
        }
        visit
    }

    /// The part of a later level's `block` whose centres a cell holds. On each axis, a holder's place
    /// never falls as the other's rises.
    fn held_by(&self, (above, holder): Cell, level: usize, block: Block) -> Block {
        let first_under = |axis: usize, target: i64| {
            let (mut low, mut high, mut probe) =
                (block.first[axis], block.last[axis] + 1, block.first);
            while low < high {
                probe[axis] = low + (high - low) / 2;
                match self.holder((level, probe), above)[axis] < target {
                    true => low = probe[axis] + 1,
                    false => high = probe[axis],
                }
            }
            low
        };
        Block {
            first: [0, 1, 2].map(|axis| first_under(axis, holder[axis])),
            last: [0, 1, 2].map(|axis| first_under(axis, holder[axis] + 1) - 1),
        }
    }

    /// The place in the level at `above` that holds a cell's centre.
    fn holder(&self, (level, cell): Cell, above: usize) -> Place {
        let levels = self.blueprint.levels();
        place(&levels[level].parent_of(self.coord(level, cell), &levels[above]))
    }

    fn coord(&self, level: usize, place: Place) -> Coord {
        coord(place, self.blueprint.levels()[level].first_cell().len())
    }
}

/// Adds a block, joined with any that it meets, so that no cell is in two.
fn add_apart(blocks: &mut Vec<Block>, mut block: Block) {
    while let Some(met) = blocks.iter().position(|other| other.meets(block)) {
        block = block.union(blocks.remove(met));
    }
    blocks.push(block);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Graph;
    use crate::world::Bind;

    #[test]
    fn a_cell_that_is_read_is_dropped_after_its_last_reader() {
        let mut graph = Graph::new(0);
        graph.add_node("above", "dataInput").unwrap();
        graph.add_output("out", ("above", "out")).unwrap();
        let level = |name, size| Level::xz(name, graph.clone(), size).generation_radius(1.0);
        let reader = level("trees", 10.0).bind("above.items", Bind::level("plan", "out"));
        // Where sizes do not divide, a row of the region's 20 by 20 waits for the next.
        for (between, most) in [(20.0, 1), (27.0, 23)] {
            let levels = [level("plan", 40.0), level("between", between), reader.clone()];
            let world = Blueprint::new(1, levels).unwrap();
            let walk = Walk::new(&world, &Region::xz([0.0; 2], [800.0; 2]).unwrap()).unwrap();
            let (mut cells, mut held) = (walk.cells(), Vec::new());
            for visit in &mut cells {
                held.extend((visit.level == 0).then(|| Arc::downgrade(&visit)));
                held.retain(|plan| plan.strong_count() > 0);
                assert!(held.len() <= most, "{} are held", held.len());
            }
            assert!(held.iter().all(|plan| plan.strong_count() == 0));
        }
    }
}
