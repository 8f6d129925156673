use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::driver::Driver;
use super::{BARE, CONTROL};
use pcg_engine::glam::Vec3;

use crate::testing::{graph_file, layered_world};

/// The weights of the points that are drawn, each once.
fn weights(editor: &Driver) -> Vec<f32> {
    let mut weights = Vec::new();
    for item in editor.0.state().editing.items() {
        weights.extend(item.as_geometry().unwrap().points().iter::<f32>("weight").unwrap());
    }
    weights.dedup();
    weights
}

#[test]
fn a_world_file_opens_as_a_flight_whose_cells_stream_in() {
    let (folder, path) = graph_file();
    let world = r#"{ "formatVersion": 1, "seed": 1, "levels": [
      { "name": "ground", "graph": "graph.json", "cellSize": 10, "generationRadius": 12 }] }"#;
    fs::write(folder.path().join("small.world.json"), world).unwrap();
    let mut editor = Driver::open(&path);
    editor.press(CONTROL, Key::O);
    editor.enter(folder.path().join("small.world.json").to_str().unwrap());
    assert!(editor.shows(" live") && editor.0.query_by_label("0 live").is_none());
}

#[test]
fn a_typed_place_takes_the_viewer_there() {
    let (_folder, path) = layered_world();
    let mut editor = Driver::open(&path);
    editor.click("Destination");
    editor.enter("6000000.01, -25");
    let eye = editor.0.state().editing.flying.as_ref().unwrap().pilot.camera.eye;
    assert_eq!([eye.x, eye.z], [6_000_000.01, -25.0]);
    editor.click("Destination");
    editor.enter("north");
    assert!(
        editor.shows("is not a place")
            && editor.0.state().editing.flying.as_ref().unwrap().pilot.camera.eye == eye
    );
}

#[test]
fn a_worlds_param_is_a_knob_that_outlasts_a_new_seed_until_it_is_reset() {
    let (_folder, path) = layered_world();
    let mut editor = Driver::open(&path);
    assert_eq!(weights(&editor), [3.0]);
    editor.click("$lift");
    editor.enter("7");
    assert_eq!(weights(&editor), [7.0]);
    editor.click("Next");
    assert_eq!(weights(&editor), [7.0]);
    editor.0.get_by_label("Copy --set flags").click_accesskit();
    editor.0.step();
    let copied = OutputCommand::CopyText("--set 'seed=6' --set '$lift=7'".to_owned());
    assert_eq!(editor.0.output().platform_output.commands, [copied]);
    editor.click("Reset");
    assert_eq!(weights(&editor), [3.0]);
}

#[test]
fn a_worlds_notes_are_shown_and_each_of_its_warnings_once() {
    let (_folder, path) = layered_world();
    let world = fs::read_to_string(&path).unwrap();
    let more = r#""maxCellsPerLevel": 2, "params": [{ "name": "idle", "value": 1 }, "#;
    fs::write(&path, world.replace(r#""params": ["#, more)).unwrap();
    let editor = Driver::open(&path);
    for text in ["Where things go.", "Keep it low.", "[cell-cap]", "[unused-param]"] {
        assert!(editor.shows(text), "{text}");
    }
    let caps = editor
        .0
        .state()
        .editing
        .flying
        .as_ref()
        .unwrap()
        .stream
        .warnings()
        .iter()
        .filter(|it| it.code() == "cell-cap");
    assert_eq!(Vec::from_iter(caps.filter_map(|it| it.level())), ["trees", "grass"]);
}

#[test]
fn a_level_opens_with_its_inputs_bound_and_any_cell_is_inspected() {
    let (_folder, path) = layered_world();
    let mut editor = Driver::open(&path);
    editor.click("Open trees");
    assert!(editor.shows("50 points") && !editor.shows("unbound-input"));
    editor.click("Open plan");
    editor.click("node scatter");
    editor.choose("Menu of scatter.seed", "Take the cell's seed");
    let before = editor.digest();
    editor.fill("Cell 0", "-7");
    assert!(editor.digest() != before);
}

#[test]
fn a_failure_in_a_level_leads_to_its_node() {
    let (folder, path) = layered_world();
    let graph = folder.path().join("graph.json");
    fs::write(&graph, crate::testing::handwritten().replace("@P.y", "@absent")).unwrap();
    let mut editor = Driver::open(&path);
    editor.press(BARE, Key::F8);
    assert!(editor.shows("node weigh, failing") && editor.shows("Note on weigh"));
    editor.click("weigh.value");
    editor.overtype("index() + 1");
    assert!(!editor.shows("absent") && !editor.shows("failing"));
}

/// Every file under a folder, by its path from there.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of_entry = |entry: std::io::Result<fs::DirEntry>| {
        let (path, name) = entry.map(|it| (it.path(), PathBuf::from(it.file_name()))).unwrap();
        match path.is_dir() {
            true => contents(&path).into_iter().map(|(inner, it)| (name.join(inner), it)).collect(),
            false => vec![(name, fs::read(path).unwrap())],
        }
    };
    folder.read_dir().unwrap().flat_map(of_entry).collect()
}

