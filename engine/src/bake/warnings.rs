//! The warnings of a bake's cells, whatever order they were cooked in.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::block::{Place, place};
use super::walk::Visit;
use crate::Warning;
use crate::warning::Warnings;

/// Each warning once, from the first cell in a manifest's order that raised it.
#[derive(Default)]
pub(super) struct CellWarnings(Mutex<BTreeMap<(usize, Place), Vec<Warning>>>);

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
