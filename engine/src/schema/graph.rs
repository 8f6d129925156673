//! The schema of a graph, with each node type's and each primitive's params.

use serde_json::{Value, json};

use super::{
    Definitions, choice, closed, described, document, has, list, map_origin, name, refer, sized,
    sparse, typed, when,
};
use crate::graph::Wrapper;
use crate::{Category, NodeType, ParamSchema, ParamType, Registry, Result};

pub(super) fn definitions(registry: &Registry) -> Result<Definitions> {
    let (text, number) = (typed("string"), typed("number"));
    let end = described("A node's id and a pin's name.", sized(text.clone(), 2, 2));
    let connection = closed(&["from", "to"], json!({ "from": end, "to": end }));
    let outputs = |properties| json!({ "type": ["array", "null"], "items": closed(&["id", "pin", "name"], properties) });
    let body = document(json!({
        "nodes": list(refer("node")),
        "connections": { "type": ["array", "null"], "items": connection },
        "outputs": outputs(json!({ "id": text, "pin": text, "name": text })),
    }));
    let targets = list(closed(&["node", "param"], json!({ "node": text, "param": text })));
    let named_value = |required, value_key: &str| {
        let properties = json!({
            "name": refer("valueName"), value_key: refer("plain"), "targets": targets,
            "min": number, "max": number, "description": text, "note": refer("note"),
        });
        list(closed(required, properties))
    };
    let mut graph = body.clone();
    graph["$schema"] = text.clone();
    graph["map"] = map_origin();
    let role = "Its geometry is the mesh of the asset whose id is its name.";
    let role = described(role, json!({ "enum": ["asset"] }));
    graph["outputs"] = outputs(json!({ "id": text, "pin": text, "name": text, "role": role }));
    graph["params"] = described(
        "Values that fields read by name, or that drive params.",
        named_value(&["name", "value"], "value"),
    );
    let pins =
        list(closed(&["name", "node", "pin"], json!({ "name": text, "node": text, "pin": text })));
    let payload = json!({
        "graph": closed(&["formatVersion", "seed", "nodes"], body),
        "inputs": pins, "outputs": pins, "params": named_value(&["name", "description"], "default"),
    });
    let scalars = json!({ "type": ["number", "boolean", "string"] });
    Ok(vec![
        ("graph", closed(&["formatVersion", "seed", "nodes"], graph)),
        (
            "meta",
            closed(&[], json!({ "title": text, "description": text, "tags": list(text.clone()) })),
        ),
        ("node", node(registry)?),
        ("payload", closed(&["graph"], payload)),
        ("plain", json!({ "anyOf": [scalars, list(number.clone()), list(text.clone())] })),
        ("note", described("Free text. It is saved, and changes no result.", text.clone())),
        ("valueName", json!({ "type": "string", "pattern": "^[^.]+$" })),
    ])
}

fn node(registry: &Registry) -> Result<Value> {
    let primitives = registry.primitive_names().into_iter().map(|name| registry.primitive(name));
    let primitives = primitives.collect::<Result<Vec<_>>>()?;
    let names = choice(primitives.iter().map(|it| (it.name(), it.description())));
    let mut node = closed(
        &["id", "type"],
        json!({
            "id": described("Unique in its graph. The node's seed derives from it.", name()),
            "type": choice(registry.node_types().map(|it| (it.name(), it.description()))),
            "params": { "type": ["object", "null"] },
            "subgraph": refer("payload"),
            "ref": { "anyOf": [closed(&["name"], json!({ "name": names, "hash": typed("string") })), file_reference()] },
            "note": refer("note"),
        }),
    );
    let by_primitive = primitives.iter().map(|it| {
        let then = json!({ "properties": { "params": params(it.params(), false.into()) } });
        json!({ "if": has("ref", has("name", json!({ "const": it.name() }))), "then": then })
    });
    let by_type = registry.node_types().map(|it| when("type", it.name(), of_type(it)));
    node["allOf"] = by_type.chain(by_primitive).collect();
    Ok(node)
}

fn file_reference() -> Value {
    let file = "A graph file to use as the body, relative to this one.";
    closed(&["file"], json!({ "file": described(file, name()) }))
}

fn of_type(node: &NodeType) -> Value {
    if node.category() == Category::Composite {
        let exposed = json!({ "anyOf": [refer("plain"), refer("field")] });
        let is_grammar = node.name() == Wrapper::ApplyRules.name();
        let reference = if is_grammar { file_reference() } else { true.into() };
        return json!({
            "oneOf": [{ "required": ["subgraph"] }, { "required": ["ref"] }],
            "properties": { "params": params(node.params(), exposed), "ref": reference },
        });
    }
    json!({ "properties": { "params": params(node.params(), false.into()), "subgraph": false, "ref": false } })
}

fn params(schemas: &[ParamSchema], others: Value) -> Value {
    let properties: Value = schemas.iter().map(|it| (it.name(), one_param(it))).collect();
    json!({ "properties": properties, "additionalProperties": others })
}

fn one_param(schema: &ParamSchema) -> Value {
    let bounded = |ty, min: Option<f64>| {
        sparse(json!({ "type": ty, "minimum": min, "maximum": schema.max() }))
    };
    let plain = match schema.param_type() {
        ParamType::F32 => bounded("number", schema.min()),
        ParamType::I32 => bounded("integer", schema.min()),
        ParamType::U32 => bounded("integer", schema.min().or(Some(0.0))),
        ParamType::Bool => typed("boolean"),
        ParamType::String => typed("string"),
        ParamType::Enum => json!({ "enum": schema.choices() }),
        ParamType::Vec3 => sized(bounded("number", schema.min()), 3, 3),
        ParamType::Vec4 => sized(bounded("number", schema.min()), 4, 4),
        ParamType::StringList => list(typed("string")),
        ParamType::NumberList => list(typed("number")),
        ParamType::Items => json!({ "type": "array", "maxItems": 0 }),
    };
    let mut param = match schema.accepts_field() {
        true => json!({ "anyOf": [plain, refer("field"), refer("fieldText")] }),
        false => plain,
    };
    param["default"] = serde_json::from_str(&schema.default().to_json()).unwrap_or_default();
    described(schema.description(), param)
}
