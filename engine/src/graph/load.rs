//! From a document to a graph. The first fault stops the load.

use std::path::Path;
use std::sync::Arc;

use pcg_kernels::hash::wrap;

use super::include::Included;
use super::model::Origin;
use super::named::Drivers;
use super::{Graph, Kind, Meta, Node, Payload, Wrapper};
use crate::ceilings::{WRAPPER_DEPTH, deeper};
use crate::file::folder_of;
use crate::json::{self, Json, Object, Source};
use crate::named_files::NamedFiles;
use crate::{Error, MapOrigin, Param, Registry, Result};

/// A body may have all but the last three.
const GRAPH_KEYS: [&str; 9] = [
    "formatVersion",
    "seed",
    "meta",
    "nodes",
    "connections",
    "outputs",
    "params",
    "map",
    "$schema",
];

impl Graph {
    /// Reads a graph file, with the built-in node types and primitives.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Registry::builtin().load(path)
    }

    /// Reads a graph from the text of a graph file, with the built-in node types and primitives.
    pub fn from_json(text: &str) -> Result<Self> {
        Registry::builtin().from_json(text)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(super) registry: &'a Registry,
    /// How many wrappers enclose the graph being read.
    pub(super) depth: usize,
    /// Whether that graph is written out in a payload. One in a file of its own is not.
    pub(super) is_body: bool,
    pub(super) source: Option<&'a Arc<Source>>,
    /// The folder that a `ref` names files in, if it may, and those met so far.
    pub(super) files: Option<(&'a Path, &'a Included)>,
    /// Whether the graph being read gets a map origin from outside, which overrides its own.
    pub(super) is_on_map: bool,
}

