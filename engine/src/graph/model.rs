//! What a graph holds. Everything here has been checked.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Meta;
use super::named::{ExposedParam, GraphParam};
use super::wiring::Wiring;
use crate::named_files::NamedFiles;
use crate::{Error, NodeType, Param, ParamSchema, Pin, Registry, Result};

/// Nodes, the connections between them, and named outputs. Cloning shares the nodes.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) seed: u32,
    /// An edit replaces only the nodes that it changes, so plans can tell the rest by address.
    pub(crate) nodes: Vec<Arc<Node>>,
    pub(crate) connections: Vec<Connection>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) registry: Registry,
    pub(crate) meta: Option<Arc<Meta>>,
    pub(crate) params: Arc<IndexMap<SmolStr, GraphParam>>,
    /// The value of each of `params`. They are apart so that setting one copies no declaration.
    pub(crate) param_values: Arc<Vec<Param>>,
    pub(crate) index: Arc<Index>,
    pub(crate) files: Arc<NamedFiles>,
    /// If it is the graph of a level in cell space.
    pub(crate) space: Option<Arc<super::CellSpace>>,
    /// If it is the graph of a level that looks past a reach.
    pub(crate) short_reaches: Arc<[super::ShortReach]>,
    pub(crate) edits: u64,
}

/// What checking an edit needs to know without a search. Clones share it until their shape changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub nodes: FxHashMap<SmolStr, usize>,
    pub outputs: rustc_hash::FxHashSet<SmolStr>,
    pub wiring: Wiring,
    /// The number of nodes, with those of every body.
    pub expanded: usize,
    /// The next number to try in an automatic id, by type.
    pub next_ids: FxHashMap<SmolStr, u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub id: SmolStr,
    pub kind: Kind,
    /// Every param in schema order, with the graph's params written and bound in. On a wrapper they
    /// are the exposed params, then its own.
    pub values: Vec<Param>,
    /// How a wrapper named its payload, unless it was written out.
    pub origin: Option<Origin>,
    pub note: Option<SmolStr>,
    /// On a `dataInput`: a world binds it, so having no items is no mistake.
    pub is_fed: bool,
}

/// A wrapper's `ref`.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Primitive {
        name: SmolStr,
        hash: Option<SmolStr>,
    },
    File {
        path: SmolStr,
        /// The params that the document gave. The others follow the file, and so are not saved.
        given: Vec<usize>,
    },
}

/// One param of one node, both by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub node: usize,
    pub param: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Standard(Arc<NodeType>),
    Wrapper(Wrapper, Arc<Payload>),
}

/// A node type that runs a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrapper {
    Subgraph,
    ForEach,
    RepeatUntil,
    ApplyRules,
    WithNormals,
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

#[derive(Clone)]
pub(crate) struct Output {
    pub name: SmolStr,
    pub port: Port,
    /// Its geometry is the mesh of the asset whose id is its name.
    pub is_asset: bool,
}

/// Fingerprints hold this text, so only an asset has a role in it.
impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Output");
        output.field("name", &self.name).field("port", &self.port);
        if self.is_asset {
            output.field("role", &"asset");
        }
        output.finish()
    }
}

