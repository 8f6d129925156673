//! A file as a wrapper's body.

use pcg_engine::{Engine, ErrorKind, Graph, Registry};
use serde_json::{Value, json};

use super::{Folder, digest, document, file, heights, naming, node, raise, raised};

#[test]
fn a_files_params_inputs_and_outputs_are_the_wrappers() {
    let folder = Folder::with([
        ("lib/raise.json", raise()),
        ("g.json", raised("lib/raise.json", json!({}))),
    ]);
    let mut graph = folder.load("g.json").unwrap();
    let part = graph.node("part").unwrap();
    let (schema, _) = part.params().next().unwrap();
    assert_eq!((part.file(), part.primitive()), (Some("lib/raise.json"), None));
    assert_eq!(
        (schema.name(), schema.max(), schema.note()),
        ("lift", Some(10.0), Some("In metres."))
    );
    assert_eq!((part.inputs()[0].name(), part.outputs()[0].name()), ("in", "out"));
    assert_eq!(heights(&graph), [2.0; 5]);
    graph.set("part.lift", "index()").unwrap();
    assert_eq!(heights(&graph), [0.0, 1.0, 2.0, 3.0, 4.0]);
    assert!(graph.set("part.lift", 11).is_err());
    // The input costs no step of its own, so the chain still fuses.
    graph.set("part.lift", 1).unwrap();
    assert_eq!(Engine::new().explain(&graph).jobs().len(), 1);
}

#[test]
fn a_saved_graph_follows_its_files_defaults_unless_it_gave_its_own() {
    for (params, height) in [(json!({}), 3.0), (json!({ "lift": 2 }), 2.0)] {
        let folder =
            Folder::with([("raise.json", raise()), ("g.json", raised("raise.json", params))]);
        folder.write("g.json", folder.load("g.json").unwrap().to_json().unwrap());
        let mut higher = raise();
        higher["params"][0]["value"] = 3.into();
        folder.write("raise.json", higher.to_string());
        assert_eq!(heights(&folder.load("g.json").unwrap()), [height; 5]);
    }
}

#[test]
fn a_file_is_relative_to_the_one_that_names_it_and_a_moved_graph_still_finds_it() {
    let folder = Folder::with([
        ("a/g.json", naming("../b/middle.json")),
        ("b/middle.json", raised("c/raise.json", json!({}))),
        ("b/c/raise.json", raise()),
    ]);
    let mut graph = folder.load("a/g.json").unwrap();
    let files = Vec::from_iter(graph.files().iter().map(|file| file.canonicalize().unwrap()));
    let root = folder.0.path().canonicalize().unwrap();
    assert_eq!(files, ["b/middle.json", "b/c/raise.json"].map(|name| root.join(name)));
    graph.move_to(&root).unwrap();
    graph.add_file("again", "b/c/raise.json").unwrap();
    graph.save(root.join("moved.json")).unwrap();
    let moved = folder.load("moved.json").unwrap();
    assert_eq!(
        (moved.node("part").unwrap().file(), digest(&moved)),
        (Some("b/middle.json"), digest(&graph))
    );
}

#[test]
fn a_cycle_is_refused_with_its_files() {
    let folder = Folder::with([
        ("g.json", naming("a.json")),
        ("a.json", naming("x/b.json")),
        ("x/b.json", naming("../a.json")),
        ("own.json", naming("./own.json")),
    ]);
    let error = folder.error("g.json");
    assert!(error.starts_with("x/b.json:9:17: "), "{error}");
    assert!(
        error.ends_with("the files form a cycle: a.json -> x/b.json -> x/../a.json"),
        "{error}"
    );
    assert!(folder.error("own.json").ends_with("cycle: own.json -> ./own.json"));
}

