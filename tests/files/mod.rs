//! Files in and out. `tests/readers` checks them against other people's readers and writers.

mod export;
mod images;
mod meshes;
mod tables;

use std::fs;
use std::path::PathBuf;

use pcg_engine::glam::Vec3;
use pcg_engine::{Cooked, Digest, Engine, Geometry, Graph, Item, Result};
use tempfile::TempDir;

use crate::command::repository;

/// A graph whose output `out` is whatever is bound to node `in`.
const PASS: &str = r#"{"formatVersion": 1, "seed": 0, "nodes": [{"id": "in", "type": "dataInput"}],
    "outputs": [{"id": "in", "pin": "out", "name": "out"}]}"#;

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

fn digest(geometry: &Geometry) -> Digest {
    cooked(geometry).digest()
}

fn positions(geometry: &Geometry) -> Vec<Vec3> {
    geometry.points().iter("P").unwrap().collect()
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
