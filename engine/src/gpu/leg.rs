//! A stretch of a level's cells that all go one way.

use web_time::Instant;

use super::Share;

/// Stands for a level across the worlds and bakes of one engine, and across edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LevelKey {
    pub hash: u64,
    /// How many nodes it has, which says how long its shaders take to compile.
    pub nodes: usize,
}

/// Some of the cells that are due, and where they are to cook.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) struct Leg {
    pub cells: usize,
    /// If they cook in cohorts, which of their work goes to the device.
    pub cohorts: Option<Share>,
    pub(super) level: LevelKey,
    /// How many cells were due when it began.
    pub(super) due: usize,
    pub(super) began: Instant,
    /// How many shaders the device had compiled by then.
    pub(super) compiled: usize,
}

impl Leg {
    pub(super) fn whole(level: LevelKey, cells: usize, cohorts: Option<Share>) -> Self {
        Self { cells, cohorts, level, due: cells, began: Instant::now(), compiled: 0 }
    }

    /// The same cells, in no cohort.
    pub fn alone(self) -> Self {
        Self { cohorts: None, ..self }
    }

    /// The same way, for a part of its cells that are all of one level.
    pub fn part(&self, level: LevelKey, cells: usize) -> Self {
        Self::whole(level, cells, self.cohorts)
    }
}
