//! Documents up to the limits work on a test thread's small stack, and larger ones are refused.

use super::*;
use crate::ErrorKind;
use crate::field::index;

#[test]
fn a_chain_of_ten_thousand_nodes_builds_and_loads_back_to_front() {
    let mut graph = Graph::new(0);
    graph.add_node("0", "mergePoints").unwrap();
    for id in 1..10_000 {
        graph.add_node(&id.to_string(), "mergePoints").unwrap();
        graph.connect((&id.to_string(), "out"), (&(id - 1).to_string(), "in")).unwrap();
    }
    assert_eq!(Graph::from_json(&graph.to_json().unwrap()).unwrap().connections().len(), 9999);
    refused(graph.connect(("0", "out"), ("9999", "in")), "cycle");
    refused(graph.node("x"), "and 9900 more");
}

#[test]
fn wrappers_nest_256_deep_around_the_deepest_expression() {
    let deepest = (1..256).fold(index(), |inner, _| inner + 1).build().unwrap().to_json();
    let nested = |levels| {
        let graph = r#"{"formatVersion":1,"seed":0,"nodes":[{"id":"n","#;
        let open = format!(r#"{graph}"type":"subgraph","subgraph":{{"graph":"#).repeat(levels);
        let close = "}}]}".repeat(levels);
        registry().from_json(&format!(
            r#"{open}{graph}"type":"probe","params":{{"size":{deepest}}}}}]}}{close}"#
        ))
    };
    let saved = nested(256).unwrap().to_json().unwrap();
    assert!(registry().from_json(&saved).is_ok());
    assert_eq!(nested(257).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn primitives_that_double_at_every_level_are_refused() {
    let mut registry = registry();
    let outcome = (0..40).try_fold("test/grow".to_owned(), |name, level| {
        let nodes =
            ["a", "b"].map(|id| json!({ "id": id, "type": "subgraph", "ref": { "name": name } }));
        let payload = json!({ "graph": { "formatVersion": 1, "seed": 0, "nodes": nodes } });
        registry.add_primitive(&level.to_string(), &payload.to_string()).map(|()| level.to_string())
    });
    refused(outcome, "over the limit of 262144 nodes");
}

#[test]
fn text_past_the_limit_is_refused_unread() {
    assert_eq!(Graph::from_json(&" ".repeat(33 << 20)).unwrap_err().kind(), ErrorKind::Limit);
}
