//! Graphs that name other files: as wrappers' bodies, as inputs, and written out again for pcg-ts.

mod bodies;
#[cfg(feature = "io")]
mod inputs;
mod mangled;
mod portable;
mod random;

use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR};

use pcg_engine::{Digest, Engine, Graph, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with<const N: usize>(files: [(&str, Value); N]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, document)| folder.write(name, format!("{document:#}")));
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn load(&self, name: &str) -> Result<Graph> {
        Graph::load(self.0.path().join(name))
    }

    /// The error of loading and cooking a file, without the folder's own path.
    #[track_caller]
    fn error(&self, name: &str) -> String {
        let error = self.load(name).and_then(|graph| Engine::new().cook(&graph)).unwrap_err();
        let folder = format!("{}{MAIN_SEPARATOR}", self.0.path().display());
        error.to_string().replace(&folder, "").replace(MAIN_SEPARATOR_STR, "/")
    }
}

#[track_caller]
fn digest(graph: &Graph) -> Digest {
    Engine::new().cook(graph).unwrap().digest()
}

/// A document of `nodes`, whose connections are each `node.pin node.pin` and whose output `out` is a
/// `node.pin`.
fn document(nodes: Value, connections: &[&str], output: &str) -> Value {
    let end = |text: &str| json!(text.split_once('.').unwrap());
    let ends = connections.iter().map(|it| it.split_once(' ').unwrap());
    let connections: Value =
        ends.map(|(from, to)| json!({ "from": end(from), "to": end(to) })).collect();
    let outputs = json!([{ "id": end(output)[0], "pin": end(output)[1], "name": "out" }]);
    json!({ "formatVersion": 1, "seed": 7, "nodes": nodes, "connections": connections, "outputs": outputs })
}

fn node(id: &str, type_name: &str, params: Value) -> Value {
    json!({ "id": id, "type": type_name, "params": params })
}

fn file(id: &str, path: &str, params: Value) -> Value {
    json!({ "id": id, "type": "subgraph", "ref": { "file": path }, "params": params })
}

/// A graph that only runs another.
fn naming(path: &str) -> Value {
    document(json!([file("part", path, json!({}))]), &[], "part.out")
}

/// Raises the points of its input `in` by `$lift`.
fn raise() -> Value {
    let params = json!({ "name": "P", "tupleSize": 3, "value": "@P + vec(0, $lift, 0)" });
    let nodes = json!([node("in", "dataInput", json!({})), node("up", "setAttribute", params)]);
    let mut raise = document(nodes, &["in.out up.in"], "up.out");
    raise["params"] = json!([{ "name": "lift", "value": 2, "max": 10, "note": "In metres." }]);
    raise
}

/// Five points through a file that is like [`raise`].
fn raised(path: &str, params: Value) -> Value {
    let nodes =
        json!([node("line", "pointLine", json!({ "count": 5 })), file("part", path, params)]);
    document(nodes, &["line.out part.in"], "part.out")
}

fn heights(graph: &Graph) -> Vec<f32> {
    let cooked = Engine::new().cook(graph).unwrap();
    let points = cooked.geometry("out").unwrap().points();
    points.iter::<pcg_engine::glam::Vec3>("P").unwrap().map(|position| position.y).collect()
}
