use glam::Vec3;
use pcg_kernels::hash::fnv1a;
use pcg_kernels::isa::Isa;
use serde_json::json;

use super::{chain, field, rocks};
use crate::{Cancel, CookOptions, Engine, ErrorKind, Geometry, Graph, Item};

/// Every kind of per-point node, over three morsels, with filters between them.
pub(super) fn medley() -> Graph {
    let nodes = json!([
        ["scatter", "pointScatterInWorld", { "density": 3.55, "cellSize": 3, "boundsMin": [-50, 0, -50], "boundsMax": [50, 0, 50] }],
        ["thin", "filterByExpression", { "predicate": field("randomField() < 0.6") }],
        ["density", "setAttribute", { "name": "density", "value": field("perlinNoise({ frequency: 0.1, normalized: true })") }],
        ["jitter", "jitterPoints", { "amount": field("attribute('density')") }],
        ["keep", "filterByDensity", { "mode": "probabilistic" }],
        ["kind", "setAttribute", { "name": "kind", "type": "string", "values": ["a", "b", ""], "select": field("randomField()") }],
        ["turn", "transformPoints", { "rotateEuler": field("vec(5, randomField() * 360, 0)"), "scale": [1, 2, 1] }],
        ["own", "filterByBounds", { "boundsMin": [-40, -9, -40], "boundsMax": [40, 9, 40] }],
        ["rank", "setAttribute", { "name": "rank", "value": field("fraction() + sin(index())") }],
        ["aim", "orientAlongVector", { "direction": field("position()"), "axis": "-y" }],
        ["box", "setBounds", { "boundsMax": field("abs(position())") }],
        ["flat", "projectToPlane", { "normal": [1, 2, 3], "keepOffset": true }],
        ["pick", "filterByAttribute", { "attribute": "planeOffset", "comparison": "lt", "value": 20 }],
        ["tidy", "removeAttribute", { "names": ["color"] }],
        ["spawn", "spawnInstances", { "assetAttr": "kind", "instanceAttrs": ["rank"] }],
    ]);
    chain(nodes, &["jitter.out", "tidy.out", "spawn.instances"])
}

#[test]
fn bytes_do_not_depend_on_threads_instruction_set_fusion_or_the_cache() {
    let (graph, with_threads) = (medley(), |threads| Engine::builder().threads(threads).build());
    let expected = with_threads(1).cook(&graph).unwrap();
    assert!(expected.geometry("tidy.out").unwrap().points().len() > 3000);

    let by_isa = Isa::available().map(|isa| Engine::new().with_isa(isa));
    for engine in by_isa.chain([with_threads(2), with_threads(7), Engine::new().unfused()]) {
        assert_eq!(engine.cook(&graph).unwrap().digest(), expected.digest(), "{engine:?}");
    }
    let mut session = Engine::new().session(graph);
    session.graph_mut().set("pick.value", 0).unwrap();
    assert_ne!(session.cook().unwrap().digest(), expected.digest());
    session.graph_mut().set("pick.value", 20).unwrap();
    let recooked = session.cook().unwrap();
    assert_eq!((recooked.digest(), recooked.nodes_cooked()), (expected.digest(), 3));
}

#[test]
fn the_chain_fuses_through_filters_and_is_cut_only_for_the_count() {
    let plan = Engine::new().explain(&medley());
    let jobs: Vec<_> = plan.jobs().iter().map(|job| (job.nodes().len(), job.cut())).collect();
    assert_eq!(
        jobs,
        [(8, None), (7, Some("it follows a filter, and needs the count for index or fraction")),]
    );
}

