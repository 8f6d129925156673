//! `assignId`, and what becomes of ids.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::*;
use crate::{Cooked, Domain, Engine, Graph, Item};

/// Cooks nodes that each feed the next, with the last one's `pin` as the output `out`.
fn chain(nodes: &[Value], pin: &str) -> Cooked {
    let wires = nodes
        .windows(2)
        .map(|it| json!({ "from": [it[0]["id"], "out"], "to": [it[1]["id"], "in"] }));
    let graph = json!({
        "formatVersion": 1, "seed": 1, "nodes": nodes, "connections": Value::from_iter(wires),
        "outputs": [{ "id": nodes[nodes.len() - 1]["id"], "pin": pin, "name": "out" }],
    });
    let engine = Engine::new();
    let cooked = engine.cook(&Graph::from_json(&graph.to_string()).unwrap()).unwrap();
    assert_eq!(engine.pipeline_reruns(), 0);
    cooked
}

fn node(type_name: &str, params: Value) -> Value {
    json!({ "id": type_name, "type": type_name, "params": params })
}

fn primitive(name: &str) -> Value {
    json!({ "id": name.replace('/', "-"), "type": "subgraph", "ref": { "name": name } })
}

fn distinct(points: &Geometry) -> BTreeSet<Id> {
    ids(points).into_iter().collect()
}

fn draws(points: &Geometry) -> Vec<f32> {
    let drawn =
        Trial::of("setAttribute").field("value", "randomField()").input("in", points.clone());
    drawn.geometry().points().iter("value").unwrap().collect()
}

fn lifted(points: &Geometry) -> Geometry {
    Trial::of("transformPoints")
        .param("translate", [0.0, 1.0, 0.0])
        .input("in", points.clone())
        .geometry()
}

#[test]
fn raising_the_ground_changes_no_species_size_or_heading() {
    let forest = |height: f64, has_ids: bool| {
        let mut nodes = vec![
            node("pointScatterInWorld", json!({ "density": 0.1 })),
            node("assignId", json!({})),
            node("transformPoints", json!({ "translate": [0, height, 0] })),
            node("filterByDensity", json!({ "mode": "probabilistic" })),
            node("selfPrune", json!({ "minDistance": 2, "mode": "localMaximum" })),
            primitive("write/random-scale"),
            primitive("write/random-yaw"),
            primitive("write/instances-by-species"),
        ];
        nodes.retain(|node| has_ids || node["type"] != "assignId");
        let cooked = chain(&nodes, "instances");
        let trees = cooked.instances("out").unwrap().flat_map(|batch| {
            assert_eq!(batch.ids().map(|ids| ids.len()), has_ids.then_some(batch.len()));
            batch.transforms().iter().map(|it| {
                let flat = it.w_axis.with_y(0.0);
                (batch.asset_id().to_owned(), it.x_axis, flat)
            })
        });
        trees.collect::<Vec<_>>()
    };
    assert!(forest(3.0, true).len() > 300);
    assert_eq!(forest(3.0, true), forest(3.01, true));
    assert_ne!(forest(3.0, false), forest(3.01, false));
    // Until a point moves, its id changes no draw.
    assert_eq!(forest(0.0, true), forest(0.0, false));
}

#[test]
fn changing_a_density_keeps_the_ids_of_the_survivors() {
    let survivors = |density: f64, share: f64| {
        let nodes = [
            node("pointScatterInWorld", json!({ "density": density })),
            node("assignId", json!({})),
            node("setAttribute", json!({ "name": "density", "value": share })),
            node("filterByDensity", json!({ "mode": "probabilistic" })),
        ];
        distinct(chain(&nodes, "out").geometry("out").unwrap())
    };
    let steps = [(0.004, 0.5), (0.007, 0.5), (0.01, 0.5), (0.013, 0.5), (0.2, 0.5), (0.2, 0.6)];
    for pair in steps.map(|(density, share)| survivors(density, share)).windows(2) {
        assert!(pair[0].len() < pair[1].len() && pair[0].is_subset(&pair[1]));
    }
}

