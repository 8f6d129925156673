//! Each node's last result, and what it was made from.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::run::Made;
use crate::graph::{CellSpace, Kind, Node};
use crate::nodes::PinSet;
use crate::plan::Plan;
use crate::{Digest, Graph, Item};

/// One slot for each node, inlined ones included, by the ids that lead to it. Data is never hashed.
#[derive(Default)]
pub(crate) struct Memo(Mutex<FxHashMap<Vec<SmolStr>, Slot>>);

struct Slot {
    node: Arc<Node>,
    seed: u32,
    space: Option<Arc<CellSpace>>,
    revisions: Vec<Option<Vec<u64>>>,
    files: Vec<Option<Digest>>,
    read: PinSet,
    made: Made,
}

impl Slot {
    /// Whether it has these pins. One that nothing read then may have been left without items.
    fn covers(&self, read: PinSet) -> bool {
        let outputs = self.made.outputs.as_deref().unwrap_or_default();
        let is_made = |pin| outputs.get(pin).is_some_and(|items: &Vec<Item>| !items.is_empty());
        let mut pins = 0..self.node.outputs().len();
        pins.all(|pin| !read.contains(pin) || self.read.contains(pin) || is_made(pin))
    }
}

impl Memo {
    /// A step's last result, if its type, seed, params, images and inputs are as they were.
    pub(super) fn recall(
        &self,
        plan: &Plan,
        step: usize,
        seed: u32,
        inputs: &[Vec<Item>],
    ) -> Option<Made> {
        let files = plan.tasks[step].node.file_digests(&plan.files);
        let slots = self.0.lock();
        let slot = slots.get(&plan.path(step))?;
        let fresh = slot.seed == seed
            && slot.space == plan.space
            && slot.files == files
            && slot.revisions == revisions(plan, step, inputs)
            && slot.covers(plan.layout.steps[step].read)
            && same(&slot.node, &plan.tasks[step].node);
        fresh.then(|| slot.made.clone())
    }

    pub(super) fn remember(
        &self,
        plan: &Plan,
        step: usize,
        seed: u32,
        inputs: &[Vec<Item>],
        made: &Made,
    ) {
        let node = Arc::clone(&plan.tasks[step].node);
        let files = node.file_digests(&plan.files);
        let (revisions, read) = (revisions(plan, step, inputs), plan.layout.steps[step].read);
        let slot = Slot {
            node,
            seed,
            space: plan.space.clone(),
            revisions,
            files,
            read,
            made: made.clone(),
        };
        let _replaced = self.0.lock().insert(plan.path(step), slot);
    }

    /// Drops the slots of nodes that are no longer in the graph.
    pub fn forget_removed(&mut self, graph: &Graph) {
        let present: FxHashSet<_> = graph.nodes.iter().map(|node| &node.id).collect();
        self.0.get_mut().retain(|path, _| present.contains(&path[0]));
    }
}

/// A pin without a connection has none. A file's input then reads its own path.
fn revisions(plan: &Plan, step: usize, inputs: &[Vec<Item>]) -> Vec<Option<Vec<u64>>> {
    let pins = inputs.iter().zip(&plan.layout.steps[step].inputs);
    pins.map(|(items, wires)| {
        (!wires.is_empty()).then(|| items.iter().map(Item::revision).collect())
    })
    .collect()
}

fn same(a: &Arc<Node>, b: &Arc<Node>) -> bool {
    let same_kind = match (&a.kind, &b.kind) {
        (Kind::Standard(a), Kind::Standard(b)) => Arc::ptr_eq(a, b),
        (Kind::Wrapper(a, a_body), Kind::Wrapper(b, b_body)) => {
            a == b && Arc::ptr_eq(a_body, b_body)
        }
        _ => false,
    };
    Arc::ptr_eq(a, b) || (same_kind && a.values == b.values)
}
