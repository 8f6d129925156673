//! The schema of a field expression.

use serde_json::{Value, json};

use super::{Definitions, choice, closed, described, has, list, name, refer, sized, typed, when};
use crate::FieldFunction;
use crate::field::BOX_NAMES;

pub(super) fn definitions() -> Definitions {
    let all = FieldFunction::all();
    let mut field = has("fn", choice(all.iter().map(|it| (it.name(), it.description()))));
    field["allOf"] = all.iter().map(|it| when("fn", it.name(), function(it))).collect();
    vec![
        ("field", field),
        (
            "fieldText",
            described(
                "A field as text, such as `@P.y * $relief`, or the lines of one.",
                json!({ "anyOf": [name(), sized(typed("string"), 1, None)] }),
            ),
        ),
        ("tuple", json!({ "type": ["number", "array"], "items": typed("number"), "minItems": 1 })),
        ("operand", json!({ "anyOf": [refer("tuple"), refer("field")] })),
    ]
}

fn function(function: &FieldFunction) -> Value {
    let keys = ["fn"].iter().chain(function.keys());
    let required: Vec<_> = function.required_keys().collect();
    closed(&required, keys.map(|&key| (key, member(function, key))).collect())
}

fn member(function: &FieldFunction, key: &str) -> Value {
    let (number, operand) = (typed("number"), refer("operand"));
    match key {
        "args" => {
            let names: Vec<_> = function.args().iter().map(|&(name, _)| name).collect();
            let most = (!names.iter().any(|name| name.ends_with('…'))).then_some(names.len());
            described(&names.join(", "), sized(operand, names.len(), most))
        }
        "opts" => closed(&[], function.options().iter().map(|&key| (key, option(key))).collect()),
        "base" => json!({ "enum": ["valueNoise", "perlinNoise", "simplexNoise", "worleyNoise"] }),
        "cases" => json!({ "type": "object", "additionalProperties": operand, "minProperties": 1 }),
        "bind" => json!({
            "type": "object",
            "propertyNames": { "pattern": "^[A-Za-z_][A-Za-z0-9_]*$" },
            "additionalProperties": operand,
            "minProperties": 1,
        }),
        "default" => operand,
        "stops" => {
            described("Pairs of a position and a value.", sized(sized(number, 2, 2), 1, None))
        }
        "table" => list(number),
        "key" => json!({ "type": ["number", "string"] }),
        "name" if function.name() == "box" => json!({ "enum": BOX_NAMES.map(|(name, _)| name) }),
        "name" => name(),
        "value" if function.name() != "attributeIs" => refer("tuple"),
        "value" | "description" => typed("string"),
        "tupleSize" => json!({ "type": "integer", "minimum": 1 }),
        "index" => json!({ "type": "integer", "minimum": 0 }),
        "min" | "max" => number,
        _ => json!({}),
    }
}

fn option(key: &str) -> Value {
    match key {
        "seed" => {
            let variant = json!({ "anyOf": [{ "type": "integer", "minimum": 0 }, refer("field")] });
            let of_node =
                closed(&["from"], json!({ "from": { "const": "node" }, "variant": variant }));
            json!({ "anyOf": [typed("integer"), of_node] })
        }
        "frequency" | "lacunarity" | "gain" => typed("number"),
        "offset" => sized(typed("number"), 3, 3),
        "position" => refer("operand"),
        "normalized" | "exact" => typed("boolean"),
        "output" => json!({ "enum": ["f1", "f2", "f2-f1", "cell"] }),
        "octaves" => json!({ "type": "integer", "minimum": 1, "maximum": 32 }),
        _ => json!({}),
    }
}
