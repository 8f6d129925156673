//! Small graphs, written briefly.

use pcg_engine::{Field, Graph};
use serde_json::{Value, json};

/// A field's JSON, from its text.
pub fn field(text: &str) -> Value {
    serde_json::from_str(&text.parse::<Field>().unwrap().to_json()).unwrap()
}

/// A document whose `[id, type, params]` nodes each feed the next, and whose output `out` is the
/// last one's. A wrapper has its [`body`] as a fourth entry.
pub fn chain(nodes: Value) -> Value {
    let nodes = nodes.as_array().unwrap();
    let pin = |node: &Value, side: &str, usual: &str| match node[3][side][0]["name"].as_str() {
        Some(exposed) => json!([node[0], exposed]),
        None if node[1] == "spawnInstances" && usual == "out" => json!([node[0], "instances"]),
        None => json!([node[0], usual]),
    };
    let link = |pair: &[Value]| json!({ "from": pin(&pair[0], "outputs", "out"), "to": pin(&pair[1], "inputs", "in") });
    let node = |node: &Value| {
        let mut object = json!({ "id": node[0], "type": node[1], "params": node[2] });
        if !node[3].is_null() {
            object["subgraph"] = node[3].clone();
        }
        object
    };
    let last = pin(&nodes[nodes.len() - 1], "outputs", "out");
    json!({
        "formatVersion": 1,
        "seed": 7,
        "nodes": Value::from_iter(nodes.iter().map(node)),
        "connections": Value::from_iter(nodes.windows(2).map(link)),
        "outputs": [{ "id": last[0], "pin": last[1], "name": "out" }],
    })
}

/// A wrapper's body that is a [`chain`], with its two ends exposed under these names.
pub fn body(input: &str, nodes: Value, output: &str) -> Value {
    let mut graph = chain(nodes);
    let last = std::mem::replace(&mut graph["outputs"], json!([]))[0].take();
    json!({
        "inputs": [{ "name": input, "node": graph["nodes"][0]["id"], "pin": "in" }],
        "outputs": [{ "name": output, "node": last["id"], "pin": last["pin"] }],
        "graph": graph,
    })
}

/// A [`chain`] as a graph.
#[track_caller]
pub fn graph(nodes: Value) -> Graph {
    Graph::from_json(&chain(nodes).to_string()).unwrap()
}
