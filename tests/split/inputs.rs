//! A `dataInput` that names its own file, and one that is left unbound.

use pcg_engine::io::Importer;
use pcg_engine::{Engine, ErrorKind, Limits};
use serde_json::{Value, json};

use super::{Folder, document, file, heights, naming, node, raise, raised};

fn point_at(height: u32) -> String {
    format!("x,y,z\n0,{height},0\n")
}

/// [`raise`], with a graph param `from` for the path of its input.
fn raise_from(path: &str) -> Value {
    let (mut graph, targets) = (raise(), json!([{ "node": "in", "param": "path" }]));
    let param = json!({ "name": "from", "value": path, "targets": targets });
    graph["params"].as_array_mut().unwrap().push(param);
    graph
}

#[test]
fn a_path_is_relative_to_the_file_that_it_is_written_in_and_what_is_bound_comes_first() {
    let given =
        document(json!([file("part", "lib/g.json", json!({ "from": "p.csv" }))]), &[], "part.out");
    let folder = Folder::with([
        ("lib/g.json", raise_from("p.csv")),
        ("unwired.json", naming("lib/g.json")),
        ("given.json", given),
        ("wired.json", raised("lib/g.json", json!({ "from": "absent.csv" }))),
    ]);
    folder.write("lib/p.csv", point_at(10));
    folder.write("p.csv", point_at(20));
    for (name, expected) in
        [("lib/g.json", 12.0), ("unwired.json", 12.0), ("given.json", 22.0), ("wired.json", 2.0)]
    {
        assert_eq!(heights(&folder.load(name).unwrap())[0], expected, "{name}");
    }
    let mut graph = folder.load("lib/g.json").unwrap();
    graph.set("$from", "absent.csv").unwrap();
    let error = Engine::new().cook(&graph).unwrap_err().to_string();
    assert!(
        error.starts_with(r#"node "in" (dataInput): "#)
            && error.contains("absent.csv: cannot read"),
        "{error}"
    );
    graph.bind_file("in", folder.0.path().join("p.csv")).unwrap();
    assert_eq!(heights(&graph), [22.0]);
}

#[test]
fn a_param_that_is_only_half_a_path_is_refused_from_another_folder() {
    let mut inner = raise_from("p.csv");
    inner["nodes"].as_array_mut().unwrap().push(node("spawn", "spawnInstances", json!({})));
    let targets = inner["params"][1]["targets"].as_array_mut().unwrap();
    targets.push(json!({ "node": "spawn", "param": "assetId" }));
    let folder = Folder::with([
        ("a/g.json", inner),
        ("a/near.json", naming("g.json")),
        ("far.json", naming("a/g.json")),
    ]);
    let cause = r#"is a path to "in.path" but not to "spawn.assetId""#;
    assert!(folder.error("far.json").contains(cause));
    let moved = folder.load("a/near.json").unwrap().move_to(folder.0.path());
    assert!(moved.unwrap_err().to_string().contains(cause));
}

#[test]
fn a_session_recooks_when_the_files_content_changes_and_only_then() {
    let folder = Folder::with([("g.json", raise_from("p.csv"))]);
    folder.write("p.csv", point_at(1));
    let mut session = Engine::new().session(folder.load("g.json").unwrap());
    for (height, recooked) in [(1, 2), (1, 0), (5, 2)] {
        folder.write("p.csv", point_at(height));
        assert_eq!(session.cook().unwrap().nodes_cooked(), recooked);
    }
}

#[test]
fn a_named_file_is_read_within_the_importers_limits() {
    let folder = Folder::with([("g.json", raise_from("p.csv"))]);
    folder.write("p.csv", point_at(1) + "1,1,1\n2,2,2\n");
    let importer = Importer::new().limits(Limits::default().with_elements(2));
    let graph = importer.graph(folder.load("g.json").unwrap());
    assert_eq!(Engine::new().cook(&graph).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_unbound_input_is_named_whether_or_not_the_cook_fails() {
    let merged =
        json!([node("extra", "dataInput", json!({})), node("all", "mergePoints", json!({}))]);
    let folder = Folder::with([
        ("raise.json", raise()),
        ("outer.json", naming("raise.json")),
        ("merged.json", document(merged, &["extra.out all.in"], "all.out")),
    ]);
    let (alone, wrapped) = (folder.error("raise.json"), folder.error("outer.json"));
    assert!(alone.contains(r#"dataInput "in" is unbound: give it a "path""#), "{alone}");
    assert!(
        wrapped.contains(r#""part/in" is unbound: connect the wrapper's input "in""#),
        "{wrapped}"
    );
    let graph = folder.load("merged.json").unwrap();
    let cooked = Engine::new().cook(&graph).unwrap();
    let warnings = Vec::from_iter(cooked.warnings().iter().map(|it| (it.code(), it.node())));
    assert_eq!(warnings, [("unbound-input", Some("extra"))]);
    assert_eq!(Vec::from_iter(graph.unbound_inputs()), ["extra"]);
}
