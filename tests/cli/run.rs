//! `pcg run`.

use serde_json::json;

use super::{WorkDir, keys};

#[test]
fn a_primitive_runs_as_a_graph_of_one_node_does() {
    let size = json!({ "fn": "mul", "args": [{ "fn": "fraction" }, 3] });
    let params = json!({ "count": 10, "center": [2, 2, 2], "rotate": [0, 9.5, 0], "size": size });
    let dir = WorkDir::with(json!({
        "formatVersion": 1, "seed": 0,
        "nodes": [{ "id": "main", "type": "subgraph", "ref": { "name": "shape/disc" }, "params": params }],
        "outputs": [{ "id": "main", "pin": "out", "name": "out" }],
    }));
    dir.write("size.json", format!("\u{feff}{size}"));
    let line = "run shape/disc --param count=1e1 --param center=2 --param rotate=[0,9.5,0] --param size=@size.json";
    let report = dir.json(line);
    assert_eq!(keys(&report), "primitive hash seed params inputs out stats nodes outputs warnings");
    assert_eq!(report["params"], params);
    assert_eq!(report["outputs"], dir.json("cook g.json")["outputs"]);
    assert_ne!(report["outputs"], dir.json(&format!("{line} --seed 1"))["outputs"]);

    let (text, hash) = (dir.text(line), report["hash"].as_str().unwrap());
    assert!(text.starts_with(&format!("ran \"shape/disc\" #{hash} (seed 0)\n1 cooked")));
    assert!(text.contains(" ms\n\nparams:\n  count   10\n  center  [2,2,2]\n"), "{text}");
}

#[test]
fn a_bad_param_exits_2() {
    let dir = WorkDir::new();
    let params = "count|=1|count=|count=0|count=1.5|count=0x2|count=1 --param count=1|includeEnd=1\
        |sweep=2|sweep=@absent.json|sweep={|sweep={\"fn\":\"nope\"}|size=1,2|size=[1]|size=1,,3|count=@g.json";
    params
        .split('|')
        .for_each(|param| _ = dir.exits(2, &format!("run shape/ring --param {param}")));
}

#[test]
fn a_fault_in_the_inputs_exits_1_and_is_named() {
    let dir = WorkDir::new();
    let cases = [
        ("[]", "an object"),
        (r#"{ "inn": [] }"#, "inn"),
        (r#"{ "in": [{ "kind": "geometry" }] }"#, "in[0]"),
        (r#"{ "in": [{ "kind": "value", "value": [true] }] }"#, "array of numbers"),
        (r#"{ "in": [{ "kind": "value", "value": 1, "tag": [] }] }"#, "tags"),
        (r#"{ "in": [{ "kind": "value", "value": 1, "tags": ["a"] }] }"#, "geometry"),
    ];
    for (text, named) in cases {
        dir.write("in.json", text);
        let message = dir.exits(1, "run write/random-yaw --in in.json");
        assert!(message.contains(named), "{text}\n{message}");
    }
    assert!(dir.exits(1, "run shape/ring --in in.json").contains("no input pins"));
}
