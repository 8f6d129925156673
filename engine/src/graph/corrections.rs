//! Whether a graph can meet a result that was corrected after its node was released.

use super::{Graph, NodeView};
use crate::ceilings::deeper;
use crate::{Param, Result};

impl Graph {
    /// The sum of its nodes' [`corrections`], with those in bodies. It grows whenever the same
    /// document may cook to something else, and so tells a bake that its cells are out of date.
    pub(crate) fn corrections(&self) -> Result<u64> {
        let of_node = |node: NodeView| match node.bound_body()? {
            Some(body) => deeper(|| body.corrections()),
            None => Ok(corrections(node)),
        };
        self.nodes().map(of_node).sum()
    }
}

/// How often what a node makes with its params has changed. Raise it with each correction that
/// `docs/upgrading.md` names, unless that only lifts a refusal.
fn corrections(node: NodeView) -> u64 {
    let is = |param, value: Param| node.param(param).is_ok_and(|held| *held == value);
    match node.type_name() {
        // Mirrored polygons are rewound.
        "copyToPoints" if is("topology", "keep".into()) && is("mirrorAware", true.into()) => 1,
        // Concave caps are triangulated, and holes are cut.
        "extrudePolygon" => 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_params_that_can_meet_a_correction_count_even_if_a_wrapper_sets_them() {
        let body = json!({
            "graph": { "formatVersion": 1, "seed": 0, "nodes": [{ "id": "c", "type": "copyToPoints" }] },
            "params": [
                { "name": "faces", "description": "?", "targets": [{ "node": "c", "param": "topology" }] },
            ],
        });
        let unaware = json!({ "topology": "keep", "mirrorAware": false });
        for (mut node, expected) in [
            (json!({ "type": "extrudePolygon" }), 1),
            (json!({ "type": "copyToPoints" }), 0),
            (json!({ "type": "copyToPoints", "params": { "topology": "keep" } }), 1),
            (json!({ "type": "copyToPoints", "params": unaware }), 0),
            (json!({ "type": "subgraph", "subgraph": body }), 0),
            (json!({ "type": "subgraph", "subgraph": body, "params": { "faces": "keep" } }), 1),
            (json!({ "type": "subgraph", "ref": { "name": "compose/scatter-copies" } }), 0),
        ] {
            node["id"] = "node".into();
            let text = json!({ "formatVersion": 1, "seed": 0, "nodes": [node] }).to_string();
            assert_eq!(Graph::from_json(&text).unwrap().corrections(), Ok(expected), "{text}");
        }
    }
}
