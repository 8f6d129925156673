//! A JSON Schema for graph and world files, in draft 7, which editors know best.
//!
//! It admits every file that loads. It cannot see what spans a file, such as whether a connection
//! names a node that exists, so `pcg validate` has the last word.

mod field;
mod graph;
mod world;

use anyhow::Result;
use clap::ValueEnum;
use pcg_engine::Registry;
use serde_json::{Value, json};

#[derive(Clone, Copy, ValueEnum)]
pub enum Document {
    Graph,
    World,
}

pub fn of(only: Option<Document>, registry: &Registry) -> Result<Value> {
    let (title, root) = match only {
        Some(Document::Graph) => ("pcg graph", refer("graph")),
        Some(Document::World) => ("pcg world", refer("world")),
        None => {
            let is_world = json!({ "required": ["levels"] });
            (
                "pcg graph or world",
                json!({ "if": is_world, "then": refer("world"), "else": refer("graph") }),
            )
        }
    };
    let definitions = [graph::definitions(registry)?, field::definitions(), world::definitions()];
    Ok(json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": title,
        "allOf": [root],
        "definitions": Value::from_iter(definitions.concat()),
    }))
}

type Definitions = Vec<(&'static str, Value)>;

fn refer(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// An object that has no keys but these.
fn closed(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "required": required, "properties": properties, "additionalProperties": false })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn sized(items: Value, least: usize, most: impl Into<Option<usize>>) -> Value {
    crate::report::sparse(
        json!({ "type": "array", "items": items, "minItems": least, "maxItems": most.into() }),
    )
}

fn typed(name: &str) -> Value {
    json!({ "type": name })
}

fn name() -> Value {
    json!({ "type": "string", "minLength": 1 })
}

fn described(description: &str, mut schema: Value) -> Value {
    schema["description"] = description.into();
    schema
}

/// The condition that an object's `key` meets `schema`.
fn has(key: &str, schema: Value) -> Value {
    json!({ "type": "object", "required": [key], "properties": { key: schema } })
}

/// Applies `then` to an object whose `key` is `value`.
fn when(key: &str, value: &str, then: Value) -> Value {
    json!({ "if": has(key, json!({ "const": value })), "then": then })
}

/// One of these names. Editors show each one's description as it is chosen.
fn choice<'a>(options: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    let (names, descriptions): (Vec<_>, Vec<_>) = options.unzip();
    json!({ "enum": names, "enumDescriptions": descriptions })
}

/// The keys that graphs and worlds both start with, and then `others`.
fn document(others: Value) -> Value {
    let start = [
        ("formatVersion", json!({ "const": 1 })),
        ("seed", described("Every random choice derives from this.", typed("number"))),
        ("meta", refer("meta")),
    ];
    let others = others.as_object().into_iter().flatten().map(|(key, it)| (&**key, it.clone()));
    start.into_iter().chain(others).collect()
}
