//! Every fault that a load finds names its place.

use super::*;

/// Each row is a change to the sample document under `root`, and part of the error that it causes.
/// A change is one or more `pointer=JSON`, or `pointer=` to remove a key.
#[track_caller]
fn check(root: &str, rows: &[(&str, &str)]) {
    for (changes, message) in rows {
        let mut document = document();
        for (pointer, value) in changes.split(" & ").map(|it| it.split_once('=').unwrap()) {
            let pointer = format!("{root}/{pointer}");
            let (parent, key) = pointer.rsplit_once('/').unwrap();
            match value {
                "" => {
                    drop(document.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key))
                }
                _ => put(&mut document, &pointer, serde_json::from_str(value).unwrap()),
            }
        }
        let outcome = load(&document);
        assert!(
            outcome.as_ref().is_err_and(|it| it.line().is_some()),
            "{changes}: {:?}",
            outcome.err()
        );
        refused(outcome, message);
    }
}

#[test]
fn an_unknown_name_gets_its_position_the_choices_and_the_nearest() {
    let text = "{\"formatVersion\": 1, \"seed\": 0, \"nodes\": [\n  {\"id\": \"a\", \"type\": \"probe\", \"params\": {\"cuont\": 1}}]}";
    let error = registry().from_json(text).unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(2), Some(43)));
    assert_eq!(
        (error.node(), error.suggestion(), error.choices().len()),
        (Some("a"), Some("count"), 7)
    );
    let start = r#"line 2, column 43: node "a" (probe): unknown param "cuont" (did you mean "count"?); valid: "count", "seed""#;
    assert!(error.to_string().starts_with(start), "{error}");
}

