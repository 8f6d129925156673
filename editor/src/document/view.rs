//! The part of a document that is on the canvas.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use pcg_engine::glam::Vec2;
use pcg_engine::{Address, Category, Graph, NodeView, Param, PinKind, Scope};
use serde_json::Value;

use super::arrange::{MOST_BELOW_SCENE, node_size};
use super::paths::{folder_of, real};
use super::sheet::{INPUT, Sheet, Source, text};
use super::{Files, Pin};
use crate::json::{self, items, members};

/// The way to a sheet: a world's level, and then the wrappers that were entered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub level: Option<usize>,
    pub trail: Vec<String>,
}

#[derive(Clone)]
pub struct View {
    pub source: Source,
    pub sheet: Sheet,
    /// The sheet as the engine read it. A body has no params or outputs here.
    pub graph: Graph,
    pub nodes: Arc<[Node]>,
    pub addresses: Arc<[Address]>,
    /// Whether it is a primitive's body, which an edit turns into its wrapper's own.
    pub is_primitive: bool,
}

/// What the canvas needs of a node, or of a body's input.
#[derive(Clone, Debug)]
pub struct Node {
    pub id: String,
    /// Its type, primitive or file.
    pub kind: String,
    pub category: Category,
    pub inputs: Vec<Socket>,
    pub outputs: Vec<Socket>,
    pub note: Option<String>,
    /// The file that it reads.
    pub path: Option<String>,
    pub is_wrapper: bool,
}

#[derive(Clone, Debug)]
pub struct Socket {
    pub pin: Pin,
    pub kind: PinKind,
    pub is_multi: bool,
    pub is_required: bool,
}

impl View {
    /// Enters some wrappers, from a graph that was read from a file.
    pub(super) fn open(
        files: &mut Files,
        (mut graph, file): (Graph, PathBuf),
        trail: &[String],
    ) -> Result<Self> {
        let (mut source, mut is_primitive) = (Source { file, bodies: Vec::new() }, false);
        for id in trail {
            let node = graph.node(id)?;
            is_primitive = node.primitive().is_some() || is_primitive && node.file().is_none();
            graph = match node.file() {
                Some(name) => {
                    let file = real(&folder_of(&source.file).join(name));
                    source = Source { file, bodies: Vec::new() };
                    files.graph(&source.file)?
                }
                None => {
                    source.bodies.push(id.clone());
                    node.body().with_context(|| format!("node {id:?} has no body"))?.clone()
                }
            };
        }
        let mut sheet = Sheet::load(files, &source)?;
        let mut nodes: Vec<_> = graph.nodes().map(|node| Node::of(node, &graph)).collect();
        for wire in sheet.wires.iter().filter(|it| it.from.input_name().is_some()) {
            let mut inputs = nodes.iter().flat_map(|node| &node.inputs);
            let kind = inputs.find(|it| it.pin == wire.to).map_or(PinKind::Any, |it| it.kind);
            nodes.push(Node::input(&wire.from, kind));
        }
        sheet.layout.fit(&nodes, &sheet.wires);
        let mut addresses = graph.addresses();
        for address in addresses.iter_mut().filter(|_| sheet.is_body) {
            if let Scope::Node { node, param, driver, .. } = &mut address.scope {
                let is_it = |target: &Value| target["node"] == **node && target["param"] == **param;
                let exposed =
                    sheet.params.iter().find(|it| items(&it["targets"]).iter().any(is_it));
                *driver = exposed.map(|it| text(&it["name"]).to_owned());
            }
        }
        let (nodes, addresses) = (nodes.into(), addresses.into());
        Ok(Self { source, sheet, graph, nodes, addresses, is_primitive })
    }

    pub fn node(&self, id: &str) -> Result<&Node> {
        self.nodes.iter().find(|it| it.id == id).with_context(|| format!("there is no node {id:?}"))
    }

    pub fn input(&self, pin: &Pin) -> Result<&Socket> {
        let found = self.node(&pin.node)?.inputs.iter().find(|it| it.pin == *pin);
        found.with_context(|| format!("there is no input {pin}"))
    }

    pub fn output(&self, pin: &Pin) -> Result<&Socket> {
        let found = self.node(&pin.node)?.outputs.iter().find(|it| it.pin == *pin);
        found.with_context(|| format!("there is no output {pin}"))
    }

    /// Whether it needs the whole window to be read.
    pub fn is_large(&self) -> bool {
        self.nodes.len() > MOST_BELOW_SCENE
    }

    /// What a node is shown as.
    pub fn title<'a>(&'a self, id: &'a str) -> &'a str {
        self.sheet.layout.labels.get(id).map_or(id.strip_prefix(INPUT).unwrap_or(id), |it| it)
    }

    /// The names that its fields can read as `$name`, but for a world's.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sheet.params.iter().map(|it| text(&it["name"]))
    }

    /// The names that some nodes' fields read.
    pub(super) fn names_read(&self, by: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let values = self.graph.nodes().filter(|it| by(it.id())).flat_map(NodeView::params);
        let fields = values.filter_map(|(_, value)| match value {
            Param::Field(field) => json::parse_checked(field.to_json().as_bytes()).ok(),
            _ => None,
        });
        let (fields, mut names) = (Vec::from_iter(fields), BTreeSet::new());
        let mut waiting = Vec::from_iter(&fields);
        while let Some(term) = waiting.pop() {
            if term["fn"] == "param" && term.get("value").is_none() {
                names.insert(text(&term["name"]).to_owned());
            }
            waiting.extend(members(term).map(|(_, it)| it).chain(items(term)));
        }
        names
    }
}

impl Node {
    fn of(node: NodeView, graph: &Graph) -> Self {
        let sockets = |pins: &[pcg_engine::Pin]| {
            let socket = |pin: &pcg_engine::Pin| Socket {
                pin: (node.id(), pin.name()).into(),
                kind: pin.kind(),
                is_multi: pin.is_multi(),
                is_required: pin.is_required(),
            };
            pins.iter().map(socket).collect()
        };
        let file_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let path = node.params().find_map(|(schema, value)| match value {
            Param::Text(path) if schema.is_path() && !path.is_empty() => Some(file_name(path)),
            _ => None,
        });
        let node_type = graph.registry().node_type(node.type_name());
        let kind = node.primitive().unwrap_or(node.type_name());
        Self {
            id: node.id().to_owned(),
            kind: node.file().map_or_else(|| kind.to_owned(), file_name),
            category: node_type.map_or(Category::Composite, |it| it.category()),
            inputs: sockets(node.inputs()),
            outputs: sockets(node.outputs()),
            note: node.note().map(str::to_owned),
            path,
            is_wrapper: node.body().is_some(),
        }
    }

    fn input(pin: &Pin, kind: PinKind) -> Self {
        Self {
            id: pin.node.clone(),
            kind: "input".to_owned(),
            category: Category::Io,
            inputs: Vec::new(),
            outputs: vec![Socket { pin: pin.clone(), kind, is_multi: false, is_required: false }],
            note: None,
            path: None,
            is_wrapper: false,
        }
    }

    pub fn size(&self) -> Vec2 {
        node_size(self.inputs.len().max(self.outputs.len()))
    }
}

impl Socket {
    pub fn fits(&self, other: &Self) -> bool {
        kinds_fit(self.kind, other.kind)
    }
}

pub fn kinds_fit(a: PinKind, b: PinKind) -> bool {
    a == b || [a, b].contains(&PinKind::Any)
}
