//! One node's place in a plan.

use std::sync::Arc;

use pcg_kernels::geometry::Domain;

use super::Plan;
use crate::graph::{Node, Wrapper};
use crate::nodes::{Fusion, Kernel, LooksUp, Operator, PinSet, PointTopology, Pointwise, Spawns};
use crate::{Error, Param};

/// Where a collection comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    /// An output pin of an earlier step.
    Step { step: usize, pin: usize },
    /// An exposed input of the loop whose body this is.
    Input(usize),
}

impl Wire {
    pub fn step(self) -> Option<usize> {
        if let Self::Step { step, .. } = self { Some(step) } else { None }
    }
}

/// How a node is wired in. It does not depend on the node's params.
#[derive(Debug)]
pub(crate) struct Step {
    /// The inlined body that holds it, in [`Layout::scopes`](super::compiled::Layout).
    pub scope: Option<usize>,
    pub id_hash: u32,
    /// The visited top-level node that it is, or is inside.
    pub owner: usize,
    /// What each input pin joins, in order.
    pub inputs: Vec<Vec<Wire>>,
    /// How many wires of later steps lead from it.
    pub readers: usize,
    /// Those of its output pins that a later step or the plan's caller reads.
    pub read: PinSet,
    /// Its result must outlive the run.
    pub retained: bool,
    /// A bind or a loop's carry reaches it. The other steps give the same result in every run.
    pub varying: bool,
}

impl Step {
    /// The earlier steps that it reads, once for each wire.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().filter_map(|wire| wire.step())
    }
}

/// An inlined subgraph.
#[derive(Debug)]
pub(crate) struct Scope {
    pub outer: Option<usize>,
    pub wrapper: Arc<Node>,
}

/// What a step does, given its node's params.
pub(crate) struct Task {
    pub node: Arc<Node>,
    pub action: Action,
}

pub(crate) enum Action {
    Run(Operator),
    Loop(Loop),
    /// Stands for an inlined wrapper in a cache, so that it counts as cooked when its own key changes.
    Boundary,
    /// A body could not take its wrapper's values. That fails the cook when the wrapper's turn comes.
    Fail(Error),
}

/// A `forEach`, `repeatUntil`, `applyRules` or `withNormals`.
pub(crate) struct Loop {
    pub wrapper: Wrapper,
    pub body: Result<Plan, Error>,
    /// The place of the iterated, carried, rewritten or probed pin among the inputs.
    pub driver: usize,
}

/// All that fusing needs to know of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Role {
    pub fusion: Fusion,
    /// It must know how many points there are: it reads `index` or `fraction`.
    pub counts: bool,
    pub looks_up: bool,
}

impl Task {
    pub fn pointwise(&self) -> Option<&dyn Pointwise> {
        if let Action::Run(Operator::Pointwise(node)) = &self.action { Some(&**node) } else { None }
    }

    fn kernel(&self) -> Option<&dyn Kernel> {
        if let Action::Run(Operator::Kernel(node)) = &self.action { Some(&**node) } else { None }
    }

    pub fn lookup(&self) -> Option<&dyn LooksUp> {
        self.kernel()?.as_lookup()
    }

    pub fn spawner(&self) -> Option<&dyn Spawns> {
        self.kernel()?.as_spawner()
    }

    /// Whether, in cell space, it goes on in the frame of a per-point node before it.
    pub fn keeps_frame(&self) -> bool {
        self.pointwise().is_some() || self.spawner().is_some_and(Spawns::is_in_order)
    }

    pub(super) fn role(&self, step: &Step) -> Option<Role> {
        let fusion = match self.lookup() {
            _ if self.spawner().is_some() => Fusion::Spawn,
            Some(node) if node.filters() => Fusion::Filter(PointTopology::Drop),
            Some(_) => Fusion::Map(Domain::Point),
            // A pipeline writes only a node's first output.
            None => self.pointwise().filter(|_| !step.read.goes_past_first())?.fusion(),
        };
        let counts =
            |value: &Param| matches!(value, Param::Field(field) if field.counts_elements());
        Some(Role {
            fusion,
            counts: self.node.values.iter().any(counts),
            looks_up: self.lookup().is_some(),
        })
    }
}
