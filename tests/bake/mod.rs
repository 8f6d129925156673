//! Baking: the folder depends on the inputs alone, and a rerun does only what is needed.

mod damage;
mod engines;
mod handing_down;
mod rasters;
mod sharing;
mod updating;
mod warnings;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pcg_engine::bake::{Bake, Region};
use pcg_engine::world::{Bind, Blueprint, Level};
use pcg_engine::{Cancel, Engine, ErrorKind, Graph, Image};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{files, pcg, repository};

/// 2 × 2 groves and 4 × 4 cells of trees.
const REGION: &str = "-20,-20,20,20";
const CELLS: u64 = 20;

/// A folder with a world in which trees grow on the points of a coarser level.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        site.write("groves.json", &json!({
            "formatVersion": 1, "seed": 1,
            "nodes": [{"id": "scatter", "type": "pointScatterInWorld", "params": {"density": 0.2}}],
            "outputs": [{"id": "scatter", "pin": "out", "name": "sites"}],
        }));
        site.write("trees.json", &json!({
            "formatVersion": 1, "seed": 1,
            "nodes": [
                {"id": "sites", "type": "dataInput"},
                {"id": "own", "type": "filterByBounds", "params": {"boundsMin": [0, -1, 0], "boundsMax": [1, 1, 1]}},
                {"id": "spawn", "type": "spawnInstances", "params": {"assetId": "pine"}},
            ],
            "connections": [
                {"from": ["sites", "out"], "to": ["own", "in"]},
                {"from": ["own", "out"], "to": ["spawn", "in"]},
            ],
            "outputs": [{"id": "spawn", "pin": "instances", "name": "trees"}],
        }));
        site.write("world.json", &json!({
            "formatVersion": 1, "seed": 7,
            "levels": [
                {"name": "groves", "graph": "groves.json", "cellSize": 20, "generationRadius": 50, "bind": {
                    "scatter.boundsMin": {"from": "min"}, "scatter.boundsMax": {"from": "max"},
                    "scatter.seed": {"from": "worldSeed"},
                }},
                {"name": "trees", "graph": "trees.json", "cellSize": 10, "generationRadius": 20, "bind": {
                    "own.boundsMin": {"from": "min"}, "own.boundsMax": {"from": "max"},
                    "sites.items": {"from": "parent", "output": "sites"},
                }},
            ],
        }));
        site
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(file)).unwrap()).unwrap()
    }

    fn write(&self, file: &str, json: &Value) {
        fs::write(self.path(file), json.to_string()).unwrap();
    }

    fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut json = self.read(file);
        change(&mut json);
        self.write(file, &json);
    }

    /// The report of `pcg bake`, or its exit code and message.
    fn run(&self, line: &str) -> Result<Value, (i32, String)> {
        let words: Vec<_> = ["bake", "--json"].into_iter().chain(line.split_whitespace()).collect();
        let output = pcg(self.0.path(), &words);
        match output.status.code().unwrap() {
            0 => Ok(serde_json::from_slice(&output.stdout).unwrap()),
            code => Err((code, String::from_utf8(output.stderr).unwrap())),
        }
    }

    /// Bakes `REGION` into `out`, which more flags may follow. Returns the number of cells cooked.
    fn bake(&self, out: &str) -> u64 {
        let report = self.run(&format!("world.json --region {REGION} --out {out}"));
        report.unwrap()["cooked"].as_u64().unwrap()
    }

    fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.path(folder))
    }

    #[track_caller]
    fn assert_same(&self, a: &str, b: &str) {
        let (a, b) = (self.files(a), self.files(b));
        assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
        assert_eq!(a.keys().find(|path| a[*path] != b[*path]), None);
    }

    fn coords(&self, folder: &str, level: &str) -> Value {
        let manifest = self.read(&format!("{folder}/manifest.json"));
        let cells = manifest["cells"].as_array().unwrap().iter();
        cells.filter(|cell| cell["level"] == level).map(|cell| cell["coord"].clone()).collect()
    }
}

