//! The canonical form and the content hash.

use super::*;

#[test]
fn saving_fills_in_defaults_and_fixes_the_order_of_keys() {
    let text = r#"{"nodes":[{"type":"probe","id":"a","params":{"on":true,"size":{"args":[1.0],"fn":"abs"}}}],"seed":-1,"formatVersion":1}"#;
    let saved: String =
        registry().from_json(text).unwrap().to_json().unwrap().split_whitespace().collect();
    let params = r#"{"count":1,"seed":0,"size":{"args":[1],"fn":"abs"},"shift":[0,0,0],"mode":"low","on":true,"names":[]}"#;
    let nodes = format!(r#"[{{"id":"a","type":"probe","params":{params}}}]"#);
    assert_eq!(
        saved,
        format!(
            r#"{{"formatVersion":1,"seed":4294967295,"nodes":{nodes},"connections":[],"outputs":[]}}"#
        )
    );
}

#[test]
fn one_number_that_drives_a_vector_survives_a_save() {
    let mut document = document();
    document["params"][1]["targets"][0]["param"] = "shift".into();
    let saved = load(&document).unwrap().to_json().unwrap();
    assert_eq!(registry().from_json(&saved).unwrap().to_json().unwrap(), saved);
}

#[test]
fn what_would_not_load_again_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.json");
    graph().save(&path).unwrap();
    for (address, text, message) in [
        ("a.size", "-0", r#"param "size": cannot save -0"#),
        ("a.size", "sin(-0)", "cannot save -0"),
        ("a.size", "[1, 2]", "a tuple"),
        ("a.count", "6", "set $n instead"),
    ] {
        let mut graph = graph();
        graph.set_text(address, text).unwrap();
        refused(graph.save(&path), message);
    }
    let mut infinite = graph();
    infinite.set("a.shift", f64::INFINITY).unwrap();
    refused(infinite.save(&path), "an infinity");
    refused(graph().save(folder.path().join("none/graph.json")), "cannot write");
    assert_eq!(registry().load(&path).unwrap().to_json(), graph().to_json());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_hash_covers_what_can_change_a_result_and_nothing_else() {
    let hash = |pointer, value| {
        let (mut registry, mut payload) = (registry(), payload());
        put(&mut payload, pointer, value);
        registry.add_primitive("test/other", &payload.to_string()).unwrap();
        registry.primitive("test/other").unwrap().hash().to_owned()
    };
    let pinned = registry().primitive("test/grow").unwrap().hash().to_owned();
    assert_eq!(hash("/graph/seed", json!(9)), pinned);
    assert_eq!(hash("/graph/meta", json!({ "title": "x" })), pinned);
    assert_eq!(hash("/params/0/description", json!("x")), pinned);
    assert_eq!(hash("/params/1/max", json!(100)), pinned);
    assert_ne!(hash("/params/1/max", json!(99)), pinned);

    let mut document = document();
    document["nodes"][2]["ref"]["hash"] = pinned.as_str().into();
    assert!(load(&document).unwrap().to_json().unwrap().contains(&pinned));
}

#[test]
fn a_mangled_document_is_refused_with_a_position_or_saves_stably() {
    fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
        let keys: Vec<String> = match value {
            Value::Array(items) => (0..=items.len()).map(|index| index.to_string()).collect(),
            Value::Object(members) => members.keys().cloned().collect(),
            _ => vec![],
        };
        for key in keys {
            let inner = value.pointer(&format!("/{key}")).unwrap_or(&Value::Null);
            all.push(format!("{pointer}/{key}"));
            pointers(inner, format!("{pointer}/{key}"), all);
        }
    }
    let (original, registry, mut all) = (document(), registry(), Vec::new());
    pointers(&original, String::new(), &mut all);
    let odd = [
        json!([]),
        json!({}),
        json!(""),
        json!(-1),
        json!(1e300),
        json!("carry"),
        json!([1, 2, 3]),
    ];
    let mut accepted = 0;
    for round in 0..1500 {
        let draw = |salt, bound: usize| pcg_kernels::hash::combine(&[round, salt]) as usize % bound;
        let graft = odd.get(draw(0, 3 * odd.len())).or(original.pointer(&all[draw(1, all.len())]));
        let mut document = original.clone();
        put(&mut document, &all[draw(2, all.len())], graft.cloned().unwrap_or_default());
        match load(&document) {
            Ok(graph) => {
                accepted += 1;
                let saved = graph.to_json().unwrap();
                assert_eq!(registry.from_json(&saved).unwrap().to_json().unwrap(), saved);
                graph.nodes().for_each(|node| assert!(node.bound_body().is_ok()));
            }
            Err(error) => assert!(error.line().is_some(), "{error}"),
        }
    }
    assert!(accepted > 30);
}

#[test]
fn the_manuals_examples_load() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/graph-format.md"));
    let block = |fence| manual.split(fence).nth(1).unwrap().split("```").next().unwrap().trim();
    assert_eq!(Graph::from_json(block("```json")).unwrap().get("$cut").unwrap(), 0.5.into());
    for line in block("```text").lines() {
        assert_eq!(line.parse::<crate::Field>().map(drop), Ok(()));
    }
}

#[test]
fn added_defaults_that_a_file_lists_change_neither_its_text_nor_its_hash() {
    let [bare, listed] = [json!({}), json!({ "anchor": "center", "height": 1, "section": [] })]
        .map(|params| {
            let node = json!({ "id": "skin", "type": "sweepProfile", "params": params });
            let payload = json!({ "graph": { "formatVersion": 1, "seed": 0, "nodes": [node] } });
            let mut registry = Registry::builtin();
            registry.add_primitive("test/skin", &payload.to_string()).unwrap();
            registry.primitive("test/skin").unwrap().clone()
        });
    assert_eq!((bare.hash(), bare.to_json()), (listed.hash(), listed.to_json()));
    assert_eq!(bare.hash(), "aa3f53d722ddc04b");
    // That of pcg-ts, which has no `capCenter`.
    assert!(bare.has_hash("ea0da28364bf23b4"));
}
