//! The commands that take a world: one cell, a region, and its settings.

use pcg_engine::Engine;
use pcg_engine::world::{Blueprint, View, World};
use serde_json::{Value, json};

use super::{WorkDir, chain, node};

/// `w.json` hands the one point of `parts/p.csv` down to two levels that share a graph. Those keep
/// what is farther from it than the world's `$gap`.
fn world() -> WorkDir {
    let dir = WorkDir::new();
    std::fs::create_dir(dir.0.path().join("parts")).unwrap();
    let mut plan = chain([node("site", "dataInput", json!({ "path": "p.csv" }))]);
    plan["outputs"] = json!([{ "id": "site", "pin": "out", "name": "site" }]);
    let mut plants = chain([
        node("scatter", "pointScatterInWorld", json!({ "density": 1 })),
        node("near", "sampleNearestPoint", json!({})),
        node("keep", "filterByExpression", json!({ "predicate": "@nearDist > $gap" })),
        node("spawn", "spawnInstances", json!({ "assetId": "pine" })),
    ]);
    plants["nodes"].as_array_mut().unwrap().push(node("site", "dataInput", json!({})));
    let wire = json!({ "from": ["site", "out"], "to": ["near", "source"] });
    plants["connections"].as_array_mut().unwrap().push(wire);
    plants["outputs"] = json!([{ "id": "spawn", "pin": "instances", "name": "plants" }]);
    let bind = json!({
        "scatter.boundsMin": { "from": "min" }, "scatter.boundsMax": { "from": "max" },
        "site.items": { "from": "level", "level": "plan", "output": "site" },
    });
    let level = |name: &str, set: Value| json!({ "name": name, "graph": "parts/plants.json", "cellSize": 10, "generationRadius": 15, "set": set, "bind": bind });
    let levels = [
        json!({ "name": "plan", "graph": "parts/plan.json", "cellSize": "unbounded", "bakeOutputs": [] }),
        level("trees", json!({})),
        level("grass", json!({ "spawn.assetId": "grass" })),
    ];
    dir.write("parts/plan.json", plan);
    dir.write("parts/plants.json", plants);
    dir.write("parts/p.csv", "x,y,z\n0,0,0\n");
    dir.write("far.csv", "x,y,z\n500,0,0\n");
    dir.write("w.json", json!({ "formatVersion": 1, "seed": 3, "params": [{ "name": "gap", "value": 6 }], "levels": levels }));
    dir
}

fn instances(dir: &WorkDir, flags: &str) -> u64 {
    let report = dir.json(&format!("render w.json --width 16 --out o.png {flags}"));
    report["instances"].as_u64().unwrap()
}

#[test]
fn a_cell_has_the_digest_that_it_has_in_a_running_world() {
    let dir = world();
    let mut world =
        World::new(&Engine::new(), Blueprint::load(dir.0.path().join("w.json")).unwrap());
    world.update(&View::at([0.0; 3])).unwrap();
    assert_eq!(world.take_warnings(), []);
    for (level, flag, coord) in
        [("grass", " --cell -1,0", [-1, 0]), ("trees", " --cell 0,0", [0, 0]), ("plan", "", [0, 0])]
    {
        let (_, cooked) = world.cell(level, coord).unwrap().unwrap();
        assert_eq!(
            dir.text(&format!("hash w.json --level {level}{flag}")).trim(),
            cooked.digest().to_string()
        );
    }
}