#[test]
fn a_spawner_ends_the_pipeline_when_the_count_is_known() {
    let nodes = json!([
        ["grid", "pointGrid", { "countX": 150, "countZ": 120 }],
        ["turn", "transformPoints", { "rotateEuler": field("position()"), "scale": [1, 2, 3] }],
        ["spawn", "spawnInstances", { "instanceAttrs": ["seed"] }],
    ]);
    let (engine, graph) = (Engine::new(), chain(nodes, &["spawn.instances", "spawn.points"]));
    assert_eq!(engine.explain(&graph).jobs().len(), 1);
    let digest = engine.cook(&graph).unwrap().digest();
    assert_eq!(engine.clone().unfused().cook(&graph).unwrap().digest(), digest);

    let mut session = engine.session(graph);
    assert_eq!(session.cook().unwrap().digest(), digest);
    session.graph_mut().set("spawn.assetId", "tree").unwrap();
    assert_eq!(session.cook().unwrap().nodes_cached(), 2);
}

#[test]
fn a_cancelled_cook_resumes_to_the_same_bytes() {
    let (engine, cancel) = (Engine::new(), Cancel::new());
    let nodes = json!([
        ["scatter", "pointScatterInBounds", { "count": 2000, "boundsMax": [100, 0, 100] }],
        ["keep", "filterByDensity", {}],
        ["prune", "selfPrune", { "minDistance": 2 }],
    ]);
    let graph = chain(nodes, &["prune.out"]);
    let mut session = engine.session(graph.clone());
    let options = CookOptions::new().cancel(&cancel).on_progress(|_| cancel.cancel());
    let error = session.cook_with(&options).unwrap_err();
    assert_eq!((error.kind(), error.node()), (ErrorKind::Cancelled, None));

    let resumed = session.cook().unwrap();
    assert_eq!((resumed.nodes_cooked(), resumed.nodes_cached()), (1, 2));
    assert_eq!(resumed.digest(), engine.cook(&graph).unwrap().digest());
}

#[test]
fn the_worked_example_keeps_its_1038_points_and_another_seed_does_not() {
    let (engine, mut graph) = (Engine::new(), rocks(2000));
    let cooked = engine.cook(&graph).unwrap();
    let positions: Vec<[f32; 3]> =
        cooked.geometry("keep.out").unwrap().points().iter("P").unwrap().collect();
    let bytes = positions.as_flattened().iter().flat_map(|axis| axis.to_le_bytes());
    assert_eq!((positions.len(), fnv1a(bytes.map(u32::from))), (1038, 0xef201374));

    graph.set_seed(8);
    assert_ne!(engine.cook(&graph).unwrap().digest(), cooked.digest());
}

#[test]
fn the_digest_sees_values_and_not_their_layout() {
    let digest = |item: Item| crate::data::digest([("out", &[item][..])].into_iter());
    let grid = chain(json!([["g", "pointGrid", { "countX": 2, "countZ": 1 }]]), &["g.out"]);
    let uniform = Engine::new().cook(&grid).unwrap().geometry("g.out").unwrap().clone();
    let dense = |second: Vec3| {
        let seeds = uniform.points().iter::<u32>("seed").unwrap();
        let cloud =
            Geometry::builder([Vec3::ZERO, second]).attribute(crate::Domain::Point, "seed", seeds);
        digest(cloud.standard_attributes().build().unwrap().into())
    };
    assert_eq!(dense(Vec3::X), digest(uniform.clone().into()));
    assert_ne!(dense(Vec3::X), dense(Vec3::new(1.0, -0.0, 0.0)));
    assert_eq!(dense(Vec3::NAN), dense(-Vec3::NAN));
}

#[test]
fn a_chain_of_ten_thousand_nodes_cooks() {
    let step = |n: usize| json!([format!("n{n}"), "transformPoints", { "translate": [1, 0, 0] }]);
    let nodes =
        std::iter::once(json!(["line", "pointLine", { "count": 1 }])).chain((1..10_000).map(step));
    let cooked = Engine::new().cook(&chain(nodes.collect(), &["n9999.out"])).unwrap();
    let positions: Vec<Vec3> =
        cooked.geometry("n9999.out").unwrap().points().iter("P").unwrap().collect();
    assert_eq!(positions, [Vec3::new(9999.0, 0.0, 0.0)]);
}
