//! One canvas of nodes, taken out of its file's JSON to be edited: a graph, or a body written out in one.
//!
//! Only what an edit changes is written back, so the rest stays as its author spelt it. The inputs of
//! a body are shown as nodes, as those of a graph file are.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pcg_engine::{NodePin, Registry};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::Drawn;
use super::{Files, Layout};
use crate::json::{self, items, items_mut, put};

/// How the id of a body's input starts. The engine keeps such ids from nodes.
pub(super) const INPUT: &str = "__in_";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct Pin {
    pub node: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wire {
    pub from: Pin,
    pub to: Pin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub name: String,
    pub pin: Pin,
    pub is_asset: bool,
}

/// Where a sheet is written: a graph file, and the wrappers in it that lead to a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub file: PathBuf,
    pub bodies: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet {
    pub(super) seed: Value,
    pub(super) nodes: Vec<Value>,
    pub wires: Vec<Wire>,
    pub outputs: Vec<Output>,
    /// A graph's params, or those that a body's wrapper exposes.
    pub(super) params: Vec<Value>,
    pub is_body: bool,
    pub layout: Layout,
}

impl Sheet {
    pub(super) fn load(files: &mut Files, source: &Source) -> Result<Self> {
        let mut document = files.json(&source.file)?;
        let mut sheet = Self::read(holder(&mut document, &source.bodies)?)?;
        sheet.layout = Layout::of(files, source);
        if let Some(Drawn { connections, outputs }) = sheet.layout.drawn.take() {
            let drawn = Self { wires: connections, outputs, ..sheet.clone() };
            // Another program may have rewired the graph since.
            if drawn.running() == (sheet.wires.clone(), sheet.outputs.clone()) {
                return Ok(drawn);
            }
        }
        sheet.layout.bypassed.clear();
        Ok(sheet)
    }

    /// `holder` is a graph, or a wrapper's payload.
    pub(super) fn read(holder: &Value) -> Result<Self> {
        let is_body = holder.get("graph").is_some();
        let graph = if is_body { &holder["graph"] } else { holder };
        let pin =
            |it: &Value| (text(&it[if is_body { "node" } else { "id" }]), text(&it["pin"])).into();
        let inputs = items(&holder["inputs"]).iter();
        let inputs = inputs.map(|it| Ok(Wire { from: Pin::input(text(&it["name"])), to: pin(it) }));
        let output = |it: &Value| Output {
            name: text(&it["name"]).to_owned(),
            pin: pin(it),
            is_asset: it["role"] == "asset",
        };
        let wires = items(&graph["connections"]).iter().map(Wire::deserialize);
        Ok(Self {
            seed: graph["seed"].clone(),
            nodes: items(&graph["nodes"]).to_vec(),
            wires: inputs.chain(wires).collect::<Result<_, _>>()?,
            outputs: items(&holder["outputs"]).iter().map(output).collect(),
            params: items(&holder["params"]).to_vec(),
            is_body,
            layout: Layout::default(),
        })
    }

    /// Writes it to its graph's file and its layout's, where they differ from `before`.
    pub(super) fn store(&self, files: &mut Files, source: &Source, before: &Self) -> Result<()> {
        let is_same = (&self.seed, &self.nodes, &self.params)
            == (&before.seed, &before.nodes, &before.params);
        if !is_same || self.running() != before.running() {
            let mut document = files.json(&source.file)?;
            self.write(holder(&mut document, &source.bodies)?)?;
            files.write_json(&source.file, &document)?;
        }
        let is_rewired = (&self.wires, &self.outputs) != (&before.wires, &before.outputs);
        if self.layout == before.layout && !is_rewired && self.nodes.len() == before.nodes.len() {
            return Ok(());
        }
        self.stored_layout().store(files, source)
    }

    pub(super) fn stored_layout(&self) -> Layout {
        let drawn = || Drawn { connections: self.wires.clone(), outputs: self.outputs.clone() };
        Layout { drawn: (!self.layout.bypassed.is_empty()).then(drawn), ..self.layout.clone() }
    }

    /// As a graph file, or a payload, of its own.
    pub(super) fn to_json(&self) -> Result<Value> {
        let graph = json!({ "formatVersion": 1, "seed": 1 });
        let mut holder = if self.is_body { json!({ "graph": graph }) } else { graph };
        self.write(&mut holder).map(|()| holder)
    }

    fn write(&self, holder: &mut Value) -> Result<()> {
        let (wires, outputs) = self.running();
        let (inputs, wires): (Vec<_>, Vec<_>) =
            wires.into_iter().partition(|it| it.from.input_name().is_some());
        let mut names = HashSet::new();
        for name in inputs.iter().filter_map(|it| it.from.input_name()) {
            ensure!(
                names.insert(name),
                "the input {name:?} can feed only one pin; expose another input, or collapse into a file"
            );
        }
        let exposed =
            |name: &str, pin: &Pin| json!({ "name": name, "node": pin.node, "pin": pin.name });
        let output = |Output { name, pin, is_asset }: &Output| {
            ensure!(pin.input_name().is_none(), "the output {name:?} needs a node to come from");
            Ok(match (self.is_body, is_asset) {
                (true, _) => exposed(name, pin),
                (_, false) => json!({ "id": pin.node, "pin": pin.name, "name": name }),
                _ => json!({ "id": pin.node, "pin": pin.name, "name": name, "role": "asset" }),
            })
        };
        let params = Some(self.params.clone().into()).filter(|_| !self.params.is_empty());
        match (holder.as_object_mut().filter(|it| !it.contains_key("params")), params) {
            (Some(graph), Some(params)) if !self.is_body => {
                let place = graph.keys().position(|key| key == "nodes").unwrap_or(graph.len());
                graph.shift_insert(place, "params".to_owned(), params);
            }
            (_, params) => put(holder, &["params"], params),
        }
        let graph = if self.is_body { &mut holder["graph"] } else { &mut *holder };
        if !self.seed.is_null() {
            graph["seed"] = self.seed.clone();
        }
        graph["nodes"] = self.nodes.clone().into();
        graph["connections"] = json::of(wires);
        if self.is_body {
            // A body may declare outputs of its own, which nothing reads.
            put(graph, &["outputs"], None);
            let inputs =
                inputs.iter().filter_map(|it| Some(exposed(it.from.input_name()?, &it.to)));
            holder["inputs"] = inputs.collect();
        }
        holder["outputs"] = outputs.iter().map(output).collect::<Result<_>>()?;
        Ok(())
    }

    /// Its wires and outputs as the engine gets them: led round the nodes that are bypassed, and with
    /// a body's inputs first.
    fn running(&self) -> (Vec<Wire>, Vec<Output>) {
        let wires = self.wires.iter().filter(|it| !self.layout.bypassed.contains_key(&it.to.node));
        let wire = |it: &Wire| Some(Wire { from: self.giver(&it.from)?, to: it.to.clone() });
        let output = |it: &Output| Some(Output { pin: self.giver(&it.pin)?, ..it.clone() });
        let mut wires: Vec<_> = wires.filter_map(wire).collect();
        wires.sort_by_key(|it| it.from.input_name().is_none());
        (wires, self.outputs.iter().filter_map(output).collect())
    }

    /// The pin that really gives what an output pin is drawn as giving.
    pub fn giver(&self, pin: &Pin) -> Option<Pin> {
        let mut pin = pin;
        for _ in 0..=self.layout.bypassed.len() {
            match self.layout.bypassed.get(&pin.node) {
                Some(input) => pin = self.feeder(&(&*pin.node, &**input).into())?,
                None => return Some(pin.clone()),
            }
        }
        None
    }

    /// The first output that is wired to an input.
    pub fn feeder(&self, input: &Pin) -> Option<&Pin> {
        self.wires.iter().find(|it| it.to == *input).map(|it| &it.from)
    }

    pub fn is_read(&self, pin: &Pin) -> bool {
        self.wires.iter().any(|it| it.from == *pin)
    }

    /// Whether an output is there only because nothing reads its pin.
    pub fn is_passing(&self, output: &Output) -> bool {
        output.name == output.pin.to_string() && !output.is_asset && !self.is_read(&output.pin)
    }

    /// A node, and all that feed it through any number of others.
    pub(super) fn upstream<'a>(&'a self, node: &'a str) -> HashSet<&'a str> {
        let (mut found, mut waiting) = (HashSet::from([node]), vec![node]);
        while let Some(next) = waiting.pop() {
            let feeders =
                self.wires.iter().filter(|it| it.to.node == next).map(|it| &*it.from.node);
            waiting.extend(feeders.filter(|it| found.insert(it)));
        }
        found
    }

    /// Those of its nodes, and of its inputs.
    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        let inputs = self.wires.iter().filter(|it| it.from.input_name().is_some());
        self.nodes.iter().map(|it| text(&it["id"])).chain(inputs.map(|it| &*it.from.node))
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.ids().any(|it| it == id)
    }

    pub(super) fn node_mut(&mut self, id: &str) -> Result<&mut Value> {
        let node = self.nodes.iter_mut().find(|it| it["id"] == id);
        node.with_context(|| format!("there is no node {id:?}"))
    }

    /// Where one of its params has its value.
    pub(super) fn value_key(&self) -> &'static str {
        if self.is_body { "default" } else { "value" }
    }

    /// Gives a node another id wherever it is named.
    pub(super) fn rename_node(&mut self, old: &str, new: &str) {
        let targets = self.params.iter_mut().flat_map(|it| items_mut(it.get_mut("targets")));
        let ids = self.nodes.iter_mut().map(|it| &mut it["id"]);
        ids.chain(targets.map(|it| &mut it["node"])).filter(|id| **id == old).for_each(|id| {
            *id = new.into();
        });
        let ends = self.wires.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
        for pin in ends.chain(self.outputs.iter_mut().map(|it| &mut it.pin)) {
            if pin.node == old {
                new.clone_into(&mut pin.node);
            }
        }
        let renamed = self.layout.renamed(|id| Some(if id == old { new } else { id }.to_owned()));
        self.layout = Layout { frames: std::mem::take(&mut self.layout.frames), ..renamed };
    }

    /// A copy with only some nodes, the wires among them, and the params' targets that are on them.
    pub(super) fn part(&self, keeps: impl Fn(&str) -> bool) -> Self {
        let mut part = self.clone();
        part.nodes.retain(|it| keeps(text(&it["id"])));
        part.wires.retain(|it| keeps(&it.from.node) && keeps(&it.to.node));
        part.outputs.retain(|it| keeps(&it.pin.node));
        for targets in part.params.iter_mut().filter_map(|it| it.get_mut("targets")?.as_array_mut())
        {
            targets.retain(|it| keeps(text(&it["node"])));
        }
        part.layout = self.layout.renamed(|id| keeps(id).then(|| id.to_owned()));
        part
    }

    /// What is left, frames and all, once some nodes go.
    pub(super) fn without(&self, goes: impl Fn(&str) -> bool) -> Self {
        let mut rest = self.part(|id| !goes(id));
        rest.layout.frames.clone_from(&self.layout.frames);
        rest
    }
}