#[test]
fn every_command_that_cooks_a_graph_takes_one_node_of_one_cell() {
    let (dir, cell) = (world(), "w.json --level trees --cell 2,-3 --node scatter");
    let cooked = dir.json(&format!("cook {cell}"));
    assert_eq!(
        [&cooked["level"], &cooked["cell"], &cooked["seed"]],
        [&json!("trees"), &json!([2, -3]), &json!(3)]
    );
    assert_eq!(super::keys(&cooked["outputs"]), "scatter.out");
    assert!(
        dir.text(&format!("inspect {cell}"))
            .starts_with(r#"w.json level "trees" cell [2, -3] — node "scatter""#)
    );
    assert_eq!(dir.json(&format!("plan {cell}"))["jobs"][0]["nodes"], json!(["scatter"]));
    let bounds = &dir.json(&format!("render {cell} --out o.svg"))["bounds"];
    assert!(
        bounds["min"][0].as_f64() >= Some(20.0) && bounds["max"][1].as_f64() < Some(-20.0),
        "{bounds}"
    );
    dir.text(&format!("export {cell} --out o.csv"));
    assert_eq!(dir.read("o.csv").split(|&byte| byte == b'\n').count(), 102);
    assert_ne!(
        dir.text(&format!("hash {cell}")),
        dir.text("hash w.json --level trees --cell 2,-3")
    );
}

#[test]
fn a_world_without_a_cell_or_with_a_wrong_one_says_what_to_give() {
    let dir = world();
    for (code, line, message) in [
        (
            2,
            "cook w.json",
            r#"--level NAME --cell X,Z, or draw a part with render --region; its levels are "plan", "trees", "grass""#,
        ),
        (2, "cook w.json --level trees", "as in --cell 0,0"),
        (2, "cook w.json --level trees --cell 0.5,0", "it counts cells"),
        (1, "cook w.json --level tree --cell 0,0", r#"did you mean "trees""#),
        (1, "cook w.json --level trees --cell 0,0,0", "its coordinates have 2 numbers"),
        (1, "cook g.json --level trees", "this is a graph"),
        (1, "convert w.json", "this is a world"),
        (1, "render w.json --region 0,0,5,5 --output site", r#"there are: "plants""#),
        (1, "validate w.json --set scatter.boundsMin=[0,0,0]", "a bind would overwrite"),
        (1, "validate w.json --set trees:site.path=far.csv", "a bind would overwrite"),
        (2, "export w.json --level plan --out parts/plants.json", "is the file being read"),
        (2, "export w.json --level plan --out parts/p.csv", "is the file being read"),
    ] {
        let said = dir.exits(code, line);
        assert!(said.contains(message), "{line}: {said}");
    }
}

#[test]
fn a_region_draws_what_a_bake_writes_with_the_same_settings() {
    let dir = world();
    let all = instances(&dir, "--region 0,0,20,10");
    assert_eq!(instances(&dir, "--region 0,0,20,10 --level grass --yaw 80") * 2, all);
    for (set, expected) in
        [("--set $gap=6", all), ("--set $gap=0", 400), ("--set trees:$gap=0", 200 + all / 2)]
    {
        assert_eq!(instances(&dir, &format!("--region 0,0,20,10 {set}")), expected, "{set}");
        assert_eq!(
            dir.json(&format!("bake w.json --region 0,0,20,10 --out b {set}"))["instances"],
            expected
        );
    }
    assert!(all < 400);
    assert_eq!(dir.json("render w.json --region 0,0,20,10 --level plan --out o.svg")["points"], 1);
    assert!(dir.text("render w.json --region 0,0,20,10").starts_with("<"));
    dir.text("verify w.json --backend cpu --set $gap=1");
    dir.text("stream w.json --path 0,0:9,0 --frames 2 --blocking --set $gap=1");
}

#[test]
fn a_path_that_a_world_sets_is_relative_to_the_world_and_its_content_is_in_the_keys() {
    let dir = world();
    assert_eq!(instances(&dir, "--region 0,0,10,10 --set plan:site.path=far.csv"), 200);
    let cooked = || dir.json("bake w.json --region 0,0,10,10 --out b")["cooked"].clone();
    assert_eq!([cooked(), cooked()], [2, 0]);
    dir.write("parts/p.csv", "x,y,z\n1,0,0\n");
    assert_eq!(cooked(), 2);
}

#[test]
fn an_edit_to_a_named_graph_recooks_a_bake_and_a_note_or_a_respelling_does_not() {
    let dir = WorkDir::new();
    let mut outer =
        chain([json!({ "id": "part", "type": "subgraph", "ref": { "file": "g.json" } })]);
    outer["outputs"] = json!([{ "id": "part", "pin": "points", "name": "points" }]);
    dir.write("outer.json", outer);
    let level = json!({ "name": "all", "graph": "outer.json", "cellSize": "unbounded" });
    dir.write("w.json", json!({ "formatVersion": 1, "seed": 3, "levels": [level] }));
    let mut inner: Value = serde_json::from_slice(&dir.read("g.json")).unwrap();
    let text = "fbm(perlinNoise, { frequency: 0.03, octaves: 4, normalized: true })";
    for (pointer, key, value, cooked) in [
        ("/meta", "title", json!("First"), 1),
        ("/nodes/0", "note", json!("Why."), 0),
        ("/nodes/1/params", "value", json!(text), 0),
        ("/nodes/0/params", "count", json!(7), 1),
    ] {
        inner["meta"] = json!({});
        inner.pointer_mut(pointer).unwrap()[key] = value;
        dir.write("g.json", &inner);
        assert_eq!(dir.json("bake w.json --region 0,0,1,1 --out b")["cooked"], cooked, "{key}");
    }
}

#[test]
fn assets_and_validate_go_through_every_level() {
    let dir = world();
    let assets = dir.json("assets w.json --set trees:spawn.assetId=oak");
    assert_eq!(
        [&assets["ids"], &assets["spawners"][1]["level"]],
        [&json!(["oak", "grass"]), &json!("grass")]
    );
    let report = dir.json("validate w.json --params --set $gap=2");
    let gap = &report["levels"][1]["params"][0];
    assert_eq!((gap["key"].as_str(), gap["value"].as_f64()), (Some("$gap"), Some(2.0)));
    assert_eq!(
        dir.json("validate parts/plants.json --set keep.predicate=1")["unboundInputs"],
        json!(["site"])
    );
}

#[test]
fn what_a_world_forgot_to_say_is_a_warning() {
    let edited = |file: &str, edit: &dyn Fn(&mut Value)| {
        let dir = world();
        let mut document = serde_json::from_slice(&dir.read(file)).unwrap();
        edit(&mut document);
        dir.write(file, document);
        dir
    };
    let unbound = |address: &'static str| {
        move |world: &mut Value| {
            _ = world["levels"][1]["bind"].as_object_mut().unwrap().remove(address)
        }
    };
    for (dir, said) in [
        (
            edited("w.json", &unbound("site.items")),
            r#"level "trees": node "site" (dataInput): nothing is bound"#,
        ),
        (
            edited("w.json", &|it| {
                _ = ["scatter.boundsMin", "scatter.boundsMax"].map(|address| unbound(address)(it))
            }),
            r#"level "trees": every cell has the same output "plants""#,
        ),
        (
            edited("parts/plan.json", &|it| it["nodes"][0]["params"]["path"] = "q.csv".into()),
            "q.csv; mend its",
        ),
        (
            edited("w.json", &|it| it["levels"][1]["set"]["keep.predicate"] = "$gap > $gpa".into()),
            r#"unknown graph param "gpa" (did you mean "gap"?)"#,
        ),
        (
            edited("w.json", &|it| it["levels"][1]["set"]["keep.predicate"] = "$none".into()),
            "at w.json:1:",
        ),
    ] {
        let warnings = dir.exits(1, "validate w.json --deny-warnings");
        assert!(warnings.contains(said) && warnings.contains("1 warning"), "{warnings}");
    }
}

#[test]
fn a_file_that_is_not_handed_a_world_param_of_its_own_name_is_a_warning() {
    let dir = WorkDir::new();
    let mut inner: Value = serde_json::from_slice(&dir.read("g.json")).unwrap();
    inner["params"] = json!([{ "name": "relief", "value": 1 }]);
    dir.write("g.json", inner);
    let level = json!({ "name": "all", "graph": "outer.json", "cellSize": "unbounded" });
    dir.write("w.json", json!({ "formatVersion": 1, "seed": 3, "params": [{ "name": "relief", "value": 6 }], "levels": [level] }));
    for (params, is_warned) in [
        (json!({}), true),
        (json!({ "relief": "$relief" }), false),
        (json!({ "relief": 1 }), false),
    ] {
        let mut outer = chain([
            json!({ "id": "part", "type": "subgraph", "ref": { "file": "g.json" }, "params": params }),
        ]);
        outer["outputs"] = json!([{ "id": "part", "pin": "points", "name": "points" }]);
        dir.write("outer.json", outer);
        for line in [
            "validate w.json",
            "bake w.json --region 0,0,1,1 --cook-only",
            "render w.json --region 0,0,1,1",
        ] {
            let said = crate::command::pcg(dir.0.path(), &Vec::from_iter(line.split(' '))).stderr;
            assert_eq!(
                String::from_utf8(said).unwrap().contains("[unpassed-param]"),
                is_warned,
                "{line}"
            );
        }
    }
}
