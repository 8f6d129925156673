use parking_lot::Mutex;
use serde_json::json;

use super::{chain, field, rocks};
use crate::{CookOptions, Cooked, Engine, Item, Result, Value};

fn counts(cooked: Result<Cooked>) -> (usize, usize) {
    let cooked = cooked.unwrap();
    (cooked.nodes_cooked(), cooked.nodes_cached())
}

#[test]
fn only_what_an_edit_reaches_recooks() {
    let mut session = Engine::new().session(rocks(50));
    assert_eq!(counts(session.cook()), (4, 0));
    assert_eq!(counts(session.cook()), (0, 4));
    for (value, expected) in [(0.0, (3, 1)), (0.0, (0, 4)), (-0.0, (3, 1)), (0.0, (3, 1))] {
        session.graph_mut().set("density.value", value).unwrap();
        assert_eq!(counts(session.cook()), expected, "{value}");
    }
    session.graph_mut().remove_node("spawn").unwrap();
    assert_eq!(counts(session.cook()), (0, 3));
    session.graph_mut().set_seed(8);
    assert_eq!(counts(session.cook()), (3, 0));
}

#[test]
fn a_cook_visits_only_what_its_outputs_need() {
    let mut session = Engine::new().session(rocks(50));
    let only = |names: &[&str]| CookOptions::new().outputs(names.iter().copied());
    assert_eq!(counts(session.cook_with(&only(&[]))), (0, 0));
    assert_eq!(counts(session.cook_with(&CookOptions::new().pin("density", "out"))), (2, 0));
    assert_eq!(counts(session.cook_with(&only(&["keep.out"]))), (1, 2));
    let cooked = session.cook_with(&only(&["spawn.instances", "keep.out", "keep.out"])).unwrap();
    assert_eq!(
        cooked.outputs().map(|(name, _)| name).collect::<Vec<_>>(),
        ["keep.out", "spawn.instances"]
    );
    assert_eq!(counts(Ok(cooked)), (1, 3));
    let unknown = session.cook_with(&only(&["trees"])).unwrap_err().to_string();
    assert!(unknown.contains("\"trees\"") && unknown.contains("\"keep.out\""), "{unknown}");
}

#[test]
fn items_that_are_passed_on_keep_their_readers_cached() {
    let mut graph = rocks(50);
    graph.add_node("after", "jitterPoints").unwrap();
    graph.connect(("spawn", "points"), ("after", "in")).unwrap();
    graph.add_output("after", ("after", "out")).unwrap();
    let mut session = Engine::new().session(graph);
    session.cook().unwrap();
    session.graph_mut().set("spawn.assetId", "tree").unwrap();
    assert_eq!(counts(session.cook()), (1, 4));
}

#[test]
fn bound_items_are_compared_by_revision() {
    let mut session =
        Engine::new().session(chain(json!([["data", "dataInput", {}]]), &["data.out"]));
    let item = Item::from(Value::Number(1.0));
    for (item, expected) in
        [(item.clone(), (1, 0)), (item, (0, 1)), (Value::Number(1.0).into(), (1, 0))]
    {
        session.graph_mut().set("data.items", item).unwrap();
        assert_eq!(counts(session.cook()), expected);
    }
}

#[test]
fn turning_a_knob_compiles_no_tape() {
    let nodes = json!([
        ["scatter", "pointScatterInBounds", {}],
        ["size", "setAttribute", { "value": field("randomField() * param('gain', { value: 2 })") }],
        ["keep", "filterByAttribute", { "attribute": "value", "value": 1 }],
    ]);
    let mut session = Engine::new().session(chain(nodes, &["keep.out"]));
    let first = session.cook().unwrap().digest();
    for (address, value) in
        [("scatter.count", 70), ("size.value.gain", 1), ("keep.value", 0), ("seed", 1)]
    {
        session.graph_mut().set(address, value).unwrap();
    }
    assert_ne!(session.cook().unwrap().digest(), first);
    assert_eq!(session.tapes.compiled(), 1);
}

#[test]
fn progress_comes_in_visit_order() {
    let mut graph = rocks(40_000);
    graph.add_node("grid", "pointGrid").unwrap();
    graph.add_node("both", "mergePoints").unwrap();
    graph.connect(("spawn", "points"), ("both", "in")).unwrap();
    graph.connect(("grid", "out"), ("both", "in")).unwrap();
    let seen = Mutex::new(Vec::new());
    let options = CookOptions::new()
        .pin("both", "out")
        .on_progress(|node| seen.lock().push(node.id().to_owned()));
    Engine::builder().threads(3).build().cook_with(&graph, &options).unwrap();
    assert_eq!(*seen.lock(), ["scatter", "density", "keep", "spawn", "grid", "both"]);
}
