//! How far a level looks into each input that has a reach, and what its parts must remember.
//!
//! The rest of the analysis takes such an input for whole, which it is as good as if nothing is
//! found here. `survey` carries a `trail` down each chain, `search` bounds a node's width, and
//! `wholes` finds what no reach is enough for.

mod search;
mod survey;
mod trail;
mod wholes;

use std::sync::Arc;

use pcg_kernels::crop::Options;

use self::search::Search;
pub(super) use self::survey::survey;
use super::SeamWarning;
use crate::Item;
use crate::world::Level;
use crate::world::level::ROUNDING;

/// What a level does with one input that has a reach.
#[derive(Clone, Debug, Default)]
pub(in crate::world) struct Reading {
    pub address: String,
    pub options: Options,
    /// Those whose width depends on the input's own attributes.
    pub needs: Vec<Need>,
    /// The nodes that treat a polyline as one thing, and so go wrong on a run.
    pub line_nodes: Vec<Arc<str>>,
}

/// How far outside its cell one node looks.
#[derive(Clone, Debug)]
pub(in crate::world) struct Need {
    node: Arc<str>,
    /// Without the width of the `search`.
    distance: f64,
    search: Option<Search>,
    /// A clip before the node left nothing further out.
    most: f64,
}

impl Need {
    /// The reach that would do for these items. Where they do not say, it is the least that might.
    pub fn reach(&self, level: &Level, items: &[Item]) -> f64 {
        let width = self.search.as_ref().map_or(0.0, |search| search.width(level, items, false));
        self.most.min(self.distance + width)
    }

    /// The warning, if the `needed` reach is more than the `given` one.
    pub fn shortfall(&self, address: &str, needed: f64, given: f64) -> Option<SeamWarning> {
        let (input, node) = (input_name(address), self.node.to_string());
        let needed = ((needed - ROUNDING) * 1e3).ceil() / 1e3;
        let (cause, fix) = match needed.is_finite() {
            _ if needed <= given + ROUNDING => return None,
            true => (
                format!(
                    "depends on input {input:?} up to {needed} outside the cell, past its reach"
                ),
                format!("raise the reach from {given} to {needed}"),
            ),
            false => (
                format!(
                    "depends on input {input:?} at a distance from the cell that the graph does not bound"
                ),
                "clip the points to the cell and clamp their moves, or remove the reach".to_owned(),
            ),
        };
        Some(SeamWarning { node, cause, fix })
    }
}

impl Reading {
    /// A warning for each node that a cut polyline would mislead.
    pub fn cut_lines(&self) -> impl Iterator<Item = SeamWarning> {
        self.line_nodes.iter().map(|node| SeamWarning {
            node: node.to_string(),
            cause: format!(
                "takes each polyline of input {:?} as a whole, but the reach cuts them",
                input_name(&self.address)
            ),
            fix: DO_UNBOUNDED.into(),
        })
    }
}

const DO_UNBOUNDED: &str = "do that on an unbounded level and give its output the reach";

fn input_name(address: &str) -> &str {
    address.strip_suffix(".items").unwrap_or(address)
}
