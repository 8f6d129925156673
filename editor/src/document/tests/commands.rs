use pcg_engine::glam::{Vec2, vec2};
use serde_json::json;

use super::{add, count, document, ids, json, set, wire, wires};
use crate::document::{Clip, Command, Document, Join, Node, Template};
use crate::examples::Examples;
use crate::testing::digest;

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
fn removing_nodes_heals_their_chain_and_shows_what_fed_its_end() {
    let mut document = document();
    let after = |name: &str, pin: &str| {
        let join = Some(Join::After((pin, "out").into()));
        Command::Add { template: Template::Type(name.into()), at: Vec2::ZERO, join }
    };
    document.run([after("jitterPoints", "weigh"), after("spawnInstances", "jitterPoints_0")]);
    document.run([Command::Remove(ids(&["weigh", "jitterPoints_0"]))]);
    assert_eq!(wires(&document), ["scatter > spawnInstances_0"]);
    assert!(document.graph().outputs().next() == Some(("points", ("scatter", "out"))));
    document
        .run([Command::Undeclare("points".into()), Command::Remove(ids(&["spawnInstances_0"]))]);
    assert_eq!(outputs(&document), ["scatter.out"]);
}

#[test]
fn a_wire_replaces_the_one_on_its_input_unless_that_takes_many() {
    let mut document = document();
    document.run([add("pointGrid"), Command::Connect(wire("pointGrid_0.out", "weigh.in"))]);
    assert_eq!(wires(&document), ["pointGrid_0 > weigh"]);
    assert_eq!(outputs(&document), ["points", "scatter.out"]);
    document.run([add("mergePoints")]);
    document
        .run(["scatter.out", "weigh.out"].map(|it| Command::Connect(wire(it, "mergePoints_0.in"))));
    document.run([add("jitterPoints")]);
    document.run([Command::Insert {
        node: "jitterPoints_0".into(),
        wire: wire("scatter.out", "mergePoints_0.in"),
    }]);
    let expected =
        ["jitterPoints_0 > mergePoints_0", "weigh > mergePoints_0", "scatter > jitterPoints_0"];
    assert_eq!(wires(&document)[1..], expected);
}

#[test]
fn a_bypassed_node_is_led_round_in_the_file_and_comes_back_after_a_save() {
    let (_folder, path) = crate::testing::graph_file();
    let mut document = Document::open(&path).unwrap();
    let before = (json(&document), document.view().unwrap().sheet.wires.clone());
    document.run([Command::Bypass(ids(&["weigh"]))]);
    document.save(&path).unwrap();
    let mut document = Document::open(&path).unwrap();
    assert!(document.graph().outputs().eq([("points", ("scatter", "out"))]));
    assert_eq!(document.view().unwrap().sheet.wires, before.1);
    document.run([Command::Bypass(ids(&["weigh"]))]);
    assert_eq!(json(&document), before.0);
}

#[test]
fn a_label_changes_no_draw_and_an_id_says_that_it_does() {
    let mut document = document();
    let before = digest(document.graph());
    document.run([Command::SetLabel { node: "scatter".into(), label: "stones".into() }]);
    assert_eq!(
        (document.view().unwrap().title("scatter"), digest(document.graph())),
        ("stones", before)
    );
    let applied =
        document.apply(&Command::SetId { node: "scatter".into(), id: "stones".into() }).unwrap();
    assert!(applied.remark.unwrap().contains("at random") && digest(document.graph()) != before);
    assert_eq!(wires(&document), ["stones > weigh"]);
}

#[test]
fn a_copy_is_a_graph_that_another_document_takes_with_its_params_and_files() {
    let (folder, path) = crate::testing::graph_file();
    std::fs::write(folder.path().join("sites.csv"), "x,z\n1,2\n").unwrap();
    let mut document = Document::open(&path).unwrap();
    document.run([add("dataInput"), set("dataInput_0.path", "sites.csv")]);
    document.run([
        Command::Connect(wire("dataInput_0.out", "weigh.in")),
        Command::Undeclare("scatter.out".into()),
    ]);
    let text = document.copy(&ids(&["weigh", "dataInput_0"])).unwrap().text;
    assert_eq!(digest(&pcg_engine::Graph::from_json(&text).unwrap()), digest(document.graph()));

    let mut other = Document::empty().unwrap();
    let paste = Command::Paste { clip: Clip::from(text), at: Vec2::ZERO };
    other.run([paste.clone()]);
    other.save(&folder.path().join("other.json")).unwrap();
    assert_eq!(other.graph().get("dataInput_0.path").unwrap(), "sites.csv".into());
    assert_eq!(digest(other.graph()), digest(document.graph()));
    assert_eq!(other.apply(&paste).unwrap().made, ["weigh2", "dataInput_1"]);
    assert!(
        other
            .refusal(Command::Paste { clip: "a, b".to_owned().into(), at: Vec2::ZERO })
            .contains("no graph")
    );
}

