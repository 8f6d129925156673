//! Files in and out. `tests/readers` checks them against other people's readers and writers.

mod appearance;
mod axes;
mod export;
mod gltf;
mod images;
mod maps;
mod meshes;
mod model_folder;
mod pieces;
mod rasters;
mod tables;
mod tile_sets;

use std::fs;
use std::path::PathBuf;

use pcg_engine::glam::Vec3;
use pcg_engine::io::{Exporter, Format};
use pcg_engine::{CookOptions, Cooked, Digest, Element, Engine, Geometry, Graph, Item, Result};
use tempfile::TempDir;

use crate::command::repository;

/// A graph whose output `out` is whatever is bound to node `in`.
const PASS: &str = r#"{"formatVersion": 1, "seed": 0, "nodes": [{"id": "in", "type": "dataInput"}],
    "outputs": [{"id": "in", "pin": "out", "name": "out"}]}"#;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.25\nf 1/1 2/1 3/1\n";
/// Textures are copied and never decoded, so this much of one will do.
const PNG: &[u8] = b"\x89PNG and pixels";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Geometry> {
    Geometry::load(folder_with(&[(name, bytes.as_ref())]).path().join(name))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

fn cooked(geometry: &Geometry) -> Cooked {
    let mut graph = Graph::from_json(PASS).unwrap();
    graph.set("in.items", Item::from(geometry.clone())).unwrap();
    Engine::new().cook(&graph).unwrap()
}

/// A graph whose node `spawn` puts one asset at these points.
fn spawner(points: Geometry) -> Graph {
    let mut graph = Graph::from_json(PASS).unwrap();
    graph.set("in.items", Item::from(points)).unwrap();
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.connect(("in", "out"), ("spawn", "in")).unwrap();
    graph
}

fn instances_of(spawner: &Graph) -> Cooked {
    Engine::new().cook_with(spawner, &CookOptions::new().pin("spawn", "instances")).unwrap()
}

fn one_instance() -> Cooked {
    instances_of(&spawner(Geometry::builder([Vec3::ZERO]).build().unwrap()))
}

fn bytes_of(exporter: &Exporter, cooked: &Cooked, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    exporter.write(cooked, format, &mut bytes).unwrap();
    bytes
}

fn glb_json(glb: &[u8]) -> serde_json::Value {
    serde_json::Deserializer::from_slice(&glb[20..]).into_iter().next().unwrap().unwrap()
}

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

fn digest(geometry: &Geometry) -> Digest {
    cooked(geometry).digest()
}

fn positions(geometry: &Geometry) -> Vec<Vec3> {
    values(geometry, "P")
}

/// Each triangle's normal, as long as twice its area.
fn faces(geometry: &Geometry) -> Vec<Vec3> {
    let points = positions(geometry);
    let corners = geometry.primitives().map(|it| [0, 1, 2].map(|at| points[it[at] as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a)).collect()
}

/// Something of every kind.
fn scene() -> PathBuf {
    repository("tests/readers/scene.json")
}

/// One triangle, twice, under a parent that lifts both. The second is mirrored and stretched.
fn leaves() -> PathBuf {
    repository("tests/readers/leaves.gltf")
}
