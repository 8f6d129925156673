//! Outputs and levels that are cooked for later levels, and not written.

use super::*;

/// The trees read the groves by name, and the groves have a second output.
fn site() -> Site {
    let site = Site::new();
    site.edit("groves.json", |graph| {
        let spare = json!({"id": "scatter", "pin": "out", "name": "spare"});
        graph["outputs"].as_array_mut().unwrap().push(spare);
    });
    site.edit("world.json", |world| {
        world["levels"][1]["bind"]["sites.items"] =
            json!({"from": "level", "level": "groves", "output": "sites"});
    });
    site
}

#[test]
fn changing_what_a_level_bakes_redoes_it_but_not_its_readers() {
    let site = site();
    let bake = |out: &str| site.bake(&format!("{out} --format json"));
    let choose = |outputs| site.edit("world.json", |it| it["levels"][0]["bakeOutputs"] = outputs);
    let outputs = || {
        let text = fs::read_to_string(site.path("out/groves/0_0.json")).unwrap();
        ["sites", "spare"].map(|name| text.contains(&format!("{name:?}")))
    };
    assert_eq!((bake("out"), outputs()), (CELLS, [true, true]));
    let trees = site.files("out/trees");

    choose(json!(["spare"]));
    assert_eq!((bake("out"), outputs()), (4, [false, true]));
    choose(json!([]));
    assert_eq!((bake("out"), site.coords("out", "groves")), (0, json!([])));
    assert!(!site.path("out/groves").exists());

    for shard in 0..3 {
        bake(&format!("shards --shard {shard}/3"));
    }
    site.run("--merge shards").unwrap();
    site.assert_same("out", "shards");
    assert_eq!(site.files("shards/trees"), trees);

    site.edit("world.json", |world| world["levels"][1]["bakeOutputs"] = json!([]));
    let (code, error) = site.run(&format!("world.json --region {REGION} --out out")).unwrap_err();
    assert!(code == 1 && error.contains("nothing to bake"), "{error}");
    site.assert_same("out", "shards");
}

#[test]
fn an_asset_output_stays_a_model_when_other_outputs_are_left_out() {
    let graph = json!({
        "formatVersion": 1, "seed": 1,
        "nodes": [
            {"id": "dots", "type": "pointScatterInBounds"},
            {"id": "shape", "type": "meshPrimitive"},
            {"id": "spawn", "type": "spawnInstances", "params": {"assetId": "pine"}},
        ],
        "connections": [{"from": ["dots", "out"], "to": ["spawn", "in"]}],
        "outputs": [
            {"id": "dots", "pin": "out", "name": "sites"},
            {"id": "shape", "pin": "out", "name": "pine", "role": "asset"},
            {"id": "spawn", "pin": "instances", "name": "trees"},
        ],
    });
    let level = Level::unbounded("all", Graph::from_json(&graph.to_string()).unwrap());
    let world = Blueprint::new(1, [level.bake_outputs(["trees"])]).unwrap();
    let (engine, level) = (Engine::new(), &world.levels()[0]);
    let drawn =
        level.to_draw(&engine.cook(&world.cell_graph(&engine, "all", [0, 0]).unwrap()).unwrap());
    assert!(drawn.scene().unwrap().map(|(name, _)| name).eq(["trees"]));
    assert!(drawn.instances("trees").unwrap().next().unwrap().mesh().is_some());
}
