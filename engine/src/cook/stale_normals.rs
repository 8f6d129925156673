//! The warning for a node that relies on normals which their points have left behind.
//!
//! It goes by a node's params and inputs alone, so neither fusion nor a cache can change it.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry, Misfit, NORMAL};
use pcg_kernels::rotation::IDENTITY;

use crate::graph::Node;
use crate::lower::Runner;
use crate::{Item, Param, Warning};

/// The params that name attributes to read, on any node that has them, and the input that they are on
/// if the node has one of that name.
const READERS: [(&str, &str); 6] = [
    ("attribute", "source"),
    ("attributes", "source"),
    ("averageAttr", "in"),
    ("directionAttr", "in"),
    ("instanceAttrs", "in"),
    ("pointAttrs", "in"),
];

fn holds(node: &Node, param: &str, name: &str) -> bool {
    match node.param(param).map(|place| &node.values[place]) {
        Ok(Param::Text(text)) => text == name,
        Ok(Param::Texts(texts)) => texts.iter().any(|text| text == name),
        _ => false,
    }
}

/// The places of the inputs whose `normal` a node reads.
fn inputs_read(node: &Node) -> impl Iterator<Item = usize> {
    let transferred = (node.type_name() == "transferAttribute").then_some(("name", "source"));
    let named =
        READERS.into_iter().chain(transferred).filter(|(param, _)| holds(node, param, NORMAL));
    let place = |(_, pin)| node.inputs().iter().position(|it| it.name == pin).unwrap_or(0);
    let fields_see_input = match node.type_name() {
        "surfaceSample" => false,
        // This is how a graph mends them by hand.
        "setAttribute" => !holds(node, "name", NORMAL),
        _ => true,
    };
    let mut fields = node.values.iter().filter_map(Param::field);
    let is_in_field =
        fields_see_input && fields.any(|field| field.attributes().any(|name| name == NORMAL));
    named.map(place).chain(is_in_field.then_some(0))
}

pub(super) fn reads_normals(node: &Node) -> bool {
    inputs_read(node).next().is_some()
}

/// The domain whose `normal` a node would read.
fn domain_read(node: &Node, geometry: &Geometry) -> Option<Domain> {
    let is_named = |it: &Domain| {
        ["domain", "attrDomain"].iter().any(|param| holds(node, param, &it.to_string()))
    };
    let usual = match holds(node, "pointAttrs", NORMAL) {
        true => [Domain::Vertex, Domain::Point, Domain::Primitive],
        false => [Domain::Point, Domain::Vertex, Domain::Primitive],
    };
    let named = Domain::ALL.into_iter().find(is_named);
    named.or_else(|| usual.into_iter().find(|&it| geometry[it].get(NORMAL).is_some()))
}

/// Measures the normals that a node is about to read, if their points have moved.
pub(super) fn check(runner: &Runner, node: &Node, inputs: &[Vec<Item>]) -> Result<Option<Warning>> {
    let mut given = inputs.iter().flat_map(|items| geometries(items));
    // A wrapper's body has nodes of its own to check.
    if node.payload().is_some() || !given.any(Geometry::has_outdated_normals) {
        return Ok(None);
    }
    // Displacing in layers, each along the normals of the first shape, is a technique and no slip.
    let displaces = node.type_name() == "transformPoints"
        || node.type_name() == "setAttribute" && holds(node, "name", "P");
    for items in inputs_read(node).filter_map(|pin| inputs.get(pin)) {
        runner.fetch(std::slice::from_ref(items))?;
        let mut misfits =
            geometries(items).filter_map(|it| it.stale_normals(domain_read(node, it)?));
        if let Some(misfit) = misfits.find(|it| !displaces || it.moves.turn != IDENTITY) {
            return Ok(Some(warning(misfit)));
        }
    }
    Ok(None)
}

fn geometries(items: &[Item]) -> impl Iterator<Item = &Geometry> {
    items.iter().filter_map(|item| Some(item.as_geometry()?.planar()))
}

pub(crate) fn warning(Misfit { moves, degrees }: Misfit) -> Warning {
    let nodes: Vec<_> = moves.nodes.iter().map(|id| format!("{id:?}")).collect();
    let (noun, nodes) = (if nodes.len() == 1 { "node" } else { "nodes" }, nodes.join(" and "));
    let fix = match moves.turn == IDENTITY {
        true => {
            r#"move them in a withNormals, or add smoothNormals after; a plain scale can list "normal" in "rotateAttrs""#
        }
        false => r#"list "normal" in "rotateAttrs" where they turn, or add smoothNormals after"#,
    };
    let cause = format!(
        "\"normal\" is up to {degrees:.0} degrees off, as {noun} {nodes} moved the points and left it \
         as it was"
    );
    Warning::new("stale-normal", cause, fix)
}
