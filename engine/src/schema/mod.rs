//! A JSON Schema for graph and world files.

mod field;
mod graph;
mod world;

use serde_json::{Value, json};

use crate::json::{self, Layout};
use crate::{Registry, Result};

/// A kind of file that the engine loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// What [`Graph::load`](crate::Graph::load) reads.
    Graph,
    /// What [`Blueprint::load`](crate::world::Blueprint::load) reads.
    World,
}

impl Registry {
    /// The text of a JSON Schema for graphs and worlds, or for `only` one kind of file, with this
    /// registry's node types and primitives. It is in draft 7, which editors know best.
    ///
    /// It admits every file that loads. It cannot see what spans a file, such as whether a connection
    /// names a node that exists, so loading has the last word.
    pub fn json_schema(&self, only: Option<FileKind>) -> Result<String> {
        // Printed as graphs are, with no fraction on a whole number.
        json::read(&of(only, self)?.to_string(), |it| Ok(it.print(Layout::Indented) + "\n"))
    }
}

fn of(only: Option<FileKind>, registry: &Registry) -> Result<Value> {
    let (title, root) = match only {
        Some(FileKind::Graph) => ("pcg graph", refer("graph")),
        Some(FileKind::World) => ("pcg world", refer("world")),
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

/// An object without its `null` members.
fn sparse(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|members| members.retain(|_, it| !it.is_null()));
    object
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn sized(items: Value, least: usize, most: impl Into<Option<usize>>) -> Value {
    sparse(json!({ "type": "array", "items": items, "minItems": least, "maxItems": most.into() }))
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

fn map_origin() -> Value {
    let origin = "The easting and northing, or longitude and latitude, that become 0, 0.";
    let crs = "The origin's reference system, such as EPSG:32633.";
    let properties = json!({
        "origin": described(origin, sized(typed("number"), 2, 2)), "crs": described(crs, name()),
    });
    described("Says that inputs are in map coordinates.", closed(&["origin"], properties))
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
