//! The plan.

use std::sync::Arc;

use pcg_kernels::hash::{self, combine};
use pcg_scheduler::{Job, JobGraph};
use smol_str::SmolStr;

use super::flatten::{Flattener, Level};
use super::fuse::{Group, fuse};
use super::step::{Action, Role, Scope, Step, Task, Wire};
use crate::graph::{CellSpace, Kind, Node, Payload, Port, ShortReach};
use crate::named_files::NamedFiles;
use crate::{Error, ErrorKind, Graph, Warning};

/// A guess at how many per-point nodes take as long as one kernel node, to find the critical path.
const KERNEL_COST: u64 = 4;

/// What a plan is for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request<'a> {
    /// Keep every node's result, for a cache. Otherwise pipelines store only what is read later.
    pub retain_all: bool,
    /// Top-level nodes whose params differ from run to run, as a World's binds make them.
    pub varying_nodes: &'a [usize],
    /// The exposed inputs that differ from run to run, in a loop's body.
    pub varying_inputs: &'a [usize],
    /// Give every node a job of its own, and every lookup to its kernel. Tests compare this with the fused plan.
    pub unfused: bool,
}

/// The jobs that cook some outputs of a graph. Cloning shares them.
#[derive(Clone)]
pub(crate) struct Plan {
    pub layout: Arc<Layout>,
    /// What each step does.
    pub tasks: Vec<Arc<Task>>,
    /// The graph's. A loop's body reads those of the run around it instead.
    pub files: Arc<NamedFiles>,
    /// The graph's. A loop's body has none, and works in that of its step.
    pub space: Option<Arc<CellSpace>>,
    /// The graph's. A loop's body has none.
    pub(super) short_reaches: Arc<[ShortReach]>,
}

/// The part of a plan that stays when params change.
pub(crate) struct Layout {
    pub steps: Vec<Step>,
    pub groups: Vec<Group>,
    pub jobs: JobGraph,
    pub outputs: Vec<Wire>,
    /// The top-level nodes in visit order, each with its index in the graph.
    pub visited: Vec<(usize, Arc<Node>)>,
    mistakes: Vec<(usize, Warning)>,
    scopes: Vec<Scope>,
    roles: Vec<Option<Role>>,
    unfused: bool,
}

impl Plan {
    /// Plans the collections on `outputs`.
    pub fn compile(graph: &Graph, outputs: &[Port], request: &Request) -> Self {
        let mut flat = Flattener::new(request);
        let level = Level { graph, nodes: &graph.nodes, exposed: &[], handed_out: &[] };
        let outputs = flat.flatten(level, outputs, None);
        let (files, space) = (Arc::clone(&graph.files), graph.space.clone());
        let short_reaches = Arc::clone(&graph.short_reaches);
        Self { files, space, short_reaches, ..Self::link(flat, &graph.nodes, outputs, request) }
    }

    /// Plans a loop's body, whose outputs are the exposed ones. Nothing is wired to the `absent` inputs.
    pub(super) fn of_body(
        payload: &Payload,
        nodes: &[Arc<Node>],
        absent: &[usize],
        request: &Request,
    ) -> Self {
        let mut flat = Flattener::new(request);
        let wires = |input| if absent.contains(&input) { vec![] } else { vec![Wire::Input(input)] };
        let inputs = (0..payload.inputs.len()).map(wires).collect();
        let outputs = flat.body(payload, nodes, inputs, None);
        Self::link(flat, nodes, outputs, request)
    }

    fn link(
        mut flat: Flattener,
        nodes: &[Arc<Node>],
        outputs: Vec<Wire>,
        request: &Request,
    ) -> Self {
        outputs.iter().for_each(|&wire| flat.note_read(wire));
        let Flattener { mut steps, tasks, scopes, visited, mistakes, .. } = flat;
        outputs.iter().filter_map(|wire| wire.step()).for_each(|step| steps[step].retained = true);
        let roles: Vec<_> = tasks.iter().zip(&steps).map(|(task, step)| task.role(step)).collect();
        let (groups, group_of) = fuse(&steps, &roles, request);
        let job = |(place, group): (usize, &Group)| {
            let cost =
                |&step: &usize| if tasks[step].pointwise().is_some() { 1 } else { KERNEL_COST };
            let sources = group.steps.iter().flat_map(|&step| steps[step].sources());
            Job {
                after: sources.map(|source| group_of[source]).filter(|&it| it != place).collect(),
                rank: group.steps[0],
                cost: group.steps.iter().map(cost).sum(),
            }
        };
        let jobs = JobGraph::new(groups.iter().enumerate().map(job).collect());
        let visited = visited.into_iter().map(|index| (index, Arc::clone(&nodes[index]))).collect();
        Self {
            layout: Arc::new(Layout {
                steps,
                groups,
                jobs,
                outputs,
                visited,
                mistakes,
                scopes,
                roles,
                unfused: request.unfused,
            }),
            tasks,
            files: Arc::default(),
            space: None,
            short_reaches: Arc::default(),
        }
    }

