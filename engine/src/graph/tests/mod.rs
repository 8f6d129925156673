//! The document's rules, on a node type that has a param of every kind.

mod editing;
mod refusals;
mod saving;
mod size;
mod text;

use serde_json::{Value, json};

use crate::{Category, Graph, NodeType, Param, ParamSchema, ParamType, Pin, Registry, Result};

fn registry() -> Registry {
    let of = |name: &str, ty, default: Param| ParamSchema {
        name: name.into(),
        ..ParamSchema::of(ty, default)
    };
    let varying = |schema| ParamSchema { accepts_field: true, ..schema };
    let choices = vec!["low".into(), "high".into()];
    let mut registry = Registry::builtin();
    let probe = NodeType {
        name: "probe".into(),
        description: String::new(),
        category: Category::PointOp,
        inputs: vec![Pin::IN],
        outputs: vec![Pin::OUT],
        params: vec![
            of("count", ParamType::I32, 1.into()).at_least(0).at_most(100),
            of("seed", ParamType::U32, 0.into()),
            varying(of("size", ParamType::F32, 1.into())),
            varying(of("shift", ParamType::Vec3, [0, 0, 0].into())).or_infinite(),
            ParamSchema { choices, ..of("mode", ParamType::Enum, "low".into()) },
            of("on", ParamType::Bool, false.into()),
            of("names", ParamType::StringList, Param::Texts(vec![])),
        ],
        build: Box::new(|_, _| unreachable!("these tests cook nothing")),
    };
    registry.add_node_type(probe).unwrap();
    registry.add_primitive("test/grow", &payload().to_string()).unwrap();
    registry
}

fn payload() -> Value {
    json!({
        "graph": { "formatVersion": 1, "seed": 3, "nodes": [
            { "id": "p", "type": "probe", "params": { "size": { "fn": "param", "name": "amount" } } },
            { "id": "q", "type": "probe", "params": { "count": 7 } },
        ], "connections": [{ "from": ["p", "out"], "to": ["q", "in"] }] },
        "inputs": [{ "name": "in", "node": "p", "pin": "in" }],
        "outputs": [{ "name": "out", "node": "q", "pin": "out" }],
        "params": [
            { "name": "amount", "description": "How much.", "default": 2 },
            { "name": "many", "description": "How many.", "targets": [{ "node": "q", "param": "count" }] },
        ],
    })
}

fn document() -> Value {
    let size = json!({ "fn": "mul", "args": [
        { "fn": "param", "name": "scale" },
        { "fn": "param", "name": "gain", "value": 0.5, "max": 1 },
    ] });
    json!({
        "$schema": "graph.schema.json", "formatVersion": 1, "seed": 7,
        "meta": { "title": "All of it", "tags": [] },
        "params": [
            { "name": "scale", "value": 2, "min": 0 },
            { "name": "n", "value": 5, "targets": [{ "node": "a", "param": "count" }] },
        ],
        "nodes": [
            { "id": "a", "type": "probe", "params": { "size": size } },
            { "id": "w", "type": "subgraph", "subgraph": payload(), "params": { "many": 9 } },
            { "id": "r", "type": "subgraph", "ref": { "name": "test/grow" }, "params": null },
            { "id": "v.1", "type": "valueConstant" },
        ],
        "connections": [
            { "from": ["a", "out"], "to": ["w", "in"] },
            { "from": ["w", "out"], "to": ["r", "in"] },
        ],
        "outputs": [{ "id": "r", "pin": "out", "name": "result" }],
    })
}

fn load(document: &Value) -> Result<Graph> {
    static REGISTRY: std::sync::LazyLock<Registry> = std::sync::LazyLock::new(registry);
    REGISTRY.from_json(&format!("{document:#}"))
}

fn graph() -> Graph {
    load(&document()).unwrap()
}

/// Puts a value at a JSON pointer, whose last step may be new.
fn put(document: &mut Value, pointer: &str, value: Value) {
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    match (document.pointer_mut(parent).expect(pointer), last.parse::<usize>()) {
        (Value::Array(items), Ok(index)) if index < items.len() => items[index] = value,
        (Value::Array(items), _) => items.push(value),
        (object, _) => object[last] = value,
    }
}

#[track_caller]
fn refused<T>(outcome: Result<T>, message: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("not refused: {message}")).to_string();
    assert!(error.contains(message), "wanted {message:?} in: {error}");
}