/// A graph's JSON, or the payload that some wrappers lead to. A primitive on the way is written out.
fn holder<'a>(document: &'a mut Value, bodies: &[String]) -> Result<&'a mut Value> {
    bodies.iter().enumerate().try_fold(document, |holder, (depth, id)| {
        let graph = if depth > 0 { &mut holder["graph"] } else { holder };
        let node = items_mut(graph.get_mut("nodes")).find(|it| it["id"] == **id);
        let node = node.with_context(|| format!("there is no node {id:?}"))?;
        if let Some(name) = node["ref"]["name"].as_str() {
            let payload = Registry::builtin().primitive(name)?.to_json()?;
            node["subgraph"] = json::parse_checked(payload.as_bytes())?;
            put(node, &["ref"], None);
        }
        node.get_mut("subgraph").with_context(|| format!("node {id:?} has no body"))
    })
}

pub(super) fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

impl Pin {
    /// That of the node that stands for a body's input.
    pub(super) fn input(name: &str) -> Self {
        Self { node: format!("{INPUT}{name}"), name: "out".to_owned() }
    }

    /// The name of the body's input, if it is one.
    pub fn input_name(&self) -> Option<&str> {
        self.node.strip_prefix(INPUT)
    }
}

impl From<NodePin<'_>> for Pin {
    fn from((node, name): NodePin) -> Self {
        Self { node: node.to_owned(), name: name.to_owned() }
    }
}

impl From<[String; 2]> for Pin {
    fn from([node, name]: [String; 2]) -> Self {
        Self { node, name }
    }
}

impl From<Pin> for [String; 2] {
    fn from(pin: Pin) -> Self {
        [pin.node, pin.name]
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.node, self.name)
    }
}
