use glam::Vec3;
use pcg_kernels::hash::{combine, string};
use serde_json::{Value as Json, json};

use super::{chain, chain_document, field};
use crate::{Cooked, Domain, Engine, ErrorKind, Geometry, Graph, Item, Limits, Value};

/// A payload whose body is a chain, exposing its first `in` as `input` and its last `out` as `output`.
pub(super) fn payload(nodes: Json, input: &str, output: &str) -> Json {
    let (first, last) = (&nodes[0][0], &nodes[nodes.as_array().unwrap().len() - 1][0]);
    json!({
        "inputs": [{ "name": input, "node": first, "pin": "in" }],
        "outputs": [{ "name": output, "node": last, "pin": "out" }],
        "graph": chain_document(nodes.clone()),
    })
}

/// The wrapper `w`, with `items` on one input and every one of `outputs` declared.
pub(super) fn wrapped(
    kind: &str,
    params: Json,
    payload: Json,
    items: Vec<Item>,
    outputs: &[&str],
) -> Graph {
    let pin = payload["inputs"][0]["name"].as_str().unwrap().to_owned();
    let mut graph = chain(json!([["w", kind, params, payload]]), outputs);
    graph.add_node("data", "dataInput").unwrap();
    graph.set("data.items", items).unwrap();
    graph.connect(("data", "out"), ("w", &pin)).unwrap();
    graph
}

fn points(xs: &[f32]) -> Item {
    let cloud = Geometry::builder(xs.iter().map(|&x| Vec3::new(x, 2.0, 3.0)));
    cloud.attribute(Domain::Point, "seed", xs.iter().map(|_| 5_u32)).build().unwrap().into()
}

fn write_seed() -> Json {
    json!(["mark", "setAttribute", { "value": field("nodeSeed()") }])
}

fn marks(cooked: &Cooked) -> Vec<f32> {
    let geometries = cooked.output("w.out").unwrap().iter().filter_map(Item::as_geometry);
    geometries.flat_map(|geometry| geometry.points().iter::<f32>("value").unwrap()).collect()
}

fn mark_under(body_seed: u32) -> f32 {
    combine(&[body_seed, string("mark")]) as f32
}

#[test]
fn a_subgraph_fuses_with_its_neighbours_and_counts_as_one_node() {
    let mut body = payload(json!([write_seed(), ["move", "transformPoints", {}]]), "in", "out");
    body["params"] = json!([{ "name": "by", "description": "How far.", "targets": [{ "node": "move", "param": "translate" }] }]);
    let nodes = json!([["line", "pointLine", { "count": 1 }], ["w", "subgraph", { "by": [1, 2, 3] }, body], ["after", "setBounds", {}]]);
    let (engine, graph) = (Engine::new(), chain(nodes, &["w.out", "after.out"]));
    assert_eq!(engine.explain(&graph).jobs().len(), 1);

    let mut session = engine.session(graph);
    let cooked = session.cook().unwrap();
    assert_eq!((marks(&cooked), cooked.nodes_cooked()), (vec![mark_under(2565462471)], 3));
    assert_eq!(
        cooked.geometry("w.out").unwrap().points().iter("P").unwrap().next(),
        Some([1_f32, 2.0, 3.0])
    );
    assert_eq!(session.cook().unwrap().nodes_cached(), 3);
    session.graph_mut().set("w.by", Vec3::ZERO).unwrap();
    assert_eq!(session.cook().unwrap().nodes_cached(), 1);
}

