//! Addresses, live edits and reading back.

use std::sync::Arc;

use super::*;
use crate::field::{param, position};
use crate::{Field, Scope};

fn field(text: &str) -> Param {
    text.parse::<Field>().unwrap().into()
}

#[test]
fn seeds_wrap_and_node_seeds_follow_ids() {
    let mut graph = graph();
    assert_eq!(graph.node("w").unwrap().seed(), 3755709943);
    graph.set("seed", -1.5).unwrap();
    assert_eq!(graph.seed(), u32::MAX);
}

#[test]
fn setting_a_graph_param_replaces_only_the_nodes_that_it_reaches() {
    let (loaded, mut edited) = (graph(), graph());
    assert_eq!(
        (loaded.get("a.count").unwrap(), loaded.get("a.size").unwrap()),
        (5.into(), field("2 * 0.5"))
    );
    edited.clone_from(&loaded);
    edited.set("$scale", 3).unwrap();
    edited.set("$n", 8).unwrap();
    edited.set("w.many", 9).unwrap();
    assert_eq!(
        (edited.get("a.count").unwrap(), edited.get("a.size").unwrap()),
        (8.into(), field("3 * 0.5"))
    );
    let kept: Vec<_> =
        loaded.nodes.iter().zip(&edited.nodes).map(|(a, b)| Arc::ptr_eq(a, b)).collect();
    assert_eq!((kept, edited.edits()), (vec![false, true, true, true], 3));
}

