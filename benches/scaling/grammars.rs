//! Grammars, sized by the boxes that they end in.

use pcg_engine::{Field, Graph};
use serde_json::{Value, json};

use super::{Case, Setup};

pub const CASES: &[Case] = &[("applyRules, facades", facades), ("applyRules, halving", halving)];

/// Walls of 10 floors with 10 bays, each of which ends as 5 boxes, in four rounds.
fn facades(count: usize) -> Setup {
    let repeat =
        |axis, label| json!({ "axis": axis, "labels": [label], "sizes": [3], "units": ["repeat"] });
    let frame = |axis, label| {
        let units = ["absolute", "relative", "absolute"];
        let sizes = field("vec(0.2 + attribute('ruleRoll') * 0.5, 1, 0.4)");
        json!({ "axis": axis, "labels": ["wall", label, "wall"], "sizes": sizes, "units": units })
    };
    let rules = [
        ("facade", repeat("y", "floor")),
        ("floor", repeat("x", "bay")),
        ("bay", frame("x", "column")),
        ("column", frame("y", "glass")),
    ];
    grammar(&rules.map(|(label, params)| (label, vec![("splitBox", params)])))
        .input("in", cells(count / 500, [30.0, 30.0, 0.3], "facade"))
}

/// One square that is cut in two at random places until its parts are small, in about 25 rounds.
fn halving(count: usize) -> Setup {
    let stop = json!({
        "name": "piece", "type": "string", "values": ["block", "lot"],
        "value": field("box('sx') * box('sz') < 1.45"),
    });
    let halve = json!({
        "axis": "longest", "longestOf": "xz", "labels": ["block", "block"],
        "sizes": field("vec(1 + attribute('ruleRoll'), 2 - attribute('ruleRoll'))"),
        "where": field("attributeIs('piece', 'block')"),
    });
    let side = (count as f64).sqrt();
    grammar(&[("block", vec![("setAttribute", stop), ("splitBox", halve)])])
        .input("in", cells(1, [side, 1.0, side], "block"))
}

fn field(text: &str) -> Value {
    serde_json::from_str(&text.parse::<Field>().unwrap().to_json()).unwrap()
}

fn cells(count: usize, size: [f64; 3], label: &str) -> Setup {
    let boxes = Setup::scatter(count).then("setBounds").param("boundsMin", [0.0; 3]);
    let labelled = boxes.param("boundsMax", size).then("setAttribute").param("name", "piece");
    labelled.param("type", "string").param("stringValue", label)
}

/// Each rule is a label and a chain of node types with their params.
fn grammar(rules: &[(&str, Vec<(&str, Value)>)]) -> Setup {
    let [mut nodes, mut connections, mut inputs, mut outputs] = [const { Vec::new() }; 4];
    for (label, chain) in rules {
        let id = |place: usize| format!("{label}{place}");
        for (place, (type_name, params)) in chain.iter().enumerate() {
            nodes.push(json!({ "id": id(place), "type": type_name, "params": params }));
        }
        let link = |to| json!({ "from": [id(to - 1), "out"], "to": [id(to), "in"] });
        connections.extend((1..chain.len()).map(link));
        inputs.push(json!({ "name": label, "node": id(0), "pin": "in" }));
        outputs.push(json!({ "name": label, "node": id(chain.len() - 1), "pin": "out" }));
    }
    let body = json!({ "formatVersion": 1, "seed": 0, "nodes": nodes, "connections": connections });
    let payload = json!({ "graph": body, "inputs": inputs, "outputs": outputs });
    let mut graph = Graph::new(1);
    graph.add_rules("node", &payload.to_string()).unwrap();
    Setup::around(graph).param("maxDepth", 64)
}
