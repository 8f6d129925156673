//! The command line: its rules, its reports and its pictures.

mod assets;
mod bench;
mod catalogue;
#[cfg(feature = "io")]
mod cells;
mod escaping;
mod examples;
mod line;
#[cfg(feature = "io")]
mod native;
mod render;
mod reports;
mod run;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::pcg;

/// A folder to run in. It starts with `g.json`, a scatter that is thinned by noise and spawned.
struct WorkDir(TempDir);

impl WorkDir {
    fn new() -> Self {
        let noise = json!({
            "fn": "fbm", "base": "perlinNoise",
            "opts": { "frequency": 0.03, "octaves": 4, "normalized": true },
        });
        let mut graph = chain([
            node(
                "scatter",
                "pointScatterInBounds",
                json!({ "count": 2000, "boundsMax": [100, 0, 100] }),
            ),
            node("density", "setAttribute", json!({ "name": "density", "value": noise })),
            node("keep", "filterByDensity", json!({ "mode": "probabilistic" })),
            node("spawn", "spawnInstances", json!({ "assetId": "rock" })),
        ]);
        graph["outputs"] = json!([
            { "id": "keep", "pin": "out", "name": "points" },
            { "id": "spawn", "pin": "instances", "name": "instances" },
        ]);
        let dir = Self(TempDir::new().unwrap());
        dir.write("g.json", graph);
        dir
    }

    /// The same, with `graph` as `g.json`.
    fn with(graph: Value) -> Self {
        let dir = Self::new();
        dir.write("g.json", graph);
        dir
    }

    fn write(&self, name: &str, text: impl ToString) {
        std::fs::write(self.0.path().join(name), text.to_string()).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// Runs a line that must exit with `code`, and returns stdout for 0 and otherwise stderr.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> String {
        let words: Vec<_> = line.split(' ').filter(|_| !line.is_empty()).collect();
        let output = pcg(self.0.path(), &words);
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(code), "pcg {line}\n{err}");
        let (said, silent) = if code == 0 { (out, err) } else { (err, out) };
        assert!(silent.is_empty() && !said.is_empty(), "pcg {line}\n{silent}");
        said
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        self.exits(0, line)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }
}

fn node(id: &str, type_name: &str, params: Value) -> Value {
    json!({ "id": id, "type": type_name, "params": params })
}

/// A graph in which each node feeds the next, with no outputs.
fn chain<const N: usize>(nodes: [Value; N]) -> Value {
    let link =
        |pair: &[Value]| json!({ "from": [pair[0]["id"], "out"], "to": [pair[1]["id"], "in"] });
    let connections: Value = nodes.windows(2).map(link).collect();
    json!({ "formatVersion": 1, "seed": 7, "nodes": nodes[..], "connections": connections })
}

/// An object's keys, in order.
fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}
