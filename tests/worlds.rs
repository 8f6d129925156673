//! `pcg validate`, `pcg verify` and `pcg stream`, on the shipped worlds and on broken copies of one.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{pcg, repository};

/// The exit code and the JSON report, or the error as a string.
fn run(folder: &Path, line: &str) -> (i32, Value) {
    let output = pcg(folder, &line.split(' ').chain(["--json"]).collect::<Vec<_>>());
    let error = || String::from_utf8_lossy(&output.stderr).into();
    (
        output.status.code().unwrap(),
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| error()),
    )
}

fn shipped(line: &str) -> (i32, Value) {
    run(&repository("graphs/worlds"), line)
}

/// A folder with the rocks of the highlands as `w.json` and their graph as `g.json`, both edited.
fn rocks(edit: impl FnOnce(&mut Value, &mut Value)) -> TempDir {
    let read = |path| std::fs::read(repository("graphs/worlds").join(path)).unwrap();
    let [mut world, mut graph] = ["highlands.world.json", "highlands/rocks.json"]
        .map(|path| serde_json::from_slice::<Value>(&read(path)).unwrap());
    world["levels"].as_array_mut().unwrap().remove(0);
    let level = &mut world["levels"][0];
    (level["graph"], level["generationRadius"]) = (json!("g.json"), json!(70));
    level["bind"].as_object_mut().unwrap().remove("towers.items");
    graph["nodes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(|node| node["id"] == "stony")
        .for_each(|node| {
            node["params"]["predicate"] = json!({"fn": "lt", "args": [{"fn": "randomField"}, 0.5]})
        });
    graph["outputs"] = json!([{ "id": "rockSize", "pin": "out", "name": "rocks" }]);
    edit(level, &mut graph);
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("w.json"), world.to_string()).unwrap();
    std::fs::write(folder.path().join("g.json"), graph.to_string()).unwrap();
    folder
}

fn statuses(report: &Value, check: &str) -> Vec<Value> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks.filter(|it| it["check"] == check).map(|it| it["status"].clone()).collect()
}

#[test]
fn the_shipped_worlds_verify_without_a_warning() {
    for (world, seams) in [("highlands", "passed"), ("galaxy", "passed"), ("circuit", "passed")] {
        let (code, report) = shipped(&format!("verify {world}.world.json --at 300,0,0"));
        assert_eq!((code, &report["warnings"]), (0, &json!([])), "{report:#}");
        assert_eq!(statuses(&report, "threads"), ["passed", "passed"], "{report:#}");
        assert_eq!(statuses(&report, "seams"), ["skipped", seams], "{report:#}");
    }
}

#[test]
fn a_torn_seam_exits_1_and_names_the_output_the_attribute_and_the_node() {
    type Edit = fn(&mut Value, &mut Value);
    let cases: [(Edit, &str, &str); 3] = [
        (
            |level, _| {
                level["bind"]["scatter.boundsMin"] = json!({ "from": "min" });
                level["bind"]["scatter.boundsMax"] = json!({ "from": "max" });
            },
            "scale",
            "crowd",
        ),
        (|level, _| level["bind"]["stony.seed"] = json!({ "from": "seed" }), "P", "stony"),
        (
            |_, graph| {
                let mut nodes = graph["nodes"].as_array_mut().unwrap().iter_mut();
                let size = nodes.find(|node| node["id"] == "rockSize").unwrap();
                size["params"]["value"] = json!({ "fn": "fraction" });
            },
            "scale",
            "rockSize",
        ),
    ];
    assert_eq!(run(rocks(|_, _| ()).path(), "verify w.json --at 0,0").0, 0);
    for (edit, attribute, node) in cases {
        let folder = rocks(edit);
        let (code, report) = run(folder.path(), "verify w.json --at 0,0");
        let seams = report["checks"].as_array().unwrap().last().unwrap();
        assert_eq!(
            (code, &seams["output"], &seams["attribute"]),
            (1, &json!("rocks"), &json!(attribute))
        );
        let (code, report) = run(folder.path(), "validate w.json");
        assert_eq!((code, &report["warnings"][0]["node"]), (0, &json!(node)), "{report:#}");
    }
}

