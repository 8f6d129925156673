//! Warnings: where they come from, that each comes once, and how the command shows them.

use pcg_engine::world::{Bind, Blueprint, Level, View, World};
use pcg_engine::{Category, Engine, ErrorKind, NodeType, PinKind, Registry, Warning};
use serde_json::{Value, json};

use crate::command::pcg;
use crate::documents::{body, chain, graph};

const CAUSE: &str = "attribute \"scale\" is f32, so the instances do not use it";

fn size() -> Value {
    json!(["size", "setAttribute", { "name": "scale", "tupleSize": 1, "value": 3 }])
}

/// A spawner that cannot use its points' `scale`.
fn misshapen() -> Value {
    json!([["scatter", "pointScatterInWorld", {}], size(), ["spawn", "spawnInstances", {}]])
}

fn messages(warnings: &[Warning]) -> Vec<&str> {
    warnings.iter().map(Warning::message).collect()
}

#[test]
fn a_warning_has_a_code_a_node_and_a_fix_whether_cooked_or_cached() {
    let mut session = Engine::new().session(graph(misshapen()));
    let [fresh, cached] = [(); 2].map(|()| session.cook().unwrap());
    let [warning] = fresh.warnings() else { panic!("{:?}", fresh.warnings()) };
    assert_eq!((warning.code(), warning.node()), ("ignored-attribute", Some("spawn")));
    assert_eq!(warning.message(), format!("node \"spawn\" (spawnInstances): {CAUSE}"));
    assert!(warning.fix().contains("f32x3"));
    assert_eq!((cached.nodes_cooked(), cached.warnings()), (0, fresh.warnings()));
    assert_eq!(Engine::new().cook(session.graph()).unwrap().warnings(), fresh.warnings());
    let denied = Warning::deny(fresh.warnings()).unwrap_err();
    assert_eq!((denied.kind(), denied.node()), (ErrorKind::Warning, Some("spawn")));

    session.graph_mut().set("size.tupleSize", 3).unwrap();
    assert_eq!(session.cook().unwrap().warnings(), []);
}

#[test]
fn a_loop_raises_each_warning_once_from_its_first_iteration_to_do_so() {
    let node = NodeType::builder("check", Category::Value, "Warns of points beyond x = 4.");
    let node = node.input("in", PinKind::Geometry).output("out", PinKind::Geometry).build(|node| {
        let x = node.geometry("in")?.points().get("P")?.number(0, 0).unwrap();
        if x > 4.0 {
            node.warn("test-far", format!("x is {x}"), "move it");
        }
        Ok(vec![node.items("in")?.to_vec()])
    });
    let mut registry = Registry::builtin();
    registry.add_node_type(node.unwrap()).unwrap();
    let checks = body("eachPoint", json!([["a", "check", {}], ["b", "check", {}]]), "out");
    let line = json!(["line", "pointLine", { "count": 201, "end": [200, 0, 0] }]);
    let document = chain(json!([line, ["loop", "forEach", {}, checks]]));
    let graph = registry.from_json(&document.to_string()).unwrap();
    let expected = ["a", "b"]
        .map(|id| format!("node \"loop\" (forEach): iteration 5: node {id:?} (check): x is 5"));
    for threads in [1, 2, 7] {
        let cooked = Engine::builder().threads(threads).build().cook(&graph).unwrap();
        assert_eq!(messages(cooked.warnings()), expected);
        assert_eq!(cooked.warnings()[0].node(), Some("loop"));
    }
}

#[test]
fn a_world_reports_each_once_though_every_cell_has_it() {
    let level = |name, size| Level::xz(name, graph(misshapen()), size).generation_radius(30.0);
    let bound = level("near", 10.0).bind("scatter.boundsMin", Bind::min());
    let levels = [level("far", 40.0), bound.bind("scatter.boundsMax", Bind::max())];
    let mut world = World::new(&Engine::new(), Blueprint::new(1, levels).unwrap());
    world.update(&View::at([1.0, 0.0, 1.0])).unwrap();
    let expected = ["far", "near"]
        .map(|it| format!("level {it:?}: cell [0, 0]: node \"spawn\" (spawnInstances): {CAUSE}"));
    assert_eq!(messages(&world.take_warnings()), expected);
    assert!(world.cells("far").unwrap().all(|(_, cooked)| cooked.warnings().len() == 1));
    assert!(world.update(&View::at([500.0, 0.0, 0.0])).unwrap().cooked > 0);
    assert_eq!(world.take_warnings(), []);
}

#[test]
fn every_command_that_cooks_shows_warnings_and_can_deny_them() {
    let folder = tempfile::tempdir().unwrap();
    let level = json!({ "name": "l", "graph": "g.json", "cellSize": 9, "generationRadius": 20 });
    let world = json!({ "formatVersion": 1, "seed": 1, "levels": [level] });
    std::fs::write(folder.path().join("g.json"), chain(misshapen()).to_string()).unwrap();
    std::fs::write(folder.path().join("w.json"), world.to_string()).unwrap();
    let lines = [
        "cook g.json --out made",
        "hash g.json",
        "inspect g.json",
        "render g.json --out made",
        "render g.json --out made.png --width 16",
        "export g.json --out made.json",
        "bench g.json --runs 1",
        "verify g.json --backend cpu",
        "verify w.json --backend cpu",
        "stream w.json --path 0,0:99,0 --frames 3 --blocking",
    ];
    for line in lines {
        let run = |flag| pcg(folder.path(), &line.split(' ').chain([flag]).collect::<Vec<_>>());
        let files = || folder.path().read_dir().unwrap().count();
        let (before, denied) = (files(), run("--deny-warnings"));
        assert_eq!((denied.status.code(), denied.stdout.len()), (Some(1), 0), "{line}");
        assert_eq!(files(), before, "{line}");

        let allowed = run("--json");
        for shown in [denied.stderr, allowed.stderr].map(|it| String::from_utf8(it).unwrap()) {
            assert!(shown.starts_with("warning: "), "{line}: {shown}");
            assert_eq!(shown.matches("[ignored-attribute]").count(), 1, "{line}: {shown}");
        }
        let report: Value = serde_json::from_slice(&allowed.stdout).unwrap();
        let [warning] = &report["warnings"].as_array().unwrap()[..] else { panic!("{line}") };
        assert_eq!([&warning["code"], &warning["node"]], ["ignored-attribute", "spawn"], "{line}");
        assert!(warning["fix"].is_string() && warning["cause"].as_str().unwrap().ends_with(CAUSE));
    }
}
