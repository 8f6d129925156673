//! Changing a graph's shape. Each edit is checked at once, and one that fails changes nothing.

use std::sync::Arc;

use pcg_scheduler::FloatMode;

use super::include::Included;
use super::model::Origin;
use super::named::write;
use super::{Graph, Kind, Loader, Meta, Node, NodePin, Output, Port, Wrapper};
use crate::ceilings::NODES;
use crate::json::{self, Json};
use crate::{Error, Param, Registry, Result};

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
        if let Some(wrapper) = Wrapper::named(type_name) {
            return Err(Error::invalid(match wrapper {
                Wrapper::ApplyRules => "an applyRules needs a body; use add_rules".to_owned(),
                Wrapper::WithNormals => {
                    "a withNormals needs a body; add a subgraph, and use derive_normals".to_owned()
                }
                _ => format!(
                    "a {type_name} needs a body; use add_primitive or add_wrapper, or add_file"
                ),
            }));
        }
        let kind = Kind::Standard(self.registry.shared_type(type_name)?.clone());
        self.push_node(Node::new(id.into(), kind, None))
    }

    /// Adds a wrapper node that runs a registered primitive.
    pub fn add_primitive(&mut self, id: &str, primitive: &str) -> Result<()> {
        let payload = self.registry.primitive(primitive)?.payload.clone();
        let origin = Origin::Primitive { name: primitive.into(), hash: None };
        self.push_node(Node::new(id.into(), Kind::Wrapper(payload.wrapper, payload), Some(origin)))
    }

    /// Adds a wrapper node that runs the graph in a file, relative to the [folder](Self::folder). That
    /// graph's params, `dataInput` nodes and outputs are the wrapper's params, inputs and outputs.
    pub fn add_file(&mut self, id: &str, path: &str) -> Result<()> {
        let included = Included::new(self.files.source());
        let payload = self.loader(&included).include(path, None);
        let payload = payload.map_err(|error| error.within(format_args!("node {id:?}")))?;
        let origin = Origin::File { path: path.into(), given: Vec::new() };
        self.push_node(Node::new(id.into(), Kind::Wrapper(payload.wrapper, payload), Some(origin)))
    }

    /// Adds a wrapper node, given the JSON of its `subgraph` key. The names of its exposed pins
    /// decide whether it is a `subgraph`, a `forEach` or a `repeatUntil`.
    pub fn add_wrapper(&mut self, id: &str, payload: &str) -> Result<()> {
        self.add_payload(id, payload, None)
    }

    /// Adds an `applyRules` node, given the JSON of its `subgraph` key.
    pub fn add_rules(&mut self, id: &str, payload: &str) -> Result<()> {
        self.add_payload(id, payload, Some(Wrapper::ApplyRules))
    }

    fn add_payload(&mut self, id: &str, payload: &str, wrapper: Option<Wrapper>) -> Result<()> {
        let included = Included::new(self.files.source());
        let loader = self.loader(&included);
        let payload = json::read(payload, |json| loader.payload(json, wrapper));
        let payload = payload.map_err(|error| error.within(format_args!("node {id:?}")))?;
        self.push_node(Node::new(id.into(), Kind::Wrapper(payload.wrapper, payload.into()), None))
    }

    /// For a body that is added to it.
    fn loader<'a>(&'a self, included: &'a Included) -> Loader<'a> {
        let loader = Loader::new(&self.registry).in_folder(self.folder(), included);
        Loader { is_on_map: self.map_origin().is_some(), ..loader }
    }

    /// An id for a new node, `<type>_<n>`, that is not in use and was not given out before.
    pub fn fresh_id(&mut self, type_name: &str) -> String {
        let index = Arc::make_mut(&mut self.index);
        let next = index.next_ids.entry(type_name.into()).or_default();
        loop {
            let id = format!("{type_name}_{next}");
            *next += 1;
            if !index.nodes.contains_key(id.as_str()) {
                return id;
            }
        }
    }

    /// Declares a graph param for fields to read by name: a number, or 3 or 4 of them.
    pub fn add_param(&mut self, name: &str, value: impl Into<Param>) -> Result<()> {
        let _mode = FloatMode::standard();
        let value = value.into().json();
        if let Some(x) = value.find_number(|x| !x.is_finite()) {
            return Err(Json::from(x).expected("a finite number"));
        }
        let mut edited = self.clone();
        edited.declare_param(&Json::object([("name", name.into()), ("value", value)]))?;
        for (slot, held) in self.slots().filter(|(_, held)| held.reads(name)) {
            let bound = edited.bound(held.clone());
            let bound =
                bound.map_err(|error| self.nodes[slot.node].blame_param(slot.param, error))?;
            write(&mut edited.nodes, slot, bound);
        }
        *self = Self { edits: self.edits + 1, ..edited };
        Ok(())
    }

    /// Replaces the title, description and tags. It does not count as an edit.
    pub fn set_meta(&mut self, meta: Option<Meta>) {
        self.meta = meta.map(Arc::new);
    }

    /// How many edits have been made since it was loaded or created. A clone starts at the same count.
    pub fn edits(&self) -> u64 {
        self.edits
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

    /// Connects an output to an input.
    ///
    /// An input with several connections receives their items in the order they were made.
    pub fn connect(&mut self, from: NodePin, to: NodePin) -> Result<()> {
        let connection = self.connection(from, to)?;
        if self.index.wiring.would_cycle(connection) {
            return Err(self.refuse_cycle(connection));
        }
        self.push_connection(connection);
        self.edits += 1;
        Ok(())
    }

    /// Declares an output pin as one of the graph's results.
    pub fn add_output(&mut self, name: &str, pin: NodePin) -> Result<()> {
        self.push_output(name, self.output_port(pin)?)
    }

    pub(super) fn push_output(&mut self, name: &str, port: Port) -> Result<()> {
        if !Arc::make_mut(&mut self.index).outputs.insert(name.into()) {
            return Err(Error::invalid(format!("output {name:?} is declared twice")));
        }
        self.outputs.push(Output { name: name.into(), port, is_asset: false });
        self.edits += 1;
        Ok(())
    }
}

impl Node {
    /// The node itself, and those in its body at any depth.
    pub(super) fn expanded(&self) -> usize {
        1 + self.payload().map_or(0, |payload| payload.body.index.expanded)
    }
}
