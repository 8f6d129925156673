//! The schema of a world, made of the keys that its loader admits.

use serde_json::{Value, json};

use super::{Definitions, closed, document, list, map_origin, name, refer, sized, typed};
use crate::world::keys::{self, Form, Key};

pub(super) fn definitions() -> Definitions {
    let world = closed(&required(keys::WORLD), document(properties(keys::WORLD, &[])));
    let binds: Vec<_> = keys::bind_kinds().map(|(keys, origins)| object(keys, &origins)).collect();
    vec![("world", world), ("level", object(keys::LEVEL, &[])), ("bind", json!({ "anyOf": binds }))]
}

/// `origins` are what the `from` of a bind can be.
fn object(keys: &[Key], origins: &[&str]) -> Value {
    closed(&required(keys), properties(keys, origins))
}

fn required(keys: &[Key]) -> Vec<&str> {
    keys.iter().filter(|key| key.is_required).map(|key| key.name).collect()
}

fn properties(keys: &[Key], origins: &[&str]) -> Value {
    keys.iter().filter_map(|key| Some((key.name, value(key, origins)?))).collect()
}

fn value(key: &Key, origins: &[&str]) -> Option<Value> {
    let map = |values| json!({ "description": key.description, "type": "object", "additionalProperties": values });
    let mut schema = match key.form {
        Form::Common => return None,
        Form::Map => return Some(map_origin()),
        Form::Bool => typed("boolean"),
        Form::Number => typed("number"),
        Form::Length => json!({ "type": "number", "minimum": 0 }),
        Form::Whole => typed("integer"),
        Form::Count => json!({ "type": "integer", "minimum": 1 }),
        Form::Text => typed("string"),
        Form::Name => name(),
        Form::Texts => list(typed("string")),
        Form::Place => sized(typed("number"), 3, 3),
        Form::Inputs => map(json!({ "anyOf": [name(), object(keys::INPUT, &[])] })),
        Form::CellSize => {
            json!({ "anyOf": [{ "type": "number", "exclusiveMinimum": 0 }, { "const": keys::UNBOUNDED }] })
        }
        Form::CellMode => json!({ "enum": keys::MODES.map(|(name, _)| name) }),
        Form::Space => json!({ "enum": keys::SPACES.map(|(name, _)| name) }),
        Form::Origin => match origins {
            [only] => json!({ "const": only }),
            _ => json!({ "enum": origins }),
        },
        Form::Object(keys) => object(keys, &[]),
        Form::Objects(keys) => list(object(keys, &[])),
        Form::Plain => refer("plain"),
        Form::Settings => map(json!({ "anyOf": [refer("plain"), refer("field")] })),
        Form::Levels => sized(refer("level"), 1, None),
        Form::Binds => map(refer("bind")),
    };
    schema["description"] = key.description.into();
    Some(super::sparse(schema))
}