#[test]
fn a_duplicate_is_fed_as_its_original_is() {
    let mut document = document();
    document.run([Command::Duplicate(ids(&["weigh"]))]);
    assert_eq!(wires(&document), ["scatter > weigh", "scatter > weigh2"]);
    assert_eq!(outputs(&document), ["points", "weigh2.out"]);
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
    let state = |document: &Document| (json(document), document.layout().clone());
    let mut states = vec![state(&document)];
    let commands = [
        add("transformPoints"),
        Command::Connect(wire("weigh.out", "transformPoints_0.in")),
        set("scatter.count", 9),
        Command::Move { nodes: vec!["scatter".to_owned()], frames: Vec::new(), by: vec2(5.0, 7.0) },
        Command::Remove(vec!["weigh".to_owned()]),
        Command::Arrange,
    ];
    for command in commands {
        document.apply(&command).unwrap();
        states.push(state(&document));
    }
    for earlier in states.iter().rev().skip(1) {
        document.undo().unwrap();
        assert_eq!(&state(&document), earlier);
    }
    assert!(!document.can_undo() && !document.has_unsaved_work());
    for later in &states[1..] {
        document.redo().unwrap();
        assert_eq!(&state(&document), later);
    }
    assert!(!document.can_redo() && document.has_unsaved_work());
}

#[test]
fn a_drag_is_one_step_and_an_edit_drops_what_was_undone() {
    let mut document = document();
    [51, 52, 53].into_iter().for_each(|it| _ = document.apply(&set("scatter.count", it)).unwrap());
    document.end_gesture();
    document.apply(&set("scatter.count", 60)).unwrap();
    document.undo().unwrap();
    assert_eq!(count(&document), 53.into());
    document.undo().unwrap();
    assert_eq!(count(&document), 50.into());
    document.apply(&set("seed", 4)).unwrap();
    assert!(!document.can_redo());
}

#[test]
fn moving_a_node_asks_for_no_cook() {
    let mut document = document();
    let revision = document.revision();
    document
        .apply(&Command::Move { nodes: vec!["weigh".to_owned()], frames: Vec::new(), by: Vec2::X })
        .unwrap();
    assert_eq!(document.revision(), revision);
    assert!(document.has_unsaved_work());
}

#[test]
fn the_automatic_layout_of_every_example_keeps_its_nodes_apart() {
    let mut examples = Examples::new();
    let graphs = examples.all.iter().filter(|it| !it.is_world).map(|it| it.path);
    for path in graphs.collect::<Vec<_>>() {
        let document = examples.open(path).unwrap();
        let corners = |node: &Node| {
            let at = document.layout().position(&node.id);
            (at, at + node.size())
        };
        let boxes: Vec<_> = document.view().unwrap().nodes.iter().map(corners).collect();
        for (place, a) in boxes.iter().enumerate() {
            let overlaps = |b: &(Vec2, Vec2)| a.0.cmplt(b.1).all() && b.0.cmplt(a.1).all();
            assert!(!boxes[..place].iter().any(overlaps), "{path:?}");
        }
    }
}

#[test]
fn the_unconnected_parts_of_a_large_graph_are_laid_out_one_after_another() {
    let id = |chain: usize, step: usize| format!("n{chain}_{step}");
    let steps = |from| (from..40).flat_map(|step| [(0, step), (1, step)]);
    let nodes = steps(0).map(|it| json!({ "id": id(it.0, it.1), "type": "transformPoints" }));
    let wires = steps(1)
        .map(|it| json!({ "from": [id(it.0, it.1 - 1), "out"], "to": [id(it.0, it.1), "in"] }));
    let (nodes, wires) = (Vec::from_iter(nodes), Vec::from_iter(wires));
    let graph = json!({ "formatVersion": 1, "seed": 1, "nodes": nodes, "connections": wires });
    let document = Document::pasted(&graph.to_string()).unwrap();
    let place = |chain, step| document.layout().position(&id(chain, step));
    let in_reading_order = [0, 1].into_iter().flat_map(|chain| (0..40).map(move |it| (chain, it)));
    assert!(in_reading_order.map(|it| place(it.0, it.1)).is_sorted_by_key(|it| (it.y, it.x)));
}