#[test]
fn a_bodys_own_outputs_can_fail_its_wrapper() {
    let mut body = payload(json!([write_seed()]), "in", "out");
    body["graph"]["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "id": "loose", "type": "jitterPoints" }));
    body["graph"]["outputs"] = json!([{ "id": "loose", "pin": "out", "name": "unused" }]);
    let error = Engine::new()
        .cook(&wrapped("subgraph", json!({}), body, vec![points(&[1.0])], &["w.out"]))
        .unwrap_err();
    assert_eq!(error.node(), Some("w"));
    assert!(
        error.to_string().starts_with("node \"w\" (subgraph): node \"loose\" (jitterPoints): "),
        "{error}"
    );
}

fn for_each(pin: &str, items: Vec<Item>) -> Graph {
    wrapped("forEach", json!({}), payload(json!([write_seed()]), pin, "out"), items, &["w.out"])
}

#[test]
fn an_iteration_is_seeded_by_its_content_and_passes_its_tags_on() {
    let tagged = points(&[1.0]).with_tags(["a=1"]);
    let cooked = Engine::new().cook(&for_each("each", vec![points(&[9.0]), tagged])).unwrap();
    assert_eq!(marks(&cooked)[1], mark_under(4220333580));
    let tags: Vec<_> = cooked.output("w.out").unwrap().iter().map(Item::tags).collect();
    assert_eq!(tags, [&[][..], &["a=1"]]);
}

#[test]
fn each_point_keeps_its_seed_when_others_go_at_any_thread_count() {
    let xs: Vec<_> = (0..200).map(|x| x as f32).collect();
    let cook = |threads, xs: &[f32]| {
        marks(
            &Engine::builder()
                .threads(threads)
                .build()
                .cook(&for_each("eachPoint", vec![points(xs)]))
                .unwrap(),
        )
    };
    assert_eq!(cook(7, &xs)[150..], cook(1, &xs[150..]));
    assert_eq!(cook(1, &[]), [0.0; 0]);
}

#[test]
fn for_each_refuses_what_it_cannot_key() {
    let cases = [
        (
            for_each("eachPoint", vec![points(&[1.0, 2.0, 1.0])]),
            "iterations 0 and 2 have the same key",
        ),
        (for_each("eachPoint", vec![points(&[1.0]), points(&[2.0])]), "has 2 items"),
        (for_each("eachPoint", vec![Value::Bool(true).into()]), "takes a geometry"),
        (for_each("each", vec![crate::ItemKind::Instances(Vec::new()).into()]), "not instances"),
        (
            for_each("each", vec![points(&[1.0]), Value::Bool(true).into()]),
            "iteration 1: node \"mark\"",
        ),
    ];
    for (graph, message) in cases {
        let error = Engine::new().cook(&graph).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Moves a point down by one a round, until it is at zero.
fn countdown(start: f32, params: Json) -> Graph {
    let body = json!([
        ["step", "transformPoints", { "translate": [-1, 0, 0] }],
        ["left", "setAttribute", { "name": "moves", "value": field("component(position(), 0)") }],
        write_seed(),
        ["most", "attributeReduce", { "name": "moves" }],
    ]);
    let outputs = ["w.carry", "w.rounds", "w.converged"];
    wrapped(
        "repeatUntil",
        params,
        payload(body, "carry", "carry"),
        vec![points(&[start])],
        &outputs,
    )
}

#[test]
fn repeat_until_stops_when_settled_or_out_of_rounds() {
    for (start, rounds, converged) in [(3.0, 3.0, 1.0), (4.0, 4.0, 1.0), (5.0, 4.0, 0.0)] {
        let cooked = Engine::new().cook(&countdown(start, json!({ "maxRounds": 4 }))).unwrap();
        let value = |name| cooked.output(name).unwrap()[0].as_value().cloned();
        assert_eq!(
            [value("w.rounds"), value("w.converged")],
            [rounds, converged].map(|x| Some(Value::Number(x)))
        );
        let mark = cooked.geometry("w.carry").unwrap().points().iter("value").unwrap().next();
        assert_eq!(mark, Some(mark_under(2272983258)));
    }
}

#[test]
fn repeat_until_needs_its_settle_attribute_and_stays_within_the_work_limit() {
    let error = Engine::new()
        .cook(&countdown(3.0, json!({ "settleAttr": "other" })))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("round 1: no detail attribute \"other\"; there are: \"moves\""),
        "{error}"
    );
    let limited = Engine::builder().limits(Limits::default().with_work(10_000)).build();
    assert_eq!(
        limited.cook(&countdown(-1.0, json!({ "maxRounds": 1024 }))).unwrap_err().kind(),
        ErrorKind::Limit
    );
}
