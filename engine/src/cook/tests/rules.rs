//! `applyRules`, with rules that need no boxes.

use glam::Vec3;
use pcg_kernels::hash::{self, bits, combine, string};
use serde_json::{Value as Json, json};

use super::{chain_document, field};
use crate::{
    CookOptions, Cooked, Domain, Element, Engine, ErrorKind, Geometry, Graph, Item, Limits, Value,
};

/// A rule's label, and the chain of `[id, type, params]` that it is.
type Rule = (&'static str, Json);

fn relabel(id: &str, label: &str) -> Json {
    json!([id, "setAttribute", { "name": "piece", "type": "string", "stringValue": label }])
}

fn repeat(id: &str, count: u32) -> Json {
    json!([id, "repeatPoints", { "count": count, "indexAttr": "" }])
}

fn payload(rules: &[Rule]) -> Json {
    let mut payload = json!({ "graph": chain_document(json!([])), "inputs": [], "outputs": [] });
    let push = |list: &mut Json, item: &Json| list.as_array_mut().unwrap().push(item.clone());
    for (label, nodes) in rules {
        let chain = chain_document(nodes.clone());
        for key in ["nodes", "connections"] {
            chain[key]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|it| push(&mut payload["graph"][key], it));
        }
        let last = &nodes.as_array().unwrap().last().unwrap()[0];
        push(&mut payload["inputs"], &json!({ "name": label, "node": nodes[0][0], "pin": "in" }));
        push(&mut payload["outputs"], &json!({ "name": label, "node": last, "pin": "out" }));
    }
    payload
}

/// Points at x = 0, 1 and so on, with these labels and `seed` 5.
fn cells(labels: &[&str]) -> Item {
    let cloud = Geometry::builder((0..labels.len()).map(|x| Vec3::X * x as f32))
        .attribute(Domain::Point, "seed", labels.iter().map(|_| 5_u32))
        .text_attribute(Domain::Point, "piece", labels.iter().copied())
        .attribute(Domain::Detail, "note", [9]);
    Item::from(cloud.build().unwrap()).with_tags(["lot=1"])
}

/// The grammar `w`, with every output declared.
fn graph(payload: &Json, labels: &[&str]) -> Graph {
    let mut graph = Graph::new(7);
    graph.add_rules("w", &payload.to_string()).unwrap();
    graph.add_node("data", "dataInput").unwrap();
    graph.set("data.items", cells(labels)).unwrap();
    graph.connect(("data", "out"), ("w", "in")).unwrap();
    for pin in ["out", "trail", "rounds", "converged"] {
        graph.add_output(pin, ("w", pin)).unwrap();
    }
    graph
}

/// A house becomes two floors, and a floor three rooms.
fn houses() -> Json {
    payload(&[
        ("floor", json!([repeat("rooms", 3), relabel("room", "room")])),
        ("house", json!([repeat("floors", 2), relabel("floor", "floor")])),
    ])
}

#[track_caller]
fn cook(graph: &Graph) -> Cooked {
    let engine = Engine::builder().threads(3).build();
    let cooked = engine.cook(graph).unwrap();
    assert_eq!(engine.pipeline_reruns(), 0);
    assert_eq!(cooked.digest(), Engine::builder().threads(1).build().cook(graph).unwrap().digest());
    cooked
}

fn column<T: Element>(cooked: &Cooked, pin: &str, name: &str) -> Vec<T> {
    cooked.geometry(pin).unwrap().points().iter(name).unwrap().collect()
}

fn labels(cooked: &Cooked, pin: &str) -> String {
    let points = cooked.geometry(pin).unwrap().planar().points();
    (0..points.len()).map(|it| &points.get("piece").unwrap().text(it, 0)[..1]).collect()
}

fn names(cooked: &Cooked, pin: &str, domain: Domain) -> Vec<String> {
    cooked.geometry(pin).unwrap().attributes(domain).all().map(|it| it.name().into()).collect()
}

