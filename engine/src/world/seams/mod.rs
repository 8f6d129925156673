//! Whether a level's cells will agree at their borders, judged from its graph alone.
//!
//! `marks` finds the nodes that each bind changes, and `walk` carries a `flow` down each chain,
//! spending its `margin` as it goes. Those only warn; `halo` is the check that refuses a level.

mod flow;
mod halo;
mod margin;
mod marks;
mod walk;

use std::fmt;

pub(super) use halo::check_halo;

use pcg_scheduler::FloatMode;

use super::Blueprint;

/// What [`Blueprint::seams`] found on one level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seams {
    /// The level's name.
    pub level: String,
    /// Each output's name and the halo that it needs, if the graph's own values bound that.
    pub reaches: Vec<(String, Option<f64>)>,
    /// Why its cells may disagree.
    pub warnings: Vec<SeamWarning>,
}

/// One reason that cells may disagree at a border.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeamWarning {
    /// The node's id, as `wrapper/inner` inside a body.
    pub node: String,
    /// What is wrong.
    pub cause: String,
    /// What to change.
    pub fix: String,
}

impl fmt::Display for SeamWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {:?} {}; {}", self.node, self.cause, self.fix)
    }
}

impl Blueprint {
    /// Works out how far each output of each level looks beyond its cell, and what no halo repairs.
    ///
    /// It cooks nothing, and errs toward warning. It cannot see into a [`Bind::with`](super::Bind::with),
    /// and says nothing of what follows one. A [`Verifier`](crate::verify::Verifier) measures instead.
    pub fn seams(&self) -> Vec<Seams> {
        let _mode = FloatMode::standard();
        let mut parents = Vec::new();
        let level = |level: &super::Level| {
            let walk::Findings { outputs, warnings, .. } = walk::level(self, level, &parents, &[]);
            parents = outputs;
            let reaches = parents.iter().map(|(name, flow)| (name.clone(), flow.halo_needed()));
            Seams { level: level.name().to_owned(), reaches: reaches.collect(), warnings }
        };
        self.levels().iter().map(level).collect()
    }
}
