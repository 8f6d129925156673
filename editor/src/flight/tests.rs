use std::fs;
use std::sync::Arc;

use pcg_engine::Backend;
use pcg_engine::glam::{Vec3, dvec3};
use pcg_engine::world::View;
use tempfile::TempDir;

use super::{Pilot, Stream, WorldFile};
use crate::gpu;
use crate::scene::{Assets, DrawCounts};
use crate::testing::{self, until};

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

fn world_file() -> (TempDir, WorldFile) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rocks.world.json"), WORLD).unwrap();
    fs::write(folder.path().join("cell.json"), CELL).unwrap();
    let file = WorldFile::open(&folder.path().join("rocks.world.json")).unwrap();
    (folder, file)
}

#[test]
fn flying_away_and_back_leaves_device_memory_level() {
    let Some(device) = testing::gpu() else { return };
    for backend in [Backend::Cpu, Backend::Gpu] {
        let engine = gpu::engine(Some(&device), backend, 0);
        let (blueprint, wake) = (world_file().1.blueprint, Arc::new(|| ()));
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
        assert_eq!(visit(5.0), (counts, bytes), "{backend}");
    }
}

#[test]
fn a_world_follows_its_graphs_and_outlasts_a_broken_one() {
    let (folder, mut file) = world_file();
    assert!(!file.follow_files().unwrap());
    fs::write(folder.path().join("cell.json"), "{").unwrap();
    assert!(file.follow_files().unwrap_err().to_string().contains("cell.json"));
    assert_eq!(file.blueprint.levels().len(), 1);
    fs::write(folder.path().join("cell.json"), CELL).unwrap();
    assert!(file.follow_files().unwrap());
}

#[test]
fn flying_forward_over_ground_keeps_its_height() {
    let mut pilot = Pilot::new(&world_file().1.blueprint);
    let start = pilot.camera.eye;
    pilot.fly(Vec3::Z, 2.0);
    assert_eq!(pilot.camera.eye.y, start.y);
    assert!((pilot.camera.eye.distance(start) - 2.0 * pilot.speed).abs() < 1e-3);
}
