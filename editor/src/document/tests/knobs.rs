use std::fs;

use pcg_engine::Graph;

use super::{document, json, set};
use crate::document::{Command, Document};
use crate::testing::{GRAPH, digest, graph_file};

fn with_controls(controls: &str) -> Document {
    let (folder, path) = graph_file();
    let panel = format!(r#"{{ "sections": [{{ "title": "Main", "controls": [{controls}] }}] }}"#);
    fs::create_dir(folder.path().join("panels")).unwrap();
    fs::write(folder.path().join("panels/graph.json"), panel).unwrap();
    let mut document = Document::open(&path).unwrap();
    document.scratch = Some(folder.into());
    document
}

#[test]
fn without_a_panel_the_card_has_the_exposed_params() {
    let card = document().card();
    let knobs = card.sections.iter().flat_map(|(_, knobs)| knobs);
    let knobs: Vec<_> = knobs.map(|knob| (&*knob.address.key, knob.step())).collect();
    assert_eq!(knobs, [("$lift", Some(0.05))]);
}

#[test]
fn the_copied_flags_turn_the_opened_file_into_the_edited_graph() {
    let mut document = document();
    let typed = "@P.y*$lift\n + param('gain', {value: 1})".to_owned();
    for command in [
        set("seed", 8),
        set("$lift", 4.5),
        set("weigh.name", "it's $HOME; `x`"),
        Command::SetText { address: "weigh.value".into(), text: typed },
        set("weigh.value.gain", 3),
    ] {
        document.apply(&command).unwrap();
    }
    let mut replayed = Graph::from_json(GRAPH).unwrap();
    let words = shlex::split(&document.card().flags().unwrap()).unwrap();
    assert_eq!(words.len(), 8);
    for [flag, assignment] in words.as_chunks().0 {
        assert_eq!(flag, "--set");
        let (address, text) = assignment.split_once('=').unwrap();
        replayed.set_text(address, text).unwrap();
    }
    assert_eq!(digest(&replayed), digest(document.graph()));
}

#[test]
fn a_reset_restores_every_value() {
    let mut document = document();
    let before = json(&document);
    let rewrite = Command::SetText { address: "weigh.value".into(), text: "index() * 2".into() };
    for command in [set("$lift", 7), set("scatter.count", 9), rewrite, Command::ResetKnobs] {
        document.apply(&command).unwrap();
    }
    assert_eq!(json(&document), before);
    assert!(document.card().changes.is_empty());
}

#[test]
fn a_panel_lays_out_the_card_and_what_the_graph_lacks_is_reported() {
    let card = with_controls(
        r#"{ "param": "scatter.count", "label": "rocks", "min": 10, "max": 90, "also": ["weigh.name"] },
           { "param": "absent.count" }"#,
    )
    .card();
    let [(title, knobs)] = &card.sections[..] else { panic!("{card:?}") };
    let [knob] = &knobs[..] else { panic!("{card:?}") };
    assert_eq!((&**title, &*knob.label, knob.max), ("Main", "rocks", Some(90.0)));
    assert!(knob.also.is_empty());
    assert!(card.problems[0].contains("weigh.name") && card.problems[1].contains("absent.count"));
}

#[test]
fn a_faulty_panel_is_refused_with_its_cause() {
    let faults = [
        ("", "no controls"),
        (r#"{ "param": "$lift", "colour": 1 }"#, "colour"),
        (r#"{ "param": "lift" }"#, "not an address"),
        (r#"{ "param": "$lift", "also": ["$lift"] }"#, "used twice"),
        (r#"{ "param": "$lift", "label": " " }"#, "label is blank"),
        (r#"{ "param": "$lift", "min": 2, "max": 2 }"#, "less than max"),
        (r#"{ "param": "$lift", "min": 0, "max": 1, "step": 2 }"#, "wider"),
    ];
    for (controls, cause) in faults {
        let mut document = with_controls(controls);
        assert!(document.take_warnings().concat().contains(cause), "{controls}");
        assert!(!document.card().is_tabbed);
    }
}

#[test]
fn any_param_becomes_a_knob_and_goes_back_with_its_value() {
    let mut document = with_controls(r#"{ "param": "$lift" }"#);
    let before = digest(document.graph());
    document
        .run(["scatter.count", "weigh.name", "weigh.value"].map(|it| Command::MakeKnob(it.into())));
    assert_eq!(digest(document.graph()), before);
    let card = document.card();
    assert!(
        card.sections[0]
            .1
            .iter()
            .map(|it| &it.address.key)
            .eq(["$lift", "$count", "$name", "$value"])
    );
    document.run([set("$count", 7), set("$value", 2), Command::RemoveKnob("count".into())]);
    assert_eq!(super::count(&document), 7.into());
    let cooked = pcg_engine::Engine::new().cook(document.graph()).unwrap();
    assert!(
        cooked.geometry("points").unwrap().points().iter::<f32>("weight").unwrap().eq([4.0; 7])
    );
    assert!(document.refusal(Command::RemoveKnob("value".into())).contains("an expression reads"));
}