#[test]
fn the_manifest_lists_what_the_files_hold() {
    let site = Site::new();
    assert_eq!(site.bake("out --format json"), CELLS);
    assert_eq!(site.coords("out", "groves"), json!([[-1, -1], [0, -1], [-1, 0], [0, 0]]));
    let manifest = site.read("out/manifest.json");
    let cells = manifest["cells"].as_array().unwrap();
    let total = |what: &str| cells.iter().map(|cell| cell[what].as_u64().unwrap()).sum::<u64>();
    assert!(total("points") > 100 && total("points") == total("instances"));

    let cell = cells.last().unwrap();
    assert_eq!(cell["bounds"], json!({"min": [10.0, 10.0], "max": [20.0, 20.0]}));
    assert_eq!(cell["files"][0]["path"], "trees/1_1.json");
    assert_eq!(
        cell["files"][0]["bytes"],
        site.path("out/trees/1_1.json").metadata().unwrap().len()
    );
    let dump = site.read("out/trees/1_1.json");
    let matrices = dump["outputs"]["trees"][0]["batches"][0]["transforms"].as_array().unwrap();
    assert_eq!(cell["assets"]["pine"], matrices.len() / 16);
    let xs = matrices.iter().skip(12).step_by(16).map(|x| x.as_f64().unwrap() as f32);
    assert_eq!(cell["extent"]["max"][0], f64::from(xs.fold(0.0, f32::max)));
}

#[test]
fn instances_are_relative_to_their_cell() {
    let site = Site::new();
    site.bake("out --plain-nodes");
    let glb = fs::read(site.path("out/trees/1_-2.glb")).unwrap();
    let scene = serde_json::Deserializer::from_slice(&glb[20..]).into_iter::<Value>().next();
    let scene = scene.unwrap().unwrap();
    let nodes = scene["nodes"].as_array().unwrap();
    let named = |name| &nodes.iter().find(|node| node["name"] == name).unwrap()["translation"];
    assert_eq!(*named("pine"), json!([10.0, 0.0, -20.0]));
    assert!((0.0..10.0).contains(&named("pine_0")[2].as_f64().unwrap()));
}

#[test]
fn threads_and_shards_change_no_byte() {
    let site = Site::new();
    for format in ["glb", "usda", "parquet", "json"] {
        site.bake(&format!("{format}-whole --format {format} --threads 1"));
        let shard =
            |index| site.bake(&format!("{format} --format {format} --threads 3 --shard {index}/3"));
        assert_eq!([2, 0, 1].map(shard), [7, 6, 7]);
        site.run(&format!("--merge {format}")).unwrap();
        site.run(&format!("--merge {format}")).unwrap();
        site.assert_same(format, &format!("{format}-whole"));
    }
    assert!(site.path("parquet/trees/0_0.trees.instances.parquet").is_file());
}

