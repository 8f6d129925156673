//! `pcg assets`.

use serde_json::{Value, json};

use super::{WorkDir, chain, keys, node};

fn writer(id: &str, values: &[&str]) -> Value {
    node(id, "setAttribute", json!({ "name": "kind", "type": "string", "values": values }))
}

fn spawner() -> Value {
    node("spawn", "spawnInstances", json!({ "assetId": "rock", "assetAttr": "kind" }))
}

/// The ids, and the nodes that open the first spawner's set.
fn found(graph: Value) -> (Value, Value) {
    let report = WorkDir::with(graph).json("assets g.json");
    let open = report["spawners"][0]["open"].as_array().unwrap();
    assert_eq!(report["complete"], open.is_empty());
    (report["ids"].clone(), open.iter().map(|it| it["node"].clone()).collect())
}

#[test]
fn the_nearest_writer_names_the_ids() {
    let graph = chain([writer("far", &["elm"]), writer("near", &["oak", "", "oak"]), spawner()]);
    let report = WorkDir::with(graph).json("assets g.json");
    assert_eq!(keys(&report), "path spawnerCount distinctIds openSpawners complete ids spawners");
    let ids = json!([{ "id": "oak", "from": "attribute", "writtenBy": "near" }, { "id": "rock", "from": "assetId" }]);
    let expected = json!([{ "node": "spawn", "assetId": "rock", "assetAttr": "kind", "ids": ids, "open": [] }]);
    assert_eq!(report["spawners"], expected);
    assert_eq!(keys(&WorkDir::new().json("assets g.json")["spawners"][0]), "node assetId ids open");
}

#[test]
fn box_nodes_name_their_labels_and_those_of_the_cells_that_they_pass() {
    let cut = |picked: Value| {
        node(
            "cut",
            "splitBox",
            json!({ "labelAttr": "kind", "labels": ["", "wall"], "where": picked }),
        )
    };
    let some = || cut(json!({ "fn": "index" }));
    let known = |ids: &[&str]| (json!(ids), json!([]));
    assert_eq!(found(chain([writer("far", &["elm"]), cut(json!(1)), spawner()])), known(&["wall"]));
    assert_eq!(found(chain([writer("far", &["elm"]), some(), spawner()])), known(&["wall", "elm"]));
    assert_eq!(found(chain([some(), spawner()])), known(&["wall", "rock"]));
}

#[test]
fn a_set_that_cannot_be_followed_is_open() {
    let through = |middle| found(chain([writer("write", &["oak"]), middle, spawner()]));
    let open = (json!(["oak", "rock"]), json!(["middle"]));
    let cases = [
        ("partitionByAttribute", json!({}), &open),
        ("attributeRemap", json!({ "outName": "kind" }), &open),
        (
            "attributeRemap",
            json!({ "name": "kind", "outName": "other" }),
            &(json!(["oak"]), json!([])),
        ),
        ("promoteAttribute", json!({ "name": "kind", "to": "point" }), &open),
        ("setAttribute", json!({ "name": "kind" }), &(json!(["rock"]), json!(["middle"]))),
    ];
    for (type_name, params, expected) in cases {
        assert_eq!(through(node("middle", type_name, params)), *expected, "{type_name}");
    }
    assert_eq!(found(chain([spawner()])), (json!(["rock"]), json!(["spawn"])));
}

#[test]
fn a_body_is_read_with_its_wrappers_values() {
    let pin = |name| json!([{ "name": name, "node": "spawn", "pin": name }]);
    let exposed = json!({ "name": "asset", "description": "An id.", "targets": [{ "node": "spawn", "param": "assetId" }] });
    let mut wrapper = node("outer", "subgraph", json!({ "asset": "elm" }));
    wrapper["subgraph"] = json!({ "graph": chain([spawner()]), "inputs": pin("in"), "outputs": pin("instances"), "params": [exposed] });
    let graph = chain([writer("write", &["oak"]), wrapper]);
    assert!(WorkDir::with(graph.clone()).text("assets g.json").contains("!  outer > spawn  elm"));
    assert_eq!(found(graph), (json!(["elm"]), json!(["outer"])));
}