fn reports(cooked: &Cooked) -> [f64; 2] {
    ["rounds", "converged"].map(|pin| match cooked.output(pin).unwrap()[0].as_value() {
        Some(Value::Number(x)) => *x,
        other => panic!("{other:?}"),
    })
}

fn identity(x: f32, seed: u32) -> u32 {
    combine(&[bits(x), 0, 0, seed])
}

fn roll(rule: &str, keys: &[u32]) -> f32 {
    hash::unit_f32(combine(&[&[combine(&[7, string("w")]), string(rule)], keys].concat()))
}

#[test]
fn cells_finish_round_by_round_and_name_their_parents_in_the_trail() {
    let cooked = cook(&graph(&houses(), &["house", "tree", "floor"]));
    assert_eq!(
        (labels(&cooked, "out"), labels(&cooked, "trail")),
        ("trrrrrrrrr".into(), "fhff".into())
    );
    assert_eq!(column::<i32>(&cooked, "out", "ruleDepth"), [0, 1, 1, 1, 2, 2, 2, 2, 2, 2]);
    assert_eq!(column::<i32>(&cooked, "out", "ruleParent"), [-1, 0, 0, 0, 2, 2, 2, 3, 3, 3]);
    assert_eq!(column::<i32>(&cooked, "trail", "ruleDepth"), [0, 0, 1, 1]);
    assert_eq!(column::<i32>(&cooked, "trail", "ruleParent"), [-1, -1, 1, 1]);
    assert_eq!(reports(&cooked), [2.0, 1.0]);
    for pin in ["out", "trail"] {
        assert!(
            names(&cooked, pin, Domain::Point)
                .ends_with(&["piece", "ruleDepth", "ruleRoll", "ruleParent"].map(String::from))
        );
        assert_eq!(cooked.output(pin).unwrap()[0].tags(), ["lot=1"]);
    }
    assert_eq!(names(&cooked, "out", Domain::Detail), ["note", "rulesCutOff", "rulesCutOffRules"]);
    assert_eq!(names(&cooked, "trail", Domain::Detail), ["note"]);
    assert_eq!(cooked.warnings(), []);
}

#[test]
fn a_roll_comes_from_the_rule_the_cell_and_the_round_and_is_inherited() {
    let cooked = cook(&graph(&houses(), &["tree", "house"]));
    let floors = [0, 1].map(|copy| roll("floor", &[identity(1.0, combine(&[5, copy])), 1]));
    let house = roll("house", &[identity(1.0, 5), 0]);
    assert_eq!(column::<f32>(&cooked, "trail", "ruleRoll"), [house, floors[0], floors[1]]);
    let inherited = [&[0.0][..], &[floors[0]; 3], &[floors[1]; 3]].concat();
    assert_eq!(column::<f32>(&cooked, "out", "ruleRoll"), inherited);
}

