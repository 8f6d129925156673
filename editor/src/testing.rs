//! What the tests share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pcg_engine::{Digest, Engine, Graph};
use tempfile::TempDir;

use crate::gpu::Gpu;

/// Fifty points, with a weight that a graph param gives.
pub const GRAPH: &str = r#"{ "formatVersion": 1, "seed": 3,
  "params": [{ "name": "lift", "value": 2, "min": 0, "max": 10 }],
  "nodes": [
    { "id": "scatter", "type": "pointScatterInBounds", "params": { "count": 50 } },
    { "id": "weigh", "type": "setAttribute", "params": { "name": "weight", "value": { "fn": "param", "name": "lift" } } }
  ],
  "connections": [{ "from": ["scatter", "out"], "to": ["weigh", "in"] }],
  "outputs": [{ "id": "weigh", "pin": "out", "name": "points" }]
}"#;

/// [`GRAPH`] as a person would write it, with notes and a field as text.
pub fn handwritten() -> String {
    GRAPH
        .replace(r#"{ "fn": "param", "name": "lift" }"#, r#""(@P.y)*$lift  + 1.50""#)
        .replace(r#""max": 10"#, r#""max": 10, "note": "Above 6 it floats.""#)
        .replace(r#""id": "weigh", "type""#, r#""id": "weigh", "note": "Heavier uphill.", "type""#)
}

/// A folder with [`GRAPH`] in it, and that file.
pub fn graph_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.json");
    std::fs::write(&path, GRAPH).unwrap();
    (folder, path)
}

/// Three levels of one size, each of 50 points a cell. The first has no radius and is not drawn.
pub fn layered_world() -> (TempDir, PathBuf) {
    let (folder, graph) = graph_file();
    let reader = r#"{ "formatVersion": 1, "seed": 1,
      "nodes": [{ "id": "sites", "type": "dataInput" }],
      "outputs": [{ "id": "sites", "pin": "out", "name": "points" }] }"#;
    let world = r#"{ "formatVersion": 1, "seed": 5,
      "params": [{ "name": "lift", "value": 3, "max": 8, "note": "Keep it low." }],
      "levels": [
        { "name": "plan", "note": "Where things go.", "graph": "graph.json", "cellSize": 10, "bakeOutputs": [] },
        { "name": "trees", "graph": "reader.json", "cellSize": 10, "generationRadius": 16,
          "bind": { "sites.items": { "from": "level", "level": "plan", "output": "points" } } },
        { "name": "grass", "graph": "reader.json", "cellSize": 10, "generationRadius": 12,
          "bind": { "sites.items": { "from": "level", "level": "plan", "output": "points" } } }
      ] }"#;
    let path = graph.with_file_name("layers.world.json");
    std::fs::write(graph.with_file_name("reader.json"), reader).unwrap();
    std::fs::write(&path, world).unwrap();
    (folder, path)
}

pub fn digest(graph: &Graph) -> Digest {
    Engine::new().cook(graph).unwrap().digest()
}

/// What `pcg hash` gives.
pub fn digest_of_file(path: &Path) -> Digest {
    digest(&Graph::load(path).unwrap())
}

/// Repeats a step until it says that it is done. The limit only turns a hang into a failure.
pub fn until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never finished");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A device that the engine can cook on. Without one the test is skipped, unless `PCG_REQUIRE_GPU`
/// is set.
pub fn gpu() -> Option<Gpu> {
    let Some((gpu, _)) = Gpu::headless() else {
        assert!(std::env::var_os("PCG_REQUIRE_GPU").is_none(), "no adapter is fit");
        // Unlike `eprintln!`, this is not captured by the test harness.
        let name = std::thread::current().name().unwrap().to_owned();
        writeln!(std::io::stderr(), "skipped {name}: no adapter is fit").unwrap();
        return None;
    };
    Some(gpu)
}