#[test]
fn an_inline_value_is_rewritten_without_a_new_expression() {
    let loaded = graph();
    let mut edited = loaded.clone();
    edited.set("a.size.gain", 0.25).unwrap();
    edited.set("$scale", 4).unwrap();
    let [before, after] = [&loaded, &edited].map(|it| it.nodes[0].values[2].field().unwrap());
    assert!(std::ptr::eq(before.expr(), after.expr()));
    assert_eq!(after.to_string(), r#"param("scale") * param("gain", { value: 0.25, max: 1 })"#);
    assert_eq!(
        (edited.get("a.size").unwrap(), edited.get("a.size.gain").unwrap()),
        (field("4 * 0.25"), 0.25.into())
    );
}

#[test]
fn values_are_taken_as_rust_json_or_text() {
    let mut graph = graph();
    graph.set("a.shift", f64::INFINITY).unwrap();
    assert_eq!(graph.get("a.shift").unwrap(), [f64::INFINITY; 3].into());
    graph.set("a.shift", position() * param("scale")).unwrap();
    assert_eq!(graph.get("a.shift").unwrap(), field("position() * 2"));
    graph.set_json("a.names", "[]").unwrap();
    assert_eq!(graph.get("a.names").unwrap(), Param::Texts(vec![]));
    for (address, text, value) in [
        ("v.1.value", "1e3", 1000.into()),
        ("a.mode", "high", "high".into()),
        ("a.mode", "\"low\"", "low".into()),
        ("a.size", "index() / 2", field("index() / 2")),
        ("a.size", ".5", 0.5.into()),
        ("a.size", r#"{"fn":"index"}"#, field("index()")),
        ("a.shift", "[1, 2, 3] * index()", field("[1, 2, 3] * index()")),
    ] {
        graph.set_text(address, text).unwrap();
        assert_eq!(graph.get(address).unwrap(), value);
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut graph = graph();
    refused(graph.set("count", 1), "not an address");
    refused(graph.set("$scal", 1), r#"did you mean "scale"?"#);
    refused(graph.set("$scale", -1), "below the minimum");
    refused(graph.set("$scale", field("index()")), "takes no field");
    refused(graph.set("a.size", f64::NAN), "found NaN");
    refused(graph.set("a.size", f64::INFINITY), "a finite number");
    refused(graph.set("a.size", position() + [1, 2]), r#"param "size": $: widths 3 and 2"#);
    refused(graph.set("a.size.gain", 2), "above the maximum of 1");
    refused(graph.set("a.size.gain", f64::NAN), "a finite number");
    refused(graph.set("a.size.scale", 1), r#"unknown inline value "scale"; valid: "gain""#);
    refused(graph.set_text("a.size", "index("), "column 7");
    refused(graph.add_node("a", "probe"), "already has this id");
    refused(graph.add_node("b", "forEach"), "needs a body");
    refused(graph.add_param("gain", 1), "is also a graph param");
    refused(graph.connect(("r", "out"), ("a", "in")), "cycle");
    refused(graph.add_output("result", ("a", "out")), "declared twice");
    refused(graph.remove_output("none"), r#"valid: "result""#);
    assert!(!graph.disconnect(("a", "out"), ("r", "in")).unwrap());
    assert_eq!((graph.edits(), graph.to_json()), (0, super::graph().to_json()));
}

#[test]
fn a_wrappers_values_reach_targets_and_readers_and_are_not_bound_again() {
    let mut graph = graph();
    graph.add_param("many", 4).unwrap();
    graph.set("w.amount", param("many") + 1).unwrap();
    let body = graph.node("w").unwrap().bound_body().unwrap().unwrap();
    assert_eq!(
        (body.get("p.size").unwrap(), body.get("q.count").unwrap()),
        (field("4 + 1"), 9.into())
    );
    assert_eq!(graph.node("w").unwrap().body().unwrap().get("q.count").unwrap(), 7.into());
    assert_eq!(graph.get("r.many").unwrap(), 7.into());
}

#[test]
fn a_loop_has_its_own_pins_and_params_after_the_exposed_ones() {
    let (mut graph, mut payload) = (graph(), payload());
    payload["inputs"][0]["name"] = "carry".into();
    payload["outputs"][0]["name"] = "carry".into();
    graph.add_wrapper("loop", &payload.to_string()).unwrap();
    let node = graph.node("loop").unwrap();
    assert!(node.type_name() == "repeatUntil" && node.inputs()[0].is_multi());
    assert!(node.outputs().iter().map(Pin::name).eq(["carry", "rounds", "converged"]));
    assert!(node.params().map(|(it, _)| it.name()).eq([
        "amount",
        "many",
        "maxRounds",
        "settleAttr"
    ]));
    assert!(node.exposed_inputs().eq([("carry", ("p", "in"))]));
}

#[test]
fn removing_a_node_takes_its_wires_outputs_and_targets_with_it() {
    let mut graph = graph();
    graph.add_output("first", ("a", "out")).unwrap();
    graph.remove_node("a").unwrap();
    assert!(graph.connections().eq([(("w", "out"), ("r", "in"))]));
    assert!(graph.outputs().eq([("result", ("r", "out"))]));
    assert!(graph.disconnect(("w", "out"), ("r", "in")).unwrap());
    graph.connect(("r", "out"), ("w", "in")).unwrap();
    graph.add_output("first", ("w", "out")).unwrap();
    graph.set("$n", 0.5).unwrap();
    let saved = graph.to_json().unwrap();
    assert_eq!(registry().from_json(&saved).unwrap().to_json().unwrap(), saved);
}

#[test]
fn fresh_ids_skip_those_in_use_and_never_go_back() {
    let mut graph = graph();
    graph.add_node("probe_1", "probe").unwrap();
    assert_eq!([(); 2].map(|()| graph.fresh_id("probe")), ["probe_0", "probe_2"]);
}

#[test]
fn the_listing_has_graph_params_then_slots_with_their_inline_values() {
    let addresses = graph().addresses();
    let keys = |all| addresses.iter().filter(move |it| all || it.exposed).map(|it| it.key.as_str());
    assert!(keys(true).take(7).eq([
        "$scale",
        "$n",
        "a.count",
        "a.seed",
        "a.size",
        "a.size.gain",
        "a.shift"
    ]));
    assert!(keys(false).eq([
        "$scale",
        "$n",
        "a.size.gain",
        "w.amount",
        "w.many",
        "r.amount",
        "r.many"
    ]));
    assert!(
        matches!(&addresses[0].scope, Scope::Graph { readers, readings: 1, .. } if readers == &["a.size"])
    );
    assert!(matches!(&addresses[2].scope, Scope::Node { driver: Some(name), .. } if name == "n"));
    assert_eq!(
        (addresses[1].schema.param_type(), addresses[1].schema.max()),
        (ParamType::I32, Some(100.0))
    );
}

#[test]
fn only_long_uncommon_copies_of_a_graph_param_are_stranded() {
    let found = |value: f64, copy: f64| {
        let mut document = document();
        document["params"][0]["value"] = value.into();
        put(&mut document, "/nodes/1/subgraph/graph/nodes/1/params/shift", json!([0, copy, 0]));
        let stranded = load(&document).unwrap().stranded();
        stranded
            .iter()
            .map(|it| format!("{} {} {}", it.name, it.wrapper, it.slot))
            .collect::<String>()
    };
    assert_eq!(found(0.1234567891, 0.1234567891), "scale w q.shift");
    assert_eq!(found(0.7, 0.7 * std::f64::consts::SQRT_2), "scale w q.shift");
    assert_eq!(found(0.0123456789, 0.0123456789), "");
    assert_eq!(found(2.0, 2.0 * std::f64::consts::SQRT_2), "");
}