#[test]
fn a_merge_names_missing_cells_and_refuses_shards_of_different_bakes() {
    let site = Site::new();
    site.bake("out --shard 0/2");
    fs::write(site.path("out/trees/-2_-2.glb"), "damaged").unwrap();
    let before = site.files("out");
    let (code, message) = site.run("--merge out").unwrap_err();
    for part in
        ["11 of 20", r#""trees", cell [-2, -2]"#, r#""groves", cell [0, 0]"#, "finished: 1/2"]
    {
        assert!(code == 1 && message.contains(part), "{message}");
    }
    assert!(site.files("out") == before);

    site.bake("out --shard 1/2 --seed 8");
    assert!(site.run("--merge out").unwrap_err().1.contains("different worlds"));
    site.bake("out --shard 0/2 --seed 8");
    site.run("--merge out").unwrap();
    site.bake("whole --seed 8");
    site.assert_same("out", "whole");
}

#[test]
fn a_rerun_cooks_only_what_is_missing_or_damaged() {
    let site = Site::new();
    assert_eq!([site.bake("out"), site.bake("out"), site.bake("clean")], [CELLS, 0, CELLS]);
    fs::remove_file(site.path("out/trees/0_0.glb")).unwrap();
    let mut bytes = fs::read(site.path("out/groves/0_-1.glb")).unwrap();
    bytes[100] ^= 1;
    fs::write(site.path("out/groves/0_-1.glb"), bytes).unwrap();
    site.edit("out/manifest.json", |manifest| manifest["cells"][0]["points"] = 1.into());
    assert_eq!(site.bake("out"), 3);
    site.assert_same("out", "clean");

    let manifest = fs::read(site.path("out/manifest.json")).unwrap();
    fs::write(site.path("out/manifest.json"), &manifest[..manifest.len() - 20]).unwrap();
    assert_eq!(site.bake("out"), 1);
    site.assert_same("out", "clean");
}

#[test]
fn a_change_redoes_the_cells_that_it_reaches_and_no_others() {
    let site = Site::new();
    site.bake("out");
    site.edit("world.json", |world| world["levels"][0]["generationRadius"] = 99.into());
    site.edit("trees.json", |graph| graph["meta"] = json!({"title": "Trees"}));
    site.edit("trees.json", |graph| graph["nodes"][1]["params"]["boundsMin"][0] = (-5).into());
    assert_eq!(site.bake("out"), 0);
    site.edit("trees.json", |graph| graph["nodes"][2]["params"]["assetId"] = "oak".into());
    assert_eq!(site.bake("out"), 16);
    site.edit("groves.json", |graph| graph["nodes"][0]["params"]["density"] = 0.3.into());
    assert_eq!(site.bake("out"), CELLS);

    let model = |height| format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n");
    fs::write(site.path("tree.obj"), model(1)).unwrap();
    assert_eq!(
        [site.bake("out --asset elm=tree.obj"), site.bake("out --asset oak=tree.obj")],
        [0, 16]
    );
    fs::write(site.path("tree.obj"), model(2)).unwrap();
    assert_eq!(site.bake("out --asset oak=tree.obj"), 16);
    assert_eq!(
        [site.bake("out --plain-nodes"), site.bake("out --plain-nodes --seed 8")],
        [CELLS; 2]
    );
}

#[test]
fn a_changed_input_file_redoes_its_level() {
    let site = Site::new();
    site.edit("world.json", |world| {
        world["levels"][1]["bind"].as_object_mut().unwrap().remove("sites.items");
    });
    for (x, cooked) in [("1", CELLS), ("1.0", 0), ("2", 16)] {
        fs::write(site.path("sites.csv"), format!("x,y,z\n{x},0,1\n")).unwrap();
        assert_eq!(site.bake("out --input sites=sites.csv"), cooked);
    }
}

#[test]
fn a_changed_image_or_a_hosts_bind_is_never_taken_as_up_to_date() {
    let (out, engine) = (tempfile::tempdir().unwrap(), Engine::new());
    let cooked = |grey: u8, bind: Bind| {
        let text = r#"{"formatVersion": 1, "seed": 0,
            "nodes": [{"id": "grid", "type": "pointGrid"}, {"id": "mask", "type": "sampleImage", "params": {"path": "m"}}],
            "connections": [{"from": ["grid", "out"], "to": ["mask", "in"]}],
            "outputs": [{"id": "mask", "pin": "out", "name": "out"}]}"#;
        let mut graph = Graph::from_json(text).unwrap();
        graph.set_image("m", Image::from_u8(1, 1, vec![grey]).unwrap());
        let level =
            Level::xz("ground", graph, 8.0).generation_radius(8.0).bind("grid.origin", bind);
        let world = Blueprint::new(0, [level]).unwrap();
        Bake::new(&world, Region::xz([0.0; 2], [8.0; 2]).unwrap())
            .run(&engine, &out)
            .unwrap()
            .cooked
    };
    assert_eq!([1, 1, 2].map(|grey| cooked(grey, Bind::min())), [1, 0, 1]);
    assert_eq!(
        [2, 2].map(|grey| cooked(grey, Bind::with(|cell| Ok([cell.level().cell_size(); 3])))),
        [1, 1]
    );
}