#[test]
fn an_error_names_the_inner_file() {
    let folder = Folder::with([("g.json", raised("lib/raise.json", json!({})))]);
    let error = folder.error("g.json");
    assert!(
        error.starts_with("g.json:16:17: ") && error.contains("lib/raise.json: cannot read"),
        "{error}"
    );
    let edited = |pointer: &str, value: Value| {
        let mut inner = raise();
        *inner.pointer_mut(pointer).unwrap() = value;
        folder.write("lib/raise.json", format!("{inner:#}"));
        folder.error("g.json")
    };
    for (pointer, value, start, cause) in [
        (
            "/nodes/1/params/value",
            json!("@P + sine(1)"),
            "lib/raise.json:16:24: ",
            "unknown field function",
        ),
        (
            "/nodes/1/params/value",
            json!("@P + $lfit"),
            "lib/raise.json:16:24: ",
            r#"unknown graph param "lfit""#,
        ),
        ("/outputs", json!([]), "lib/raise.json:1:1: ", r#"it declares no "outputs""#),
        ("", json!({ "levels": [] }), "lib/raise.json:2:3: ", "this is a world"),
        // Only a cook can tell this one.
        (
            "/nodes/1/params/value",
            json!("@P + @lost"),
            r#"node "part" (subgraph lib/raise.json): "#,
            "at lib/raise.json:16:24: ",
        ),
    ] {
        let error = edited(pointer, value);
        assert!(error.starts_with(start) && error.contains(cause), "{error}");
    }
}

#[test]
fn what_is_not_a_file_is_refused_and_a_primitive_names_none() {
    let folder = Folder::with([("g.json", naming("."))]);
    assert!(folder.error("g.json").contains("it is not a regular file"));
    let payload = json!({ "graph": naming("g.json") }).to_string();
    let error = Registry::builtin().add_primitive("own/p", &payload).unwrap_err();
    assert!(error.to_string().contains("a primitive cannot name a file"), "{error}");
}

#[test]
fn files_that_double_or_nest_without_end_are_refused_by_the_limits() {
    let folder = Folder::with([("wide/0.json", raise()), ("deep/0.json", raise())]);
    for level in 1..=300 {
        let inner = format!("{}.json", level - 1);
        folder.write(&format!("deep/{level}.json"), naming(&inner).to_string());
        let twice = ["a", "b"].map(|id| file(id, &inner, json!({})));
        folder
            .write(&format!("wide/{level}.json"), document(json!(twice), &[], "a.out").to_string());
    }
    assert!(folder.load("deep/256.json").is_ok());
    for name in ["deep/257.json", "wide/60.json"] {
        assert_eq!(folder.load(name).unwrap_err().kind(), ErrorKind::Limit, "{name}");
    }
}

#[test]
fn a_file_can_be_the_body_of_any_loop() {
    let renamed = |input: &str, output: &str| {
        let text = raise().to_string().replace(r#""id":"in""#, &format!(r#""id":"{input}""#));
        let text = text.replace(r#"["in","out"]"#, &format!(r#"["{input}","out"]"#));
        text.replace(r#""name":"out""#, &format!(r#""name":"{output}""#))
    };
    let (line, folder) = (node("line", "pointLine", json!({ "count": 1 })), Folder::with([]));
    let label = json!({ "name": "piece", "type": "string", "stringValue": "up" });
    let moves = json!({ "name": "moves", "domain": "detail", "value": 1 });
    for (type_name, [input, output], [outer_in, outer_out], mark, params, height) in [
        ("forEach", ["each", "out"], ["each", "out"], &label, json!({}), 2.0),
        (
            "repeatUntil",
            ["carry", "carry"],
            ["carry", "carry"],
            &moves,
            json!({ "maxRounds": 3 }),
            6.0,
        ),
        ("applyRules", ["rise", "rise"], ["in", "out"], &label, json!({ "maxDepth": 4 }), 8.0),
    ] {
        folder.write("body.json", renamed(input, output));
        let mut wrapper = file("part", "body.json", params);
        wrapper["type"] = type_name.into();
        let mut mark = mark.clone();
        if type_name == "applyRules" {
            mark["stringValue"] = "rise".into();
        }
        let nodes = json!([line, node("mark", "setAttribute", mark), wrapper]);
        let wires = ["line.out mark.in", &format!("mark.out part.{outer_in}")];
        folder.write("g.json", document(nodes, &wires, &format!("part.{outer_out}")).to_string());
        let graph = folder.load("g.json").unwrap();
        assert_eq!(heights(&graph), [height], "{type_name}");
        assert_eq!(
            digest(&Graph::from_json(&graph.to_portable_json().unwrap()).unwrap()),
            digest(&graph)
        );
    }
}

#[test]
fn a_param_that_would_mean_something_else_on_a_wrapper_is_refused() {
    let mut inner = raise();
    inner["nodes"].as_array_mut().unwrap().push(node("size", "transformPoints", json!({})));
    inner["params"][0]["targets"] = json!([{ "node": "size", "param": "scale" }]);
    let folder = Folder::with([("inner.json", inner), ("g.json", raised("inner.json", json!({})))]);
    assert!(folder.load("inner.json").is_ok());
    assert!(folder.error("g.json").contains("one number to its fields and several to its targets"));
}

#[test]
fn a_node_inside_a_file_can_be_probed_even_if_a_later_one_fails() {
    let mut inner = raise();
    inner["nodes"].as_array_mut().unwrap().push(node(
        "bad",
        "setAttribute",
        json!({ "value": "@lost" }),
    ));
    inner["connections"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "from": ["up", "out"], "to": ["bad", "in"] }));
    inner["outputs"][0]["id"] = "bad".into();
    let folder = Folder::with([
        ("inner.json", inner),
        ("middle.json", raised("inner.json", json!({ "lift": 5 }))),
        ("g.json", naming("middle.json")),
    ]);
    let (graph, engine) = (folder.load("g.json").unwrap(), Engine::new());
    assert!(engine.cook(&graph).is_err());
    for (path, height) in [("part/part/up", 5.0), ("part/part/in", 0.0), ("part/line", 0.0)] {
        let probe = graph.probe(path, None).unwrap();
        let cooked = engine.cook(&probe).unwrap();
        let points = cooked.geometry(&format!("{path}.out")).unwrap().points();
        assert_eq!(points.iter::<[f32; 3]>("P").unwrap().last().unwrap()[1], height, "{path}");
        assert!(probe.to_json().is_err());
    }
    let error = graph.probe("part/part/upp", None).unwrap_err();
    assert_eq!((error.suggestion(), error.node()), (Some("up"), Some("part")));
}
