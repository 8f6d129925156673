//! Work that must not be lost.

use std::fs;

use eframe::egui::Key;
use pcg_engine::Graph;

use super::driver::Driver;
use super::{BARE, CONTROL};
use crate::testing::{digest_of_file, graph_file};

#[test]
fn an_inputs_file_outlasts_a_save_shows_its_name_and_is_followed() {
    let (folder, path) = graph_file();
    let table = folder.path().join("sites.csv");
    fs::write(&table, "x,y,z\n1,2,3\n").unwrap();
    let mut editor = Driver::open(&path);
    editor.add("dataInput", [700.0, 700.0]);
    assert!(editor.shows("choose a file") && !editor.shows("--input"));
    editor.click("Choose a file…");
    editor.enter(table.to_str().unwrap());
    editor.press(CONTROL, Key::S);

    let mut editor = Driver::open(&path);
    editor.click("node dataInput_0");
    assert_eq!(editor.text_in("dataInput_0.path"), "sites.csv");
    assert!(editor.shows("51 points"));
    fs::write(&table, "x,y,z\n1,2,3\n4,5,6\n").unwrap();
    editor.settle();
    assert!(editor.shows("52 points"));
    assert_eq!(editor.digest(), digest_of_file(&path));
}

#[test]
fn a_ticked_output_outlasts_a_wire_from_its_pin() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.add("pointGrid", [200.0, 780.0]);
    editor.click("Output pointGrid_0.out");
    editor.add_after("pointGrid_0.out", "jitterPoints");
    editor.press(CONTROL, Key::S);
    let saved = Graph::load(&path).unwrap();
    assert!(saved.outputs().map(|(_, pin)| pin.0).eq(["weigh", "pointGrid_0", "jitterPoints_0"]));
}

#[test]
fn a_half_typed_expression_marks_its_node_is_told_of_on_saving_and_is_kept() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click("node weigh");
    editor.click("weigh.value");
    editor.overtype("index() * 2");
    editor.overtype("index() * 2 + (");
    editor.click("node scatter");
    assert!(editor.shows("node weigh, failing"));
    editor.press(CONTROL, Key::S);
    assert!(editor.shows("Saved, but with unfinished text: weigh.value in graph.json"));

    let mut editor = Driver::open(&path);
    editor.click("node weigh, failing");
    assert_eq!(editor.text_in("weigh.value"), "index() * 2 + (");
    editor.click("Go back to that");
    assert!(!editor.shows("failing") && editor.text_in("weigh.value") == "index() * 2");
}

#[test]
fn a_click_selects_a_wire_and_only_delete_cuts_it() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click_at(editor.centre("output scatter.out").lerp(editor.centre("input weigh.in"), 0.5));
    assert!(
        editor.document().graph().connections().len() == 1 && !editor.document().has_unsaved_work()
    );
    editor.press(BARE, Key::Delete);
    assert_eq!(editor.document().graph().connections().len(), 0);
    editor.press(CONTROL, Key::Z);
    assert!(!editor.document().has_unsaved_work());
}
