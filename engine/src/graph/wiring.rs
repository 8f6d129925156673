//! The rules of connections: matching kinds, one to a single input, and no cycles.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Connection, Graph, Port};
use crate::{Error, PinKind, Result};

/// The connections, arranged for checking a new one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wiring {
    consumers: FxHashMap<usize, Vec<usize>>,
    fed_nodes: FxHashSet<usize>,
    fed_inputs: FxHashSet<Port>,
}

impl Wiring {
    pub fn of(connections: &[Connection]) -> Self {
        let mut wiring = Self::default();
        connections.iter().for_each(|&connection| wiring.add(connection));
        wiring
    }

    fn add(&mut self, Connection { from, to }: Connection) {
        self.consumers.entry(from.node).or_default().push(to.node);
        self.fed_nodes.insert(to.node);
        self.fed_inputs.insert(to);
    }

    pub fn is_fed(&self, input: Port) -> bool {
        self.fed_inputs.contains(&input)
    }

    pub fn consumers(&self, node: usize) -> &[usize] {
        self.consumers.get(&node).map_or(&[], Vec::as_slice)
    }

    /// It takes no search to extend a chain at either end.
    pub fn would_cycle(&self, Connection { from, to }: Connection) -> bool {
        if !self.fed_nodes.contains(&from.node) {
            return from.node == to.node;
        }
        let (mut seen, mut pending) = (FxHashSet::default(), vec![to.node]);
        while let Some(node) = pending.pop() {
            if node == from.node {
                return true;
            }
            pending.extend(self.consumers(node).iter().filter(|&&next| seen.insert(next)));
        }
        false
    }
}

impl Graph {
    /// Checks all but cycles, which a load looks for once.
    pub(super) fn connection(&self, from: (&str, &str), to: (&str, &str)) -> Result<Connection> {
        let connection = Connection { from: self.output_port(from)?, to: self.input_port(to)? };
        let output = &self.nodes[connection.from.node].outputs()[connection.from.pin];
        let input = &self.nodes[connection.to.node].inputs()[connection.to.pin];
        if output.kind != input.kind && ![output.kind, input.kind].contains(&PinKind::Any) {
            let (gives, takes) = (output.kind.name(), input.kind.name());
            let why = format!("the output gives {gives}, but the input takes {takes}");
            return Err(self.refuse_connection(connection, &why));
        }
        if !input.multi && self.index.wiring.is_fed(connection.to) {
            return Err(
                self.refuse_connection(connection, "the input already has its one connection")
            );
        }
        Ok(connection)
    }

    pub(super) fn push_connection(&mut self, connection: Connection) {
        Arc::make_mut(&mut self.index).wiring.add(connection);
        self.connections.push(connection);
    }

    pub(super) fn refuse_cycle(&self, connection: Connection) -> Error {
        self.refuse_connection(connection, "it would close a cycle")
    }

    fn refuse_connection(&self, Connection { from, to }: Connection, why: &str) -> Error {
        let (source, target) = (&self.nodes[from.node], &self.nodes[to.node]);
        let (output, input) = (&source.outputs()[from.pin].name, &target.inputs()[to.pin].name);
        let message =
            format!("cannot connect {}.{output} to {}.{input}: {why}", source.id, target.id);
        target.blame(Error::invalid(message))
    }

    /// The place of the first connection that closes a cycle.
    pub(super) fn first_cycle(&self) -> Option<usize> {
        let is_acyclic = |connections| is_acyclic(self.nodes.len(), connections);
        (!is_acyclic(&self.connections)).then(|| {
            let places: Vec<usize> = (0..self.connections.len()).collect();
            places.partition_point(|&last| is_acyclic(&self.connections[..=last]))
        })
    }
}

fn is_acyclic(nodes: usize, connections: &[Connection]) -> bool {
    if connections.iter().all(|connection| connection.from.node < connection.to.node) {
        return true;
    }
    let (wiring, mut waiting) = (Wiring::of(connections), vec![0_usize; nodes]);
    connections.iter().for_each(|connection| waiting[connection.to.node] += 1);
    let mut ready: Vec<usize> = (0..nodes).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &consumer in wiring.consumers(node) {
            waiting[consumer] -= 1;
            ready.extend((waiting[consumer] == 0).then_some(consumer));
        }
    }
    waiting.iter().all(|&inputs| inputs == 0)
}