#[test]
fn a_folder_keeps_nothing_of_an_earlier_region_format_or_level() {
    let site = Site::new();
    site.run("world.json --region -40,0,40,10 --out out --format parquet --shard 1/2").unwrap();
    site.edit("world.json", |world| world["levels"][0]["name"] = "woods".into());
    site.bake("out");
    site.bake("clean");
    site.assert_same("out", "clean");
}

#[test]
fn files_that_are_not_a_bakes_are_left_alone() {
    let site = Site::new();
    fs::create_dir_all(site.path("out/trees")).unwrap();
    for file in ["out/notes.txt", "out/trees/9_9.glb", "out/trees/0_0.glb", "out/manifest.json"] {
        fs::write(site.path(file), "{}").unwrap();
    }
    for file in ["out/manifest.json", "out/trees/0_0.glb"] {
        let (_, message) =
            site.run(&format!("world.json --region {REGION} --out out")).unwrap_err();
        assert!(message.replace('\\', "/").contains(file), "{message}");
        assert_eq!(site.read(file), json!({}));
        fs::remove_file(site.path(file)).unwrap();
    }
    site.bake("out");
    // An edited cell is the user's, and a manifest cannot point outside its cells' own files.
    fs::write(site.path("out/trees/1_1.glb"), "{}").unwrap();
    fs::copy(site.path("out/groves/-1_-1.glb"), site.path("kept.glb")).unwrap();
    site.edit("out/manifest.json", |it| it["cells"][0]["files"][0]["path"] = "../kept.glb".into());
    site.run("world.json --region 0,0,1,1 --out out").unwrap();
    for file in ["out/notes.txt", "out/trees/9_9.glb", "out/trees/1_1.glb"] {
        assert_eq!(site.read(file), json!({}));
    }
    assert!(site.path("kept.glb").exists() && !site.path("out/trees/0_1.glb").exists());
}

#[test]
fn names_with_quotes_slashes_and_dots_stay_inside_the_folder() {
    let site = Site::new();
    site.edit("world.json", |world| world["levels"][1]["name"] = "../\"up\"".into());
    site.edit("trees.json", |graph| {
        let output = |name| json!({"id": "spawn", "pin": "instances", "name": name});
        graph["outputs"] = ["../../a", "..\\..\\a", "A", "a"].map(output).into();
    });
    site.bake("deep/out --format parquet");
    let files = site.files("deep");
    assert!(files.keys().all(|path| path.starts_with("out") && path.iter().count() <= 3));
    let tables = files.keys().filter(|path| path.extension().is_some_and(|it| it == "parquet"));
    assert_eq!(tables.count(), 4 + 16 * 4);
    assert_eq!(site.coords("deep/out", "../\"up\"").as_array().unwrap().len(), 16);
    assert_eq!(site.bake("deep/out --format parquet"), 0);
}

#[test]
fn a_parent_outside_the_region_is_cooked_but_not_written() {
    let site = Site::new();
    site.edit("world.json", |world| world["levels"][1]["cellSize"] = 14.into());
    site.run("world.json --region 15,0,19,1 --out out").unwrap();
    assert_eq!(
        [site.coords("out", "groves"), site.coords("out", "trees")],
        [json!([[0, 0]]), json!([[1, 0]])]
    );
    site.run("world.json --region 0,0,40,1 --out wide").unwrap();
    assert!(
        site.files("out/trees")[Path::new("1_0.glb")]
            == site.files("wide/trees")[Path::new("1_0.glb")]
    );
}

#[test]
fn cubes_and_paths_take_their_own_kind_of_region() {
    let site = Site::new();
    site.edit("world.json", |world| world["levels"][1]["cellMode"] = "xyz".into());
    let (_, message) = site.run("world.json --region 0,0,1,1 --out out").unwrap_err();
    assert!(message.contains("X0,Y0,Z0,X1,Y1,Z1") && !site.path("out").exists(), "{message}");
    site.run("world.json --region 0,-1,0,10,10,10 --out out").unwrap();
    assert_eq!(site.coords("out", "trees"), json!([[0, -1, 0], [0, 0, 0]]));

    let level = |name, size| {
        json!({
            "name": name, "graph": "groves.json", "cellMode": "path", "cellSize": size,
            "generationRadius": 10, "path": {"length": 100, "closed": true},
        })
    };
    site.edit("world.json", |world| {
        world["levels"] = json!([level("laps", 25), level("kerbs", 10)])
    });
    assert_eq!(site.run("world.json --region 85,110 --out out").unwrap()["cooked"], 5);
    assert_eq!(
        [site.coords("out", "laps"), site.coords("out", "kerbs")],
        [json!([[0], [3]]), json!([[0], [8], [9]])]
    );
}

