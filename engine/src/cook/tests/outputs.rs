//! Outputs that are made only when read, and inputs that must be connected.

use serde_json::json;

use super::{chain, field};
use crate::{CookOptions, Engine, Graph};

fn halves() -> Graph {
    let nodes = json!([
        ["line", "pointLine", { "count": 10 }],
        ["keep", "filterByExpression", { "predicate": field("index() < 3") }],
        ["after", "setBounds", {}],
    ]);
    chain(nodes, &["after.out"])
}

#[test]
fn a_filter_fuses_unless_its_rest_is_read() {
    let (engine, mut graph) = (Engine::new(), halves());
    assert_eq!(engine.explain(&graph).jobs().len(), 1);
    let alone = engine.cook(&graph).unwrap();
    graph.add_output("rest", ("keep", "rest")).unwrap();
    assert_eq!(engine.explain(&graph).jobs().len(), 3);
    let both = engine.cook(&graph).unwrap();
    assert_eq!(both.geometry("rest").unwrap().points().len(), 7);
    assert_eq!(crate::data::digest(both.outputs().take(1)), alone.digest());
}

#[test]
fn a_session_makes_an_output_when_it_is_first_read_and_then_keeps_it() {
    let mut session = Engine::new().session(halves());
    session.cook().unwrap();
    let rest = CookOptions::new().pin("keep", "rest");
    let cooked = session.cook_with(&rest).unwrap();
    assert_eq!(
        (cooked.geometry("keep.rest").unwrap().points().len(), cooked.nodes_cooked()),
        (7, 1)
    );
    session.cook().unwrap();
    assert_eq!(session.cook_with(&rest).unwrap().nodes_cooked(), 0);
    assert_eq!(session.cook().unwrap().nodes_cooked(), 0);
}

#[test]
fn a_missing_connection_is_reported_before_anything_cooks() {
    let mut graph = halves();
    graph.add_node("copy", "copyToPoints").unwrap();
    graph.connect(("after", "out"), ("copy", "source")).unwrap();
    let options = CookOptions::new().check_connections();
    Engine::new().cook_with(&graph, &options).expect("nothing needs that node");
    assert_eq!(graph.warnings(), []);
    graph.add_output("copies", ("copy", "out")).unwrap();
    assert_eq!(
        graph.warnings().iter().map(|it| it.code()).collect::<Vec<_>>(),
        ["unconnected-input"]
    );
    let options = options.on_progress(|node| panic!("{} cooked", node.id()));
    let error = Engine::new().cook_with(&graph, &options).unwrap_err().to_string();
    assert_eq!(error, r#"node "copy" (copyToPoints): input "target" has no geometry; connect one"#);
}
