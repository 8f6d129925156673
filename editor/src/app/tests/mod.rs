mod canvas;
mod driver;
mod files;
mod losses;
mod tools;
mod worlds;

use std::fs;

use eframe::egui::{Key, Modifiers, OutputCommand, vec2};
use egui_kittest::kittest::Queryable;
use pcg_engine::Graph;

use self::driver::Driver;
use crate::testing::{GRAPH, digest, digest_of_file, graph_file, handwritten};

const BARE: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;

#[test]
fn a_graph_is_built_edited_undone_saved_and_reopened() {
    let (folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.press(CONTROL, Key::N);
    editor.add("scatter in bounds", [420.0, 600.0]);
    editor.add("spawninst", [760.0, 600.0]);
    editor.wire("pointScatterInBounds_0.out", "spawnInstances_0.in");
    editor.click("node pointScatterInBounds_0");
    for count in ["321", "5"] {
        editor.click("pointScatterInBounds_0.count");
        editor.enter(count);
        assert!(editor.shows(&format!("{count} instances")));
    }
    editor.press(CONTROL, Key::Z);
    assert!(editor.shows("321 instances"));
    let shown = editor.digest();

    let saved = folder.path().join("built.json");
    editor.press(CONTROL, Key::S);
    editor.enter(saved.to_str().unwrap());
    assert!(!editor.document().has_unsaved_work());
    assert_eq!(digest_of_file(&saved), shown);

    let mut again = Driver::open(&saved);
    assert_eq!(again.digest(), shown);
    assert_eq!(again.document().layout(), editor.document().layout());
}

#[test]
fn a_wrong_wire_is_refused_with_the_engines_message() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    let mut graph = editor.document().graph().clone();
    graph.disconnect(("scatter", "out"), ("weigh", "in")).unwrap();
    editor.wire("weigh.out", "weigh.in");
    assert!(
        editor.shows(&graph.connect(("weigh", "out"), ("weigh", "in")).unwrap_err().to_string())
    );
    assert!(!editor.document().has_unsaved_work());
}

#[test]
fn a_dragged_node_follows_the_pointer_and_is_undone_in_one_step() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    let start = editor.centre("node weigh");
    editor.drag(start, start + vec2(120.0, 40.0));
    assert_eq!(editor.centre("node weigh"), start + vec2(120.0, 40.0));
    editor.press(CONTROL, Key::Z);
    assert_eq!(editor.centre("node weigh"), start);
}

#[test]
fn a_faulty_expression_shows_its_error_and_a_sound_one_cooks() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    let (mut graph, before) = (editor.document().graph().clone(), editor.digest());
    editor.click("node weigh");
    editor.click("weigh.value");
    editor.overtype("indx() * 2");
    assert!(editor.shows(&graph.set_text("weigh.value", "indx() * 2").unwrap_err().to_string()));
    assert_eq!(editor.digest(), before);
    editor.overtype("index() * 2");
    graph.set_text("weigh.value", "index() * 2").unwrap();
    assert_eq!(editor.digest(), digest(&graph));
}

#[test]
fn an_expression_is_shown_and_saved_as_it_was_typed() {
    let (_folder, path) = graph_file();
    fs::write(&path, handwritten()).unwrap();
    let mut editor = Driver::open(&path);
    editor.click("node weigh");
    editor.click("weigh.value");
    assert_eq!(editor.text_in("weigh.value"), "(@P.y)*$lift  + 1.50");
    editor.overtype("@P.y * $lift + sine(2)");
    assert!(editor.shows("line 1, column 16: "));
    // Only the spelling differs from the file's.
    editor.overtype("@P.y * $lift+1.5 ");
    editor.press(CONTROL, Key::S);
    assert!(fs::read_to_string(&path).unwrap().contains(r#""value": "@P.y * $lift+1.5 ""#));
    editor.press(CONTROL, Key::Z);
    assert_eq!(editor.text_in("weigh.value"), "(@P.y)*$lift  + 1.50");
}

#[test]
fn notes_are_shown_and_a_nodes_is_edited_in_the_inspector() {
    let (_folder, path) = graph_file();
    fs::write(&path, handwritten()).unwrap();
    let mut editor = Driver::open(&path);
    assert!(editor.shows("Above 6 it floats.") && !editor.shows("Heavier uphill."));
    editor.0.hover_at(editor.centre("node weigh"));
    editor.0.run_steps(8);
    assert!(editor.shows("Heavier uphill."));
    editor.click("node weigh");
    editor.click("Note on weigh");
    assert_eq!(editor.text_in("Note on weigh"), "Heavier uphill.");
    editor.overtype("Lighter, in fact.");
    assert!(editor.shows("2 cooked, 0 cached"));
    editor.press(CONTROL, Key::S);
    assert_eq!(Graph::load(&path).unwrap().note("weigh").unwrap(), Some("Lighter, in fact."));
}

#[test]
fn a_cooks_warnings_are_shown() {
    let (_folder, path) = graph_file();
    let mut graph = Graph::load(&path).unwrap();
    graph.set("weigh.name", "scale").unwrap();
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.connect(("weigh", "out"), ("spawn", "in")).unwrap();
    graph.add_output("instances", ("spawn", "instances")).unwrap();
    graph.save(&path).unwrap();
    assert!(Driver::open(&path).shows("[ignored-attribute]"));
}

#[test]
fn a_preview_fills_the_spreadsheet_with_its_own_attributes() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.press(BARE, Key::T);
    assert!(editor.shows("weight"));
    editor.click("node scatter");
    editor.press(BARE, Key::P);
    assert!(editor.shows("previewing scatter.out") && !editor.shows("weight"));
}

#[test]
fn the_changed_knobs_are_copied_as_flags() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click("Next");
    editor.0.get_by_label("Copy --set flags").click_accesskit();
    editor.0.step();
    let copied = OutputCommand::CopyText("--set 'seed=4'".to_owned());
    assert_eq!(editor.0.output().platform_output.commands, [copied]);
}

#[test]
fn unsaved_work_is_asked_about_before_it_is_left() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click("Next");
    for leave in [Key::N, Key::Q] {
        editor.press(CONTROL, leave);
        editor.click("Cancel");
        assert!(editor.document().has_unsaved_work() && !editor.0.state().is_closing);
    }
    editor.press(CONTROL, Key::N);
    editor.click("Save");
    assert_eq!(Graph::load(&path).unwrap().seed(), 4);
    assert_eq!(editor.document().graph().nodes().len(), 0);
}

#[test]
fn a_change_on_disk_is_cooked_unless_it_clashes_with_an_edit() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    fs::write(&path, GRAPH.replace("50", "700")).unwrap();
    editor.settle();
    assert!(editor.shows("700 points"));
    editor.click("Next");
    fs::write(&path, GRAPH.replace("50", "8")).unwrap();
    editor.settle();
    assert!(editor.shows("700 points"));
    editor.click("Load the file");
    assert_eq!(editor.digest(), digest_of_file(&path));
}

#[test]
fn an_export_is_of_the_graph_as_edited() {
    let (folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click("node scatter");
    editor.click("scatter.count");
    editor.enter("7");
    editor.export(".csv…");
    editor.press(BARE, Key::Enter);
    assert_eq!(fs::read_to_string(folder.path().join("graph.csv")).unwrap().lines().count(), 8);
}
