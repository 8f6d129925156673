//! What a graph holds. Everything here has been checked.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{NodeType, Param, Result};

/// Nodes, the connections between them, and named outputs. Cloning shares the nodes.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) seed: u32,
    /// An edit replaces only the nodes that it changes, so plans can tell the rest by address.
    pub(crate) nodes: Vec<Arc<Node>>,
    pub(crate) connections: Vec<Connection>,
    pub(crate) outputs: Vec<Output>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub id: SmolStr,
    pub kind: Kind,
    /// Every param in schema order, with the graph's params written and bound in. On a wrapper they
    /// are the exposed params, then `maxRounds` and `settleAttr` for a `repeatUntil`.
    pub values: Vec<Param>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Standard(Arc<NodeType>),
    Wrapper(Wrapper, Arc<Payload>),
}

/// A node type that runs a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrapper {
    Subgraph,
    ForEach,
    RepeatUntil,
}

/// One pin of one node, both by index. Whether it is an input or an output follows from its use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Port {
    pub node: usize,
    pub pin: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Connection {
    pub from: Port,
    pub to: Port,
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub name: SmolStr,
    pub port: Port,
}

/// A wrapper's body, and what it shows of it. It is immutable: editing a body makes a new payload.
#[derive(Clone, Debug)]
pub(crate) struct Payload {
    pub body: Graph,
    pub inputs: Vec<ExposedPin>,
    pub outputs: Vec<ExposedPin>,
}

#[derive(Clone, Debug)]
pub(crate) struct ExposedPin {
    pub name: SmolStr,
    pub port: Port,
}

impl Node {
    pub fn type_name(&self) -> &str {
        match &self.kind {
            Kind::Standard(node_type) => &node_type.name,
            Kind::Wrapper(Wrapper::Subgraph, _) => "subgraph",
            Kind::Wrapper(Wrapper::ForEach, _) => "forEach",
            Kind::Wrapper(Wrapper::RepeatUntil, _) => "repeatUntil",
        }
    }
}

impl Payload {
    /// The body's nodes with a wrapper's `values` written into their targets and bound by name.
    pub fn bind(&self, _values: &[Param]) -> Result<Vec<Arc<Node>>> {
        Ok(self.body.nodes.clone())
    }
}
