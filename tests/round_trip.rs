//! A graph that is loaded, saved in either form and loaded again is the same graph.

use std::path::Path;

use pcg_engine::{Engine, Graph};

use crate::command::repository;

fn check(folder: &Path) {
    let (engine, mut checked) = (Engine::new(), 0);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if !std::fs::read_to_string(&path).is_ok_and(|text| text.contains("\"nodes\"")) {
            continue;
        }
        let graph = Graph::load(&path).unwrap();
        let saved = graph.to_json().unwrap();
        let again = graph.registry().from_json_in(&saved, folder).unwrap();
        assert_eq!(again.to_json().unwrap(), saved, "{path:?}");
        // Some set a param that only we have.
        let portable = graph.to_portable_json().ok().map(|text| Graph::from_json(&text).unwrap());
        let expected = engine.cook(&graph).unwrap().digest();
        for other in portable.iter().chain([&again]) {
            assert_eq!(engine.cook(other).unwrap().digest(), expected, "{path:?}");
        }
        assert_eq!(engine.pipeline_reruns(), 0, "{path:?} cooks only node by node");
        checked += 1;
    }
    assert!(checked > 0, "no graphs in {folder:?}");
    println!("{checked} graphs");
}

#[test]
fn shipped_graphs_keep_their_digests_through_a_save() {
    check(&repository("graphs"));
}

#[test]
#[ignore = "needs a folder of graphs in PCG_TEST_GRAPHS"]
fn other_graphs_keep_their_digests_through_a_save() {
    check(Path::new(&std::env::var_os("PCG_TEST_GRAPHS").unwrap()));
}
