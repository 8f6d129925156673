//! The form that pcg-ts reads.

use pcg_engine::hash::{combine, string};
use pcg_engine::{Engine, Graph, Registry};
use serde_json::{Value, json};

use super::random::{Random, rounds};
use super::{Folder, digest, document, file, naming, node, raise, raised};
use crate::command::pcg;

fn portable(graph: &Graph) -> Graph {
    let text = graph.to_portable_json().unwrap();
    for ours in [r#""note""#, r#""file""#, "@P", "$gain\""] {
        assert!(!text.contains(ours), "{ours} in {text}");
    }
    Graph::from_json(&text).unwrap()
}

#[test]
fn a_graph_split_into_files_equals_its_portable_form() {
    let mut with_files = 0;
    for case in 0..rounds() * 60 {
        let folder = Folder::with([]);
        let parts = Random(case << 12).files(&folder);
        let graph = folder.load(&parts[3].name).unwrap();
        assert_eq!(digest(&portable(&graph)), digest(&graph), "case {case}");
        with_files += u32::from(graph.files().len() > 1);
    }
    assert!(with_files > rounds() * 20);
}

#[test]
fn a_file_gives_as_a_body_what_it_gives_alone_with_the_same_inputs_and_seed() {
    let engine = Engine::new();
    for case in 0..rounds() * 20 {
        let folder = Folder::with([]);
        let parts = Random(case << 12).files(&folder);
        for part in parts.iter().filter(|part| !part.inputs.contains(&"each")) {
            let mut alone = folder.load(&part.name).unwrap();
            let mut outer = Graph::new(case);
            outer.set_folder(folder.0.path());
            outer.add_file("part", &part.name).unwrap();
            for &input in part.inputs {
                let mut source = Graph::new(string(input));
                source.add_node("points", "pointScatterInBounds").unwrap();
                source.set("points.count", 3).unwrap();
                source.add_output("out", ("points", "out")).unwrap();
                let item = engine.cook(&source).unwrap().output("out").unwrap()[0].clone();
                outer.add_node(input, "dataInput").unwrap();
                outer.connect((input, "out"), ("part", input)).unwrap();
                for graph in [&mut outer, &mut alone] {
                    graph.set(&format!("{input}.items"), item.clone().with_tags([input])).unwrap();
                }
            }
            ["out", "many"].iter().for_each(|name| outer.add_output(name, ("part", name)).unwrap());
            alone.set_seed(combine(&[outer.node("part").unwrap().seed(), string("subgraph")]));
            assert_eq!(digest(&outer), digest(&alone), "case {case}, {}", part.name);
        }
    }
}

#[test]
fn every_node_and_param_that_pcg_ts_lacks_is_named() {
    let mut inner = raise();
    inner["nodes"][0]["params"]["path"] = "sample.csv".into();
    let own = json!([
        node("map", "sampleImage", json!({})),
        node("pipe", "sweepProfile", json!({ "capCenter": false })),
        node("plain", "sweepProfile", json!({ "capCenter": true })),
        file("part", "inner.json", json!({})),
    ]);
    let folder = Folder::with([
        ("inner.json", inner),
        ("own.json", document(own, &[], "part.out")),
        ("g.json", naming("own.json")),
        ("wired.json", raised("inner.json", json!({}))),
    ]);
    assert_eq!(
        folder.load("g.json").unwrap().to_portable_json().unwrap_err().to_string(),
        r#"pcg-ts cannot run this graph: node "part/map" is a sampleImage; "#.to_owned()
            + r#"node "part/pipe" (sweepProfile) sets "capCenter"; "#
            + r#"node "part/part/in" (dataInput) sets "path""#
    );
    // A wire takes the place of the path, and then no `dataInput` is left.
    let wired = folder.load("wired.json").unwrap();
    assert!(!portable(&wired).to_json().unwrap().contains("dataInput"));
}

#[test]
fn a_file_that_only_passes_a_value_on_has_no_portable_form() {
    let outer =
        json!([node("value", "valueConstant", json!({})), file("part", "inner.json", json!({}))]);
    let folder = Folder::with([
        ("inner.json", document(json!([node("in", "dataInput", json!({}))]), &[], "in.out")),
        ("g.json", document(outer, &["value.out part.in"], "part.out")),
    ]);
    let graph = folder.load("g.json").unwrap();
    assert_eq!(Engine::new().cook(&graph).unwrap().output("out").unwrap().len(), 1);
    let error = graph.to_portable_json().unwrap_err().to_string();
    assert!(
        error.starts_with("this graph has no portable form") && error.contains("part.in"),
        "{error}"
    );
}

#[test]
fn the_hosts_primitives_are_written_out_and_the_built_in_ones_stay_names() {
    let mut registry = Registry::builtin();
    let disc = registry.primitive("shape/disc").unwrap().to_json().unwrap();
    registry.add_primitive("own/disc", &disc).unwrap();
    let mut graph = registry.graph(1);
    for (id, primitive) in [("a", "own/disc"), ("b", "shape/disc")] {
        graph.add_primitive(id, primitive).unwrap();
        graph.add_output(id, (id, "out")).unwrap();
    }
    let portable = portable(&graph);
    assert_eq!(
        Vec::from_iter(portable.nodes().map(|it| it.primitive())),
        [None, Some("shape/disc")]
    );
    assert_eq!(digest(&portable), digest(&graph));
}

#[test]
fn convert_writes_either_form_anywhere_but_over_a_file_that_it_reads() {
    let folder =
        Folder::with([("a/raise.json", raise()), ("a/g.json", raised("raise.json", json!({})))]);
    let run = |line: &str| pcg(folder.0.path(), &Vec::from_iter(line.split(' ')));
    let expected = run("hash a/g.json --set part.lift=4").stdout;
    for (flag, key) in [("--portable=false", "ref"), ("--portable", "subgraph")] {
        assert!(
            run(&format!("convert a/g.json {flag} --set part.lift=4 --out b.json"))
                .status
                .success()
        );
        assert_eq!(run("hash b.json").stdout, expected);
        let printed: Value =
            serde_json::from_slice(&run(&format!("convert a/g.json {flag}")).stdout).unwrap();
        assert!(printed["nodes"][1][key].is_object());
        for out in ["a/g.json", "a/raise.json"] {
            assert_eq!(run(&format!("convert a/g.json {flag} --out {out}")).status.code(), Some(2));
        }
    }
}
