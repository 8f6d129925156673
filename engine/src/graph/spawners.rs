//! The asset ids that a graph could spawn on any seed, found without cooking it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use pcg_scheduler::FloatMode;

use super::{Graph, NodeView};
use crate::ceilings::deeper;
use crate::json::quoted;
use crate::{Param, Result};

const SPAWNER: &str = "spawnInstances";
const PICK_SPECIES: &str = "write/pick-species";

/// A `spawnInstances` node, and the asset ids that it could give its instances.
#[derive(Clone, Debug)]
pub struct Spawner {
    node: String,
    asset_id: String,
    /// Empty if every point takes `asset_id`.
    asset_attr: String,
    ids: IndexMap<String, Option<String>>,
    unknown: Vec<UnknownIds>,
}

/// A node that may bring a [`Spawner`] ids which only a cook can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownIds {
    /// Its id, written as [`Spawner::node`] is.
    pub node: String,
    /// The name of its type.
    pub type_name: String,
    /// Why the ids cannot be named.
    pub reason: String,
}

impl Graph {
    /// Every spawner and the asset ids that it could spawn on any seed, found without cooking. They
    /// are in node order, with wrappers' bodies visited in place.
    pub fn spawners(&self) -> Result<Vec<Spawner>> {
        let _mode = FloatMode::standard();
        let mut found = Vec::new();
        Scope::new(self, None).collect(&mut found)?;
        Ok(found)
    }
}

/// The whole graph, or one wrapper's body.
struct Scope<'a> {
    graph: &'a Graph,
    /// Its path and its type.
    wrapper: Option<(&'a str, &'a str)>,
    feeds: HashMap<&'a str, Vec<Feed<'a>>>,
}

/// What leads into a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feed<'a> {
    Node(&'a str),
    ExposedInput(&'a str),
}

impl<'a> Scope<'a> {
    fn new(graph: &'a Graph, wrapper: Option<(&'a str, NodeView<'a>)>) -> Self {
        let mut feeds = HashMap::<_, Vec<_>>::new();
        for ((from, _), (to, _)) in graph.connections() {
            feeds.entry(to).or_default().push(Feed::Node(from));
        }
        for (name, (to, _)) in wrapper.iter().flat_map(|(_, node)| node.exposed_inputs()) {
            feeds.entry(to).or_default().push(Feed::ExposedInput(name));
        }
        Self { graph, wrapper: wrapper.map(|(path, node)| (path, node.type_name())), feeds }
    }

    fn path(&self, node: NodeView) -> String {
        self.wrapper.map_or(node.id().to_owned(), |(outer, _)| format!("{outer} > {}", node.id()))
    }

    fn collect(&self, found: &mut Vec<Spawner>) -> Result<()> {
        for node in self.graph.nodes() {
            if node.type_name() == SPAWNER {
                found.push(self.spawner(node)?);
            } else if let Some(body) = node.bound_body()? {
                deeper(|| Scope::new(&body, Some((&self.path(node), node))).collect(found))?;
            }
        }
        Ok(())
    }

    fn spawner(&self, node: NodeView<'a>) -> Result<Spawner> {
        let mut spawner = Spawner {
            node: self.path(node),
            asset_id: text(node, "assetId").to_owned(),
            asset_attr: text(node, "assetAttr").to_owned(),
            ids: IndexMap::new(),
            unknown: Vec::new(),
        };
        if !spawner.asset_attr.is_empty() {
            self.search_above(node, &mut spawner)?;
            if spawner.ids.is_empty() && spawner.unknown.is_empty() {
                let reason = format!("nothing before it writes {}", quoted(&spawner.asset_attr));
                spawner.add_unknown(&self.path(node), SPAWNER, reason);
            }
        }
        if spawner.asset_attr.is_empty() || !spawner.unknown.is_empty() {
            spawner.add("", None);
        }
        Ok(spawner)
    }

    /// Depth first in connection order, with a stack of its own, as a chain may be very long.
    fn search_above(&self, start: NodeView<'a>, spawner: &mut Spawner) -> Result<()> {
        let above = |id| self.feeds.get(id).into_iter().flatten().rev().copied();
        let (mut waiting, mut seen) = (Vec::from_iter(above(start.id())), HashSet::new());
        // Whether a node labels only some points, which leaves the others with whatever they had.
        let (mut passes_some, mut inputs) = (false, Vec::new());
        while let Some(feed) = waiting.pop() {
            match (feed, self.wrapper) {
                _ if !seen.insert(feed) => {}
                (Feed::ExposedInput(pin), Some((path, type_name))) => {
                    let reason =
                        format!("the points come from outside, by its input {}", quoted(pin));
                    spawner.add_unknown(path, type_name, reason);
                }
                (Feed::ExposedInput(_), None) => {}
                (Feed::Node(id), _) => {
                    let node = self.graph.node(id)?;
                    if is_writer(node, &spawner.asset_attr) {
                        spawner.read_writer(node, &self.path(node));
                        continue;
                    }
                    if let Some(labels) = labels(node, &spawner.asset_attr) {
                        labels.for_each(|label| spawner.add(label, Some(&self.path(node))));
                        if matches!(node.param("where"), Ok(Param::Number(x)) if *x != 0.0) {
                            continue;
                        }
                        passes_some = true;
                    }
                    if passes_some && above(id).next().is_none() {
                        spawner.add("", None);
                    }
                    inputs.extend(
                        (node.type_name() == "dataInput" && above(id).next().is_none())
                            .then_some(node),
                    );
                    if let Some(reason) = obscures(node, &spawner.asset_attr) {
                        spawner.add_unknown(&self.path(node), node.type_name(), reason);
                    }
                    waiting.extend(above(id));
                }
            }
        }
        // With no other id found, the caller says that nothing writes the attribute.
        inputs.retain(|_| !spawner.ids.is_empty());
        for input in inputs {
            let reason = format!("what is bound to it may have {}", quoted(&spawner.asset_attr));
            spawner.add_unknown(&self.path(input), input.type_name(), reason);
        }
        Ok(())
    }
}

impl Spawner {
    /// Its id, after those of the wrappers around it, as in `forest > trees`.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// The id of the points that have no other.
    pub fn asset_id(&self) -> &str {
        &self.asset_id
    }

    /// The attribute that gives each point its id, if it reads one.
    pub fn asset_attribute(&self) -> Option<&str> {
        Some(&*self.asset_attr).filter(|name| !name.is_empty())
    }

    /// Each id once, with the node that writes it unless it is [`asset_id`](Self::asset_id).
    pub fn ids(&self) -> impl ExactSizeIterator<Item = (&str, Option<&str>)> {
        self.ids.iter().map(|(id, writer)| (id.as_str(), writer.as_deref()))
    }

    /// Where more ids may come from. If nowhere, [`ids`](Self::ids) has them all.
    pub fn unknown_ids(&self) -> &[UnknownIds] {
        &self.unknown
    }

    /// An empty id stands for the spawner's own.
    fn add(&mut self, id: &str, writer: Option<&str>) {
        let (id, writer) = if id.is_empty() { (&*self.asset_id, None) } else { (id, writer) };
        self.ids.entry(id.to_owned()).or_insert(writer.map(String::from));
    }

    fn add_unknown(&mut self, node: &str, type_name: &str, reason: String) {
        self.unknown.push(UnknownIds { node: node.into(), type_name: type_name.into(), reason });
    }

    fn read_writer(&mut self, node: NodeView, path: &str) {
        match (text(node, "type"), node.param("values")) {
            _ if node.primitive() == Some(PICK_SPECIES) => {
                texts(node, "species").for_each(|id| self.add(id, Some(path)));
                // A field may give a point no weight at all.
                if let Ok(Param::Field(_)) = node.param("weights") {
                    self.add("", None);
                }
            }
            ("string", Ok(Param::Texts(ids))) if !ids.is_empty() => {
                ids.iter().for_each(|id| self.add(id, Some(path)));
                if let Ok(Param::Field(_)) = node.param("shares") {
                    self.add("", None);
                }
            }
            ("string", _) => self.add(text(node, "stringValue"), Some(path)),
            (other, _) => {
                let reason =
                    format!("it writes {} as {other}, not as a string", quoted(&self.asset_attr));
                self.add_unknown(path, node.type_name(), reason);
            }
        }
    }
}

fn text<'a>(node: NodeView<'a>, param: &str) -> &'a str {
    if let Ok(Param::Text(text)) = node.param(param) { text } else { "" }
}

