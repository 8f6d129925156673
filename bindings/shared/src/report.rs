//! The engine's reports as JSON.

use pcg_engine::world::{Blueprint, Level, WorldParam};
use pcg_engine::{Address, Error, Graph, Meta, NodeView, Param, Pin, Warning};
use serde_json::{Value, json};

/// All that an error says.
pub fn error(error: &Error) -> Value {
    json!({
        "kind": error.kind().name(),
        "message": error.to_string(),
        "node": error.node(),
        "file": error.file().map(|it| it.to_string_lossy()),
        "line": error.line(),
        "column": error.column(),
        "choices": error.choices(),
        "suggestion": error.suggestion(),
    })
}

/// All that each warning says.
pub fn warnings(warnings: &[Warning]) -> Value {
    let one = |warning: &Warning| {
        json!({
            "code": warning.code(),
            "message": warning.message(),
            "fix": warning.fix(),
            "node": warning.node(),
            "level": warning.level(),
            "file": warning.file().map(|it| it.to_string_lossy()),
        })
    };
    warnings.iter().map(one).collect()
}

/// What a tool needs to show a graph and its knobs.
pub fn graph(graph: &Graph) -> Value {
    let pins = |pins: &[Pin]| Value::from_iter(pins.iter().map(Pin::name));
    let node = |node: NodeView| {
        let (inputs, outputs) = (pins(node.inputs()), pins(node.outputs()));
        json!({ "id": node.id(), "type": node.type_name(), "inputs": inputs, "outputs": outputs })
    };
    let (title, description) = words(graph.meta());
    json!({
        "seed": graph.seed(),
        "title": title,
        "description": description,
        "nodes": Value::from_iter(graph.nodes().map(node)),
        "outputs": Value::from_iter(graph.outputs().map(|(name, _)| name)),
        "addresses": Value::from_iter(graph.addresses().iter().map(address)),
    })
}

/// What a tool needs to show a world's levels and params.
pub fn world(world: &Blueprint) -> Value {
    let level = |level: &Level| {
        json!({
            "name": level.name(),
            "cellSize": level.cell_size(),
            "generationRadius": level.generation_radius(),
            "replaces": level.replaces(),
            "outputs": Value::from_iter(level.outputs()),
        })
    };
    let world_param = |it: &WorldParam| {
        json!({
            "name": it.name(),
            "value": param(it.value()),
            "min": it.min(),
            "max": it.max(),
            "description": it.description(),
        })
    };
    let (title, description) = words(world.meta());
    json!({
        "seed": world.seed(),
        "title": title,
        "description": description,
        "levels": Value::from_iter(world.levels().iter().map(level)),
        "params": Value::from_iter(world.params().iter().map(world_param)),
    })
}

fn words(meta: Option<&Meta>) -> (Option<&str>, Option<&str>) {
    meta.map_or((None, None), |it| (it.title.as_deref(), it.description.as_deref()))
}

fn address(address: &Address) -> Value {
    let schema = &address.schema;
    json!({
        "address": address.key,
        "type": schema.param_type().name(),
        "value": param(&address.value),
        "exposed": address.exposed,
        "min": schema.min(),
        "max": schema.max(),
        "choices": schema.choices(),
        "description": schema.description(),
    })
}

/// A field is given as its text, which can be set again.
fn param(param: &Param) -> Value {
    match param {
        Param::Field(field) => field.to_text().into(),
        plain => serde_json::from_str(&plain.to_json()).unwrap_or_default(),
    }
}
