use pcg_engine::Graph;
use pcg_engine::glam::{Vec2, vec2};

use super::{count, document, json, set};
use crate::document::{Command, Document, Template, Wire, node_size};
use crate::examples::Examples;

fn add(name: &str) -> Command {
    Command::Add { template: Template::Type(name.to_owned()), at: Vec2::ZERO }
}

fn wire(from: &str, to: &str) -> Wire {
    Wire { from: from.split_once('.').unwrap().into(), to: to.split_once('.').unwrap().into() }
}

fn outputs(document: &Document) -> Vec<&str> {
    document.graph().outputs().map(|(name, _)| name).collect()
}

#[test]
fn a_loose_pin_is_an_output_until_it_is_wired() {
    let mut document = document();
    document.apply(&add("pointGrid")).unwrap();
    document.apply(&add("transformPoints")).unwrap();
    assert_eq!(outputs(&document), ["points", "pointGrid_0.out", "transformPoints_0.out"]);
    let link = wire("pointGrid_0.out", "transformPoints_0.in");
    document.apply(&Command::Connect(link.clone())).unwrap();
    assert_eq!(outputs(&document), ["points", "transformPoints_0.out"]);
    document.apply(&Command::Cut(link)).unwrap();
    assert_eq!(outputs(&document), ["points", "transformPoints_0.out", "pointGrid_0.out"]);
}

#[test]
fn an_output_that_its_author_named_outlives_a_wire() {
    let mut document = document();
    document.apply(&add("transformPoints")).unwrap();
    document.apply(&Command::Connect(wire("weigh.out", "transformPoints_0.in"))).unwrap();
    assert_eq!(outputs(&document), ["points", "transformPoints_0.out"]);
}

#[test]
fn removing_a_node_takes_its_wires_and_outputs_and_shows_what_fed_it() {
    let mut document = document();
    document.apply(&Command::Remove(vec!["weigh".to_owned()])).unwrap();
    assert_eq!(document.graph().connections().count(), 0);
    assert_eq!(outputs(&document), ["scatter.out"]);
}

#[test]
fn a_renamed_output_keeps_its_place() {
    let mut document = document();
    document.apply(&add("pointGrid")).unwrap();
    document.apply(&Command::Rename { output: "points".into(), name: "sites".into() }).unwrap();
    assert_eq!(outputs(&document), ["sites", "pointGrid_0.out"]);
}

#[test]
fn a_rename_keeps_the_roles_of_the_outputs() {
    let mut document = document();
    document.apply(&add("meshPrimitive")).unwrap();
    let output = "meshPrimitive_0.out".to_owned();
    document.apply(&Command::SetAsset { output: output.clone(), is_asset: true }).unwrap();
    document.apply(&Command::Rename { output, name: "slab".into() }).unwrap();
    document.apply(&Command::Rename { output: "points".into(), name: "sites".into() }).unwrap();
    assert!(document.graph().asset_outputs().eq(["slab"]));
}

#[test]
fn a_refused_command_changes_nothing_and_is_no_step() {
    let mut document = document();
    let before = json(&document);
    let refused = [
        Command::Connect(wire("weigh.out", "weigh.in")),
        Command::Remove(vec!["weigh".to_owned(), "absent".to_owned()]),
        Command::SetText { address: "weigh.value".into(), text: "1 +".into() },
        Command::Rename { output: "points".into(), name: " ".into() },
        set("scatter.count", -1),
        add("absent"),
    ];
    for command in refused {
        assert!(document.apply(&command).is_err(), "{command:?}");
        assert_eq!(json(&document), before, "{command:?}");
        assert!(!document.can_undo() && !document.has_unsaved_work(), "{command:?}");
    }
}

#[test]
fn every_step_is_undone_and_redone() {
    let mut document = document();
    let state = |document: &Document| (json(document), document.positions().clone());
    let mut states = vec![state(&document)];
    let commands = [
        add("transformPoints"),
        Command::Connect(wire("weigh.out", "transformPoints_0.in")),
        set("scatter.count", 9),
        Command::Move { nodes: vec!["scatter".to_owned()], by: vec2(5.0, 7.0) },
        Command::Remove(vec!["weigh".to_owned()]),
        Command::Arrange,
    ];
    for command in commands {
        document.apply(&command).unwrap();
        states.push(state(&document));
    }
    for earlier in states.iter().rev().skip(1) {
        document.undo();
        assert_eq!(&state(&document), earlier);
    }
    assert!(!document.can_undo() && !document.has_unsaved_work());
    for later in &states[1..] {
        document.redo();
        assert_eq!(&state(&document), later);
    }
    assert!(!document.can_redo() && document.has_unsaved_work());
}

#[test]
fn a_drag_is_one_step_and_an_edit_drops_what_was_undone() {
    let mut document = document();
    [51, 52, 53].into_iter().for_each(|it| document.apply(&set("scatter.count", it)).unwrap());
    document.end_gesture();
    document.apply(&set("scatter.count", 60)).unwrap();
    document.undo();
    assert_eq!(count(&document), 53.into());
    document.undo();
    assert_eq!(count(&document), 50.into());
    document.apply(&set("seed", 4)).unwrap();
    assert!(!document.can_redo());
}

#[test]
fn moving_a_node_asks_for_no_cook() {
    let mut document = document();
    let revision = document.graph_revision();
    document.apply(&Command::Move { nodes: vec!["weigh".to_owned()], by: Vec2::X }).unwrap();
    assert_eq!(document.graph_revision(), revision);
    assert!(document.has_unsaved_work());
}

#[test]
fn the_automatic_layout_of_every_example_keeps_its_nodes_apart() {
    let mut examples = Examples::new();
    let graphs = examples.all.iter().filter(|it| !it.is_world).map(|it| it.path);
    for path in graphs.collect::<Vec<_>>() {
        let document = Document::new("", Graph::load(examples.file(path).unwrap()).unwrap());
        let corners = |node: pcg_engine::NodeView| {
            let at = document.positions().of(node.id());
            (at, at + node_size(node))
        };
        let boxes: Vec<_> = document.graph().nodes().map(corners).collect();
        for (place, a) in boxes.iter().enumerate() {
            let overlaps = |b: &(Vec2, Vec2)| a.0.cmplt(b.1).all() && b.0.cmplt(a.1).all();
            assert!(!boxes[..place].iter().any(overlaps), "{path:?}");
        }
    }
}
