//! What each node of a sheet gives, found by cooking them one by one.
//!
//! A cook stops at its first failure, and runs a chain of nodes as one pass, so it cannot say.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use pcg_engine::{
    Attribute, Cancel, CookOptions, Cooked, Domain, Engine, Geometry, Graph, Item, Warning,
};

use super::probe;
use crate::document::{Node, Pin, View};

/// Every node's result is held until the end, so this bounds its memory too.
const MOST_TIME: Duration = Duration::from_secs(3);
/// An attribute counts as written if any differs of about this many of its elements.
const COMPARED: usize = 2048;

/// By node id. It lacks the nodes that a failure upstream kept from cooking, and those that it had no
/// time for.
pub type Survey = HashMap<String, Finding>;

#[derive(Default)]
pub struct Finding {
    /// Those on its first output.
    pub attributes: Vec<String>,
    /// The attributes that it makes or changes, or the assets that it spawns.
    pub writes: Vec<String>,
    pub error: Option<String>,
    pub warnings: Vec<Warning>,
}

/// The length of each attribute, by its domain and name, and a hash of some of its elements.
type Columns = Vec<((Domain, String), (usize, u64))>;

pub(super) fn of(
    engine: &Engine,
    graph: &Graph,
    view: &View,
    trail: &[String],
    cancel: &Cancel,
) -> Survey {
    let (began, mut session) = (Instant::now(), engine.session(graph.clone()));
    let (mut survey, mut given) = (Survey::new(), HashMap::<&str, Columns>::new());
    let (mut blocked, mut warned) = (HashSet::new(), HashSet::new());
    for node in upstream_first(view) {
        let feeds = view.sheet.wires.iter().filter(|it| it.to.node == node.id);
        let Some(pin) = node.outputs.first().map(|it| &it.pin) else { continue };
        if feeds.clone().any(|it| blocked.contains(&*it.from.node)) {
            blocked.insert(&*node.id);
            continue;
        }
        let Some(giver) = view.sheet.giver(pin).filter(|it| it.input_name().is_none()) else {
            continue;
        };
        let Ok(probed) = probe(graph, trail, &giver) else { break };
        *session.graph_mut() = probed;
        let cooked = session.cook_with(&CookOptions::new().cancel(cancel));
        if cancel.is_cancelled() {
            break;
        }
        let finding = match cooked {
            // What feeds the wrapper has failed, and nothing inside it can be told.
            Err(error) if trail.first().is_some_and(|it| error.node() != Some(it)) => break,
            Err(error) => {
                blocked.insert(&*node.id);
                Finding { error: Some(error.to_string()), ..Finding::default() }
            }
            Ok(cooked) => {
                let feeder = node.inputs.first().and_then(|it| view.sheet.feeder(&it.pin));
                let is_first =
                    |it: &&Pin| view.node(&it.node).is_ok_and(|node| node.outputs[0].pin == **it);
                let before = feeder.filter(is_first).and_then(|it| given.get(&*it.node));
                let after = columns(&cooked);
                let is_own = |it: &&Warning| it.node() == Some(trail.first().unwrap_or(&node.id));
                let warnings = cooked.warnings().iter().filter(is_own);
                let finding = Finding {
                    attributes: after.iter().map(|((_, name), _)| name.clone()).collect(),
                    writes: match before.is_some() || node.inputs.is_empty() {
                        true => written(before, &after, &cooked),
                        false => Vec::new(),
                    },
                    error: None,
                    warnings: warnings
                        .filter(|it| warned.insert(it.to_string()))
                        .cloned()
                        .collect(),
                };
                given.insert(&node.id, after);
                finding
            }
        };
        survey.insert(node.id.clone(), finding);
        if began.elapsed() > MOST_TIME {
            break;
        }
    }
    survey
}

fn upstream_first(view: &View) -> Vec<&Node> {
    let mut waiting = HashMap::<&str, usize>::new();
    view.sheet.wires.iter().for_each(|it| *waiting.entry(&it.to.node).or_default() += 1);
    let mut order = Vec::from_iter(view.nodes.iter().filter(|it| !waiting.contains_key(&*it.id)));
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        for wire in view.sheet.wires.iter().filter(|it| it.from.node == node.id) {
            let left = waiting.entry(&wire.to.node).and_modify(|it| *it -= 1).or_default();
            order.extend(view.node(&wire.to.node).ok().filter(|_| *left == 0));
        }
    }
    order
}

fn items(cooked: &Cooked) -> impl Iterator<Item = &Item> {
    cooked.outputs().flat_map(|(_, items)| items)
}

fn columns(cooked: &Cooked) -> Columns {
    let Some(geometry) = items(cooked).find_map(Item::as_geometry) else { return Columns::new() };
    let column = |domain, attribute: Attribute| {
        let mut hasher = DefaultHasher::new();
        for element in (0..attribute.len()).step_by((attribute.len() / COMPARED) | 1) {
            for part in 0..attribute.tuple_size() {
                let number = attribute.number(element, part).map(f64::to_bits);
                (number, attribute.text(element, part)).hash(&mut hasher);
            }
        }
        ((domain, attribute.name().to_owned()), (attribute.len(), hasher.finish()))
    };
    let domains = [Domain::Point, Domain::Vertex, Domain::Primitive, Domain::Detail].into_iter();
    domains
        .flat_map(|domain| geometry.attributes(domain).all().map(move |it| column(domain, it)))
        .collect()
}

/// The attributes that all new points have are left out.
fn written(before: Option<&Columns>, after: &Columns, cooked: &Cooked) -> Vec<String> {
    let standard = Geometry::slice_builder(&[]).standard_attributes().build().ok();
    let is_written = |(key, (len, hash)): &&(_, (usize, u64))| match before
        .and_then(|before| before.iter().find(|it| it.0 == *key))
    {
        Some((_, before)) => before.0 == *len && before.1 != *hash,
        None => standard.as_ref().is_none_or(|it| it.points().get(&key.1).is_err()),
    };
    let attributes = after.iter().filter(is_written).map(|((_, name), _)| name.as_str());
    let assets = items(cooked).filter_map(Item::as_instances).flatten().map(|it| it.asset_id());
    let mut seen = HashSet::new();
    let names = attributes.chain(assets).filter(|it| *it != "primtype" && seen.insert(*it));
    names.map(str::to_owned).collect()
}
