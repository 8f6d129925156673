//! Wrappers: making them, and editing what is inside.

use pcg_engine::glam::Vec2;
use pcg_engine::{Engine, Graph};

use super::{add, document, ids, json, set, starter, wire, wires};
use crate::document::{Command, Document, Join, Template, Wrapping};
use crate::testing::{digest, digest_of_file, graph_file};

fn collapse(nodes: &[&str], into: Wrapping) -> Command {
    Command::Collapse { nodes: ids(nodes), into }
}

/// The heights of all the points of its first output.
fn heights(graph: &Graph) -> Vec<f64> {
    let cooked = Engine::new().cook(graph).unwrap();
    let geometries = cooked.outputs().next().unwrap().1.iter().map(|it| it.as_geometry().unwrap());
    geometries.flat_map(|it| it.points().get("P").unwrap().numbers(1)).collect()
}

#[test]
fn collapsed_nodes_give_what_they_did_and_still_follow_the_knobs() {
    let (folder, path) = graph_file();
    let part = folder.path().join("part.json");
    for into in [Wrapping::Subgraph, Wrapping::File(part.clone())] {
        let mut document = Document::open(&path).unwrap();
        document.run([Command::MakeKnob("weigh.name".into())]);
        let mut plain = document.graph().clone();
        document.run([collapse(&["weigh"], into), set("$lift", 5), set("$name", "mass")]);
        plain.set("$lift", 5).and_then(|()| plain.set("$name", "mass")).unwrap();
        assert_eq!(digest(document.graph()), digest(&plain));
        assert!(document.graph().node("weigh").is_err() && !part.exists());
        let saved = folder.path().join("saved.json");
        document.save(&saved).unwrap();
        assert_eq!(digest_of_file(&saved), digest(&plain));
    }
    assert!(Graph::load(part).unwrap().node("weigh").is_ok());
}

#[test]
fn each_kind_of_loop_runs_its_body() {
    let rounds =
        [(Wrapping::ForEachItem, 1.0), (Wrapping::ForEachPoint, 1.0), (Wrapping::Repeat, 12.0)];
    for (into, height) in rounds {
        let mut document = document();
        let join = Some(Join::Into(wire("scatter.out", "weigh.in")));
        document.run([
            set("scatter.boundsMax", [1.0, 0.0, 1.0]),
            Command::Add {
                template: Template::Type("transformPoints".into()),
                at: Vec2::ZERO,
                join,
            },
            set("transformPoints_0.translate", [0.0, 1.0, 0.0]),
            collapse(&["transformPoints_0", "weigh"], into),
        ]);
        assert_eq!(heights(document.graph()), [height; 50]);
    }
    assert!(
        document().refusal(collapse(&["scatter"], Wrapping::Repeat)).contains("needs an input")
    );
}

#[test]
fn a_bodys_pins_are_renamed_added_and_cut_with_the_wires_outside() {
    let mut document = document();
    document.run([starter("subgraph"), Command::Connect(wire("weigh.out", "subgraph.in"))]);
    document.enter(None, &["subgraph"]);
    document.run([
        Command::SetLabel { node: "__in_in".into(), label: "sites".into() },
        Command::Rename { output: "out".into(), name: "moved".into() },
        add("sampleNearestPoint"),
        Command::Expose(("sampleNearestPoint_0", "source").into()),
    ]);
    let wrapper = document.graph().node("subgraph").unwrap();
    assert!(wrapper.inputs().iter().map(|it| it.name()).eq(["sites", "source"]));
    assert!(document.graph().connections().any(|it| it.1 == ("subgraph", "sites")));
    assert!(document.graph().outputs().any(|it| it.1 == ("subgraph", "moved")));
    let fans_out = Command::Connect(wire("__in_sites.out", "sampleNearestPoint_0.in"));
    assert!(document.refusal(fans_out).contains("only one pin"));
    document.run([Command::Cut(wire("__in_sites.out", "step.in"))]);
    assert_eq!(wires(&document), ["scatter > weigh"]);
}

#[test]
fn every_primitive_can_be_entered_and_an_edit_makes_it_the_nodes_own() {
    for name in pcg_engine::Registry::builtin().primitive_names() {
        let mut document = Document::empty().unwrap();
        let add =
            Command::Add { template: Template::Primitive(name.into()), at: Vec2::ZERO, join: None };
        let id = document.apply(&add).unwrap().made.remove(0);
        let before = json(&document);
        document.enter(None, &[&id]);
        document.run([Command::Arrange]);
        assert!(document.view().unwrap().is_primitive && json(&document) == before, "{name}");
        let node = document.view().unwrap().nodes[0].id.clone();
        document.run([Command::SetNote { node, note: "Mine.".into() }]);
        assert!(
            !document.view().unwrap().is_primitive && json(&document).contains("Mine."),
            "{name}"
        );
    }
}
