//! Changing a graph's shape. Each edit is checked at once, and one that fails changes nothing.

use std::sync::Arc;

use super::{Graph, Kind, Node, Output, Wrapper};
use crate::ceilings::NODES;
use crate::{Error, Registry, Result};

impl Graph {
    /// An empty graph, with the built-in node types and primitives.
    pub fn new(seed: u32) -> Self {
        Registry::builtin().graph(seed)
    }

    /// The seed that every node's own is derived from.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// Replaces the seed, and so every node's.
    pub fn set_seed(&mut self, seed: u32) {
        self.seed = seed;
        self.edits += 1;
    }

    /// Adds a node with default params. Its id must be new, and feeds its seed.
    pub fn add_node(&mut self, id: &str, type_name: &str) -> Result<()> {
        if Wrapper::named(type_name).is_some() {
            return Err(Error::invalid(format!(
                "a {type_name} needs a body; add it as a primitive, or with its payload"
            )));
        }
        let kind = Kind::Standard(self.registry.shared_type(type_name)?.clone());
        self.push_node(Node::new(id.into(), kind, None))
    }

    pub(super) fn push_node(&mut self, node: Node) -> Result<()> {
        if node.id.is_empty() {
            return Err(Error::invalid("a node's id may not be empty"));
        }
        if self.index.nodes.contains_key(&node.id) {
            return Err(node.blame(Error::invalid("another node already has this id")));
        }
        let expanded = self.index.expanded + node.expanded();
        NODES.check(expanded).map_err(|error| node.blame(error))?;
        let index = Arc::make_mut(&mut self.index);
        index.expanded = expanded;
        index.nodes.insert(node.id.clone(), self.nodes.len());
        self.nodes.push(Arc::new(node));
        self.edits += 1;
        Ok(())
    }

    /// Connects an output to an input, each given as a node's id and a pin's name.
    ///
    /// An input with several connections receives their items in the order they were made.
    pub fn connect(&mut self, from: (&str, &str), to: (&str, &str)) -> Result<()> {
        let connection = self.connection(from, to)?;
        if self.index.wiring.would_cycle(connection) {
            return Err(self.refuse_cycle(connection));
        }
        self.push_connection(connection);
        self.edits += 1;
        Ok(())
    }

    /// Declares an output pin, given as a node's id and the pin's name, as one of the graph's results.
    pub fn add_output(&mut self, name: &str, pin: (&str, &str)) -> Result<()> {
        let port = self.output_port(pin)?;
        if !Arc::make_mut(&mut self.index).outputs.insert(name.into()) {
            return Err(Error::invalid(format!("output {name:?} is declared twice")));
        }
        self.outputs.push(Output { name: name.into(), port });
        self.edits += 1;
        Ok(())
    }
}

impl Node {
    /// The node itself, and those in its body at any depth.
    fn expanded(&self) -> usize {
        1 + self.payload().map_or(0, |payload| payload.body.index.expanded)
    }
}