#[test]
fn a_wrong_line_is_refused_before_anything_is_written() {
    let site = Site::new();
    for (flags, code, part) in [
        ("--region 0,0,0,1", 2, "end above its start"),
        ("--region 0,0,1", 2, "X0,Z0,X1,Z1"),
        ("--region 0,0,1,1 --shard 2/2", 2, "from 0"),
        ("--region 0,0,1,1 --format fbx", 2, "usda"),
        ("--region 0,0,1,1 --format json --plain-nodes", 2, "does not apply"),
        ("--region 0,0,1,1 --picture a.jpg", 2, ".png"),
        ("--region 0,0,1e12,1e12", 1, "over the limit"),
    ] {
        let failure = site.run(&format!("world.json --out out {flags}")).unwrap_err();
        assert!(failure.0 == code && failure.1.contains(part), "{flags}: {failure:?}");
    }
    assert!(!site.path("out").exists());
}

#[test]
fn a_cancelled_bake_keeps_its_cells_and_resumes() {
    let (site, cancel) = (Site::new(), Cancel::new());
    let world = Blueprint::load(site.path("world.json")).unwrap();
    let bake = Bake::new(&world, Region::xz([-20.0; 2], [20.0; 2]).unwrap()).cancel(&cancel);
    let bake = bake.progress(|progress| {
        if progress.done == 3 {
            cancel.cancel()
        }
    });
    let stopped = bake.run(&Engine::builder().threads(1).build(), site.path("out"));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!((1..=CELLS - 3).contains(&site.bake("out")));
    site.bake("clean");
    site.assert_same("out", "clean");
}

#[test]
fn a_killed_bake_resumes_even_with_another_seed() {
    let (site, line) = (Site::new(), "world.json --region 0,0,200,200 --out");
    let mut command = Command::new(env!("CARGO_BIN_EXE_pcg"));
    command
        .current_dir(site.path(""))
        .arg("bake")
        .args(line.split(' '))
        .args(["out", "--seed", "8"]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while !site.path("out/trees/0_0.glb").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::write(site.path("out/trees/.pcg-partial-a1b2c3"), "half").unwrap();
    site.run(&format!("{line} out")).unwrap();
    site.run(&format!("{line} clean")).unwrap();
    site.assert_same("out", "clean");
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_bake_that_ran_out_of_room_resumes() {
    let site = Site::new();
    let limited = format!(
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" bake world.json --region {REGION} --out out"
    );
    let mut command = Command::new("sh");
    command.current_dir(site.path("")).args(["-c", &limited, env!("CARGO_BIN_EXE_pcg")]);
    assert!(String::from_utf8(command.output().unwrap().stderr).unwrap().contains("cannot write"));
    assert!(site.bake("out") < CELLS);
    site.bake("clean");
    site.assert_same("out", "clean");
}

#[test]
fn the_island_example_grows_a_forest_on_its_heightmap() {
    let site = Site::new();
    let world = repository("graphs/worlds/island.world.json");
    let flags = [
        "--region",
        "0,0,64,64",
        "--out",
        "out",
        "--picture",
        "island.png",
        "--picture-width",
        "32",
    ];
    assert!(
        pcg(site.0.path(), &[&["bake", world.to_str().unwrap()], &flags[..]].concat())
            .status
            .success()
    );
    let forest = &site.read("out/manifest.json")["cells"][1];
    assert!(
        forest["instances"].as_u64().unwrap() > 20
            && forest["extent"]["max"][1].as_f64().unwrap() > 10.0
    );
    assert!(fs::read(site.path("island.png")).unwrap().starts_with(b"\x89PNG"));
}
