//! What holds for every cook: the same bytes, the same errors, and the cache's counts.

mod caching;
mod determinism;
mod drawing;
mod failures;
pub(crate) mod lookups;
mod native;
mod normals;
mod outputs;
mod primitives;
mod rules;
mod spelling;
mod stale_normals;
mod wrappers;

use serde_json::{Value as Json, json};

use crate::{Field, Graph};

/// A field's JSON, from its text.
fn field(text: &str) -> Json {
    serde_json::from_str(&text.parse::<Field>().unwrap().to_json()).unwrap()
}

/// A document under seed 7 whose `[id, type, params]` nodes each feed the next, with no outputs.
fn chain_document(nodes: Json) -> Json {
    let nodes = nodes.as_array().unwrap();
    let node = |node: &Json| {
        let mut object = json!({ "id": node[0], "type": node[1], "params": node[2] });
        if !node[3].is_null() {
            object["subgraph"] = node[3].clone();
        }
        object
    };
    let link = |pair: &[Json]| json!({ "from": [pair[0][0], "out"], "to": [pair[1][0], "in"] });
    let (links, nodes): (Vec<_>, Vec<_>) =
        (nodes.windows(2).map(link).collect(), nodes.iter().map(node).collect());
    json!({ "formatVersion": 1, "seed": 7, "nodes": nodes, "connections": links })
}

/// The same as a graph, with each of `outputs` (`node.pin`) declared under that name.
fn chain(nodes: Json, outputs: &[&str]) -> Graph {
    let mut graph = Graph::from_json(&chain_document(nodes).to_string()).unwrap();
    for name in outputs {
        graph.add_output(name, name.split_once('.').unwrap()).unwrap();
    }
    graph
}

/// Scatter, density, keep and spawn.
fn rocks(count: usize) -> Graph {
    let density = field("fbm(perlinNoise, { frequency: 0.03, normalized: true })");
    let nodes = json!([
        ["scatter", "pointScatterInBounds", { "count": count, "boundsMax": [100, 0, 100] }],
        ["density", "setAttribute", { "name": "density", "value": density }],
        ["keep", "filterByDensity", { "mode": "probabilistic" }],
        ["spawn", "spawnInstances", { "assetId": "rock" }],
    ]);
    chain(nodes, &["keep.out", "spawn.instances"])
}