#[test]
fn the_outer_object_is_closed() {
    check(
        "",
        &[
            ("node=[]", r#"unknown key "node" (did you mean "nodes"?)"#),
            ("$schema=1", "$schema: expected a string"),
            ("formatVersion=2", "formatVersion: expected 1"),
            ("seed=", r#"missing key "seed""#),
            (r#"seed="7""#, "seed: expected a finite number"),
            ("meta=null", "meta: expected an object"),
            ("meta/author=1", r#"meta: unknown key "author""#),
            ("meta/tags=[1]", "tags: expected a string"),
            ("params=null", "params: expected an array"),
            ("nodes=", r#"missing key "nodes""#),
            ("connections={}", "connections: expected an array"),
        ],
    );
}

#[test]
fn nodes_and_their_params_are_checked() {
    check(
        "/nodes/0",
        &[
            ("label=1", r#"node "a": unknown key "label""#),
            (r#"id="""#, "nodes[0]: id: expected a string that is not empty"),
            (r#"id="w""#, "already has this id"),
            (r#"type="Probe""#, r#"unknown node type "Probe" (did you mean "probe"?)"#),
            (
                r#"ref={"name":"test/grow"}"#,
                "only subgraph, forEach, repeatUntil, applyRules and withNormals",
            ),
            (r#"type="forEach""#, "exactly one of"),
            ("params=[]", "params: expected an object"),
            (
                "params/count=1.5",
                r#"node "a" (probe): param "count": expected a whole number, found 1.5"#,
            ),
            ("params/count=101", "101 is above the maximum of 100"),
            ("params/count=null", "found null"),
            (r#"params/count={"fn":"index"}"#, "takes no field"),
            ("params/seed=-1", "0 or more"),
            ("params/size=[1]", "expected a number or a field"),
            ("params/shift=1", "expected an array of 3 numbers or a field"),
            ("params/shift=[1,2]", "found [1,2]"),
            (r#"params/mode="mid""#, r#"valid: "low", "high""#),
            ("params/on=1", "true or false"),
            (r#"params/names=["a",1]"#, "an array of strings"),
            (r#"type="dataInput" & params={"items":[1]}"#, "items from the host"),
            (
                r#"params/size/args/1/fn="parm""#,
                r#"param "size": $.args[1].fn: unknown field function"#,
            ),
            ("params/size/args/0/value=2", "is also a graph param"),
            (
                r#"params/size={"fn":"valueNoise","opts":{"seed":{"from":"node","variant":{"fn":"param","name":"x"}}}}"#,
                "found no value",
            ),
        ],
    );
}

#[test]
fn connections_and_outputs_are_checked_in_order() {
    check(
        "",
        &[
            (r#"connections/0/from=["a"]"#, "connections[0]: from: expected [node id, pin name]"),
            ("connections/0/to=", r#"missing key "to""#),
            (r#"connections/0/from/0="z""#, r#"unknown node "z"; valid: "a", "w", "r", "v.1""#),
            (r#"connections/1/to/1="out""#, r#"unknown input pin "out"; valid: "in""#),
            (r#"connections/0/from/0="v.1""#, "gives value, but the input takes geometry"),
            (
                r#"connections/2={"from":["a","out"],"to":["r","in"]}"#,
                "already has its one connection",
            ),
            (r#"connections/0/to/0="a""#, "a.out to a.in: it would close a cycle"),
            (
                r#"connections/2={"from":["r","out"],"to":["a","in"]} & connections/3=0"#,
                r#"connections[2]: node "a""#,
            ),
            (
                r#"outputs/0/pin="in""#,
                r#"outputs[0]: node "r" (subgraph): unknown output pin "in""#,
            ),
            ("outputs/0/name=", r#"missing key "name""#),
            (r#"outputs/1={"id":"a","pin":"out","name":"result"}"#, "declared twice"),
        ],
    );
}

#[test]
fn graph_params_and_their_targets_are_checked() {
    check(
        "",
        &[
            (r#"params/0/name="$a""#, "may not start with"),
            (r#"params/0/name="a.b""#, "without a"),
            (r#"params/0/name="n""#, "declared twice"),
            ("params/0/value=[1,2]", "3 or 4 numbers"),
            (r#"params/0/value={"fn":"index"}"#, "a plain value"),
            ("params/0/value=-1", r#"graph param "scale": value: -1 is below the minimum of 0"#),
            ("params/0/max=-1", "range is empty"),
            ("params/0/value=[1,2,3] & nodes/0/params/size/args/1=[1,2]", "widths 3 and 2"),
            (r#"params/1/description=" ""#, "not blank"),
            ("params/1/value=0.5", "a whole number"),
            ("params/1/max=200", "may only narrow"),
            ("params/1/max=4", "5 is above the maximum of 4"),
            (r#"params/1/targets/0/node="z""#, r#"graph param "n": targets[0]: unknown node "z""#),
            (r#"params/1/targets/0/param="size""#, r#""a.size" holds a field"#),
            ("nodes/0/params/count=6", "holds another value"),
            (r#"params/1/targets/1={"node":"a","param":"count"}"#, "already a target"),
            (
                r#"params/1/targets/1={"node":"a","param":"seed"}"#,
                r#""a.count" is i32 and "a.seed" is u32"#,
            ),
        ],
    );
}

#[test]
fn payloads_are_checked() {
    check(
        "/nodes/1/subgraph",
        &[
            ("graph=", r#"node "w" (subgraph): missing key "graph""#),
            ("graph/params=[]", "a body has no"),
            (r#"graph/$schema="""#, r#"unknown key "$schema""#),
            (
                "graph/nodes/1/params/count=-1",
                r#"node "w" (subgraph): node "q" (probe): param "count""#,
            ),
            ("inputs=null", "inputs: expected an array"),
            (r#"inputs/0/node="q""#, "q.in is already connected"),
            (r#"inputs/1={"name":"again","node":"p","pin":"in"}"#, "already connected or exposed"),
            (r#"outputs/1={"name":"out","node":"p","pin":"out"}"#, "declared twice"),
            (r#"outputs/0/pin="x""#, r#"exposed pin "out": node "q" (probe): unknown output pin"#),
            (r#"graph/nodes/2={"id":"__in_in","type":"probe"}"#, "reserves the node id"),
            (
                r#"graph/outputs=[{"id":"p","pin":"out","name":"__out_out"}]"#,
                "reserves the output name",
            ),
            (r#"params/0/type="f32""#, r#"unknown key "type""#),
            (r#"params/0/description="""#, "not blank"),
            ("params/0/default=", r#"exposed param "amount": missing key "default""#),
            ("params/0/min=3", "2 is below the minimum of 3"),
            (r#"params/1/name="amount""#, "declared twice"),
            ("params/1/max=5", "its first target's value: 7 is above"),
            (r#"params/1/default={"fn":"index"}"#, "a plain value"),
            (r#"params/1/targets/0={"node":"p","param":"size"}"#, "which reads a named value"),
            (
                r#"params/1/targets/0/param="size" & graph/nodes/1/params/size={"fn":"index"}"#,
                "needs a default",
            ),
            (
                r#"params/0/targets=[{"node":"q","param":"count"}]"#,
                r#"already a target of "amount""#,
            ),
            (
                r#"params/0/targets=[{"node":"q","param":"on"}] & params/0/default="#,
                "cannot read \"amount\", which is bool",
            ),
            ("graph/nodes/0/params/size=1", "no field in the body reads it"),
            (
                r#"graph/nodes/0/params/size/name="scale""#,
                r#"unknown exposed param "scale"; valid: "amount", "many""#,
            ),
        ],
    );
}

#[test]
fn each_wrapper_reserves_its_names() {
    let looping =
        r#"type="repeatUntil" & subgraph/inputs/0/name="carry" & subgraph/outputs/0/name="carry""#;
    let variant = r#"subgraph/graph/nodes/0/params/size={"fn":"valueNoise","opts":{"seed":{"from":"node","variant":{"fn":"param","name":"amount"}}}}"#;
    check(
        "/nodes/1",
        &[
            (r#"subgraph/inputs/0/name="each""#, "only a forEach"),
            (r#"subgraph/outputs/0/name="carry""#, "only a repeatUntil"),
            (r#"type="forEach""#, "exactly one input"),
            (
                r#"type="repeatUntil" & subgraph/inputs/0/name="carry""#,
                "both an input and an output",
            ),
            (
                &format!(
                    r#"{looping} & subgraph/outputs/1={{"name":"rounds","node":"p","pin":"out"}}"#
                ),
                "reserves the output name",
            ),
            (
                &format!(r#"{looping} & subgraph/params/1/name="maxRounds""#),
                "reserves the param name",
            ),
            (&format!("{looping} & params/maxRounds=0"), "below the minimum of 1"),
            (&format!(r#"{variant} & params/amount={{"fn":"index"}}"#), "found a field"),
            ("params/maxRounds=1", r#"unknown param "maxRounds"; valid: "amount", "many""#),
            (r#"ref={"name":"test/grow"}"#, "exactly one of"),
        ],
    );
    check(
        "/nodes/2",
        &[
            (r#"ref/name="test/gro""#, r#"did you mean "test/grow"?"#),
            (r#"ref/hash="0""#, "update the hash"),
            ("ref/version=1", "unknown key"),
            (r#"type="forEach""#, "exactly one input"),
        ],
    );
}

#[test]
fn a_primitive_needs_a_new_name_and_a_valid_payload() {
    let (mut registry, payload) = (registry(), payload().to_string());
    refused(registry.add_primitive(" ", &payload), "blank");
    refused(registry.add_primitive("test/grow", &payload), "already registered");
    refused(registry.add_primitive("shape/ring", &payload), "already registered");
    refused(
        registry.add_primitive("test/new", "{}"),
        r#"primitive "test/new": missing key "graph""#,
    );
    refused(Registry::builtin().primitive("test/grow"), "unknown primitive");
}
