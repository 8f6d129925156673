use super::*;
use crate::document::Document;
use crate::testing::{GRAPH, digest, until};

fn request(graph: &Graph) -> Request {
    let view = Document::pasted(&graph.to_json().unwrap()).unwrap().view().unwrap().clone();
    let subject = Subject::Graph(graph.clone());
    Request { subject, sheet: (view, Vec::new()), preview: None, colour_by: None, assets: None }
}

fn last_answers(cook: &mut Cook) -> (Outcome, Survey) {
    let (mut outcome, mut survey) = (None, None);
    until(|| {
        match cook.take() {
            Some(Answer::Cooked(it)) => outcome = Some(*it),
            Some(Answer::Surveyed(it)) => survey = Some(it),
            None => {}
        }
        !cook.is_surveying()
    });
    outcome.zip(survey).unwrap()
}

fn last_outcome(cook: &mut Cook) -> Outcome {
    last_answers(cook).0
}

fn start() -> (Cook, Graph) {
    (Cook::new(Engine::new(), None, Arc::new(|| ())), Graph::from_json(GRAPH).unwrap())
}

#[test]
fn the_last_outcome_is_that_of_the_newest_request() {
    let (mut cook, mut graph) = start();
    for count in [3_000_000, 2_000_000, 7] {
        graph.set("scatter.count", count).unwrap();
        cook.request(request(&graph));
    }
    assert_eq!(last_outcome(&mut cook).summary.unwrap().digest, digest(&graph));
}

#[test]
fn a_branch_that_an_edit_does_not_reach_is_not_cooked_again() {
    let (mut cook, mut graph) = start();
    graph.add_node("grid", "pointGrid").unwrap();
    graph.add_output("grid", ("grid", "out")).unwrap();
    cook.request(request(&graph));
    assert_eq!(last_outcome(&mut cook).summary.unwrap().cooked, 3);
    graph.set("grid.countX", 3).unwrap();
    cook.request(request(&graph));
    assert_eq!(last_outcome(&mut cook).summary.unwrap().cooked, 1);
}

#[test]
fn instances_keep_their_mesh_when_another_asset_output_is_no_mesh() {
    let (mut cook, mut graph) = start();
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.set("spawn.assetId", "slab").unwrap();
    graph.connect(("weigh", "out"), ("spawn", "in")).unwrap();
    graph.add_output("slabs", ("spawn", "instances")).unwrap();
    graph.add_node("mesh", "meshPrimitive").unwrap();
    graph.add_output("slab", ("mesh", "out")).unwrap();
    ["points", "slab"].iter().for_each(|name| graph.set_asset_output(name, true).unwrap());
    cook.request(request(&graph));
    let outcome = last_outcome(&mut cook);
    assert!(outcome.error.unwrap().message.contains("no polygon"));
    assert!(outcome.outputs[0].1[0].as_instances().unwrap()[0].mesh().is_some());
}

#[test]
fn a_node_that_fails_is_named_and_the_other_outputs_are_still_shown() {
    let (mut cook, mut graph) = start();
    graph.add_node("loose", "selfPrune").unwrap();
    graph.add_output("loose", ("loose", "out")).unwrap();
    cook.request(request(&graph));
    let outcome = last_outcome(&mut cook);
    assert_eq!(outcome.error.unwrap().node.as_deref(), Some("loose"));
    assert!(outcome.outputs.iter().map(|(name, _)| name).eq(["points"]));
    assert!(outcome.summary.is_none());
}

#[test]
fn a_survey_finds_what_each_node_writes_and_every_node_that_fails() {
    let (mut cook, mut graph) = start();
    for (id, feeder) in
        [("first", "weigh"), ("second", "weigh"), ("blocked", "first"), ("lift", "weigh")]
    {
        graph.add_node(id, "transformPoints").unwrap();
        graph
            .set(&format!("{id}.translate"), if id == "lift" { "@weight" } else { "@absent" })
            .unwrap();
        graph.connect((feeder, "out"), (id, "in")).unwrap();
    }
    cook.request(request(&graph));
    let survey = last_answers(&mut cook).1;
    let fails = |id: &str| survey.get(id).is_some_and(|it| it.error.is_some());
    assert_eq!(["first", "second", "blocked", "lift"].map(fails), [true, true, false, false]);
    assert_eq!(survey["weigh"].writes, ["weight"]);
    assert_eq!(survey["lift"].writes, ["P"]);
    assert!(survey["lift"].attributes.contains(&"weight".to_owned()));
}
