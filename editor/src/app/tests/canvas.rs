use std::fs;

use eframe::egui::{Event, Key, OutputCommand, vec2};
use pcg_engine::Param;

use super::driver::Driver;
use super::{BARE, CONTROL};
use crate::testing::{GRAPH, graph_file};

#[test]
fn nodes_are_copied_from_one_window_and_pasted_into_another() {
    let (_folder, path) = graph_file();
    let (mut first, mut second) = (Driver::open(&path), Driver::open(&path));
    first.press(CONTROL, Key::A);
    first.0.event(Event::Copy);
    first.0.step();
    let [OutputCommand::CopyText(text)] = &first.0.output().platform_output.commands[..] else {
        panic!()
    };
    second.0.event(Event::Paste(text.clone()));
    second.settle();
    assert!(second.shows("node weigh2") && second.shows("100 points"));
}

#[test]
fn a_node_that_is_dropped_on_a_wire_goes_into_it_in_one_step() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.add("jitterPoints", [200.0, 780.0]);
    let wire = editor.centre("output scatter.out").lerp(editor.centre("input weigh.in"), 0.5);
    let start = editor.centre("node jitterPoints_0, failing");
    editor.drag(start, wire);
    let feeds = editor.document().graph().connections().map(|(from, to)| (from.0, to.0));
    assert!(feeds.eq([("jitterPoints_0", "weigh"), ("scatter", "jitterPoints_0")]));
    editor.press(CONTROL, Key::Z);
    assert_eq!(editor.centre("node jitterPoints_0, failing"), start);
}

#[test]
fn a_selection_is_collapsed_entered_edited_and_left_by_its_breadcrumb() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.choose("node scatter", "Collapse into a subgraph");
    editor.press(BARE, Key::I);
    editor.click("node scatter");
    editor.choose("Menu of scatter.count", "Make a knob");
    editor.click("Go to graph");
    editor.click("Graph");
    assert!(editor.shows("node subgraph") && !editor.shows("node scatter"));
    assert_eq!(editor.document().graph().get("subgraph.count").unwrap(), 50.into());
}

#[test]
fn a_frame_is_titled_and_takes_its_nodes_along() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.click("node weigh");
    editor.press(BARE, Key::C);
    editor.enter("Weights");
    let [title, inside, outside] =
        ["frame Weights", "node weigh", "node scatter"].map(|it| editor.centre(it));
    editor.drag(title, title + vec2(80.0, 30.0));
    assert_eq!(
        [editor.centre("node weigh"), editor.centre("node scatter")],
        [inside + vec2(80.0, 30.0), outside]
    );
    editor.press(CONTROL, Key::S);
    assert!(
        Driver::open(&path).shows("frame Weights") && fs::read_to_string(&path).unwrap() == GRAPH
    );
}

#[test]
fn a_node_is_renamed_and_found_by_its_new_name() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    let before = editor.digest();
    editor.click("node scatter");
    editor.press(BARE, Key::F2);
    editor.overtype("boulders");
    editor.click("node weigh");
    editor.press(CONTROL, Key::F);
    editor.enter("bould");
    assert!(editor.shows("scatter.count") && editor.digest() == before);
}

#[test]
fn the_palette_finds_nodes_by_what_they_are_for() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.press(BARE, Key::Tab);
    for (query, found) in
        [("terrain", "terrainTile"), ("terrain", "sampleImage"), ("csv", "dataInput")]
    {
        editor.overtype(query);
        assert!(editor.shows(found), "{query}");
    }
}

#[test]
fn an_expression_completes_functions_and_upstream_attributes() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.add_after("weigh.out", "filterByExpression");
    editor.click("filterByExpression_0.predicate as an expression");
    editor.click("filterByExpression_0.predicate");
    editor.overtype("smoo");
    editor.press(BARE, Key::Tab);
    editor.0.event(Event::Text("0, 1, @we".into()));
    editor.settle();
    editor.click("@weight");
    editor.0.event(Event::Text(")".into()));
    editor.settle();
    assert_eq!(editor.text_in("filterByExpression_0.predicate"), "smoothstep(0, 1, @weight)");
    assert!(!editor.shows("failing"));
}

#[test]
fn a_list_has_a_box_for_each_entry() {
    let (_folder, path) = graph_file();
    let mut editor = Driver::open(&path);
    editor.add_after("weigh.out", "removeAttribute");
    for (place, name) in ["seed", "weight"].into_iter().enumerate() {
        editor.click("Add to removeAttribute_0.names");
        editor.fill(&format!("removeAttribute_0.names {place}"), name);
    }
    editor.click("Remove removeAttribute_0.names 0");
    let names = editor.document().graph().get("removeAttribute_0.names").unwrap();
    assert_eq!(names, Param::Texts(vec!["weight".into()]));
}
