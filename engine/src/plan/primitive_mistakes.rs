//! Built-in primitives that are used in a way that cannot do what their names say.

use super::flatten::Level;
use crate::graph::Node;
use crate::{Param, Warning};

const YAW: &str = "write/random-yaw";
const ALIGN: &str = "place/align-to-surface";

/// What is wrong with one node of a graph or a body.
pub(super) fn mistake_in(level: Level, index: usize) -> Option<Warning> {
    let node = &level.nodes[index];
    match node.primitive()? {
        "write/instances-by-species" => species_count(node),
        YAW => overwritten_rotation(level, index, ALIGN),
        ALIGN => overwritten_rotation(level, index, YAW),
        _ => None,
    }
}

fn species_count(node: &Node) -> Option<Warning> {
    let Param::Texts(assets) = &node.values[node.param("assets").ok()?] else { return None };
    let result = match assets.len() {
        _ if assets.iter().all(|asset| *asset == assets[0]) => return None,
        4 => return None,
        ..4 => "the last is picked more often than the others",
        _ => "those after the fourth are never picked",
    };
    Some(Warning::new(
        "species-count",
        format!("it assumes four assets but has {}, so {result}", assets.len()),
        r#"use write/pick-species, and then a spawnInstances with "assetAttr""#,
    ))
}

/// Each of the two sets the whole of `rot`, so the one that comes `earlier` has no effect on it.
fn overwritten_rotation(level: Level, index: usize, earlier: &str) -> Option<Warning> {
    let (node, connections) = (&level.nodes[index], &level.graph.connections);
    let feed = connections.iter().find(|it| (it.to.node, it.to.pin) == (index, 0))?.from;
    let source = &level.nodes[feed.node];
    // A field in `up` may read what the other wrote.
    if source.primitive() != Some(earlier) || node.values.iter().any(|it| it.field().is_some()) {
        return None;
    }
    let is_read_elsewhere = connections.iter().any(|it| it.from == feed && it.to.node != index)
        || level.graph.outputs.iter().any(|output| output.port == feed)
        || level.handed_out.iter().any(|output| output.port == feed);
    (!is_read_elsewhere).then(|| {
        Warning::new(
            "overwritten-rotation",
            format!(
                "it replaces the whole \"rot\" that node {:?} ({earlier}) has just set",
                source.id
            ),
            r#"in place of both, get "normal" with transferAttribute and use place/stand-on-slope"#,
        )
    })
}
