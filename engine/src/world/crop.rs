//! Handing a cell only the part of an input that is within its reach.

use pcg_kernels::Exec;
use pcg_kernels::crop::Options;
use pcg_kernels::spatial::Aabb;

use super::{CellContext, CellMode, Level, refusal};
use crate::{Item, Result};

/// How much of what it is bound to a cell gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Crop {
    /// How far outside the cell's own box an element may be.
    pub reach: f64,
    /// Whether a closed polyline is cut as an open one is, and not kept whole as an area.
    pub cuts_loops: bool,
}

impl Crop {
    pub fn check(self, level: &Level) -> Result<()> {
        if level.mode() == CellMode::Path {
            return Err(refusal("a path level's cell has no box to reach from; remove the reach"));
        }
        super::builder::at_least("reach", self.reach, 0.0).map(drop)
    }

    /// What a cell gets of one item.
    pub fn part(self, item: &Item, cell: &CellContext, exec: &Exec) -> Result<Item> {
        let is_flat = match cell.level().mode() {
            CellMode::Unbounded | CellMode::Path => return Ok(item.clone()),
            mode => mode == CellMode::Xz,
        };
        let options = Options { is_flat, cuts_loops: self.cuts_loops, ..Options::default() };
        Ok(item.part(exec, options, Aabb { min: cell.min(), max: cell.max() }, self.reach)?)
    }
}
