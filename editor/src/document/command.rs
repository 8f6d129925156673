//! Everything that can be done to a document.
//!
//! An output pin that an edit leaves without a wire becomes an output named `node.pin`, and stops
//! being one when it is wired. An output under any other name was chosen, and stays.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use pcg_engine::glam::Vec2;
use pcg_engine::{Graph, NodePin, Param, Scope};

use super::{Positions, knobs, paths};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    pub node: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wire {
    pub from: Pin,
    pub to: Pin,
}

/// What a new node is made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Template {
    Type(String),
    Primitive(String),
    /// Another graph's file, as a wrapper's body.
    File(PathBuf),
}

#[derive(Clone, Debug)]
pub enum Command {
    Add {
        template: Template,
        at: Vec2,
    },
    Remove(Vec<String>),
    Connect(Wire),
    Cut(Wire),
    /// Gives each address the same value.
    Set {
        addresses: Vec<String>,
        value: Param,
    },
    /// Sets a value as it was typed. An expression is saved in that spelling.
    SetText {
        address: String,
        text: String,
    },
    /// An empty note is none.
    SetNote {
        node: String,
        note: String,
    },
    /// Makes a param name a file, from the graph's folder.
    SetPath {
        address: String,
        file: PathBuf,
    },
    Declare {
        pin: Pin,
        name: String,
    },
    /// Whether an output is the mesh of the asset that it is named after.
    SetAsset {
        output: String,
        is_asset: bool,
    },
    Rename {
        output: String,
        name: String,
    },
    Undeclare(String),
    Move {
        nodes: Vec<String>,
        by: Vec2,
    },
    Arrange,
    ResetKnobs,
}

impl Command {
    pub(super) fn apply(
        &self,
        graph: &mut Graph,
        positions: &mut Positions,
        loaded: &Graph,
    ) -> Result<()> {
        match self {
            Self::Add { template, at } => positions.set(&add(graph, template)?, at.round()),
            Self::Remove(nodes) => {
                remove(graph, nodes)?;
                positions.fit(graph);
            }
            Self::Connect(Wire { from, to }) => {
                graph.connect(from.as_pair(), to.as_pair())?;
                let name = from.to_string();
                if graph.outputs().any(|output| output == (&name, from.as_pair())) {
                    graph.remove_output(&name)?;
                }
            }
            Self::Cut(Wire { from, to }) => {
                graph.disconnect(from.as_pair(), to.as_pair())?;
                declare_if_loose(graph, from)?;
            }
            Self::Set { addresses, value } => {
                for address in addresses {
                    if graph.get(address)? != *value {
                        graph.set(address, value.clone())?;
                    }
                }
            }
            Self::SetText { address, text } => set_text(graph, address, text)?,
            Self::SetNote { node, note } => {
                graph.set_note(node, Some(note.as_str()).filter(|it| !it.is_empty()))?
            }
            Self::SetPath { address, file } => graph.set(address, paths::relative(graph, file)?)?,
            Self::Declare { pin, name } => graph.add_output(name, pin.as_pair())?,
            Self::SetAsset { output, is_asset } => graph.set_asset_output(output, *is_asset)?,
            Self::Rename { output, name } => rename(graph, output, name)?,
            Self::Undeclare(output) => graph.remove_output(output)?,
            Self::Move { nodes, by } => {
                nodes.iter().for_each(|node| positions.set(node, positions.of(node) + *by));
            }
            Self::Arrange => *positions = Positions::arranged(graph),
            Self::ResetKnobs => knobs::reset(loaded, graph)?,
        }
        Ok(())
    }

    /// Commands in a row that have the same gesture are undone together.
    pub(super) fn gesture(&self) -> Option<String> {
        match self {
            Self::Set { addresses, .. } => Some(format!("set {}", addresses.first()?)),
            Self::SetText { address, .. } => Some(format!("set {address}")),
            Self::SetNote { node, .. } => Some(format!("note {node}")),
            Self::Move { .. } => Some("move".to_owned()),
            _ => None,
        }
    }
}

fn set_text(graph: &mut Graph, address: &str, text: &str) -> pcg_engine::Result<()> {
    let takes_field = graph.addresses().iter().any(|it| {
        it.key == address && matches!(it.scope, Scope::Node { .. }) && it.schema.accepts_field()
    });
    // `Graph::set_text` would save an expression in its JSON form.
    if takes_field { graph.set(address, text) } else { graph.set_text(address, text) }
}

/// Returns the new node's id.
fn add(graph: &mut Graph, template: &Template) -> Result<String> {
    let id = graph.fresh_id(&match template {
        Template::Type(name) | Template::Primitive(name) => {
            name.rsplit('/').next().unwrap_or(name).into()
        }
        Template::File(file) => file.file_stem().unwrap_or_default().to_string_lossy(),
    });
    match template {
        Template::Type(name) => graph.add_node(&id, name)?,
        Template::Primitive(name) => graph.add_primitive(&id, name)?,
        Template::File(file) => graph.add_file(&id, &paths::relative(graph, file)?)?,
    }
    let pins: Vec<_> =
        graph.node(&id)?.outputs().iter().map(|pin| Pin::from((&*id, pin.name()))).collect();
    pins.iter().try_for_each(|pin| declare_if_loose(graph, pin))?;
    Ok(id)
}

fn remove(graph: &mut Graph, nodes: &[String]) -> Result<()> {
    let goes = |(node, _): NodePin| nodes.iter().any(|it| it == node);
    let feeds = graph.connections().filter(|&(from, to)| goes(to) && !goes(from));
    let feeds: Vec<_> = feeds.map(|(from, _)| Pin::from(from)).collect();
    nodes.iter().try_for_each(|node| graph.remove_node(node))?;
    feeds.iter().try_for_each(|pin| declare_if_loose(graph, pin))
}

fn declare_if_loose(graph: &mut Graph, pin: &Pin) -> Result<()> {
    let name = pin.to_string();
    let is_used = graph.connections().any(|(from, _)| from == pin.as_pair())
        || graph.outputs().any(|(known, from)| known == name || from == pin.as_pair());
    if !is_used {
        graph.add_output(&name, pin.as_pair())?;
    }
    Ok(())
}

/// Outputs keep their order, since it shows in files and in the digest.
fn rename(graph: &mut Graph, output: &str, name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), "an output needs a name");
    let later = graph.outputs().skip_while(|&(known, _)| known != output);
    let later: Vec<_> = later.map(|(known, pin)| (known.to_owned(), Pin::from(pin))).collect();
    let assets: Vec<_> = graph.asset_outputs().map(str::to_owned).collect();
    later.iter().try_for_each(|(known, _)| graph.remove_output(known))?;
    for (known, pin) in &later {
        let name = if known == output { name } else { known };
        graph.add_output(name, pin.as_pair())?;
        if assets.contains(known) {
            graph.set_asset_output(name, true)?;
        }
    }
    Ok(())
}

impl Pin {
    pub fn as_pair(&self) -> NodePin<'_> {
        (&self.node, &self.name)
    }
}

impl From<NodePin<'_>> for Pin {
    fn from((node, name): NodePin) -> Self {
        Self { node: node.to_owned(), name: name.to_owned() }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.node, self.name)
    }
}
