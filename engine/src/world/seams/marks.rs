//! Which nodes each bind changes. A bind can go through graph params and wrappers, so each is tried
//! on a second cell and the two plans are compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::ceilings::deeper;
use crate::graph::{Node, Port};
use crate::plan::{Action, Plan, Request};
use crate::world::bind::{Key, Source};
use crate::world::{Blueprint, CellContext, Level};
use crate::{Graph, Item, Value};

/// What a bind puts into a node.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mark {
    /// The cell's own box or arc.
    Cell,
    Halo,
    Coord,
    Seed,
    /// No bind, but the seed of a loop's iteration over what the cell holds.
    Iteration,
    /// The place of an earlier level, and its output.
    Output(usize, SmolStr),
    /// The place of a bind among those that have a reach.
    Part(usize),
    Host,
}

/// The marks on each node, by its path.
#[derive(Default)]
pub(super) struct Marks {
    nodes: FxHashMap<String, Vec<Mark>>,
    /// What is bound to the graph's seed, and so reaches every node that draws from it.
    pub graph_seed: Option<Mark>,
}

impl Marks {
    /// `graph` is the level's as its first cell has it. Only the nodes that `roots` need are marked.
    pub fn find(blueprint: &Blueprint, level: &Level, graph: &Graph, roots: &[Port]) -> Self {
        let next = level.first_cell().offset(1);
        let cell = CellContext::new(blueprint.seed(), level, next, None);
        let (before, mut marks) = (nodes_of(&plan(graph, roots), ""), Self::default());
        let mut parts = (0..).map(Mark::Part);
        for (address, bind) in level.options.binds.iter().filter(|(_, bind)| bind.varies()) {
            let part = bind.1.and_then(|_| parts.next());
            let mark = match &bind.0 {
                Source::Key(Key::HaloMin | Key::HaloMax) => Mark::Halo,
                Source::Key(Key::Coord) => Mark::Coord,
                Source::Key(_) => Mark::Cell,
                Source::Seed(..) => Mark::Seed,
                other => match other.output_among(&blueprint.levels()[..level.index]) {
                    Some(Ok((source, output))) => Mark::Output(source.index, output.clone()),
                    _ => part.clone().unwrap_or(Mark::Host),
                },
            };
            if address == "seed" {
                marks.graph_seed = Some(mark);
                continue;
            }
            let mut probe = graph.clone();
            let tried = match mark {
                Mark::Output(..) | Mark::Part(_) => {
                    probe.set(address, Item::from(Value::Bool(true))).is_ok()
                }
                Mark::Host => false,
                _ => bind.apply(&mut probe, address, &cell).is_ok(),
            };
            if !tried {
                let reached = graph.nodes_reached(address).unwrap_or_default();
                let owners: Vec<_> = reached.iter().map(|&node| &graph.nodes[node].id).collect();
                let is_within = |path: &str, id: &str| {
                    path.strip_prefix(id)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                let inside =
                    before.keys().filter(|path| owners.iter().any(|id| is_within(path, id)));
                inside.for_each(|path| marks.add(path, Mark::Host));
                continue;
            }
            for (path, node) in nodes_of(&plan(&probe, roots), "") {
                if before.get(&path).is_some_and(|earlier| earlier.values != node.values) {
                    marks.add(&path, mark.clone());
                    part.iter()
                        .filter(|&it| *it != mark)
                        .for_each(|it| marks.add(&path, it.clone()));
                }
            }
        }
        marks
    }

    pub fn on(&self, path: &str) -> &[Mark] {
        self.nodes.get(path).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, path: &str, mark: Mark) {
        self.nodes.entry(path.to_owned()).or_default().push(mark);
    }
}

pub(super) fn plan(graph: &Graph, roots: &[Port]) -> Plan {
    Plan::compile(graph, roots, &Request::default())
}

/// A step's ids from the top level in, given those of the loops around its plan.
pub(super) fn path_of(plan: &Plan, step: usize, loops: &str) -> String {
    loops.to_owned() + &plan.path(step).join("/")
}

/// The nodes that run, those in loops' bodies included.
fn nodes_of(plan: &Plan, loops: &str) -> FxHashMap<String, Arc<Node>> {
    let mut nodes = FxHashMap::default();
    for (step, task) in plan.tasks.iter().enumerate() {
        let path = path_of(plan, step, loops);
        match &task.action {
            Action::Loop(repeated) => {
                let body = repeated.body.iter();
                nodes.extend(body.flat_map(|body| deeper(|| nodes_of(body, &format!("{path}/")))));
            }
            _ => drop(nodes.insert(path, Arc::clone(&task.node))),
        }
    }
    nodes
}
