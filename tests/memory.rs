//! One budget covers everything that an engine holds.

use pcg_engine::glam::Vec3;
use pcg_engine::world::{Bind, Blueprint, Level, View, World};
use pcg_engine::{Domain, Engine, Error, ErrorKind, Geometry, Graph, Item, Limits};
use serde_json::{Value, json};

use crate::documents::{body, field, graph};

const MEGABYTE: u64 = 1_000_000;

fn within(limits: Limits, threads: usize) -> Engine {
    Engine::builder().limits(limits).threads(threads).build()
}

fn holding(megabytes: u64) -> Engine {
    within(Limits::default().with_memory(megabytes * MEGABYTE), 2)
}

#[track_caller]
fn assert_over_budget<T>(outcome: Result<T, Error>) {
    let error = outcome.map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.to_string().contains("--max-memory"), "{error}");
}

/// 16 bytes for each point.
fn scatter(count: usize) -> Value {
    json!(["scatter", "pointScatterInBounds", { "count": count, "boundsMax": [9, 9, 9] }])
}

/// A loop that makes `each` points from every one of `count`.
fn multiplied(count: usize, each: usize) -> Graph {
    let nodes = json!([["copy", "mergePoints", {}], ["move", "jitterPoints", {}]]);
    let mut body = body("eachPoint", nodes, "out");
    let more =
        json!({ "id": "more", "type": "pointScatterInBounds", "params": { "count": each - 1 } });
    body["graph"]["nodes"].as_array_mut().unwrap().push(more);
    let link = json!({ "from": ["more", "out"], "to": ["copy", "in"] });
    body["graph"]["connections"].as_array_mut().unwrap().push(link);
    graph(json!([scatter(count), ["loop", "forEach", {}, body]]))
}

#[test]
fn results_count_until_they_are_dropped() {
    let (engine, graph) = (holding(4), graph(json!([scatter(100_000)])));
    let results = [(); 2].map(|()| engine.cook(&graph).unwrap());
    assert!((3_200_000..3_210_000).contains(&engine.memory_held()), "{}", engine.memory_held());
    assert_over_budget(engine.cook(&graph));
    drop(results);
    assert_eq!(engine.memory_held(), 0);
    engine.cook(&graph).unwrap();
}

#[test]
fn what_nodes_share_counts_once() {
    let tag = |id| json!([id, "setAttribute", { "name": id, "value": 1 }]);
    let engine = holding(2);
    let mut session =
        engine.session(graph(json!([scatter(100_000), tag("a"), tag("b"), tag("c")])));
    session.cook().unwrap();
    assert!(engine.memory_held() >= 1_600_000);
    drop(session);
    assert_eq!(engine.memory_held(), 0);
}

#[test]
fn inputs_count_with_their_text_against_whichever_engine_cooks_them() {
    let bound = |geometry: Geometry| {
        let mut graph = graph(json!([["data", "dataInput", {}]]));
        graph.set("data.items", Item::from(geometry)).unwrap();
        graph
    };
    let points = |count| Geometry::builder((0..count).map(|x| Vec3::splat(x as f32)));
    let names = (0..1000).map(|name| format!("{name:02000}"));
    for input in [points(200_000), points(1000).text_attribute(Domain::Point, "name", names)] {
        let (graph, roomy) = (bound(input.build().unwrap()), holding(100));
        roomy.cook(&graph).unwrap();
        assert!(roomy.memory_held() > 2 * MEGABYTE);
        assert_over_budget(holding(2).cook(&graph));
    }
}

#[test]
fn many_small_items_add_up() {
    let number = json!(["number", "setAttribute", { "name": "name", "type": "i32", "value": field("index()") }]);
    let parts = graph(json!([scatter(5000), number, ["split", "partitionByAttribute", {}]]));
    for graph in [parts, multiplied(3000, 2)] {
        assert_over_budget(holding(4).cook(&graph));
        assert!(holding(40).cook(&graph).unwrap().output("out").unwrap().len() >= 3000);
    }
}

#[test]
fn a_loops_joined_result_has_the_limits_of_one_node_at_any_thread_count() {
    let (graph, limits) = (multiplied(40, 1000), Limits::default());
    for threads in [1, 2, 7] {
        let refusal = |limits| within(limits, threads).cook(&graph).unwrap_err().to_string();
        assert_eq!(
            refusal(limits.with_elements(10_500)),
            "node \"loop\" (forEach): iterations 0 to 10: 11000 elements is over the limit of 10500; \
             raise it with --max-elements or Limits::with_elements"
        );
        assert!(refusal(limits.with_bytes(300_000)).contains("--max-bytes"));
        within(limits.with_elements(40_000), threads).cook(&graph).unwrap();
    }
    assert_over_budget(holding(2).cook(&multiplied(40, 10_000)));
}

#[test]
fn a_world_past_its_budget_is_refused_and_can_move_on() {
    let trees = graph(json!([["scatter", "pointScatterInWorld", { "density": 10 }]]));
    let level = Level::xz("trees", trees, 10.0).generation_radius(60.0);
    let level = level.bind("scatter.boundsMin", Bind::min()).bind("scatter.boundsMax", Bind::max());
    let engine = holding(1);
    let mut world = World::new(&engine, Blueprint::new(1, [level]).unwrap());
    assert_over_budget(world.update(&View::at([0.0; 3])));
    let stored = world.entities().len();
    assert!(stored > 20 && engine.memory_held() <= MEGABYTE, "{stored}");

    let far = View::at([1000.0, 0.0, 0.0]).max_cooks(20);
    assert_over_budget(world.update(&far));
    assert_eq!(world.update(&far).unwrap().cooked, 20);
    drop(world);
    assert_eq!(engine.memory_held(), 0);
}

#[test]
#[cfg(feature = "io")]
fn files_that_each_fit_do_not_fit_together() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..10_000).map(|x| format!("{x},{x},{x}\n")).collect();
    std::fs::write(folder.path().join("p.csv"), format!("x,y,z\n{rows}")).unwrap();
    let importer = holding(4).importer();
    let read = |_| importer.geometry(folder.path().join("p.csv"));
    read(0).unwrap();
    assert_over_budget((0..40).map(read).collect::<Result<Vec<_>, _>>());
}

#[test]
#[cfg(target_os = "linux")]
fn a_small_address_space_ends_in_an_error_and_never_an_abort() {
    let folder = tempfile::tempdir().unwrap();
    let huge = crate::documents::chain(json!([scatter(120_000_000)]));
    std::fs::write(folder.path().join("g.json"), huge.to_string()).unwrap();
    for (flags, cause) in
        [("", "over the budget of 536870912"), ("--max-memory 1e12", "out of memory")]
    {
        let line = format!("ulimit -v 1048576; exec \"$0\" hash g.json --backend cpu {flags}");
        let mut shell = std::process::Command::new("sh");
        let shell = shell.current_dir(folder.path()).args(["-c", &line, env!("CARGO_BIN_EXE_pcg")]);
        let output = shell.output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(cause), "{error}");
    }
}
