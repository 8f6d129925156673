//! Nodes that run another graph's file.

use std::fs;
use std::path::{Path, PathBuf};

use pcg_engine::glam::Vec2;
use tempfile::TempDir;

use super::{count, json, set};
use crate::document::{Command, Document, OnDisk, Template};
use crate::testing::{GRAPH, digest, digest_of_file, graph_file};

fn add(file: &Path) -> Command {
    Command::Add { template: Template::File(file.to_owned()), at: Vec2::ZERO, join: None }
}

/// A saved document whose node `rocks_0` runs a second file, and that file.
fn split() -> (TempDir, Document, PathBuf) {
    let (folder, path) = graph_file();
    let inner = folder.path().join("parts/rocks.json");
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::write(&inner, GRAPH).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.apply(&add(&inner)).unwrap();
    document.save(&path).unwrap();
    (folder, document, inner)
}

/// The length differs too, since a file's time may be coarse.
fn lift(inner: &Path, value: &str) {
    fs::write(inner, GRAPH.replace(r#""value": 2"#, &format!(r#""value": {value}"#))).unwrap();
}

fn lift_of(document: &Document) -> String {
    document.graph().get("rocks_0.lift").unwrap().to_json()
}

#[test]
fn a_file_is_named_from_the_documents_folder_wherever_that_is_saved() {
    let (folder, mut document, inner) = split();
    let file = |it: &Document| it.graph().node("rocks_0").unwrap().file().unwrap().to_owned();
    assert_eq!(file(&document), "parts/rocks.json");
    let beside = folder.path().join("parts/outer.json");
    document.save(&beside).unwrap();
    assert_eq!(file(&Document::open(&beside).unwrap()), "rocks.json");

    let mut untitled = Document::empty().unwrap();
    untitled.apply(&add(&inner)).unwrap();
    untitled.save(&beside).unwrap();
    assert_eq!(file(&Document::open(&beside).unwrap()), "rocks.json");
}

#[test]
fn a_changed_body_is_followed_and_leaves_nothing_to_save_or_undo() {
    let (_folder, document, inner) = split();
    let mut document = Document::open(document.path().unwrap()).unwrap();
    let revision = document.revision();
    lift(&inner, "3.5");
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!(lift_of(&document), "3.5");
    assert!(document.revision() != revision);
    assert!(!document.has_unsaved_work() && !document.can_undo());
    assert_eq!(document.follow_files().unwrap(), OnDisk::Same);
}

#[test]
fn a_changed_body_keeps_unsaved_edits_and_their_history() {
    let (folder, document, inner) = split();
    let path = document.path().unwrap();
    let mut document = Document::open(path).unwrap();
    document.apply(&set("scatter.count", 9)).unwrap();
    lift(&inner, "3.5");
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!((lift_of(&document), count(&document)), ("3.5".into(), 9.into()));
    assert!(document.has_unsaved_work());
    assert_eq!(document.card().changes, [("scatter.count".to_owned(), 9.into())]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);

    document.undo().unwrap();
    document.follow_files().unwrap();
    assert_eq!(digest(document.graph()), digest_of_file(path));
    assert!(!document.has_unsaved_work() && document.can_redo());
}

#[test]
fn a_body_inside_a_body_is_followed() {
    let (folder, middle, inner) = split();
    let mut document = Document::empty().unwrap();
    document.apply(&add(middle.path().unwrap())).unwrap();
    let outer = folder.path().join("outer.json");
    document.save(&outer).unwrap();
    lift(&inner, "3.5");
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!(digest(document.graph()), digest_of_file(&outer));
}

#[test]
fn a_body_that_breaks_or_goes_is_reported_once_and_loses_nothing() {
    let (_folder, mut document, inner) = split();
    document.apply(&set("scatter.count", 9)).unwrap();
    let before = (json(&document), digest(document.graph()));
    let faults: [fn(&Path); 2] = [|it| lift(it, "[,"), |it| fs::remove_file(it).unwrap()];
    for fault in faults {
        fault(&inner);
        let error = format!("{:#}", document.follow_files().unwrap_err());
        assert!(error.contains("rocks.json") && !error.contains(".pcg-editor-"), "{error}");
        assert_eq!(document.follow_files().unwrap(), OnDisk::Same);
        assert_eq!((json(&document), digest(document.graph())), before);
    }
    lift(&inner, "3.5");
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!((lift_of(&document), count(&document)), ("3.5".into(), 9.into()));
}

#[test]
fn a_body_that_no_longer_fits_is_taken_once_an_edit_makes_it_fit() {
    let (_folder, mut document, inner) = split();
    fs::write(&inner, GRAPH.replace(r#""name": "points""#, r#""name": "pebbles""#)).unwrap();
    assert!(format!("{:#}", document.follow_files().unwrap_err()).contains("pebbles"));
    document.apply(&Command::Undeclare("rocks_0.points".into())).unwrap();
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!(document.graph().node("rocks_0").unwrap().outputs()[0].name(), "pebbles");
}

#[test]
fn a_graph_neither_runs_its_own_file_nor_writes_over_one_that_it_runs() {
    let (_folder, mut document, inner) = split();
    let own = add(document.path().unwrap());
    assert!(document.apply(&own).unwrap_err().to_string().contains("its own file"));
    assert!(document.save(&inner).unwrap_err().to_string().contains("the graph reads"));
    assert!(document.export_portable(&inner).is_err());
    assert_eq!(fs::read_to_string(&inner).unwrap(), GRAPH);
}

#[test]
fn an_example_takes_its_files_along_but_replaces_none() {
    let (unpacked, document, _) = split();
    let mut document = document.detached();
    let (folder, expected) = (tempfile::tempdir().unwrap(), digest(document.graph()));
    let (path, taken) = (folder.path().join("mine.json"), folder.path().join("parts/rocks.json"));
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::write(&taken, "other").unwrap();
    assert!(document.save(&path).unwrap_err().to_string().contains("another folder"));
    assert_eq!(fs::read_to_string(&taken).unwrap(), "other");
    fs::remove_dir_all(folder.path().join("parts")).unwrap();
    document.save(&path).unwrap();
    drop(unpacked);
    assert_eq!(digest_of_file(&path), expected);
}
