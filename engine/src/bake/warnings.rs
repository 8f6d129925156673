//! The warnings of a bake's cells, whatever order they were cooked in.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use super::block::{Place, place};
use super::walk::Visit;
use crate::Warning;
use crate::warning::Warnings;

/// Each warning once, from the first cell in a manifest's order that raised it.
#[derive(Default)]
pub(super) struct CellWarnings(Mutex<BTreeMap<(usize, Place), Vec<Warning>>>);

/// The edits that no cell so far has matched.
#[derive(Default)]
pub(super) struct Tallies {
    by_level: BTreeMap<usize, Warnings>,
    /// The levels of which some cells are not cooked, and may hold what the others do not.
    partial: BTreeSet<usize>,
}

impl Tallies {
    /// Takes the tallies out of a cell's warnings.
    pub fn take(&mut self, level: usize, warnings: &mut Vec<Warning>) {
        for tally in warnings.extract_if(.., |warning| warning.is_tally()) {
            self.by_level.entry(level).or_default().add(&tally);
        }
    }

    /// Says whether it is the level's first.
    pub fn skip_cell(&mut self, level: usize) -> bool {
        self.partial.insert(level)
    }

    /// Whether no cell was left out.
    pub fn are_whole(&self) -> bool {
        self.partial.is_empty()
    }

    pub fn verdicts(self) -> Vec<Warning> {
        let of_level = |(level, tallies): (usize, Warnings)| {
            let is_partial = self.partial.contains(&level);
            let verdict = if is_partial { Warning::verdict } else { Warning::verdict_of_bake };
            let mut verdicts: Vec<_> = tallies.into_vec().into_iter().filter_map(verdict).collect();
            // A node in a loop may first run in any cell.
            verdicts.sort_by(|a, b| a.message().cmp(b.message()));
            verdicts
        };
        self.by_level.into_iter().flat_map(of_level).collect()
    }
}

impl CellWarnings {
    pub fn add(&self, cell: &Visit, warnings: &[Warning]) {
        if warnings.is_empty() {
            return;
        }
        let ([x, y, z], mut cells) = (place(&cell.coord), self.0.lock());
        cells.insert((cell.level, [z, y, x]), warnings.to_vec());
        let mut seen = Warnings::default();
        cells.retain(|_, warnings| {
            warnings.retain(|warning| seen.add(warning));
            !warnings.is_empty()
        });
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0.into_inner().into_values().flatten().collect()
    }
}
