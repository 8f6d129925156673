use std::fs;
use std::path::Path;

use pcg_engine::Graph;
use pcg_engine::glam::vec2;

use super::{count, json, set};
use crate::document::{Command, Document, OnDisk};
use crate::testing::{GRAPH, digest, digest_of_file, graph_file};

/// The length differs too, since a file's time may be coarse.
fn rewrite_count(path: &Path, count: u32) {
    fs::write(path, GRAPH.replace("50", &count.to_string())).unwrap();
}

fn check_saves(folder: &Path) {
    let (scratch, mut checked) = (tempfile::tempdir().unwrap(), 0);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if !fs::read_to_string(&path).is_ok_and(|text| text.contains("\"nodes\"")) {
            continue;
        }
        let mut document = Document::open(&path).unwrap();
        assert_eq!(document.take_warnings(), [""; 0], "{path:?}");
        assert_eq!(document.card().problems, [""; 0], "{path:?}");
        assert_eq!(document.card().changes, [], "{path:?}");
        let copy = scratch.path().join(path.file_name().unwrap());
        document.save(&copy).unwrap();
        let reopened = Document::open(&copy).unwrap();
        assert_eq!(digest(reopened.graph()), digest_of_file(&path), "{path:?}");
        checked += 1;
    }
    assert!(checked > 0, "no graphs in {folder:?}");
    println!("{checked} graphs");
}

#[test]
fn shipped_graphs_open_and_save_with_their_digests() {
    check_saves(Path::new("../graphs"));
}

#[test]
#[ignore = "needs a folder of graphs in PCG_TEST_GRAPHS"]
fn other_graphs_open_and_save_with_their_digests() {
    check_saves(Path::new(&std::env::var_os("PCG_TEST_GRAPHS").unwrap()));
}

#[test]
fn positions_go_beside_the_graph_and_leave_its_text_alone() {
    let (folder, path) = graph_file();
    let mut document = Document::open(&path).unwrap();
    document
        .apply(&Command::Move {
            nodes: vec!["weigh".into()],
            frames: Vec::new(),
            by: vec2(40.0, 90.0),
        })
        .unwrap();
    document.save(&path).unwrap();
    assert!(!document.has_unsaved_work());
    assert_eq!(fs::read_to_string(&path).unwrap(), GRAPH);
    assert_eq!(Document::open(&path).unwrap().layout(), document.layout());
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_layout_file_of_version_1_is_read_and_new_nodes_go_below_it() {
    let (folder, path) = graph_file();
    let text = "\u{feff}{\"formatVersion\":1,\r\n\"nodes\":{\"scatter\":[7,300],\"gone\":[0,900]}}";
    fs::write(folder.path().join("graph.json.layout"), text).unwrap();
    let document = Document::open(&path).unwrap();
    assert_eq!(document.layout().position("scatter"), vec2(7.0, 300.0));
    assert!((300.0..900.0).contains(&document.layout().position("weigh").y));
}

#[test]
fn a_layout_that_a_release_stored_opens_and_is_saved_unchanged() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/released/1cb014d/project");
    let mut document = Document::open(&project.join("named.json")).unwrap();
    assert_eq!(document.take_warnings(), [""; 0]);
    assert_eq!(document.layout().position("thin"), vec2(-120.0, 340.0));
    let scratch = tempfile::tempdir().unwrap();
    document.save(&scratch.path().join("named.json")).unwrap();
    let layout = |folder: &Path| fs::read(folder.join("named.json.layout")).unwrap();
    assert_eq!(layout(scratch.path()), layout(&project));
}

#[test]
fn a_broken_layout_file_is_named_and_the_graph_still_opens() {
    let (folder, path) = graph_file();
    fs::write(folder.path().join("graph.json.layout"), "{").unwrap();
    assert!(Document::open(&path).unwrap().take_warnings()[0].contains("graph.json.layout"));
}

#[test]
fn a_failed_save_leaves_the_work_unsaved() {
    let (_folder, path) = graph_file();
    let mut document = Document::open(&path).unwrap();
    document.apply(&set("scatter.count", 9)).unwrap();
    assert!(document.save(&path.join("under-a-file.json")).is_err());
    assert!(document.has_unsaved_work());
    assert_eq!(document.path(), Some(&*path));
}

#[test]
fn a_change_on_disk_is_followed_and_can_be_undone() {
    let (_folder, path) = graph_file();
    let mut document = Document::open(&path).unwrap();
    document.apply(&set("scatter.count", 9)).unwrap();
    document.save(&path).unwrap();
    assert_eq!(document.follow_files().unwrap(), OnDisk::Same);
    rewrite_count(&path, 700);
    assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    assert_eq!((count(&document), document.has_unsaved_work()), (700.into(), false));
    document.undo().unwrap();
    assert_eq!((count(&document), document.has_unsaved_work()), (9.into(), true));
}

#[test]
fn a_change_on_disk_never_replaces_unsaved_work() {
    let (_folder, path) = graph_file();
    let mut document = Document::open(&path).unwrap();
    document.apply(&set("scatter.count", 9)).unwrap();
    rewrite_count(&path, 700);
    assert_eq!(document.follow_files().unwrap(), OnDisk::Conflict);
    assert_eq!(count(&document), 9.into());
}

#[test]
fn a_file_that_breaks_or_goes_leaves_the_graph_as_it_was() {
    let (_folder, path) = graph_file();
    let mut document = Document::open(&path).unwrap();
    let before = json(&document);
    fs::write(&path, &GRAPH[..40]).unwrap();
    assert!(document.follow_files().is_err());
    fs::remove_file(&path).unwrap();
    assert!(document.follow_files().unwrap_err().to_string().contains("is gone"));
    assert_eq!(json(&document), before);
    assert!(document.has_unsaved_work());
}

#[test]
fn a_graph_that_is_saved_in_another_folder_still_finds_its_image() {
    let (folder, path) = graph_file();
    let mut graph = Graph::load(&path).unwrap();
    let mut image =
        png::Encoder::new(fs::File::create(folder.path().join("map.png")).unwrap(), 2, 2);
    image.set_color(png::ColorType::Grayscale);
    image.write_header().unwrap().write_image_data(&[0, 80, 160, 240]).unwrap();
    graph.add_node("map", "sampleImage").unwrap();
    graph.set("map.path", "map.png").unwrap();
    graph.connect(("weigh", "out"), ("map", "in")).unwrap();
    graph.add_output("sampled", ("map", "out")).unwrap();
    fs::write(&path, graph.to_json().unwrap()).unwrap();

    let elsewhere = folder.path().join("elsewhere/graph.json");
    fs::create_dir(elsewhere.parent().unwrap()).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.save(&elsewhere).unwrap();
    assert_eq!(document.card().changes, []);
    assert_eq!(digest_of_file(&elsewhere), digest_of_file(&path));
}
