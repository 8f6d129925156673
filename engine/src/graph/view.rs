//! Reading a graph back.

use pcg_kernels::hash::{combine, string};

use super::{Graph, Meta, Node, Port};
use crate::{Param, ParamSchema, Pin, Registry, Result};

/// A pin of a node, as the node's id and the pin's name.
pub type NodePin<'a> = (&'a str, &'a str);

/// One node of a graph.
#[derive(Clone, Copy, Debug)]
pub struct NodeView<'a> {
    node: &'a Node,
    graph_seed: u32,
}

impl Graph {
    /// The node types and primitives that it may name.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Its title, description and tags, if it has a `meta`.
    pub fn meta(&self) -> Option<&Meta> {
        self.meta.as_deref()
    }

    /// Its nodes, in the order they were added.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeView<'_>> {
        self.nodes.iter().map(|node| NodeView { node, graph_seed: self.seed })
    }

    /// The node with this id. The error lists the valid ones.
    pub fn node(&self, id: &str) -> Result<NodeView<'_>> {
        Ok(NodeView { node: &self.nodes[self.node_index(id)?], graph_seed: self.seed })
    }

    /// Each connection's output and input, in the order they were made.
    pub fn connections(&self) -> impl ExactSizeIterator<Item = (NodePin<'_>, NodePin<'_>)> {
        self.connections.iter().map(|it| (self.output_pin(it.from), self.input_pin(it.to)))
    }

    /// Each declared output's name and pin, in the order they were declared.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = (&str, NodePin<'_>)> {
        self.outputs.iter().map(|output| (output.name.as_str(), self.output_pin(output.port)))
    }

    pub(crate) fn input_pin(&self, port: Port) -> NodePin<'_> {
        let node = &self.nodes[port.node];
        (&node.id, node.inputs()[port.pin].name())
    }

    pub(crate) fn output_pin(&self, port: Port) -> NodePin<'_> {
        let node = &self.nodes[port.node];
        (&node.id, node.outputs()[port.pin].name())
    }
}

impl<'a> NodeView<'a> {
    /// Its id, which no other node of its graph has.
    pub fn id(self) -> &'a str {
        &self.node.id
    }

    /// The name of its type.
    pub fn type_name(self) -> &'a str {
        self.node.type_name()
    }

    /// Its seed, which comes from its graph's seed and its id. A body's nodes are seeded from their
    /// wrapper instead when they cook.
    pub fn seed(self) -> u32 {
        combine(&[self.graph_seed, string(self.id())])
    }

    /// Its input pins.
    pub fn inputs(self) -> &'a [Pin] {
        self.node.inputs()
    }

    /// Its output pins.
    pub fn outputs(self) -> &'a [Pin] {
        self.node.outputs()
    }

    /// Each of its params and the value that it holds, defaults included.
    pub fn params(self) -> impl ExactSizeIterator<Item = (&'a ParamSchema, &'a Param)> {
        self.node.schemas().iter().zip(&self.node.values)
    }

    /// The value of one param. The error lists the valid names.
    pub fn param(self, name: &str) -> Result<&'a Param> {
        Ok(&self.node.values[self.node.param(name).map_err(|error| self.node.blame(error))?])
    }

    /// The name of the primitive that a wrapper runs, if it runs one.
    pub fn primitive(self) -> Option<&'a str> {
        self.node.primitive()
    }

    /// The graph file that a wrapper runs, relative to the outermost graph's [folder](Graph::folder).
    pub fn file(self) -> Option<&'a str> {
        self.node.file()
    }

    /// The note that its author left on it.
    pub fn note(self) -> Option<&'a str> {
        self.node.note.as_deref()
    }

    /// A wrapper's body, as it is written.
    pub fn body(self) -> Option<&'a Graph> {
        self.node.payload().map(|payload| &payload.body)
    }

    /// A wrapper's body as it runs, with this node's values put in.
    pub fn bound_body(self) -> Result<Option<Graph>> {
        let Some(payload) = self.node.payload() else { return Ok(None) };
        let nodes = payload.bind(&self.node.values).map_err(|error| self.node.blame(error))?;
        Ok(Some(Graph { nodes, ..payload.body.clone() }))
    }

    /// The name of each exposed input of a wrapper, and the pin in the body that it feeds.
    pub fn exposed_inputs(self) -> impl Iterator<Item = (&'a str, NodePin<'a>)> {
        self.node.payload().into_iter().flat_map(|payload| {
            payload.inputs.iter().map(|pin| (pin.name.as_str(), payload.body.input_pin(pin.port)))
        })
    }

    /// The name of each exposed output of a wrapper, and the pin in the body that it shows.
    pub fn exposed_outputs(self) -> impl Iterator<Item = (&'a str, NodePin<'a>)> {
        self.node.payload().into_iter().flat_map(|payload| {
            payload.outputs.iter().map(|pin| (pin.name.as_str(), payload.body.output_pin(pin.port)))
        })
    }
}