#[test]
fn a_scoped_roll_is_that_of_an_ancestor() {
    let rules = payload(&[
        ("street", json!([repeat("houses", 2), relabel("house", "house")])),
        ("house", json!([repeat("floors", 2), relabel("floor", "floor")])),
        ("floor", json!([relabel("room", "room")])),
    ]);
    let mut graph = graph(&rules, &["street", "house"]);
    graph.set("w.scoped", vec!["floor"]).unwrap();
    let rolls = |graph: &mut Graph, scope: &str| {
        graph.set("w.scopeOf", vec![scope]).unwrap();
        Engine::new().cook(graph).map(|cooked| column::<f32>(&cooked, "out", "ruleRoll"))
    };
    let twice = |identities: [u32; 3]| identities.map(|it| [roll("floor", &[it]); 2]).concat();
    let [street, house] = [0.0, 1.0].map(|x| identity(x, 5));
    let [first, second] = [0, 1].map(|copy| identity(0.0, combine(&[5, copy])));
    assert_eq!(rolls(&mut graph, "root").unwrap(), twice([house, street, street]));
    assert_eq!(rolls(&mut graph, "house").unwrap(), twice([house, first, second]));
    let error = rolls(&mut graph, "street").unwrap_err().to_string();
    assert!(
        error.contains(r#"round 1: rule "floor" is scoped to "street", but its cell 0"#),
        "{error}"
    );
}

#[test]
fn cells_that_are_cut_off_come_last_in_rule_order_and_are_counted() {
    let rules = payload(&[
        ("a", json!([relabel("toB", "b")])),
        ("idle", json!([relabel("never", "x")])),
        ("b", json!([repeat("two", 2), relabel("toA", "a")])),
    ]);
    let mut graph = graph(&rules, &["a", "b", "done"]);
    graph.set("w.maxDepth", 1).unwrap();
    let cooked = cook(&graph);
    assert_eq!((labels(&cooked, "out"), reports(&cooked)), ("daab".into(), [1.0, 0.0]));
    assert_eq!(column::<i32>(&cooked, "out", "ruleDepth"), [0, 1, 1, 1]);
    let detail = &cooked.geometry("out").unwrap().planar()[Domain::Detail];
    let [counts, rules] = ["rulesCutOff", "rulesCutOffRules"].map(|it| detail.get(it).unwrap());
    let row = |rule| (rules.text(0, rule), counts.numbers(rule).get(0));
    assert_eq!([0, 1, 2].map(row), [("a", 2.0), ("idle", 0.0), ("b", 1.0)]);
    assert_eq!(cooked.warnings().iter().map(|it| it.code()).collect::<Vec<_>>(), ["rules-cut-off"]);
}

#[test]
fn no_cells_run_no_round() {
    let cooked = cook(&graph(&houses(), &[]));
    assert_eq!((labels(&cooked, "out"), reports(&cooked)), (String::new(), [0.0, 1.0]));
    assert_eq!(names(&cooked, "trail", Domain::Point).last().unwrap(), "ruleParent");
}

#[test]
fn cells_of_which_none_has_a_rule_come_out_with_a_warning() {
    let cooked = cook(&graph(&houses(), &["House"]));
    let [warning] = cooked.warnings() else { panic!("{:?}", cooked.warnings()) };
    assert!(warning.to_string().contains(r#"include "House", and the rules are "floor", "house""#));
    assert_eq!(
        (labels(&cooked, "out"), cook(&graph(&houses(), &[])).warnings()),
        ("H".into(), &[][..])
    );
}

#[test]
fn only_the_rules_that_have_cells_are_cooked() {
    let broken = json!([["broken", "setAttribute", { "value": field("attribute('absent')") }]]);
    let mut rules = payload(&[("a", json!([relabel("end", "x")])), ("b", broken)]);
    rules["graph"]["outputs"] = json!([{ "id": "broken", "pin": "out", "name": "own" }]);
    assert_eq!(labels(&cook(&graph(&rules, &["a"])), "out"), "x");
    let error = Engine::new().cook(&graph(&rules, &["b", "a"])).unwrap_err().to_string();
    assert!(
        error.starts_with(r#"node "w" (applyRules): round 0, rules "a", "b": node "broken""#),
        "{error}"
    );
}

#[test]
fn rules_of_different_rounds_share_a_broadcast_and_the_bodys_seed() {
    let near = |id: &str| json!([id, "sampleNearestPoint", { "distanceAttr": id }]);
    let mark = json!(["mark", "setAttribute", { "value": field("nodeSeed()") }]);
    let mut rules = payload(&[
        ("a", json!([near("first"), relabel("toB", "b")])),
        ("b", json!([near("second"), mark, relabel("end", "x")])),
    ]);
    let push = |list: &mut Json, item| list.as_array_mut().unwrap().push(item);
    let lift =
        json!({ "id": "lift", "type": "transformPoints", "params": { "translate": [0, 4, 0] } });
    push(&mut rules["graph"]["nodes"], lift);
    for id in ["first", "second"] {
        push(
            &mut rules["graph"]["connections"],
            json!({ "from": ["lift", "out"], "to": [id, "source"] }),
        );
    }
    rules["inputs"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "name": "wells", "node": "lift", "pin": "in" }));
    let mut graph = graph(&rules, &["a"]);
    let pins: Vec<_> = graph.node("w").unwrap().inputs().iter().map(|pin| pin.name()).collect();
    assert_eq!(pins, ["in", "wells"]);
    graph.connect(("data", "out"), ("w", "wells")).unwrap();
    let cooked = cook(&graph);
    let body_seed = combine(&[combine(&[7, string("w")]), string("applyRules")]);
    let found = ["first", "second", "value"].map(|name| column::<f32>(&cooked, "out", name)[0]);
    assert_eq!(found, [4.0, 4.0, combine(&[body_seed, string("mark")]) as f32]);
}

#[test]
fn a_grammar_runs_inside_a_rule_of_another() {
    let inner = json!(["inner", "applyRules", { "parentAttr": "" }, houses()]);
    let rules = payload(&[("plot", json!([relabel("house", "house"), inner]))]);
    let cooked = cook(&graph(&rules, &["plot", "plot"]));
    assert_eq!(column::<i32>(&cooked, "out", "ruleParent"), [[0; 6], [1; 6]].concat());
    assert!(!names(&cooked, "out", Domain::Point).contains(&"__ruleSrc".into()));
}

#[test]
fn the_trail_leaves_out_a_column_that_changes_shape_and_is_made_only_when_read() {
    let write = |id, width| json!([id, "setAttribute", { "name": "v", "tupleSize": width }]);
    let rules = payload(&[
        ("a", json!([write("narrow", 1), relabel("toB", "b")])),
        ("b", json!([write("wide", 3), relabel("toC", "c")])),
        ("c", json!([relabel("end", "x")])),
    ]);
    let graph = graph(&rules, &["a"]);
    let cooked = cook(&graph);
    assert!(!names(&cooked, "trail", Domain::Point).contains(&"v".into()));
    let detail = &cooked.geometry("trail").unwrap().planar()[Domain::Detail];
    assert_eq!(detail.get("trailDroppedColumns").unwrap().text(0, 0), "v");
    let alone = Engine::new().cook_with(&graph, &CookOptions::new().outputs(["out"])).unwrap();
    assert_eq!(alone.digest(), crate::data::digest(cooked.outputs().take(1)));
}

#[test]
fn a_grammar_that_never_ends_meets_the_limits() {
    let engine = Engine::builder().limits(Limits::default().with_elements(1000)).build();
    for (copies, rounds) in [(2, 32), (1, 1024)] {
        let mut graph = graph(&payload(&[("a", json!([repeat("again", copies)]))]), &["a"]);
        graph.set("w.maxDepth", rounds).unwrap();
        assert_eq!(engine.cook(&graph).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn it_saves_and_loads() {
    let mut graph = graph(&houses(), &[]);
    graph.set("w.maxDepth", 5).unwrap();
    let text = graph.to_json().unwrap();
    assert!(text.contains(r#""type": "applyRules""#) && text.contains(r#""maxDepth": 5"#));
    assert_eq!(Graph::from_json(&text).unwrap().to_json().unwrap(), text);
}

#[test]
fn rules_that_are_not_apart_are_refused_at_load() {
    type Edit = fn(&mut Json);
    let cases: [(Edit, &str); 8] = [
        (|it| it["inputs"][0]["name"] = json!("trail"), r#"reserves the pin name "trail""#),
        (|it| it["outputs"][0]["name"] = json!("root"), r#"cannot be named "root""#),
        (
            |it| it["outputs"][0]["name"] = json!("attic"),
            r#"rule "attic" has an exposed output, but"#,
        ),
        (|it| it["outputs"] = json!([]), "needs a rule"),
        (
            |it| it["outputs"][0]["node"] = json!("floor"),
            r#"which the cells of rule "house" reach"#,
        ),
        (|it| it["graph"]["connections"] = json!([]), "which its input does not lead to"),
        (|it| drop(it["outputs"].as_array_mut().unwrap().pop()), r#"no rule reads input "house""#),
        (
            |it| {
                it["params"] = json!([{ "name": "maxDepth", "description": "Deep.", "default": 1 }])
            },
            r#"an applyRules reserves the param name "maxDepth""#,
        ),
    ];
    for (edit, message) in cases {
        let mut rules = houses();
        edit(&mut rules);
        let error = Graph::new(1).add_rules("w", &rules.to_string()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let mut document = chain_document(json!([["w", "applyRules", {}]]));
    document["nodes"][0]["ref"] = json!({ "name": "shape/disc" });
    let error = Graph::from_json(&document.to_string()).unwrap_err().to_string();
    assert!(error.contains(r#"takes no "ref""#), "{error}");
}

#[test]
fn params_that_do_not_fit_are_refused() {
    for (params, message) in [
        (json!({ "scoped": ["floor"] }), r#""scoped" has 1 entries and "scopeOf" has 0"#),
        (json!({ "scoped": ["roof"], "scopeOf": ["root"] }), r#""roof", which is no rule"#),
        (json!({ "scoped": ["floor"], "scopeOf": ["floor"] }), "scoped to itself"),
        (json!({ "scoped": ["floor", "floor"], "scopeOf": ["root", "house"] }), "twice"),
        (json!({ "scoped": ["floor"], "scopeOf": ["root"], "rollAttr": "" }), "there are none"),
        (json!({ "labelAttr": "" }), "must name an attribute"),
        (json!({ "labelAttr": "kind" }), r#"no point attribute "kind""#),
        (json!({ "labelAttr": "seed" }), "must be one string"),
        (json!({ "depthAttr": "seed" }), "has a meaning of its own"),
        (json!({ "rollAttr": "__ruleSrc" }), "has a meaning of its own"),
        (json!({ "parentAttr": "ruleDepth" }), r#"are both "ruleDepth""#),
    ] {
        let mut graph = graph(&houses(), &["house"]);
        for (name, value) in params.as_object().unwrap() {
            graph.set_text(&format!("w.{name}"), &value.to_string()).unwrap();
        }
        let error = Engine::new().cook(&graph).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_rule_must_give_labelled_cells_that_name_a_parent_of_its_own() {
    let set = |name, ty, value| json!(["edit", "setAttribute", { "name": name, "type": ty, "value": value }]);
    let remove = |name| json!(["edit", "removeAttribute", { "names": [name] }]);
    for (edit, message) in [
        (remove("__ruleSrc"), "have no number in"),
        (remove("piece"), r#"in what rule "b" gave: no point attribute "piece""#),
        (set("__ruleSrc", "u32", 1.0), "which is no cell that it was given"),
        (set("__ruleSrc", "u32", 3.0), "which is no cell that it was given"),
        (set("__ruleSrc", "f32", 2.5), "which is no cell that it was given"),
        (set("ruleParent", "f32", 0.0), r#"cannot write point attribute "ruleParent""#),
        (set("ruleRoll", "i32", 0.0), "on one input and i32 on another"),
    ] {
        let rules = payload(&[
            ("a", json!([relabel("end", "x")])),
            ("b", json!([relabel("to", "y"), edit])),
        ]);
        let error = Engine::new().cook(&graph(&rules, &["a", "b"])).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let mut rules = payload(&[("a", json!([["spawn", "spawnInstances", {}]]))]);
    rules["outputs"][0]["pin"] = json!("instances");
    let error = Engine::new().cook(&graph(&rules, &["a"])).unwrap_err().to_string();
    assert!(error.contains("not a geometry"), "{error}");
}
