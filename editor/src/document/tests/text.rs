//! Expressions as they were typed, and notes.

use std::fs;

use serde_json::Value;

use super::{document, json, set};
use crate::document::{Command, Document};
use crate::testing::{graph_file, handwritten};

fn note(text: &str) -> Command {
    Command::SetNote { node: "weigh".into(), note: text.into() }
}

#[test]
fn a_handwritten_file_keeps_its_text_and_notes_through_an_edit_and_a_save() {
    let (_folder, path) = graph_file();
    fs::write(&path, handwritten()).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.apply(&set("$lift", 5)).unwrap();
    document.save(&path).unwrap();
    let saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved["params"][0]["value"], 5);
    assert_eq!(saved["params"][0]["note"], "Above 6 it floats.");
    assert_eq!(saved["nodes"][1]["note"], "Heavier uphill.");
    assert_eq!(saved["nodes"][1]["params"]["value"], "(@P.y)*$lift  + 1.50");
}

#[test]
fn typing_a_note_is_one_step_of_unsaved_work_that_needs_no_cook() {
    let mut document = document();
    let (before, revision) = (json(&document), document.revision());
    ["w", "wh", "why"].into_iter().for_each(|text| _ = document.apply(&note(text)).unwrap());
    assert_eq!(document.graph().note("weigh").unwrap(), Some("why"));
    assert_eq!((document.has_unsaved_work(), document.revision()), (true, revision));
    document.undo().unwrap();
    assert_eq!((json(&document), document.has_unsaved_work()), (before, false));
}

#[test]
fn an_emptied_note_is_not_saved() {
    let mut document = document();
    let before = json(&document);
    ["why", ""].into_iter().for_each(|text| _ = document.apply(&note(text)).unwrap());
    assert_eq!(json(&document), before);
}