/// A wrapper's body, and what it shows of it. It is immutable: editing a body makes a new payload.
#[derive(Clone, Debug)]
pub(crate) struct Payload {
    pub body: Graph,
    pub inputs: Vec<ExposedPin>,
    pub outputs: Vec<ExposedPin>,
    pub params: IndexMap<SmolStr, ExposedParam>,
    /// The body's slots whose fields read an exposed param.
    pub readers: Vec<Slot>,
    /// The one wrapper that its pin names allow.
    pub wrapper: Wrapper,
    /// The wrapper node's own pins and params.
    pub input_pins: Vec<Pin>,
    pub output_pins: Vec<Pin>,
    pub schemas: Vec<ParamSchema>,
    /// The levels of wrappers here, its own included.
    pub depth: usize,
    /// Whether a node in it, at any depth, has a path.
    pub names_files: bool,
    /// Its outputs were led elsewhere by [`Graph::probe`].
    pub is_probed: bool,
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
            Kind::Wrapper(wrapper, _) => wrapper.name(),
        }
    }

    pub fn payload(&self) -> Option<&Arc<Payload>> {
        if let Kind::Wrapper(_, payload) = &self.kind { Some(payload) } else { None }
    }

    pub fn inputs(&self) -> &[Pin] {
        match &self.kind {
            Kind::Standard(node_type) => &node_type.inputs,
            Kind::Wrapper(_, payload) => &payload.input_pins,
        }
    }

    pub fn outputs(&self) -> &[Pin] {
        match &self.kind {
            Kind::Standard(node_type) => &node_type.outputs,
            Kind::Wrapper(_, payload) => &payload.output_pins,
        }
    }

    pub fn schemas(&self) -> &[ParamSchema] {
        match &self.kind {
            Kind::Standard(node_type) => &node_type.params,
            Kind::Wrapper(_, payload) => &payload.schemas,
        }
    }

    /// A node with every param at its default.
    pub(super) fn new(id: SmolStr, kind: Kind, origin: Option<Origin>) -> Self {
        let mut node = Self { id, kind, values: Vec::new(), origin, note: None, is_fed: false };
        node.values = node.schemas().iter().map(|schema| schema.default.clone()).collect();
        node
    }

    /// The place of a param among `values`.
    pub fn param(&self, name: &str) -> Result<usize> {
        crate::param::refuse_former_param(self.type_name(), name)?;
        place_of("param", name, self.schemas().iter().map(ParamSchema::name))
    }

    /// The file that is a wrapper's body.
    pub fn file(&self) -> Option<&str> {
        if let Some(Origin::File { path, .. }) = &self.origin { Some(path) } else { None }
    }

    /// Whether it runs a file, and leaves this param to that file's default.
    pub fn follows_its_file(&self, param: usize) -> bool {
        matches!(&self.origin, Some(Origin::File { given, .. }) if !given.contains(&param))
            && self.values[param] == self.schemas()[param].default
    }

    /// What a message says that it is: its type, and the file of its body.
    pub fn label(&self) -> String {
        let file = self.file().map(|file| format!(" {file}")).unwrap_or_default();
        format!("{}{file}", self.type_name())
    }

    /// The name of the primitive that is its body.
    pub fn primitive(&self) -> Option<&str> {
        if let Some(Origin::Primitive { name, .. }) = &self.origin { Some(name) } else { None }
    }

    /// Names this node as the one at fault.
    pub fn blame(&self, error: Error) -> Error {
        error.in_node(&self.id, &self.label())
    }

    pub fn blame_param(&self, param: usize, error: Error) -> Error {
        self.blame(error.within(format_args!("param {:?}", self.schemas()[param].name)))
    }
}

impl Graph {
    /// The place of a node among `nodes`.
    pub(crate) fn node_index(&self, id: &str) -> Result<usize> {
        let ids = self.nodes.iter().map(|node| &node.id);
        self.index.nodes.get(id).copied().ok_or_else(|| Error::unknown("node", id, ids))
    }

    pub(crate) fn input_port(&self, (id, pin): (&str, &str)) -> Result<Port> {
        self.port(id, pin, "input pin", Node::inputs)
    }

    pub(crate) fn output_port(&self, (id, pin): (&str, &str)) -> Result<Port> {
        self.port(id, pin, "output pin", Node::outputs)
    }

    fn port(&self, id: &str, pin: &str, what: &str, pins: fn(&Node) -> &[Pin]) -> Result<Port> {
        let node = self.node_index(id)?;
        let pin = place_of(what, pin, pins(&self.nodes[node]).iter().map(|pin| &*pin.name));
        Ok(Port { node, pin: pin.map_err(|error| self.nodes[node].blame(error))? })
    }

    pub(crate) fn slot(&self, id: &str, param: &str) -> Result<Slot> {
        let node = self.node_index(id)?;
        let param = self.nodes[node].param(param).map_err(|error| self.nodes[node].blame(error))?;
        Ok(Slot { node, param })
    }

    pub(crate) fn value_at(&self, slot: Slot) -> &Param {
        &self.nodes[slot.node].values[slot.param]
    }

    pub(crate) fn schema_at(&self, slot: Slot) -> &ParamSchema {
        &self.nodes[slot.node].schemas()[slot.param]
    }

    /// A slot's address, `node.param`.
    pub(crate) fn address_of(&self, slot: Slot) -> String {
        format!("{}.{}", self.nodes[slot.node].id, self.schema_at(slot).name)
    }

    /// Every slot and its value, in node order and then schema order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, &Param)> {
        self.nodes.iter().enumerate().flat_map(|(node, it)| {
            it.values.iter().enumerate().map(move |(param, value)| (Slot { node, param }, value))
        })
    }
}

fn place_of<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    names.clone().position(|it| it == name).ok_or_else(|| Error::unknown(what, name, names))
}
