//! How far a level looks into each input that has a reach, and what its parts must remember.
//!
//! The rest of the analysis takes such an input for whole, which it is as good as if nothing is
//! found here. `survey` carries a `trail` down each chain, `extent` follows where its elements
//! are, `search` bounds a node's width, and `wholes` finds what no reach is enough for.

mod extent;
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
    /// The paths of the nodes that bring it in.
    pub entries: Vec<Arc<str>>,
    /// What is wrong in any cell, once for each node. `needs` and `line_nodes` have none of these nodes.
    pub faults: Vec<SeamWarning>,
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
    /// The node that left the seekers' places without a bound.
    mover: Option<Arc<str>>,
}

impl Need {
    /// The reach that would do for these items. Where they do not say, it is the least that might.
    fn reach(&self, level: &Level, items: &[Item]) -> f64 {
        let width = self.search.as_ref().map_or(0.0, |search| search.width(level, items, false));
        self.most.min(self.distance + width)
    }

    /// The first of those that need the most of these items, and that reach.
    pub fn widest<'a>(
        needs: impl IntoIterator<Item = &'a Self>,
        level: &Level,
        items: &[Item],
    ) -> Option<(&'a Self, f64)> {
        let reaches = needs.into_iter().map(|need| (need, need.reach(level, items)));
        reaches.reduce(|widest, next| if next.1 > widest.1 { next } else { widest })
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
                    "depends on input {input:?} at a distance from the cell that the graph does not bound{}",
                    self.mover
                        .as_ref()
                        .map(|it| format!(", after node {it:?} moves the points"))
                        .unwrap_or_default()
                ),
                "clip the points to the cell and clamp their moves, or remove the reach".to_owned(),
            ),
        };
        Some(SeamWarning { node, cause, fix })
    }
}

impl Reading {
    /// Notes a fault, unless its node or its cause has been named.
    fn fault(&mut self, fault: SeamWarning) {
        if self.faults.iter().all(|it| it.node != fault.node && it.cause != fault.cause) {
            self.faults.push(fault);
        }
    }

    /// The warning for the first node that a cut polyline would mislead.
    pub fn cut_lines(&self) -> Option<SeamWarning> {
        self.line_nodes.first().map(|node| SeamWarning {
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
