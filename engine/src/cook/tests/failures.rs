use serde_json::json;

use super::{chain, field, rocks};
use crate::{Engine, ErrorKind, Limits};

#[test]
fn of_two_faults_the_earlier_in_visit_order_is_reported_at_any_thread_count() {
    // The first fails late, in its last morsel; the second is refused before it does any work.
    let nodes = json!([
        ["scatter", "pointScatterInBounds", { "count": 40_000 }],
        ["slow", "setAttribute", { "value": field("vec(1, 1 / floor(39990 - index()), 1)"), "tupleSize": 3 }],
        ["fused", "removeAttribute", { "names": ["absent"] }],
    ]);
    let mut graph = chain(nodes, &["fused.out"]);
    graph.add_node("quick", "jitterPoints").unwrap();
    graph.add_output("other", ("quick", "out")).unwrap();
    for engine in [1, 2, 7].map(|threads| Engine::builder().threads(threads).build()) {
        for engine in [engine.clone(), engine.unfused()] {
            assert_eq!(
                engine.cook(&graph).unwrap_err().to_string(),
                "node \"slow\" (setAttribute): param \"value\" is Infinity at element 39990, component 1; \
                 1 of 40000 elements are not finite"
            );
        }
    }
}

#[test]
fn a_guard_holds_for_points_that_a_later_filter_drops_and_not_for_those_already_dropped() {
    let bad = json!(["bad", "setAttribute", { "value": field("1 / component(position(), 0)") }]);
    let filter =
        json!(["filter", "filterByExpression", { "predicate": field("component(position(), 0)") }]);
    let (line, tidy) = (
        json!(["line", "pointLine", {}]),
        json!(["tidy", "removeAttribute", { "names": ["value"] }]),
    );
    let cook = |nodes| Engine::new().cook(&chain(nodes, &["tidy.out"]));
    assert_eq!(cook(json!([line, bad, filter, tidy])).unwrap_err().node(), Some("bad"));
    assert_eq!(
        cook(json!([line, filter, bad, tidy]))
            .unwrap()
            .geometry("tidy.out")
            .unwrap()
            .points()
            .len(),
        9
    );
}

#[test]
fn identity_is_refused_only_if_a_point_reaches_it() {
    let cook = |predicate: u32| {
        let nodes = json!([
            ["line", "pointLine", {}],
            ["text", "setAttribute", { "name": "seed", "type": "string" }],
            ["filter", "filterByExpression", { "predicate": predicate }],
            ["jitter", "jitterPoints", {}],
        ]);
        Engine::new().cook(&chain(nodes, &["jitter.out"]))
    };
    assert!(cook(0).is_ok());
    assert!(cook(1).unwrap_err().to_string().contains("no identity"));
}

#[test]
fn a_failed_cook_keeps_what_it_finished() {
    let mut session = Engine::new().session(rocks(50));
    session.graph_mut().set("density.name", "other").unwrap();
    session.graph_mut().set("keep.mode", "threshold").unwrap();
    session.graph_mut().set("keep.threshold", "sqrt(-1)".parse::<crate::Field>().unwrap()).unwrap();
    assert_eq!(session.cook().unwrap_err().node(), Some("keep"));
    session.graph_mut().set("keep.threshold", 0).unwrap();
    assert_eq!(session.cook().unwrap().nodes_cached(), 2);
}

#[test]
fn limits_refuse_before_allocating_and_say_how_to_raise_them() {
    let error = Engine::new().cook(&rocks(2_000_000_000)).unwrap_err();
    assert_eq!((error.kind(), error.node()), (ErrorKind::Limit, Some("scatter")));
    assert!(error.to_string().contains("--max-elements"), "{error}");

    let small = Engine::builder().limits(Limits::default().with_bytes(40_000)).build();
    let error = small.cook(&rocks(2000)).unwrap_err();
    assert_eq!(error.node(), Some("spawn"));
    assert!(error.to_string().contains("--max-bytes"), "{error}");
}

#[test]
fn a_panic_is_that_cooks_error_and_the_engine_lives_on() {
    let engine = Engine::builder().threads(2).build();
    let options = crate::CookOptions::new().on_progress(|_| panic!("the host's fault"));
    assert_eq!(engine.cook_with(&rocks(50), &options).unwrap_err().kind(), ErrorKind::Panic);
    assert!(engine.cook(&rocks(50)).is_ok());
}

#[test]
fn only_a_pipeline_that_fails_is_run_again_node_by_node() {
    let engine = Engine::new();
    for (translate, blamed, reruns) in
        [("position()", None, 0), ("position() / 0", Some("move"), 1)]
    {
        let moved = json!(["move", "transformPoints", { "translate": field(translate) }]);
        let failure = engine.cook(&chain(json!([["line", "pointLine", {}], moved]), &["move.out"]));
        assert_eq!(failure.err().as_ref().and_then(crate::Error::node), blamed);
        assert_eq!(engine.pipeline_reruns(), reruns);
    }
}
