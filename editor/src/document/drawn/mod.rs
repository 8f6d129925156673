//! The inputs that are edited in the 3D view: tables of lines, tables of hand edits, and masks.
//!
//! Each is known by the nodes that read it, wherever in the document those are.

mod hand_edits;
mod lines;
mod mask;
mod table;

use std::path::{Path, PathBuf};

use pcg_engine::glam::DVec2;
use pcg_engine::{Category, Graph, NodeView, Param};
use serde_json::Value;

pub use hand_edits::{EditTable, HandEdit, Thing};
pub use lines::{Line, LineEdit, LineTable, Shape};
pub use mask::{Brush, Mask};
pub use table::Table;

use super::Content;
use super::paths::{folder_of, real};

#[derive(Debug, Default)]
pub struct Inputs {
    pub lines: Vec<LineTable>,
    pub edits: Vec<EditTable>,
    pub masks: Vec<Mask>,
}

/// Where a search has got to.
#[derive(Clone, Copy)]
struct Scope<'a> {
    level: Option<usize>,
    /// The outermost graph, and the node of it that is being searched, if the search is inside one.
    top: (&'a Graph, Option<&'a str>),
    /// A level's `inputs`, and the folder that they are named from.
    given: (&'a Value, &'a Path),
}

impl Inputs {
    pub(super) fn of(content: &Content, root: &Path) -> Self {
        let mut inputs = Self::default();
        match content {
            Content::Graph(graph) => {
                inputs.search(
                    graph,
                    Scope { level: None, top: (graph, None), given: (&Value::Null, root) },
                );
            }
            Content::World(world, json) => {
                for level in world.levels() {
                    let given = (&json["levels"][level.index()]["inputs"], folder_of(root));
                    let top = (level.graph(), None);
                    inputs.search(level.graph(), Scope { level: Some(level.index()), top, given });
                }
            }
        }
        inputs.lines.sort_by_key(|it| it.shape);
        inputs
    }

    fn search(&mut self, graph: &Graph, scope: Scope) {
        for node in graph.nodes() {
            let file = |extensions: &[&str]| {
                let given = Some(&scope.given.0[node.id()]).filter(|_| scope.top.1.is_none());
                let file = match given.and_then(|it| it.get("file").unwrap_or(it).as_str()) {
                    Some(name) => scope.given.1.join(name),
                    None => scope.top.0.folder().join(text(node, "path")?),
                };
                let extension = file.extension()?.to_str()?.to_lowercase();
                extensions.contains(&&*extension).then(|| real(&file))
            };
            match node.type_name() {
                "dataInput" => file(&["csv", "tsv"])
                    .into_iter()
                    .for_each(|it| self.table(it, graph, node, scope)),
                "sampleImage" => {
                    let mask = file(&["png"]).and_then(|file| Mask::of(file, node));
                    self.masks
                        .extend(mask.filter(|new| self.masks.iter().all(|it| it.file != new.file)));
                }
                _ if node.primitive().is_some() => {}
                _ => {
                    if let Ok(Some(body)) = node.bound_body() {
                        let top = (scope.top.0, scope.top.1.or(Some(node.id())));
                        self.search(&body, Scope { top, ..scope });
                    }
                }
            }
        }
    }

    fn table(&mut self, file: PathBuf, graph: &Graph, input: NodeView, scope: Scope) {
        let (mut is_known, map) = (false, scope.top.0.map_origin().cloned());
        // Filters may stand between a table and the node that makes it what it is.
        let mut waiting = vec![(input, None)];
        while let Some((node, layer)) = waiting.pop() {
            for (reader, pin) in readers(graph, node.id()) {
                match (reader.type_name(), pin) {
                    ("applyEdits", "edits") => {
                        is_known = true;
                        if reader.param("attributesOnly") != Ok(&Param::Bool(true)) {
                            self.edits.push(edit_table(
                                file.clone(),
                                graph,
                                reader,
                                layer.clone(),
                                scope,
                            ));
                        }
                    }
                    ("pointsToPath", _) => {
                        is_known = true;
                        let is_closed = reader.param("closed") == Ok(&Param::Bool(true));
                        let shape = if is_closed { Shape::Closed } else { Shape::Open };
                        let [group, order] = ["groupAttr", "orderAttr"].map(|it| text(reader, it));
                        let (file, map) = (file.clone(), map.clone());
                        self.add_lines(LineTable { file, shape, group, order, map });
                    }
                    ("filterByAttribute", _) => {
                        waiting.push((
                            reader,
                            text(reader, "attribute").zip(text(reader, "stringValue")),
                        ));
                    }
                    _ => {}
                }
            }
        }
        if !is_known {
            self.add_lines(LineTable { file, shape: Shape::Points, group: None, order: None, map });
        }
    }

    fn add_lines(&mut self, table: LineTable) {
        if self.lines.iter().all(|it| it.file != table.file) {
            self.lines.push(table);
        }
    }
}

fn edit_table(
    file: PathBuf,
    graph: &Graph,
    node: NodeView,
    layer: Option<(String, String)>,
    Scope { level, top: (top, wrapper), .. }: Scope,
) -> EditTable {
    let after = downstream(graph, node.id());
    let leaves_pose = |node: &NodeView| {
        let category = graph.registry().node_type(node.type_name()).map(|it| it.category());
        matches!(category, Ok(Category::Filter | Category::Spawn))
            || node.type_name() == "setAttribute" && text(*node, "name").as_deref() != Some("P")
            || node.type_name() == "applyEdits"
    };
    let reached = downstream(top, wrapper.unwrap_or(node.id()));
    let outputs = top.outputs().filter(|(_, (id, _))| reached.iter().any(|it| it.id() == *id));
    let asset_attr = text(node, "assetAttr");
    let is_spawned_by =
        |it: &NodeView| it.type_name() != "spawnInstances" || text(*it, "assetAttr") == asset_attr;
    EditTable {
        file,
        level,
        outputs: outputs.map(|(name, _)| name.to_owned()).collect(),
        is_last: after.iter().all(leaves_pose)
            && after.iter().any(|it| it.type_name() == "spawnInstances"),
        asset_column: asset_attr.clone().filter(|_| after.iter().all(is_spawned_by)),
        layer,
    }
}

fn readers<'a>(graph: &'a Graph, node: &'a str) -> impl Iterator<Item = (NodeView<'a>, &'a str)> {
    let wires = graph.connections().filter(move |(from, _)| from.0 == node);
    wires.filter_map(|(_, (reader, pin))| Some((graph.node(reader).ok()?, pin)))
}

/// A node, and all that it feeds through any number of others.
fn downstream<'a>(graph: &'a Graph, node: &str) -> Vec<NodeView<'a>> {
    let (mut found, mut next) = (Vec::from_iter(graph.node(node)), 0);
    while let Some(node) = found.get(next).copied() {
        next += 1;
        for (reader, _) in readers(graph, node.id()) {
            found.extend(found.iter().all(|it| it.id() != reader.id()).then_some(reader));
        }
    }
    found
}

/// A param that holds some text.
fn text(node: NodeView, param: &str) -> Option<String> {
    match node.param(param) {
        Ok(Param::Text(text)) if !text.is_empty() => Some(text.clone()),
        _ => None,
    }
}

/// The X and Z of a param that holds a vector.
fn on_ground(node: NodeView, param: &str) -> Option<DVec2> {
    match node.param(param) {
        Ok(Param::Numbers(numbers)) => Some(DVec2::new(*numbers.first()?, *numbers.get(2)?)),
        _ => None,
    }
}
