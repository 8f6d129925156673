//! Handing a cell only the part of an input that is within its reach.

mod probes;

use std::sync::Arc;

use pcg_kernels::Exec;
use pcg_kernels::crop::Options;
use pcg_kernels::spatial::Aabb;

use super::seams::{Need, Reading};
use super::{CellContext, CellMode, Level, SeamWarning, refusal};
use crate::graph::ShortReach;
use crate::{Geometry, Item, Result, Warning};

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

    /// What a cell gets of one item that is bound to `address`.
    pub fn part(self, address: &str, item: &Item, cell: &CellContext, exec: &Exec) -> Result<Item> {
        let level = cell.level();
        let Some(reading) = level.reading(address) else { return Ok(item.clone()) };
        let (options, bounds) =
            (self.options(level, address), Aabb { min: cell.min(), max: cell.max() });
        let grid = level.grid_frame();
        let exec = &Exec { frame: grid.as_ref(), ..*exec };
        let part = item.part(exec, options, bounds, self.reach)?;

        // What only the data can show is told by the cells that it harms. It is then in their keys.
        let mut faults: Vec<_> =
            reading.cut_lines().filter(|_| part.cuts_lines).into_iter().collect();
        let widest = Need::widest(&reading.needs, level, std::slice::from_ref(item));
        if let Some((need, needed)) = widest
            && let Some(shortfall) = need.shortfall(address, needed, self.reach)
            && item.part(exec, options, bounds, needed)?.counts != part.counts
        {
            faults.push(shortfall);
        }
        let Some(geometry) = part.item.as_geometry().filter(|_| !faults.is_empty()) else {
            return Ok(part.item);
        };
        let warnings = faults.iter().map(short_reach);
        Ok(Item::from(warnings.fold(geometry.clone(), Geometry::with_warning))
            .with_tags(item.tags()))
    }

    fn options(self, level: &Level, address: &str) -> Options {
        let read = level.reading(address).map(|reading| reading.options).unwrap_or_default();
        Options { is_flat: level.mode() == CellMode::Xz, cuts_loops: self.cuts_loops, ..read }
    }
}

fn short_reach(SeamWarning { node, cause, fix }: &SeamWarning) -> Warning {
    Warning::new("short-reach", format!("node {node:?} {cause}"), fix).about(node)
}

impl Level {
    /// The faults that its graph shows, which every cell tells of.
    pub(super) fn short_reaches(&self) -> Arc<[ShortReach]> {
        let faults = self.readings.iter().flat_map(|reading| {
            reading.faults.iter().map(|fault| ShortReach {
                entries: reading.entries.clone(),
                node: fault.node.clone(),
                warning: short_reach(fault),
            })
        });
        faults.collect()
    }

    /// What it does with a bind that has a reach. An unbounded level, which gets it whole, has none.
    fn reading(&self, address: &str) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.address == address)
    }

    /// Whether a row of a table of edits may go to only some of its cells.
    pub(super) fn crops_edits(&self) -> bool {
        self.readings.iter().any(|reading| reading.options.is_edits)
    }
}