#[test]
fn a_million_points_on_a_grid_share_no_id() {
    let grid = Geometry::builder(
        (0..1 << 20).map(|i| Vec3::new((i % 1024) as f32, 0.0, (i / 1024) as f32)),
    );
    let mut all = ids(&identified(grid.build().unwrap()));
    all.sort_unstable();
    assert!(all.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn an_id_depends_on_the_point_and_the_seed_param_alone() {
    let points = along_x(&[1.0, 2.0]);
    let plain = identified(points.clone());
    assert_eq!(ids(&plain)[0].to_string(), "id_5ebe9e3ccbbfb7c3");
    let salted =
        |points: &Geometry| Trial::of("assignId").param("seed", 4).input("in", points.clone());
    assert!(distinct(&salted(&points).geometry()).is_disjoint(&distinct(&plain)));
    assert_eq!(ids(&salted(&lifted(&plain)).geometry()), ids(&plain));
}

#[test]
fn only_marked_ids_count_and_overwriting_them_ends_them() {
    let (points, marked) = (along_x(&[1.0, 2.0]), lifted(&identified(along_x(&[1.0, 2.0]))));
    let words = marked.points().iter::<[u32; 2]>("id").unwrap();
    let forged =
        lifted(&points).to_builder().attribute(Domain::Point, "id", words).build().unwrap();
    assert_eq!(draws(&forged), draws(&lifted(&points)));
    assert_eq!(draws(&marked), draws(&points));
    let digest =
        |it: &Geometry| crate::data::digest([("", &[Item::from(it.clone())][..])].into_iter());
    assert_ne!(digest(&forged), digest(&marked));

    let set =
        Trial::of("setAttribute").param("name", "id").param("type", "u32").param("tupleSize", 2);
    let copied = Trial::of("transferAttribute").param("name", "id").input("source", marked.clone());
    for ending in [set, copied, Trial::of("removeAttribute").param("names", ["id"])] {
        let ended = ending.input("in", marked.clone()).geometry();
        assert!(ended.points().ids().is_none());
        assert_eq!(draws(&ended), draws(&forged));
    }
}

#[test]
fn ids_written_as_text_are_taken_up() {
    let written = ["id_ffffffff00000007", "oak", ""];
    let points = along_x(&[1.0, 2.0, 3.0]);
    let named = points.to_builder().text_attribute(Domain::Point, "id", written).build().unwrap();
    let mut expected = ids(&identified(points));
    expected[0] = Id::from(0xffff_ffff_0000_0007);
    assert_eq!(ids(&identified(named)), expected);
}

#[test]
fn merging_gives_ids_to_the_points_without_and_changes_no_draw() {
    let (with, without) = (lifted(&identified(along_x(&[1.0]))), along_x(&[2.0, 3.0]));
    for merge in ["mergePoints", "mergePrimitives"] {
        let merged =
            Trial::of(merge).input("in", without.clone()).input("in", with.clone()).geometry();
        assert_eq!(ids(&merged), [ids(&identified(without.clone())), ids(&with)].concat());
        assert_eq!(draws(&merged), [draws(&without), draws(&with)].concat());
    }
}

#[test]
fn what_is_made_from_a_point_has_a_stable_id_of_its_own() {
    let boxes = Trial::of("setBounds").param("boundsMin", [0.0; 3]).param("boundsMax", [4.0; 3]);
    let parents = identified(boxes.input("in", along_x(&[0.0, 10.0, 20.0])).geometry());
    let makers = [
        ("in", Trial::of("repeatPoints").param("count", 3)),
        ("target", Trial::of("copyToPoints").input("source", along_x(&[1.0, 2.0]))),
        ("source", Trial::of("copyToPoints").input("target", along_x(&[1.0, 2.0]))),
        ("in", Trial::of("shellSplit")),
        ("in", Trial::of("splitBox")),
    ];
    for (pin, maker) in makers {
        let [made, moved] =
            [&parents, &lifted(&parents)].map(|it| maker.clone().input(pin, it.clone()).geometry());
        assert!(made.points().len() > 3);
        assert_eq!(distinct(&made).len(), made.points().len());
        assert!(distinct(&made).is_disjoint(&distinct(&parents)));
        assert_eq!(ids(&made), ids(&moved));
    }
    let mesh = Trial::of("boxesToMesh").input("in", parents).geometry();
    assert!(mesh.points().ids().is_none());
}

#[test]
fn a_partition_and_a_loop_keep_ids_and_iterations_are_keyed_on_them() {
    let points = identified(along_x(&[1.0, 2.0]));
    let parts = Trial::of("partitionByAttribute").param("name", "seed").input("in", points.clone());
    assert_eq!(ids(&parts.geometry()), ids(&points));

    let body = json!({ "id": "draw", "type": "setAttribute", "params": { "value": { "fn": "nodeSeed" } } });
    let graph = json!({ "formatVersion": 1, "seed": 1,
        "nodes": [{ "id": "given", "type": "dataInput" }, { "id": "all", "type": "mergePoints" },
            { "id": "each", "type": "forEach", "subgraph": {
                "graph": { "formatVersion": 1, "seed": 0, "nodes": [body] },
                "inputs": [{ "name": "eachPoint", "node": "draw", "pin": "in" }],
                "outputs": [{ "name": "out", "node": "draw", "pin": "out" }] } }],
        "connections": [{ "from": ["given", "out"], "to": ["each", "eachPoint"] },
            { "from": ["each", "out"], "to": ["all", "in"] }],
        "outputs": [{ "id": "all", "pin": "out", "name": "out" }] });
    let seeds = |given: &Geometry| {
        let mut graph = Graph::from_json(&graph.to_string()).unwrap();
        graph.set("given.items", Item::from(given.clone())).unwrap();
        let made = Engine::new().cook(&graph).unwrap().geometry("out").unwrap().clone();
        assert_eq!(ids(&made), ids(&points));
        made.points().iter::<f32>("value").unwrap().collect::<Vec<_>>()
    };
    assert_eq!(seeds(&points), seeds(&lifted(&points)));
}

#[test]
fn merging_takes_up_ids_in_text_and_refuses_any_other_id() {
    let merging = |a: &Geometry, b: &Geometry| {
        Trial::of("mergePoints").input("in", a.clone()).input("in", b.clone())
    };
    let numbered = |xs: &[f32]| {
        let numbers = vec![7_i32; xs.len()];
        along_x(xs).to_builder().attribute(Domain::Point, "id", numbers).build().unwrap()
    };
    let written = |texts: [&str; 2]| {
        let points = along_x(&[2.0, 3.0]).to_builder();
        points.text_attribute(Domain::Point, "id", texts).build().unwrap()
    };
    let (with, read) = (identified(along_x(&[1.0])), written(["id_ffffffff00000007", ""]));
    assert_eq!(
        ids(&merging(&with, &read).geometry()),
        [ids(&with), ids(&identified(read))].concat()
    );
    assert_eq!(ids(&merging(&numbered(&[]), &with).geometry()), ids(&with));
    let own = merging(&identified(along_x(&[])), &numbered(&[2.0])).geometry();
    assert!(own.points().iter::<i32>("id").unwrap().eq([7]));
    for foreign in [numbered(&[2.0]), written(["", "oak"])] {
        assert!(merging(&with, &foreign).refusal().contains("drop it with removeAttribute"));
    }
}
