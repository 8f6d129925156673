//! The schema of a world.

use serde_json::{Value, json};

use super::{Definitions, closed, described, document, list, name, refer, sized, typed};

pub(super) fn definitions() -> Definitions {
    let world = document(json!({
        "$schema": typed("string"),
        "maxCellsPerLevel": { "type": "integer", "minimum": 1 },
        "levels": described("From the coarsest to the finest.", sized(refer("level"), 1, None)),
    }));
    vec![
        ("world", closed(&["formatVersion", "seed", "levels"], world)),
        ("level", level()),
        ("bind", bind()),
    ]
}

fn level() -> Value {
    let length = |description| described(description, json!({ "type": "number", "minimum": 0 }));
    let path = json!({ "length": typed("number"), "closed": typed("boolean") });
    let properties = json!({
        "name": name(),
        "graph": described("The graph that each cell cooks, relative to this file.", name()),
        "cellSize": { "anyOf": [{ "type": "number", "exclusiveMinimum": 0 }, { "const": "unbounded" }] },
        "cellMode": { "enum": ["xz", "xyz", "path"] },
        "generationRadius": length("Cells within this distance of the viewer are cooked."),
        "retainRadius": length("Cells within this distance of the viewer are kept."),
        "path": closed(&["length", "closed"], path),
        "aheadArc": length("How far ahead along the path sectors are cooked."),
        "behindArc": length("How far behind along the path sectors are cooked."),
        "retainAheadArc": length("How far ahead along the path sectors are kept."),
        "retainBehindArc": length("How far behind along the path sectors are kept."),
        "halo": length("How far haloMin and haloMax reach past the cell."),
        "cookOutputs": described("The outputs to cook, if not all of them.", list(typed("string"))),
        "inputs": {
            "description": "For each dataInput node, a file to bind to it, relative to this one.",
            "type": "object", "additionalProperties": name(),
        },
        "bind": {
            "description": "For each address of the graph, what a cell writes to it.",
            "type": "object", "additionalProperties": refer("bind"),
        },
    });
    closed(&["name", "graph", "cellSize"], properties)
}

fn bind() -> Value {
    let places =
        ["min", "max", "haloMin", "haloMax", "coord", "sMin", "sMax", "pathLength", "closed"];
    let seeds = ["seed", "levelSeed", "worldSeed"];
    json!({ "anyOf": [
        closed(&["from"], json!({ "from": { "enum": places } })),
        closed(&["from"], json!({ "from": { "enum": seeds }, "salt": typed("integer") })),
        closed(&["from", "output"], json!({ "from": { "const": "parent" }, "output": typed("string") })),
    ] })
}
