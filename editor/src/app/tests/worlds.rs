use std::fs;

use eframe::egui::{Key, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::CONTROL;
use super::driver::Driver;
use crate::app::{Flying, Workspace};
use crate::testing::{graph_file, layered_world};

fn flying(editor: &Driver) -> &Flying {
    let Workspace::World(flying) = &editor.0.state().workspace else { panic!("not a world") };
    flying
}

/// The weights of the points that are drawn, each once.
fn weights(editor: &Driver) -> Vec<f32> {
    let mut weights = Vec::new();
    for item in flying(editor).items() {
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
    let eye = flying(&editor).pilot.camera.eye;
    assert_eq!([eye.x, eye.z], [6_000_000.01, -25.0]);
    editor.click("Destination");
    editor.enter("north");
    assert!(editor.shows("is not a place") && flying(&editor).pilot.camera.eye == eye);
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
    let caps = flying(&editor).warnings().iter().filter(|it| it.code() == "cell-cap");
    assert_eq!(Vec::from_iter(caps.filter_map(|it| it.level())), ["trees", "grass"]);
}
