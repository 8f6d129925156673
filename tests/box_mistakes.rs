//! The warnings about boxes that need no cook.

use pcg_engine::world::{Bind, Blueprint, Level, View, World};
use pcg_engine::{Engine, Graph, Warning};
use serde_json::{Value, json};

use crate::command::{pcg, repository};
use crate::documents::{body, chain, field, graph};

fn points() -> Value {
    json!(["points", "pointLine", { "count": 3 }])
}

fn corners(low: &str, high: &str) -> Value {
    json!(["box", "setBounds", { "boundsMin": field(low), "boundsMax": field(high) }])
}

fn in_world() -> Value {
    corners("position() - 1", "position() + 1")
}

fn set(name: &str, value: &str) -> Value {
    json!([name, "setAttribute", { "name": name, "tupleSize": 3, "value": field(value) }])
}

fn shift(translate: &str, scale: f64) -> Value {
    json!(["shift", "transformPoints", { "translate": field(translate), "scale": [1, scale, 1] }])
}

fn codes(warnings: &[Warning]) -> Vec<&str> {
    warnings.iter().map(Warning::code).collect()
}

#[test]
fn a_cook_and_a_validation_warn_of_the_same_nodes() {
    let (twice, lost) = (Some("box-from-position"), Some("position-from-box"));
    let radius = json!(["radius", "setAttribute", { "name": "r", "value": 2 }]);
    let origin = set("origin", "position()");
    for (node, code) in [
        (in_world(), twice),
        (corners("position() - attribute('r')", "position() + attribute('r')"), twice),
        (corners("position() - attribute('origin')", "position() - attribute('origin') + 1"), None),
        (corners("box('lo')", "position()"), None),
        (corners("position() * [1, 0, 0]", "position() * [0, 1, 0] + 50"), None),
        (corners("position() * 0.5", "position() * 0.5 + 1"), None),
        (set("P", "box('center')"), lost),
        (set("P", "vec(component(position(), 0), box('y1') + 2, 0)"), lost),
        (set("P", "position() + box('center')"), None),
        (set("P", "attribute('origin') + box('center')"), None),
        (set("P", "box('size')"), None),
        (set("P", "-box('center')"), None),
        (set("P", "vec(box('cy'), 0, 0)"), None),
        (set("middle", "box('center')"), None),
        (shift("box('center') - position()", 1.0), lost),
        (shift("box('center') - position()", 2.0), None),
        (shift("box('center')", 1.0), None),
    ] {
        let graph = graph(json!([points(), radius, origin, node]));
        let cooked = Engine::new().cook(&graph).unwrap();
        assert_eq!(codes(cooked.warnings()), Vec::from_iter(code), "{node}");
        assert_eq!(graph.warnings(), cooked.warnings(), "{node}");
    }
}

#[test]
fn a_warning_names_the_axes_and_the_wrappers_around_the_node() {
    let level = corners("position() * [1, 0, 1] - 1", "position() + 1");
    for (wrapper, input) in [("subgraph", "in"), ("forEach", "eachPoint")] {
        let graph =
            graph(json!([points(), ["outer", wrapper, {}, body(input, json!([level]), "out")]]));
        let cooked = Engine::new().cook(&graph).unwrap();
        let [warning] = cooked.warnings() else { panic!("{:?}", cooked.warnings()) };
        let start = format!(
            "node \"outer\" ({wrapper}): node \"box\" (setBounds): both corners hold position() on x, z,"
        );
        assert!(warning.message().starts_with(&start), "{warning}");
    }
}

#[test]
fn validation_also_finds_corners_that_two_nodes_write_and_nodes_that_no_output_needs() {
    let (low, high) = (set("boundsMin", "position() - 1"), set("boundsMax", "position() + 1"));
    let apart = graph(json!([points(), low, set("color", "position()"), high]));
    assert_eq!(Vec::from_iter(apart.warnings().iter().map(Warning::node)), [Some("boundsMax")]);
    assert_eq!(Engine::new().cook(&apart).unwrap().warnings(), []);
    assert_eq!(graph(json!([points(), low, ["reset", "setBounds", {}], high])).warnings(), []);

    let mut document = chain(json!([points(), in_world()]));
    document["outputs"][0]["id"] = "points".into();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("g.json"), document.to_string()).unwrap();
    for (line, code, warns) in [
        ("validate g.json", 0, true),
        ("validate g.json --deny-warnings", 1, true),
        ("cook g.json --deny-warnings", 0, false),
    ] {
        let output = pcg(folder.path(), &line.split(' ').collect::<Vec<_>>());
        let shown = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), shown.contains("[box-from-position]")),
            (Some(code), warns)
        );
    }
}

#[test]
fn a_world_warns_once() {
    let graph = graph(json!([["points", "pointScatterInWorld", {}], in_world()]));
    let level = Level::xz("l", graph, 10.0).generation_radius(20.0);
    let level = level.bind("points.boundsMin", Bind::min()).bind("points.boundsMax", Bind::max());
    let blueprint = Blueprint::new(1, [level]).unwrap();
    assert_eq!(blueprint.warnings()[0].level(), Some("l"));
    let mut world = World::new(&Engine::new(), blueprint);
    assert!(world.update(&View::at([0.0; 3])).unwrap().cooked > 1);
    assert_eq!(codes(&world.take_warnings()), ["box-from-position"]);
}

#[test]
fn no_shipped_graph_has_a_warning_in_its_document() {
    let files = repository("graphs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "json")) {
        assert_eq!(Graph::load(&file).unwrap().warnings(), [], "{}", file.display());
    }
}

#[test]
fn a_param_that_needs_another_to_have_any_effect_warns_without_it() {
    for (type_name, params, warns) in [
        ("placeBox", json!({ "label": "door" }), true),
        ("placeBox", json!({ "label": "door", "labelAttr": "piece" }), false),
        ("splitBox", json!({ "axisIndex": field("index()") }), true),
        ("splitBox", json!({ "axisIndex": 2, "axis": "perCell" }), false),
    ] {
        let warnings = graph(json!([points(), ["edit", type_name, params]])).warnings();
        assert_eq!(codes(&warnings), Vec::from_iter(warns.then_some("unread-param")));
    }
}