impl<'a> Loader<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, depth: 0, is_body: false, source: None, files: None, is_on_map: false }
    }

    pub(super) fn in_folder(self, folder: &'a Path, included: &'a Included) -> Self {
        Self { files: Some((folder, included)), ..self }
    }

    /// Reads a graph from the source of `files`, which it then has in its own folder.
    pub fn file(self, path: &Path, mut files: NamedFiles) -> Result<Graph> {
        let source = Arc::new(Source::open(files.source(), path)?);
        let included = Included::from(files.source(), path);
        let is_on_map = files.map().is_some();
        let loader = Loader { source: Some(&source), is_on_map, ..self }
            .in_folder(folder_of(path), &included);
        let mut graph = source.read(|json| loader.graph(json))?;
        files.folder = folder_of(files.source().anchored(path).as_deref().unwrap_or(path)).into();
        files.set_map(MapOrigin::overriding(files.map(), graph.map_origin()));
        graph.files = Arc::new(files);
        Ok(graph)
    }

    pub fn text(self, text: &str, folder: &Path) -> Result<Graph> {
        let included = Included::default();
        let mut graph = json::read(text, |json| self.in_folder(folder, &included).graph(json))?;
        Arc::make_mut(&mut graph.files).folder = folder.to_owned();
        Ok(graph)
    }

    /// The graph of a wrapper in the one being read.
    pub(super) fn nested(self, json: &Json) -> Result<Graph> {
        WRAPPER_DEPTH.check(self.depth + 1)?;
        deeper(|| Self { depth: self.depth + 1, ..self }.graph(json))
    }

    fn graph(mut self, json: &Json) -> Result<Graph> {
        let is_body = self.is_body;
        if let (Some(levels), None) = (json.get("levels"), json.get("nodes")) {
            return Err(
                Error::invalid("this is a world, and a graph is needed here").at(levels.mark.key())
            );
        }
        if let Some(params) = json.get("params").filter(|_| is_body) {
            return Err(params.refuse(r#"a body has no "params"; expose them beside "graph""#));
        }
        let document = json.closed(&GRAPH_KEYS[..GRAPH_KEYS.len() - 3 * usize::from(is_body)])?;
        document.optional("$schema", Json::text)?;
        document.required("formatVersion", |version| match version.number() {
            Ok(1.0) => Ok(()),
            _ => Err(version.expected("1, the only version there is")),
        })?;
        let seed = wrap(document.required("seed", Json::number)?);
        let mut graph = match self.depth > 0 {
            true => self.registry.for_body().graph(seed),
            false => self.registry.graph(seed),
        };
        graph.meta = document.optional("meta", Meta::read)?.map(Arc::new);
        document.optional("map", |json| {
            match (MapOrigin::read(json)?, self.depth) {
                (map, 0) => graph.set_map_origin(Some(map)),
                _ if self.is_on_map => {}
                _ => {
                    return Err(json.refuse(r#"the outermost graph has no "map"; give it one too"#));
                }
            }
            self.is_on_map = true;
            Ok(())
        })?;
        document.each("params", |param| graph.declare_param(param))?;

        let nodes = document.required("nodes", Json::items)?;
        for (place, node) in nodes.iter().enumerate() {
            let added = self.node(&graph, place, node).and_then(|node| graph.push_node(node));
            added.map_err(|error| error.at(node.get("id").unwrap_or(node).mark))?;
        }
        let mut drivers = Drivers::default();
        document.each("params", |param| graph.drive_targets(param, nodes, &mut drivers))?;

        let is_given = |key| json.get(key).is_some_and(|list| !list.is_null());
        if is_given("connections") {
            connections(&mut graph, document)?;
        }
        if is_given("outputs") {
            document.each("outputs", |output| {
                let output = output.closed(&["id", "pin", "name", "role"])?;
                let text = |key| output.required(key, Json::text);
                let (id, pin) = (text("id")?, text("pin")?);
                let name = text("name")?;
                graph.add_output(name, (id, pin))?;
                output.optional("role", |role| match role.choice("role", &[("asset", ())])? {
                    () if is_body => Err(Error::invalid(
                        "a body's output has no role; declare the wrapper's pin in the outermost graph",
                    )),
                    () => graph.set_asset_output(name, true),
                })
            })?;
        }
        graph.edits = 0;
        Ok(graph)
    }

    fn node(self, graph: &Graph, place: usize, json: &Json) -> Result<Node> {
        let unnamed = |error: Error| match json.get("id").map(Json::name) {
            Some(Ok(id)) => error.within(format_args!("node {id:?}")),
            _ => error.within(format_args!("nodes[{place}]")),
        };
        let object =
            json.closed(&["id", "type", "params", "subgraph", "ref", "note"]).map_err(unnamed)?;
        let id = object.required("id", Json::name).map_err(unnamed)?;
        let type_name = object.required("type", Json::text).map_err(unnamed)?;
        let blame = |error: Error| error.in_node(id, type_name);
        let (kind, origin) = self.kind(type_name, object).map_err(blame)?;
        let mut node = Node::new(id.clone(), kind, origin);
        node.note = object.optional("note", Json::text).map_err(blame)?.cloned();
        let params = json.get("params").filter(|params| !params.is_null());
        let params = params.map(Json::members).transpose();
        for (name, given) in params.map_err(|it| blame(it.within("params")))?.unwrap_or_default() {
            let param = node.param(name).map_err(|error| blame(error.at(given.mark.key())))?;
            let mut value = node.schemas()[param].read(given);
            if let (Ok(Param::Field(field)), Some(source)) = (&mut value, self.source) {
                field.note_source(source);
            }
            if let Some(Origin::File { given, .. }) = &mut node.origin {
                given.push(param);
            }
            if !self.is_body {
                value = value.and_then(|value| graph.bound(value));
            }
            node.values[param] = value
                .and_then(|value| node.check_variant(param, &value).map(|()| value))
                .map_err(|error| node.blame_param(param, error.at(given.mark)))?;
        }
        Ok(node)
    }

    fn kind(self, type_name: &str, node: Object) -> Result<(Kind, Option<Origin>)> {
        match (Wrapper::named(type_name), node.0.get("subgraph"), node.0.get("ref")) {
            (None, payload, reference) => {
                let mark = node.0.get("type").unwrap_or(node.0).mark;
                let node_type = self.registry.shared_type(type_name).map_err(|it| it.at(mark))?;
                match payload.or(reference) {
                    Some(extra) => Err(extra.refuse(
                        r#"only subgraph, forEach, repeatUntil, applyRules and withNormals nodes have a "subgraph" or "ref""#,
                    )),
                    None => Ok((Kind::Standard(node_type.clone()), None)),
                }
            }
            (Some(wrapper), Some(payload), None) => {
                let payload =
                    self.payload(payload, Some(wrapper)).map_err(|it| it.at(payload.mark))?;
                Ok((Kind::Wrapper(wrapper, Arc::new(payload)), None))
            }
            (Some(wrapper), None, Some(reference)) if reference.get("file").is_some() => {
                node.required("ref", |it| self.file_reference(it, wrapper))
            }
            (Some(Wrapper::ApplyRules), None, Some(reference)) => Err(reference.refuse(
                r#"an applyRules takes no "ref" to a primitive; name a "file", or write its rules under "subgraph""#,
            )),
            (Some(wrapper), None, Some(_)) => {
                node.required("ref", |it| self.reference(it, wrapper))
            }
            _ => Err(Error::invalid(r#"a wrapper needs exactly one of "subgraph" and "ref""#)),
        }
    }

    pub fn payload(self, json: &Json, wrapper: Option<Wrapper>) -> Result<Payload> {
        let payload = json.closed(&["graph", "inputs", "outputs", "params"])?;
        let body = Self { is_body: true, ..self }.nested(payload.required("graph", Ok)?)?;
        Payload::read(payload, body, wrapper)
    }

    fn file_reference(self, json: &Json, wrapper: Wrapper) -> Result<(Kind, Option<Origin>)> {
        let file = json.closed(&["file"])?.required("file", Ok)?;
        let path = file.name().map_err(|error| error.within("file"))?.clone();
        let payload = self.include(&path, Some(wrapper)).map_err(|error| error.at(file.mark))?;
        Ok((Kind::Wrapper(wrapper, payload), Some(Origin::File { path, given: Vec::new() })))
    }

    fn reference(self, json: &Json, wrapper: Wrapper) -> Result<(Kind, Option<Origin>)> {
        let reference = json.closed(&["name", "hash", "file"])?;
        let primitive =
            reference.required("name", |name| match self.registry.primitive(name.name()?) {
                Err(_) if name.name()?.ends_with(".json") => {
                    Err(name.refuse(r#"this names a primitive; for a graph's file, write "file""#))
                }
                found => found,
            })?;
        let hash = reference.optional("hash", |hash| match hash.text()? {
            pinned if primitive.has_hash(pinned) => Ok(pinned.clone()),
            pinned => Err(Error::invalid(format!(
                "primitive {:?} has hash {:?}, not {pinned:?}; update the hash or remove it",
                primitive.name(),
                primitive.hash(),
            ))),
        })?;
        let payload = &primitive.payload;
        wrapper.check_pins(&payload.inputs, &payload.outputs)?;
        let origin = Origin::Primitive { name: primitive.name().into(), hash };
        let payload = match wrapper {
            Wrapper::WithNormals => Arc::new(payload.with_normals()?),
            _ => payload.clone(),
        };
        Ok((Kind::Wrapper(wrapper, payload), Some(origin)))
    }
}

fn connections(graph: &mut Graph, document: Object) -> Result<()> {
    fn end(json: &Json) -> Result<(&str, &str)> {
        match json.items() {
            Ok([id, pin]) => Ok((id.text()?, pin.text()?)),
            _ => Err(json.expected("[node id, pin name]")),
        }
    }
    let added = document.each("connections", |json| {
        let ends = json.closed(&["from", "to"])?;
        let connection =
            graph.connection(ends.required("from", end)?, ends.required("to", end)?)?;
        graph.push_connection(connection);
        Ok(())
    });
    // A cycle among those that were added comes before whatever stopped the adding.
    let Some(place) = graph.first_cycle() else { return added.map(drop) };
    let mark = document.required("connections", Json::items)?[place].mark;
    let error = graph.refuse_cycle(graph.connections[place]);
    Err(error.at(mark).within(format_args!("connections[{place}]")))
}
