//! Cooking in cell space, where each geometry has an origin of its own.
//!
//! A step is *placed* if it, or a step before it, is told where the cell is or brings in data that lies in
//! the world. Placed steps work in frames that snap to one grid, so their results do not depend on which.
//! On an unbounded level they keep to one origin instead. The others give the same result in every cell,
//! are not snapped, and near the world's origin work in that. `framing` chooses a step's frame and moves
//! its inputs there, `checks` says what it refuses or warns of, and `outputs` moves a cook's results to the
//! origin that it reports.

mod checks;
mod framing;
mod outputs;
#[cfg(test)]
mod tests;

use pcg_kernels::geometry::Frame;

pub(crate) use checks::coarse_offsets;
use framing::Framing;
pub(super) use framing::mark;

use crate::graph::Wrapper;
use crate::lower::Runner;
use crate::nodes::Placing;
use crate::plan::{Action, Plan, Task};
use crate::{Item, Result};

/// The frame that each step of a cell's plan prefers. Any other plan has none.
pub(super) fn homes(plan: &Plan) -> Vec<&Frame> {
    let Some(space) = &plan.space else { return Vec::new() };
    let mut homes: Vec<&Frame> = Vec::with_capacity(plan.tasks.len());
    for (index, step) in plan.layout.steps.iter().enumerate() {
        let is_placed = step.sources().any(|source| *homes[source] == space.cell)
            || space.placed.binary_search_by(|id| id.as_str().cmp(plan.owner_id(index))).is_ok();
        homes.push(if is_placed { &space.cell } else { &space.shared });
    }
    homes
}

/// In cell space, the frame of a job's first step, and those of its steps that share that.
pub(super) fn frame<'a>(
    runner: &Runner<'a>,
    plan: &'a Plan,
    homes: &[&'a Frame],
    steps: &'a [usize],
    inputs: &'a [Vec<Item>],
) -> Result<Option<(Framing<'a>, &'a [usize])>> {
    if runner.frames.is_none() && homes.is_empty() {
        return Ok(None);
    }
    let home = |step: usize| runner.frames.map_or_else(|| homes[step], |it| it.home);
    let framing = Framing::of(runner, plan, steps[0], home, inputs)?;
    let shared = framing.chain(plan, steps, home);
    Ok(Some((framing, &steps[..shared])))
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
