//! A host's floating-point mode changes no result, and is left as it was.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::sync::Arc;

use pcg_engine::rayon::ThreadPoolBuilder;
use pcg_engine::world::{Bind, Blueprint, Level, View, World};
use pcg_engine::{Category, Cooked, Engine, Graph, NodeType, PinKind, Registry};
use pcg_scheduler::FloatMode;
use serde_json::json;

use crate::documents::{chain, field, graph};

/// Heights that are subnormal decide which points survive, through their identities.
fn hollow() -> Graph {
    graph(json!([
        ["scatter", "pointScatterInWorld", { "density": 4, "boundsMax": [100, 0, 100] }],
        ["dip", "transformPoints", { "translate": field("vec(0, randomField() * -1e-39 / 3, 0)") }],
        ["thin", "filterByExpression", { "predicate": field("randomField() < 0.5") }],
    ]))
}

fn flushing_pool() -> Engine {
    let flush = |_| std::mem::forget(FloatMode::flushing_toward_zero());
    let pool = ThreadPoolBuilder::new().num_threads(3).start_handler(flush).build().unwrap();
    Engine::builder().thread_pool(Arc::new(pool)).build()
}

/// Everything that a host can get from a graph's cook.
fn observed(engine: &Engine) -> (String, Vec<u64>, Vec<u8>) {
    let (graph, mut bytes) = (hollow(), Vec::new());
    let cooked = engine.cook(&graph).unwrap();
    let positions = cooked.geometry("out").unwrap().points().get("P").unwrap();
    let heights = positions.numbers(1).map(f64::to_bits).collect();
    cooked.write_json(&mut bytes).unwrap();
    (cooked.digest().to_string() + &graph.to_json().unwrap(), heights, bytes)
}

#[test]
fn the_callers_mode_changes_nothing_and_is_restored() {
    let expected = observed(&Engine::new());
    let is_subnormal = |&bits: &u64| (f64::from_bits(bits) as f32).is_subnormal();
    assert!(expected.1.iter().filter(|bits| is_subnormal(bits)).count() > 15_000);
    for engine in [1, 3].map(|threads| Engine::builder().threads(threads).build()) {
        let host = FloatMode::flushing_toward_zero();
        assert!(observed(&engine) == expected && !FloatMode::is_standard());
        drop(host);
        assert!(observed(&engine) == expected, "the engine's threads kept the mode");
    }
    assert!(observed(&flushing_pool()) == expected);
}

#[test]
fn a_hosts_pool_keeps_its_mode() {
    let flush = |_| std::mem::forget(FloatMode::flushing_toward_zero());
    let pool = ThreadPoolBuilder::new().num_threads(2).start_handler(flush).build().unwrap();
    let pool = Arc::new(pool);
    Engine::builder().thread_pool(Arc::clone(&pool)).build().cook(&hollow()).unwrap();
    assert_eq!(pool.broadcast(|_| FloatMode::is_standard()), [false; 2]);
}

#[test]
fn a_worlds_cells_are_the_same_in_any_mode() {
    let cells = |engine: &Engine, polled: bool| {
        let level = Level::xz("l", hollow(), 7.1).generation_radius(12.3).halo(0.7);
        let level = level.bind("scatter.boundsMin", Bind::halo_min());
        let level = level.bind("scatter.boundsMax", Bind::halo_max());
        let mut world = World::new(engine, Blueprint::new(3, [level]).unwrap());
        let view = View::at([21.3, 0.0, 0.1]);
        while !if polled { world.poll(&view) } else { world.update(&view) }.unwrap().settled {
            std::thread::yield_now();
        }
        let cells = world.cells("l").unwrap().map(|(cell, it)| (cell.coord(), it.digest()));
        cells.collect::<std::collections::BTreeMap<_, _>>()
    };
    let (expected, _host) = (cells(&Engine::new(), false), FloatMode::flushing_toward_zero());
    for polled in [false, true] {
        assert_eq!(cells(&flushing_pool(), polled), expected);
    }
}

#[test]
fn a_hosts_node_runs_in_the_default_mode_and_cannot_leave_another() {
    let digest = |flushes: bool| {
        let node = NodeType::builder("audio", Category::Value, "Changes the mode.");
        let node = node.input("in", PinKind::Geometry).output("out", PinKind::Geometry);
        let node = node.build(move |node| {
            assert!(FloatMode::is_standard());
            std::mem::forget(flushes.then(FloatMode::flushing_toward_zero));
            Ok(vec![node.items("in")?.to_vec()])
        });
        let mut registry = Registry::builtin();
        registry.add_node_type(node.unwrap()).unwrap();
        let document = chain(json!([
            ["line", "pointLine", {}],
            ["first", "audio", {}],
            ["second", "audio", {}],
            ["dip", "transformPoints", { "translate": field("position() * 1e-39 / 3") }],
        ]));
        let graph = registry.from_json(&document.to_string()).unwrap();
        Engine::new().cook(&graph).as_ref().map(Cooked::digest).unwrap()
    };
    assert_eq!(digest(true), digest(false));
    assert!(FloatMode::is_standard());
}
