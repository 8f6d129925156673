//! The files that a graph names.

use std::fs;

use eframe::egui::Key;

use super::driver::Driver;
use super::{BARE, CONTROL};
use crate::testing::{GRAPH, digest_of_file, graph_file, handwritten};

#[test]
fn a_graph_file_is_added_from_the_palette_followed_and_exported_as_portable() {
    let (folder, path) = graph_file();
    let inner = folder.path().join("rocks.json");
    fs::write(&inner, handwritten()).unwrap();
    let mut editor = Driver::open(&path);
    editor.add("file", [700.0, 700.0]);
    editor.enter(inner.to_str().unwrap());
    assert!(editor.shows("rocks.json") && editor.shows("Above 6 it floats."));
    assert!(editor.shows("100 points"));
    fs::write(&inner, GRAPH.replace("50", "700")).unwrap();
    editor.settle();
    assert!(editor.shows("750 points"));

    editor.export("Portable graph…");
    editor.press(BARE, Key::Enter);
    fs::remove_file(&inner).unwrap();
    assert_eq!(digest_of_file(&folder.path().join("graph.portable.json")), editor.digest());
}

#[test]
fn the_file_chosen_for_an_input_is_saved_and_followed_but_is_not_portable() {
    let (folder, path) = graph_file();
    let table = folder.path().join("sites.csv");
    fs::write(&table, "x,y,z\n1,2,3\n").unwrap();
    let mut editor = Driver::open(&path);
    editor.add("dataInput", [700.0, 700.0]);
    assert!(editor.shows("[unbound-input]"));
    editor.click("Choose a file…");
    editor.enter(folder.path().join("absent.csv").to_str().unwrap());
    assert!(editor.shows("there is no file"));
    editor.enter(table.to_str().unwrap());
    assert_eq!(editor.text_in("dataInput_0.path"), "sites.csv");
    assert!(editor.shows("51 points") && !editor.shows("[unbound-input]"));

    fs::write(&table, "x,y,z\n1,2,3\n4,5,6\n").unwrap();
    editor.settle();
    assert!(editor.shows("52 points"));
    editor.press(CONTROL, Key::S);
    assert_eq!(digest_of_file(&path), editor.digest());

    editor.export("Portable graph…");
    assert!(editor.shows(r#"pcg-ts cannot run this graph: node "dataInput_0""#));
}
