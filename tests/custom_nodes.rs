//! The host's own node types.

use pcg_engine::{
    Category, Domain, Engine, ErrorKind, Field, Graph, NodeContext, NodeResult, NodeType,
    NodeTypeBuilder, ParamSchema, ParamType, PinKind, Registry, Value,
};

fn declaration() -> NodeTypeBuilder {
    let weight = ParamSchema::new("weight", ParamType::F32, 2.0, "Each point's.")
        .with_min(0.0)
        .with_fields();
    NodeType::builder("weigh", Category::Value, "Sums a weight.")
        .input("in", PinKind::Geometry)
        .output("out", PinKind::Value)
        .param(weight)
}

fn weigh(node: &NodeContext) -> NodeResult {
    let weights = node.evaluate::<1>("weight", node.geometry("in")?, Domain::Point)?;
    Ok(vec![vec![Value::Number(weights.as_flattened().iter().sum()).into()]])
}

fn graph_with(cook: fn(&NodeContext) -> NodeResult) -> Graph {
    let mut registry = Registry::builtin();
    registry.add_node_type(declaration().build(cook).unwrap()).unwrap();
    let mut graph = registry.graph(1);
    graph.add_node("line", "pointLine").unwrap();
    graph.add_node("total", "weigh").unwrap();
    graph.connect(("line", "out"), ("total", "in")).unwrap();
    graph.add_output("total", ("total", "out")).unwrap();
    graph
}

#[test]
fn a_hosts_node_reads_fields_and_is_cached_checked_and_saved_like_any_other() {
    let mut session = Engine::new().session(graph_with(weigh));
    let total = |cooked: pcg_engine::Cooked| {
        (cooked.output("total").unwrap()[0].as_value().cloned(), cooked.nodes_cooked())
    };
    assert_eq!(total(session.cook().unwrap()), (Some(Value::Number(20.0)), 2));
    session.graph_mut().set("total.weight", "index()".parse::<Field>().unwrap()).unwrap();
    assert_eq!(total(session.cook().unwrap()), (Some(Value::Number(45.0)), 1));
    assert!(session.graph_mut().set("total.weight", -1).is_err());

    let saved = session.graph().to_json().unwrap();
    assert_eq!(session.graph().registry().from_json(&saved).unwrap().to_json().unwrap(), saved);
    assert!(
        Graph::from_json(&saved).unwrap_err().to_string().contains("unknown node type \"weigh\"")
    );
}

#[test]
fn a_hosts_faults_become_errors_that_name_the_node() {
    type Case = (fn(&NodeContext) -> NodeResult, ErrorKind, &'static str);
    let cases: [Case; 4] = [
        (|_| Err("too heavy".into()), ErrorKind::Refused, "too heavy"),
        (|_| Ok(Vec::new()), ErrorKind::Refused, "declares 1"),
        (
            |node| node.number("wieght").map(|_| Vec::new()).map_err(Into::into),
            ErrorKind::Refused,
            "\"weight\"",
        ),
        (|_| panic!("dropped it"), ErrorKind::Panic, "dropped it"),
    ];
    for (cook, kind, message) in cases {
        let error = Engine::new().cook(&graph_with(cook)).unwrap_err();
        assert_eq!((error.kind(), error.node()), (kind, Some("total")));
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_faulty_declaration_is_refused() {
    let with = |schema| declaration().param(schema);
    let cases = [
        (declaration().input("in", PinKind::Any), "repeated"),
        (with(ParamSchema::new("count", ParamType::I32, 0.5, "")), "param \"count\""),
        (with(ParamSchema::new("label", ParamType::String, "", "").with_fields()), "accept fields"),
        (
            with(ParamSchema::new("mode", ParamType::Enum, "c", "").with_choices(["a", "b"])),
            "\"a\"",
        ),
    ];
    for (declaration, message) in cases {
        let error = declaration.build(weigh).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let taken = NodeType::builder("pointGrid", Category::Source, "").build(weigh).unwrap();
    assert!(Registry::builtin().add_node_type(taken).is_err());
}
