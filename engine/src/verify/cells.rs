//! Cooking a sample of a world's cells.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use pcg_scheduler::{Cancel, Workers};

use crate::world::{Block, Blueprint, CellCooker, Coord};
use crate::{Cooked, Engine, Result};

/// Where blocks are taken unless the caller says, in cells: around the origin, where coordinates
/// change sign, and on either side of it.
const PLACES: [DVec3; 3] = [DVec3::ZERO, DVec3::new(3.0, 0.0, 2.0), DVec3::new(-7.0, 0.0, 11.0)];

/// Some blocks of each level, and every cell that it takes to cook them.
pub(super) struct Sample {
    pub blocks: Vec<Vec<Block>>,
    cells: Vec<Vec<Coord>>,
}

/// One level's cooked cells, and what cooked them.
pub(super) struct CookedLevel {
    pub cooker: CellCooker,
    pub cells: BTreeMap<Coord, Cooked>,
}

impl Sample {
    pub fn of(blueprint: &Blueprint, positions: &[DVec3]) -> Result<Self> {
        let (mut sample, mut parents) = (Self { blocks: vec![], cells: vec![] }, BTreeSet::new());
        for level in blueprint.levels().iter().rev() {
            let above = blueprint.above(level.index());
            let usual = PLACES.map(|place| place * level.cell_size());
            let mut blocks = Vec::new();
            for &position in if positions.is_empty() { &usual } else { positions } {
                let block = Block::near(level, above, position)?;
                blocks.extend((!blocks.contains(&block)).then_some(block));
            }
            let mut cells = std::mem::take(&mut parents);
            cells.extend(blocks.iter().flat_map(|block| &block.cells));
            parents.extend(cells.iter().filter_map(|&cell| Some(level.parent_of(cell, above?))));
            sample.blocks.insert(0, blocks);
            sample.cells.insert(0, cells.into_iter().collect());
        }
        Ok(sample)
    }

    /// The same sample, to be cooked in the opposite order.
    pub fn reversed(&self) -> Self {
        let cells = self.cells.iter().map(|cells| cells.iter().rev().copied().collect());
        Self { blocks: self.blocks.clone(), cells: cells.collect() }
    }

    /// Cooks each level's cells at once, as a world does.
    pub fn cook(&self, engine: &Engine, blueprint: &Blueprint) -> Result<Vec<CookedLevel>> {
        let (mut levels, cancel) = (Vec::<CookedLevel>::new(), Cancel::new());
        for (index, coords) in self.cells.iter().enumerate() {
            let cooker = CellCooker::prepare(engine, blueprint, index, &cancel)?;
            let cook = |&coord: &Coord| {
                let parent = parent_of(blueprint, &levels, index, coord);
                cooker.cook(coord, parent, &cancel).map(|cooked| (coord, cooked))
            };
            let cells = Workers::new(&engine.pool, &cancel).map(coords, cook)?;
            levels.push(CookedLevel { cooker, cells: cells.into_iter().collect() });
        }
        Ok(levels)
    }
}

/// The outputs of the parent of a cell of the level at `index`.
pub(super) fn parent_of<'a>(
    blueprint: &Blueprint,
    levels: &'a [CookedLevel],
    index: usize,
    coord: Coord,
) -> Option<&'a Cooked> {
    let above = blueprint.above(index)?;
    levels[above.index()].cells.get(&blueprint.levels()[index].parent_of(coord, above))
}
