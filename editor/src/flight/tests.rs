use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use pcg_engine::glam::{Vec3, dvec3};
use pcg_engine::world::{Blueprint, View};
use pcg_engine::{Backend, Engine};

use super::{Pilot, Resident, Stream};
use crate::gpu;
use crate::scene::{Assets, DrawCounts};
use crate::testing::{self, layered_world, until};

const WORLD: &str = r#"{ "formatVersion": 1, "seed": 5, "levels": [{
  "name": "rocks", "graph": "cell.json", "cellSize": 10, "generationRadius": 16,
  "bind": { "scatter.boundsMin": { "from": "min" }, "scatter.boundsMax": { "from": "max" } }
}] }"#;
const CELL: &str = r#"{ "formatVersion": 1, "seed": 1,
  "nodes": [
    { "id": "scatter", "type": "pointScatterInBounds", "params": { "count": 2000 } },
    { "id": "spawn", "type": "spawnInstances", "params": {} }
  ],
  "connections": [{ "from": ["scatter", "out"], "to": ["spawn", "in"] }],
  "outputs": [{ "id": "spawn", "pin": "instances", "name": "rocks" }]
}"#;

fn blueprint() -> Blueprint {
    let files = |name: &str| Ok(if name == "cell.json" { CELL } else { WORLD });
    Blueprint::load_from("rocks.world.json", files).unwrap()
}

#[test]
fn flying_away_and_back_leaves_device_memory_level() {
    let Some(device) = testing::gpu() else { return };
    for backend in [Backend::Cpu, Backend::Gpu] {
        let engine = gpu::engine(Some(&device), backend, 0);
        let (blueprint, wake) = (blueprint(), Arc::new(|| ()));
        let mut stream =
            Stream::new(&engine, blueprint, Some(device.clone()), Assets::default(), wake);
        let mut visit = |x: f64| {
            until(|| {
                assert!(stream.poll(&View::at(dvec3(x, 0.0, 5.0))).is_empty());
                stream.is_settled()
            });
            // How many spare buffers the engine keeps depends on timing.
            engine.release_memory();
            device.queue.submit([]);
            device.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            let counts: DrawCounts =
                stream.residents().iter().map(|cell| cell.drawing.counts).sum();
            (counts, device.buffer_bytes())
        };
        let (counts, bytes) = visit(5.0);
        assert!(bytes >= counts.instances as u64 * 64 && counts.instances > 0);
        assert_eq!(counts.resident, if backend == Backend::Gpu { counts.instances } else { 0 });
        (1..8).for_each(|hop| _ = visit(5.0 + f64::from(hop) * 100.0));
        let (counts_now, bytes_now) = visit(5.0);
        assert_eq!(counts_now, counts, "{backend}");
        // Cells that cook together share buffers, whose sizes are rounded up by at most a quarter.
        let rounding = if backend == Backend::Gpu { bytes / 4 } else { 0 };
        assert!(bytes_now.abs_diff(bytes) <= rounding, "{backend}: {bytes}, then {bytes_now}");
    }
}

/// The cells that a viewer is given, if there is a device to draw on.
fn residents(blueprint: &Blueprint, view: &View) -> Option<Vec<Resident>> {
    let (device, wake) = (Some(testing::gpu()?), Arc::new(|| ()));
    let mut stream =
        Stream::new(&Engine::new(), blueprint.clone(), device, Assets::default(), wake);
    until(|| {
        assert!(stream.poll(view).is_empty());
        stream.is_settled()
    });
    Some(stream.residents())
}

#[test]
fn an_output_that_is_only_handed_down_is_not_drawn() {
    let blueprint = Blueprint::load(&layered_world().1).unwrap();
    let Some(cells) = residents(&blueprint, &View::at(dvec3(5.0, 0.0, 5.0))) else { return };
    let drawn: BTreeSet<_> = cells.iter().map(|it| (it.level, it.drawing.counts.strokes)).collect();
    assert_eq!(drawn, [(0, 0), (1, 50), (2, 50)].into());
}

#[test]
fn a_path_is_ridden_though_its_first_level_is_cooked_only_where_it_is_read() {
    let (_folder, path) = layered_world();
    let world = r#"{ "formatVersion": 1, "seed": 5, "levels": [
      { "name": "plan", "graph": "graph.json", "cellMode": "path", "cellSize": 500,
        "path": { "length": 1000, "closed": false } },
      { "name": "posts", "graph": "reader.json", "cellMode": "path", "cellSize": 10,
        "path": { "length": 1000, "closed": false }, "aheadArc": 40, "behindArc": 10,
        "bind": { "sites.items": { "from": "level", "level": "plan", "output": "points" } } }] }"#;
    fs::write(&path, world).unwrap();
    let blueprint = Blueprint::load(&path).unwrap();
    let mut pilot = Pilot::new(&blueprint);
    let (start, Some(cells)) = (pilot.camera, residents(&blueprint, &pilot.view())) else { return };
    pilot.advance(&blueprint, &cells, 0.1);
    assert!(pilot.camera != start);
}

#[test]
fn flying_forward_over_ground_keeps_its_height() {
    let mut pilot = Pilot::new(&blueprint());
    let start = pilot.camera.eye;
    pilot.fly(Vec3::Z, 2.0);
    assert_eq!(pilot.camera.eye.y, start.y);
    assert!((pilot.camera.eye.distance(start) - 2.0 * f64::from(pilot.speed)).abs() < 1e-3);
}
