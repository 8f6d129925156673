//! Whether a level's cells will agree at their borders, judged from its graph alone.
//!
//! `marks` finds the nodes that each bind changes, and `walk` carries a `flow` down each chain,
//! spending its `margin` as it goes. Those only warn; `halo` is the check that refuses a level.
//! `crops` does the same for the inputs that have a reach.

mod crops;
mod flow;
mod halo;
mod margin;
mod marks;
mod pinning;
mod walk;

use std::fmt;

pub(super) use crops::{Need, Reading};
pub(super) use halo::check_halo;

use pcg_scheduler::FloatMode;

use self::flow::Flow;
use super::level::ROUNDING;
use super::{Blueprint, Level};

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
        let (outputs, warnings) = walk::levels(self, self.levels().len());
        let level = |((level, outputs), warnings): ((&Level, walk::Outputs), _)| {
            let reaches = outputs.into_iter().map(|(name, flow)| (name, flow.halo_needed()));
            Seams { level: level.name().to_owned(), reaches: reaches.collect(), warnings }
        };
        self.levels().iter().zip(outputs).zip(warnings).map(level).collect()
    }

    /// What the next level does with each of its binds that has a reach.
    pub(super) fn readings(&self, level: &Level) -> Vec<Reading> {
        if !level.has_reach() {
            return Vec::new();
        }
        walk::level(self, level, &walk::levels(self, level.index).0, &[]).readings
    }

    /// For each level, what the analysis makes of each of its outputs.
    pub(crate) fn output_traits(&self) -> Vec<Vec<OutputTraits>> {
        let (outputs, _) = walk::levels(self, self.levels().len());
        let level = |(level, outputs): (&Level, walk::Outputs)| {
            let fits = |flow: &Flow| flow.needs <= level.halo().unwrap_or(0.0) + ROUNDING;
            let traits = |(_, flow): &(String, Flow)| OutputTraits {
                anchoring: match flow.local {
                    Some(_) => Anchoring::Cell,
                    None if flow.opaque || flow.is_per_source => Anchoring::Unknown,
                    None if flow.overlaps || fits(flow) => Anchoring::World,
                    None => Anchoring::Unknown,
                },
                is_shared: flow.is_shared(),
                overlaps: flow.overlaps,
                is_per_source: flow.is_per_source,
                is_cropped: flow.is_cropped,
            };
            outputs.iter().map(traits).collect()
        };
        self.levels().iter().zip(outputs).map(level).collect()
    }
}

/// What the analysis makes of one output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputTraits {
    pub anchoring: Anchoring,
    /// Every cell has the same.
    pub is_shared: bool,
    /// Cells have some of the same elements.
    pub overlaps: bool,
    /// It counts or sums all that a source's cell holds, so one cook of several such cells differs.
    pub is_per_source: bool,
    /// It has the elements of an input as a reach cut them out.
    pub is_cropped: bool,
}

/// What decides the content of an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchoring {
    /// A cell's box or arc only selects from it, so one cook can give that of several cells.
    World,
    /// It draws from the cell's own seed, or is made relative to the cell.
    Cell,
    /// The host's code, a search past what the cell holds, or all of a source's cell.
    Unknown,
}