fn texts<'a>(node: NodeView<'a>, param: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = if let Ok(Param::Texts(texts)) = node.param(param) { &texts[..] } else { &[] };
    list.iter().map(String::as_str)
}

/// The labels that a box node writes to the attribute, if it does.
fn labels<'a>(
    node: NodeView<'a>,
    attribute: &str,
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let label = match node.type_name() {
        _ if text(node, "labelAttr") != attribute => return None,
        "placeBox" => Some(text(node, "label")),
        "splitBox" | "shellSplit" => None,
        _ => return None,
    };
    // Among pieces, an empty label is a gap.
    let pieces = texts(node, "labels").chain([text(node, "interiorLabel")]);
    Some(pieces.filter(|label| !label.is_empty()).chain(label))
}

fn is_writer(node: NodeView, attribute: &str) -> bool {
    let sets_points = node.type_name() == "setAttribute" && text(node, "domain") == "point";
    text(node, "name") == attribute && (sets_points || node.primitive() == Some(PICK_SPECIES))
}

/// Why the attribute's values cannot be followed through a node, if they cannot.
fn obscures(node: NodeView, attribute: &str) -> Option<String> {
    let is = |param, value| text(node, param) == value;
    let (applies, how) = match node.type_name() {
        "promoteAttribute" => (is("name", attribute) && is("to", "point"), "from another domain"),
        "transferAttribute" => (is("name", attribute), "from another geometry"),
        "attributeRemap" => {
            let named = is("outName", attribute) || is("outName", "") && is("name", attribute);
            (named && is("domain", "point"), "by a calculation")
        }
        "partitionByAttribute" => (true, "in groups that only a cook can tell"),
        "transferByIndex" => {
            (texts(node, "outNames").any(|it| it == attribute), "under a new name")
        }
        "packBricks" => (attribute == "brick", "from the bricks that it picks"),
        "copyToPoints" => (true, "from either of its inputs"),
        _ if matches!(node.primitive(), Some(PICK_SPECIES | "place/stand-on-slope")) => {
            return None;
        }
        _ => (node.body().is_some(), "from its body"),
    };
    applies.then(|| format!("it may supply {} {how}", quoted(attribute)))
}