    /// The same jobs with the params of `graph`, which must differ from the planned graph in params
    /// alone. It is `None` if they need other jobs, as when a wrapper's values have changed.
    pub fn rebind(&self, graph: &Graph) -> Option<Self> {
        let Layout { steps, visited, roles, .. } = &*self.layout;
        let changed = |(index, node): &(usize, Arc<Node>)| !Arc::ptr_eq(node, &graph.nodes[*index]);
        if visited.iter().any(|entry| changed(entry) && matches!(entry.1.kind, Kind::Wrapper(..))) {
            return None;
        }
        let task = |((step, task), role): ((&Step, &Arc<Task>), &Option<Role>)| {
            let node = &graph.nodes[visited[step.owner].0];
            match &node.kind {
                Kind::Standard(node_type) if !Arc::ptr_eq(node, &task.node) => {
                    let task = Task {
                        node: Arc::clone(node),
                        action: Action::Run(node_type.operator(&node.values)),
                    };
                    (task.role(step) == *role).then(|| Arc::new(task))
                }
                _ => Some(Arc::clone(task)),
            }
        };
        let tasks = steps.iter().zip(&self.tasks).zip(roles).map(task).collect::<Option<_>>()?;
        let (files, space) = (Arc::clone(&graph.files), graph.space.clone());
        let short_reaches = Arc::clone(&graph.short_reaches);
        Some(Self { layout: Arc::clone(&self.layout), tasks, files, space, short_reaches })
    }

    /// Whether a step is tried on the tape before it is left to its kernel.
    pub fn looks_up(&self, step: usize) -> bool {
        !self.layout.unfused && self.layout.roles[step].is_some_and(|role| role.looks_up)
    }

    /// Each step with a required input that has no connection, and that input's name.
    pub fn unconnected(&self) -> impl Iterator<Item = (usize, &str)> {
        let steps = self.layout.steps.iter().zip(&self.tasks).enumerate();
        // A loop that runs no iteration needs none of its body's inputs.
        let steps = steps.filter(|(_, (_, task))| matches!(task.action, Action::Run(_)));
        steps.flat_map(|(index, (step, task))| {
            let pins = task.node.inputs().iter().zip(&step.inputs);
            let missing = pins.filter(|(pin, wires)| pin.is_required() && wires.is_empty());
            missing.map(move |(pin, _)| (index, pin.name()))
        })
    }

    /// Each step's node seed, under this graph seed.
    pub fn seeds(&self, graph_seed: u32) -> Vec<u32> {
        let mut bodies: Vec<u32> = Vec::with_capacity(self.layout.scopes.len());
        let seed_of =
            |bodies: &[u32], scope: Option<usize>| scope.map_or(graph_seed, |scope| bodies[scope]);
        for Scope { outer, wrapper } in &self.layout.scopes {
            let wrapper_seed = combine(&[seed_of(&bodies, *outer), hash::string(&wrapper.id)]);
            bodies.push(combine(&[wrapper_seed, hash::string("subgraph")]));
        }
        self.layout
            .steps
            .iter()
            .map(|step| combine(&[seed_of(&bodies, step.scope), step.id_hash]))
            .collect()
    }

    /// A step's node, then the inlined wrappers around it from the inside out.
    fn ancestry(&self, step: usize) -> impl Iterator<Item = &Node> {
        let scopes = &self.layout.scopes;
        let around =
            std::iter::successors(self.layout.steps[step].scope, |&scope| scopes[scope].outer);
        std::iter::once(&*self.tasks[step].node).chain(around.map(|scope| &*scopes[scope].wrapper))
    }

    /// The id of the top-level node that a step is, or is inside.
    pub fn owner_id(&self, step: usize) -> &str {
        &self.layout.visited[self.layout.steps[step].owner].1.id
    }

    /// The ids that lead to a step, from the top level in.
    pub fn path(&self, step: usize) -> Vec<SmolStr> {
        let mut path: Vec<_> = self.ancestry(step).map(|node| node.id.clone()).collect();
        path.reverse();
        path
    }

    /// Names a step's node, and the wrappers around it, in an error of its own.
    pub fn blame(&self, step: usize, error: Error) -> Error {
        self.ancestry(step).fold(error, |error, node| node.blame(error))
    }

    /// Adds the unbound `dataInput` nodes that a step depends on to its refusal, as the likely cause,
    /// and likewise a short reach.
    pub fn with_unbound(&self, step: usize, error: Error) -> Error {
        let mut is_needed = vec![false; step + 1];
        is_needed[step] = error.kind() == ErrorKind::Refused;
        let mut causes = Vec::new();
        for earlier in (0..=step).rev() {
            if is_needed[earlier] {
                self.layout.steps[earlier].sources().for_each(|source| is_needed[source] = true);
                let node = &self.tasks[earlier].node;
                if node.is_unbound() {
                    let (id, warning) = (self.path(earlier).join("/"), node.unbound_warning());
                    causes.push(format!("dataInput {id:?} is unbound: {}", warning.fix()));
                }
            }
        }
        self.with_short_reach(&is_needed, causes.iter().rev().take(8).fold(error, Error::because))
    }

    /// The warning about the primitive that ends with a step, which names that and not the step.
    pub(super) fn primitive_mistake(&self, step: usize) -> Option<Warning> {
        let mistakes = &self.layout.mistakes;
        let (_, warning) = &mistakes[mistakes.binary_search_by_key(&step, |it| it.0).ok()?];
        let wrappers = self.ancestry(step).skip(1);
        Some(wrappers.fold(warning.clone(), |it, node| it.in_node(&node.id, &node.label())))
    }

    /// [`blame`](Self::blame), for a warning.
    pub fn attribute(&self, step: usize, warning: Warning) -> Warning {
        self.ancestry(step).fold(warning, |it, node| it.in_node(&node.id, &node.label()))
    }
}
