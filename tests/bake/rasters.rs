//! Rasters for each cell, and the one range that they share.

use serde_json::{Value, json};

use super::{REGION, Site};

/// Its ground is 4 × 4 tiles, and rises to the east by half a metre in a metre, from −10 to 10.
fn slope() -> Site {
    let site = Site::new();
    site.write("ground.json", &json!({
        "formatVersion": 1, "seed": 1,
        "nodes": [
            {"id": "tile", "type": "terrainTile", "params": {"spacing": 2.5}},
            {"id": "lift", "type": "setAttribute", "params": {"name": "P", "tupleSize": 3, "value": "vec(@P.x, @P.x / 2, @P.z)"}},
        ],
        "connections": [{"from": ["tile", "out"], "to": ["lift", "in"]}],
        "outputs": [{"id": "lift", "pin": "out", "name": "ground"}],
    }));
    site.edit("world.json", |world| {
        world["levels"].as_array_mut().unwrap().push(json!({
            "name": "land", "graph": "ground.json", "cellSize": 10, "generationRadius": 20,
            "bind": {"tile.boundsMin": {"from": "min"}, "tile.boundsMax": {"from": "max"}},
        }));
    });
    site
}

fn first_row(site: &Site, file: &str) -> Vec<u16> {
    let bytes = std::fs::read(site.path(file)).unwrap();
    bytes.as_chunks().0[..5].iter().map(|&sample| u16::from_le_bytes(sample)).collect()
}

fn codes(site: &Site, flags: &str) -> Value {
    let report = site.run(&format!("world.json --region {REGION} --out out {flags}")).unwrap();
    report["warnings"].as_array().unwrap().iter().map(|it| it["code"].clone()).collect()
}

#[test]
fn a_grid_becomes_rasters_and_the_other_outputs_stay_tables() {
    let site = slope();
    site.bake("out --format csv --raster ground.height.r16 --raster ground.uv_x");
    let manifest = site.read("out/manifest.json");
    assert_eq!(
        manifest["rasters"],
        json!([
            {"name": "ground.height", "format": "r16", "range": [-10.0, 10.0]},
            {"name": "ground.uv_x", "format": "png", "range": [-20.0, 20.0]},
        ])
    );
    let files = manifest["cells"][35]["files"].as_array().unwrap();
    let paths = Value::from_iter(files.iter().map(|file| file["path"].clone()));
    assert_eq!(paths, json!(["land/1_1.ground.height.r16", "land/1_1.ground.uv_x.png"]));
    assert_eq!(files[0]["raster"]["corners"], json!([[10.0, 0.0, 10.0], [20.0, 0.0, 20.0]]));
    assert_eq!(
        first_row(&site, "out/land/1_1.ground.height.r16"),
        [49151, 53247, 57343, 61439, 65535]
    );
    assert!(site.path("out/trees/1_1.trees.instances.csv").exists());
}

#[test]
fn a_grid_keeps_its_mesh_beside_any_raster_but_its_height() {
    let site = slope();
    site.bake("out --raster ground.uv_x");
    assert!(
        ["glb", "ground.uv_x.png"]
            .iter()
            .all(|it| site.path(&format!("out/land/1_1.{it}")).exists())
    );
}

#[test]
fn a_measured_range_follows_edits_as_a_fresh_bakes_does() {
    let site = slope();
    for (step, (height, range)) in
        [("@P.x / 2", 10.0), ("@P.x", 20.0), ("@P.x / 4", 5.0)].into_iter().enumerate()
    {
        site.edit("ground.json", |graph| {
            graph["nodes"][1]["params"]["value"] = json!(format!("vec(@P.x, {height}, @P.z)"))
        });
        site.bake("out --format r16");
        assert_eq!(site.read("out/manifest.json")["rasters"][0]["range"], json!([-range, range]));
        assert_eq!(site.bake("out --format r16"), 0);
        site.bake(&format!("fresh{step} --format r16"));
        site.assert_same("out", &format!("fresh{step}"));
    }
}

#[test]
fn shards_with_a_range_give_what_a_measuring_bake_does() {
    let site = slope();
    site.bake("whole --format png");
    (0..2).for_each(|it| {
        _ = site.bake(&format!("shards --format png --raster height=-10,10 --shard {it}/2"))
    });
    site.run("--merge shards").unwrap();
    site.assert_same("shards", "whole");
}

#[test]
fn values_outside_a_range_and_tiles_that_do_not_meet_are_pointed_out() {
    let site = slope();
    assert_eq!(codes(&site, "--format r16"), json!([]));
    assert_eq!(codes(&site, "--format r16 --raster height=0,10"), json!(["raster-clipped"]));
    assert_eq!(first_row(&site, "out/land/-1_0.ground.height.r16"), [0; 5]);
    assert_eq!(codes(&site, "--format r16 --set land:tile.spacing=3"), json!(["raster-border"]));
    // An update of a part cannot change the range of the rest.
    site.bake("out --format r16");
    let higher = "--format r16 --only 10,10,20,20 --set land:lift.value=vec(@P.x,@P.x,@P.z)";
    assert_eq!(codes(&site, higher), json!(["raster-clipped"]));
}

#[test]
fn a_grid_that_has_lost_points_is_never_passed_over_in_silence() {
    let site = slope();
    site.edit("ground.json", |graph| {
        let hole = json!({"boundsMin": [4, -99, 4], "boundsMax": [6, 99, 6], "mode": "outside"});
        graph["nodes"][1] = json!({"id": "lift", "type": "filterByBounds", "params": hole});
    });
    assert_eq!(codes(&site, "--format r16"), json!(["raster-skipped"]));
    let named = site.run(&format!("world.json --region {REGION} --out out --raster ground.height"));
    assert!(named.unwrap_err().1.contains("lack points"));
}