#[test]
fn a_graph_with_nothing_random_gets_a_note() {
    let folder = rocks(|_, graph| graph["outputs"][0]["id"] = json!("scatter"));
    let (code, report) = run(folder.path(), "verify g.json");
    assert_eq!((code, statuses(&report, "seed")), (0, vec![json!("note")]));
    let (code, report) = run(rocks(|_, _| ()).path(), "verify g.json");
    assert_eq!((code, statuses(&report, "seed")), (0, vec![json!("passed")]));
}

#[test]
fn validate_gives_each_outputs_reach_and_refuses_a_narrow_halo() {
    let (_, report) = shipped("validate highlands.world.json");
    let reaches = json!([{ "name": "rocks", "reach": 5 }, { "name": "trees", "reach": 3 }]);
    assert_eq!(report["levels"][1]["outputs"], reaches);
    let (code, error) = run(rocks(|level, _| level["halo"] = json!(4)).path(), "validate w.json");
    assert!(code == 1 && error.as_str().unwrap().contains("raise the halo to 5"), "{error}");
}

#[test]
fn a_flight_ends_with_every_wanted_cell_whether_it_blocks_or_not() {
    let folder = rocks(|level, _| level["retainRadius"] = json!(70));
    for pace in ["--blocking", "--rate=1000"] {
        let (code, report) =
            run(folder.path(), &format!("stream w.json --path 0,0:-640,0,0 --frames 11 {pace}"));
        assert_eq!(
            (code, &report["pending"], &report["levels"][0]["cells"]),
            (0, &json!(0), &json!(4))
        );
        assert!(pace != "--blocking" || report["cooked"] == 24, "{report:#}");
    }
}

#[test]
fn a_route_must_suit_the_worlds_levels() {
    let (code, error) = shipped("stream circuit.world.json --path 0,0:9,9");
    assert!(code == 2 && error.as_str().unwrap().contains("arc positions"), "{error}");
    assert_eq!(shipped("stream galaxy.world.json --path 0:9").0, 2);
    assert_eq!(shipped("stream galaxy.world.json --path 0,0,0,0").0, 2);
    assert_eq!(shipped("stream galaxy/stars.json --path 0,0").0, 1);
}

#[test]
fn a_world_over_its_cap_says_so_and_can_be_denied() {
    let folder = rocks(|level, _| level["generationRadius"] = json!(640));
    let flight = "stream w.json --path 0,0 --frames 1";
    for line in ["validate w.json", flight, &format!("{flight} --blocking")] {
        let (code, report) = run(folder.path(), line);
        let warning = &report["warnings"][0];
        assert_eq!(
            (code, &warning["code"], &warning["level"]),
            (0, &json!("cell-cap"), &json!("rocks"))
        );
        assert_eq!(run(folder.path(), &format!("{line} --deny-warnings")).0, 1, "{line}");
    }
}

#[test]
fn validate_shows_params_notes_what_is_read_and_what_is_only_handed_down() {
    let folder = rocks(|_, _| ());
    let world = json!({
        "formatVersion": 1, "seed": 1,
        "params": [{"name": "idle", "value": 2, "min": 1, "description": "Nothing yet."}],
        "levels": [
            {"name": "plan", "graph": "g.json", "cellSize": 64, "bakeOutputs": [], "note": "Only a plan."},
            {"name": "woods", "graph": "g.json", "cellSize": 64, "generationRadius": 70,
             "bind": {"towers.items": {"from": "level", "level": "plan", "output": "rocks"}}},
        ],
    });
    std::fs::write(folder.path().join("w.json"), world.to_string()).unwrap();
    let (_, report) = run(folder.path(), "validate w.json");
    assert_eq!(report["params"], world["params"]);
    assert_eq!(report["warnings"][0]["code"], "unused-param");
    let levels = &report["levels"];
    assert_eq!([&levels[0]["bakeOutputs"], &levels[1]["reads"]], [&json!([]), &json!(["plan"])]);
    let text = String::from_utf8(pcg(folder.path(), &["validate", "w.json"]).stdout).unwrap();
    for part in
        ["$idle", "at least 1", "note: Only a plan.", "(only handed down)", r#"reads "plan""#]
    {
        assert!(text.contains(part), "{text}");
    }
}
