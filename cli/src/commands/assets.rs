//! `pcg assets`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indexmap::IndexSet;
use pcg_engine::{Graph, Spawner, UnknownIds};
use serde_json::{Value, json};

use crate::report::{self, count, sparse, table};

#[derive(Args)]
pub struct Assets {
    /// The graph file.
    graph: PathBuf,
}

impl Assets {
    pub fn run(&self, json: bool) -> Result<String> {
        let graph = Graph::load(&self.graph)?;
        let (spawners, meshes) = (graph.spawners()?, Vec::from_iter(graph.asset_outputs()));
        let ids: IndexSet<_> = spawners.iter().flat_map(names).collect();
        let ids: Vec<_> = ids.into_iter().collect();
        let open = spawners.iter().filter(|it| !it.unknown_ids().is_empty()).count();
        let path = self.graph.to_string_lossy();
        if json {
            return Ok(report::pretty(&sparse(json!({
                "path": path, "spawnerCount": spawners.len(), "distinctIds": ids.len(),
                "openSpawners": open, "complete": open == 0, "ids": ids,
                "spawners": Value::from_iter(spawners.iter().map(entry)),
                "assetOutputs": (!meshes.is_empty()).then_some(&meshes),
            }))));
        }
        let counts = [(spawners.len(), "spawner"), (ids.len(), "distinct id"), (open, "open set")];
        let heading =
            format!("assets  {path}\n{}\n\n", counts.map(|(n, noun)| count(n, noun)).join("  "));
        if spawners.is_empty() {
            return Ok(heading + "the graph has no spawnInstances node, so it spawns nothing\n");
        }
        let header = [" ", "node", "assetId", "assetAttr", "ids"].map(String::from);
        let rows = table(2, [header].into_iter().chain(spawners.iter().map(row)));
        let reasons: String = spawners.iter().map(reasons).collect();
        let union = if open == 0 { "ids" } else { "ids, at least" };
        let line =
            |label: &str, ids: &[&str]| format!("{label}: {}\n", report::one_line(&ids.join(", ")));
        let meshes = if meshes.is_empty() { String::new() } else { line("asset outputs", &meshes) };
        Ok(format!("{heading}{rows}{reasons}\n{}{meshes}", line(union, &ids)))
    }
}

fn names(spawner: &Spawner) -> impl Iterator<Item = &str> {
    spawner.ids().map(|(id, _)| id)
}

fn entry(spawner: &Spawner) -> Value {
    let id = |(id, writer): (&str, Option<&str>)| match writer {
        Some(writer) => json!({ "id": id, "from": "attribute", "writtenBy": writer }),
        None => json!({ "id": id, "from": "assetId" }),
    };
    let unknown =
        |it: &UnknownIds| json!({ "node": it.node, "type": it.type_name, "reason": it.reason });
    sparse(json!({
        "node": spawner.node(),
        "assetId": spawner.asset_id(),
        "assetAttr": spawner.asset_attribute(),
        "ids": Value::from_iter(spawner.ids().map(id)),
        "open": Value::from_iter(spawner.unknown_ids().iter().map(unknown)),
    }))
}

fn row(it: &Spawner) -> [String; 5] {
    let ids = names(it).collect::<Vec<_>>().join(", ");
    let mark = if it.unknown_ids().is_empty() { " " } else { "!" };
    [mark, it.node(), it.asset_id(), it.asset_attribute().unwrap_or_default(), &ids]
        .map(String::from)
}

fn reasons(spawner: &Spawner) -> String {
    if spawner.unknown_ids().is_empty() {
        return String::new();
    }
    let row = |it: &UnknownIds| [format!("{} ({})", it.node, it.type_name), it.reason.clone()];
    format!(
        "\n! {} may spawn others:\n{}",
        spawner.node(),
        table(2, spawner.unknown_ids().iter().map(row))
    )
}
