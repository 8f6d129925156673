//! A field means the same as text in a file as it does as JSON.

use serde_json::json;

use super::chain_document;
use crate::lower::tests::random;
use crate::{Engine, Field, Graph, Item};

#[test]
fn any_field_printed_as_text_and_loaded_from_a_file_has_the_digest_of_its_json_form() {
    let (engine, cloud) = (Engine::new(), Item::from(random::awkward_cloud(40)));
    let folder = tempfile::tempdir().unwrap();
    let outcome = |value: serde_json::Value, width: usize| {
        let params = json!({ "name": "result", "tupleSize": width, "value": value });
        let mut document =
            chain_document(json!([["in", "dataInput", {}], ["set", "setAttribute", params]]));
        document["params"] = json!([{ "name": "gain", "value": 0.3 }]);
        document["outputs"] = json!([{ "id": "set", "pin": "out", "name": "out" }]);
        let path = folder.path().join("graph.json");
        std::fs::write(&path, document.to_string()).unwrap();
        let mut graph = Graph::load(path).unwrap();
        let saved: serde_json::Value = serde_json::from_str(&graph.to_json().unwrap()).unwrap();
        assert_eq!(saved["nodes"][1]["params"]["value"], value);
        graph.set("in.items", cloud.clone()).unwrap();
        engine.cook(&graph).map(|cooked| cooked.digest()).map_err(|error| error.kind())
    };
    let count = std::env::var("PCG_FUZZ_ROUNDS").map_or(3, |it| it.parse().unwrap()) * 100;
    let mut cooked = 0;
    for (case, text) in random::expressions(count).enumerate() {
        // Made finite so that it can be stored, and passed through JSON, which prints −0 as 0.
        let text = format!("let({{ all: {text} }}, -select(abs(all) < 1e38, all, 7) * $gain)");
        let spec = text.parse::<Field>().unwrap().to_json();
        let (field, width) = (Field::from_json(&spec).unwrap(), [1, 1, 3][case % 3]);
        let expected = outcome(serde_json::from_str(&spec).unwrap(), width);
        for text in [field.to_text(), field.to_string()] {
            assert_eq!(text.parse::<Field>().unwrap().to_json(), spec, "{text}");
            assert_eq!(outcome(text.as_str().into(), width), expected, "{text}");
        }
        cooked += usize::from(expected.is_ok());
    }
    assert!(cooked > count * 9 / 10, "only {cooked} cooked");
}