#[test]
fn a_world_is_built_from_nothing_and_bakes_as_the_command_line_does() {
    let (folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.press(CONTROL | Modifiers::SHIFT, Key::N);
    editor.fill("generationRadius of the level", "300");
    let hills = |editor: &mut Driver| {
        editor.click("transformPoints_0.translate as an expression");
        editor.click("transformPoints_0.translate");
        editor.overtype("vec(0, perlinNoise({ frequency: 0.01 }) * 12, 0)");
    };
    editor.add("terrainTile", [200.0, 700.0]);
    editor.fill("terrainTile_0.spacing", "16");
    editor.add_after("terrainTile_0.out", "transformPoints");
    hills(&mut editor);

    editor.click("Add a level");
    editor.click("One for the whole world");
    editor.add("drawn roads", [200.0, 700.0]);
    editor.add_after("roadsCurves.out", "roadSurface");
    editor.click("node roadsCurves");
    editor.click("Output roadsCurves.out");
    editor.click("Scene");
    editor.click("Draw tool");
    for x in [-40.0, 15.0, 70.0] {
        editor.click_at(editor.ground(x, 5.0));
    }
    editor.press(BARE, Key::Enter);
    editor.click("Select tool");

    editor.click("Add a level");
    editor.click("Cut into cells");
    editor.add("pointScatterInWorld", [100.0, 680.0]);
    editor.fill("pointScatterInWorld_0.density", "0.002");
    editor.add_after("pointScatterInWorld_0.out", "sampleNearestPath");
    editor.add("dataInput", [100.0, 780.0]);
    editor.click("dataInput_0.items");
    editor.click("plan: roadsCurves");
    editor.wire("dataInput_0.out", "sampleNearestPath_0.source");
    editor.add_after("sampleNearestPath_0.out", "filterByExpression");
    editor.click("filterByExpression_0.predicate as an expression");
    editor.click("filterByExpression_0.predicate");
    editor.overtype("@pathDist > 25");
    editor.add_after("filterByExpression_0.out", "transformPoints");
    hills(&mut editor);
    editor.add_after("transformPoints_0.out", "spawnInstances");
    editor.fill("spawnInstances_0.assetId", "pine");
    assert_eq!(editor.problems(), [""; 0]);
    let trees = editor.instances();
    let is_by_road = |it: &Vec3| (-40.0..70.0).contains(&it.x) && (it.z - 5.0).abs() < 24.0;
    assert!(trees.len() > 100 && !trees.iter().any(is_by_road), "{trees:?}");

    editor.click("Scene");
    let gap = |it: &&Vec3| it.distance(Vec3::new(35.0, 0.0, 40.0)) as u32;
    let tree = *trees.iter().min_by_key(gap).unwrap();
    editor.click_at(editor.0.state().editing.sight().point((tree + Vec3::Y).as_dvec3()).unwrap());
    editor.click("Allow hand edits");
    assert!(editor.shows("id_") && editor.instances().len() == trees.len());
    editor.press(BARE, Key::Delete);
    assert!(editor.instances().len() == trees.len() - 1 && !editor.instances().contains(&tree));
    assert_eq!(editor.problems(), [""; 0]);

    // With the table's columns in place, an edit cooks only the cells that it touches.
    let other = *editor.instances().iter().min_by_key(gap).unwrap();
    let point = |editor: &Driver| {
        editor.0.state().editing.sight().point((other + Vec3::Y).as_dvec3()).unwrap()
    };
    editor.click_at(point(&editor));
    editor.press(BARE, Key::Delete);
    assert!(editor.shows("last edit: 1 cell in") && !editor.instances().contains(&other));
    editor.press(CONTROL, Key::Z);
    assert!(editor.instances().contains(&other));

    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let world = folder.path().join("valley.world.json");
    editor.press(CONTROL, Key::S);
    editor.enter(world.to_str().unwrap());
    editor.press(CONTROL, Key::B);
    editor.fill("Region", "-128, 0, 256, 256");
    editor.click("Bake");
    assert!(editor.shows("Baked 13 cells"));

    let by_command = folder.path().join("by-command");
    let words = [
        "bake",
        world.to_str().unwrap(),
        "--region=-128,0,256,256",
        "--out",
        by_command.to_str().unwrap(),
    ];
    let arguments = words.map(Into::into).into();
    assert_eq!(pcg_cli::run(pcg_cli::Invocation { program: Vec::new(), arguments }), 0);
    let baked = contents(&folder.path().join("valley.bake"));
    assert!(baked.len() > 13 && baked == contents(&by_command));
}

#[test]
fn a_bake_shows_its_progress_and_can_be_cancelled() {
    let (_folder, path) = layered_world();
    let mut editor = Driver::open(&path);
    editor.press(CONTROL, Key::B);
    editor.fill("Region", "0, 0, 3000, 3000");
    editor.0.get_by_label("Bake").click();
    crate::testing::until(|| {
        editor.0.step();
        editor.0.state().bake.as_ref().is_some_and(|it| it.progress()[0] > 0)
    });
    editor.0.step();
    assert!(editor.shows("baking: "));
    editor.click("Cancel the bake");
    assert!(editor.shows("The bake was cancelled"));
}
