//! A few neighbouring cells, which can also be cooked as one.

use glam::DVec3;
use pcg_scheduler::Cancel;

use super::bind::Source;
use super::level::Layout;
use super::{CellCooker, Coord, Level};
use crate::{Cooked, Result};

/// A parent is larger than its child, so two children in a row share one sooner or later.
const LONGEST_SEARCH: i64 = 1 << 16;

/// Two cells on each axis of a grid, two sectors of a path, or an unbounded level's one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    /// From the lowest to the highest.
    pub cells: Vec<Coord>,
}

impl Block {
    /// The block around the corner nearest to `position`, or on a path, around the arc of its X.
    /// One cook takes one parent, so a level that reads its parent gets the next block that has one.
    pub fn near(level: &Level, above: Option<&Level>, position: DVec3) -> Result<Self> {
        let grid = match level.layout {
            Layout::Grid(grid) => grid,
            Layout::Unbounded => return Ok(Self { cells: vec![level.first_cell()] }),
            Layout::Sectors(sectors) => {
                let start = position.x.rem_euclid(sectors.length);
                let cells = level.cells_in_arc(start, start + 2.0 * sectors.width)?;
                return Ok(Self { cells: cells.take(2).collect() });
            }
        };
        grid.check_within_reach(position).map_err(|error| level.blame(error))?;
        let reads_parent =
            |bind: &super::Bind| matches!(bind.0, Source::Parent(_) | Source::Host(_));
        let above = above.filter(|_| level.options.binds.values().any(reads_parent));
        let first = [0, 1, 2].map(|axis| {
            let parent_at = |place: i64| {
                let mut places = [0; 3];
                places[axis] = place;
                above.map(|above| level.parent_of(grid.coord(places), above))
            };
            let nearest = (position[axis] / grid.size).round() as i64 - 1;
            let shares_parent = |&place: &i64| parent_at(place) == parent_at(place + 1);
            (nearest..nearest + LONGEST_SEARCH).find(shares_parent).unwrap_or(nearest)
        });
        Ok(Self { cells: grid.block(|axis| first[axis]..first[axis] + 2).collect() })
    }

    /// Cooks its first cell with box keys that span the whole block.
    pub fn cook_as_one(&self, cooker: &CellCooker, parent: Option<&Cooked>) -> Result<Cooked> {
        let mut cell = cooker.context(self.cells[0], parent);
        cell.bounds[1] = cooker.context(self.cells[self.cells.len() - 1], parent).max();
        cooker.cook_in(&cell, &Cancel::new())
    }
}
