//! Cooking in cell space, where each geometry has an origin of its own.
//!
//! A step is *placed* if a bind tells it, or a step before it, where the cell is. Placed steps work in
//! frames that snap to one grid, so their results do not depend on which. The others give the same result
//! in every cell, are not snapped, and near the world's origin work in that. `framing` chooses a step's
//! frame and moves its inputs there, `checks` says what it refuses or warns of, and `outputs` moves a
//! cook's results to the origin that it reports.

mod checks;
mod framing;
mod outputs;
#[cfg(test)]
mod tests;

use pcg_kernels::geometry::Frame;

pub(super) use framing::{Framing, mark};

use crate::graph::Wrapper;
use crate::nodes::Placing;
use crate::plan::{Action, Plan, Task};

/// The frame that each step of a cell's plan prefers. Any other plan has none.
pub(super) fn homes(plan: &Plan) -> Vec<&Frame> {
    let Some(space) = &plan.space else { return Vec::new() };
    let mut homes: Vec<&Frame> = Vec::with_capacity(plan.tasks.len());
    for (index, step) in plan.layout.steps.iter().enumerate() {
        let is_placed = step.sources().any(|source| homes[source].snaps)
            || space.placed.binary_search_by(|id| id.as_str().cmp(plan.owner_id(index))).is_ok();
        homes.push(if is_placed { &space.cell } else { &space.shared });
    }
    homes
}

fn placing(task: &Task) -> Placing<'_> {
    match &task.action {
        Action::Run(operator) => operator.placing(),
        _ => Placing { passes: true, ..Placing::default() },
    }
}

/// The input that decides a step's frame, if it needs one.
fn main_input(task: &Task) -> Option<usize> {
    match &task.action {
        Action::Loop(repeated) => match repeated.wrapper {
            Wrapper::RepeatUntil => None,
            Wrapper::ApplyRules => Some(0),
            _ => Some(repeated.driver),
        },
        _ if placing(task).passes => None,
        _ => Some(placing(task).main.and_then(|name| input(task, name)).unwrap_or(0)),
    }
}

fn input(task: &Task, name: &str) -> Option<usize> {
    task.node.inputs().iter().position(|pin| pin.name() == name)
}
