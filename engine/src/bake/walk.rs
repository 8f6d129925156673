//! The order of a bake's cells: depth first, so that a parent is cooked once, and soon dropped.

use std::sync::{Arc, OnceLock};

use super::Region;
use super::block::{Block, Place, coord, place};
use crate::ceilings::BAKED_CELLS;
use crate::world::{Coord, Level};
use crate::{Cooked, Result};

/// A cell on its way through a bake. It keeps its ancestors, and so their outputs, alive.
pub(super) struct Visit {
    pub level: usize,
    pub coord: Coord,
    pub parent: Option<Arc<Visit>>,
    pub cooked: OnceLock<Result<Cooked>>,
}

type Visits<'a> = Box<dyn Iterator<Item = Arc<Visit>> + Send + 'a>;

pub(super) struct Walk<'a> {
    levels: &'a [Level],
    /// For each level, the cells that overlap the region.
    pub wanted: Vec<Vec<Block>>,
    /// Those, and the ancestors of wanted cells. A parent holds its child's centre, which may lie
    /// outside the region.
    reached: Vec<Vec<Block>>,
}

impl<'a> Walk<'a> {
    pub fn new(levels: &'a [Level], region: &Region) -> Result<Self> {
        let wanted = levels.iter().map(|level| region.blocks(level)).collect::<Result<Vec<_>>>()?;
        let mut walk = Self { levels, reached: wanted.clone(), wanted };
        BAKED_CELLS.check(walk.len())?;
        for level in (1..levels.len()).rev() {
            for block in walk.reached[level].clone() {
                let [first, last] = [block.first, block.last].map(|it| walk.parent_of(level, it));
                add_apart(&mut walk.reached[level - 1], Block { first, last });
            }
        }
        Ok(walk)
    }

    pub fn len(&self) -> usize {
        self.wanted.iter().flatten().map(|block| block.len()).fold(0, usize::saturating_add)
    }

    /// The wanted cells, each after its parent.
    pub fn cells(&self) -> impl Iterator<Item = Arc<Visit>> + Send {
        self.under(0, None).filter(|visit| {
            self.wanted[visit.level].iter().any(|block| block.contains(place(&visit.coord)))
        })
    }

    fn under(&self, level: usize, parent: Option<Arc<Visit>>) -> Visits<'_> {
        let Some(blocks) = self.reached.get(level) else { return Box::new(std::iter::empty()) };
        let above = parent.as_ref().map(|parent| place(&parent.coord));
        let own = move |&block| above.map_or(block, |above| self.children(level, block, above));
        let places = blocks.iter().map(own).filter(|block| block.len() > 0).flat_map(Block::places);
        Box::new(places.flat_map(move |place| {
            let (coord, parent) = (self.coord(level, place), parent.clone());
            let visit = Arc::new(Visit { level, coord, parent, cooked: OnceLock::new() });
            std::iter::once(Arc::clone(&visit)).chain(self.under(level + 1, Some(visit)))
        }))
    }

    /// The part of `block` under `parent`. On each axis, a parent's place never falls as its
    /// child's rises.
    fn children(&self, level: usize, block: Block, parent: Place) -> Block {
        let first_under = |axis: usize, target: i64| {
            let (mut low, mut high, mut probe) =
                (block.first[axis], block.last[axis] + 1, block.first);
            while low < high {
                probe[axis] = low + (high - low) / 2;
                match self.parent_of(level, probe)[axis] < target {
                    true => low = probe[axis] + 1,
                    false => high = probe[axis],
                }
            }
            low
        };
        Block {
            first: [0, 1, 2].map(|axis| first_under(axis, parent[axis])),
            last: [0, 1, 2].map(|axis| first_under(axis, parent[axis] + 1) - 1),
        }
    }

    fn parent_of(&self, level: usize, child: Place) -> Place {
        place(&self.levels[level].parent_of(self.coord(level, child), &self.levels[level - 1]))
    }

    fn coord(&self, level: usize, place: Place) -> Coord {
        coord(place, self.levels[level].first_cell().len())
    }
}

/// Adds a block, joined with any that it meets, so that no cell is in two.
fn add_apart(blocks: &mut Vec<Block>, mut block: Block) {
    while let Some(met) = blocks.iter().position(|other| other.meets(block)) {
        block = block.union(blocks.remove(met));
    }
    blocks.push(block);
}
