//! `pcg assets`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indexmap::IndexSet;
use pcg_engine::Graph;
use serde_json::{Value, json};

use crate::report::{self, count, sparse, table};
use crate::spawners::{Opening, Spawner, spawners};

#[derive(Args)]
pub struct Assets {
    /// The graph file.
    graph: PathBuf,
}

impl Assets {
    pub fn run(&self, json: bool) -> Result<String> {
        let spawners = spawners(&Graph::load(&self.graph)?)?;
        let ids: IndexSet<_> = spawners.iter().flat_map(|it| it.ids.keys()).collect();
        let ids: Vec<_> = ids.into_iter().map(String::as_str).collect();
        let open = spawners.iter().filter(|it| !it.openings.is_empty()).count();
        let path = self.graph.to_string_lossy();
        if json {
            return Ok(report::pretty(&json!({
                "path": path, "spawnerCount": spawners.len(), "distinctIds": ids.len(),
                "openSpawners": open, "complete": open == 0, "ids": ids,
                "spawners": Value::from_iter(spawners.iter().map(entry)),
            })));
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
        Ok(format!("{heading}{rows}{reasons}\n{union}: {}\n", report::one_line(&ids.join(", "))))
    }
}

fn entry(spawner: &Spawner) -> Value {
    let id = |(id, writer): (&String, &Option<String>)| match writer {
        Some(writer) => json!({ "id": id, "from": "attribute", "writtenBy": writer }),
        None => json!({ "id": id, "from": "assetId" }),
    };
    let opening =
        |it: &Opening| json!({ "node": it.node, "type": it.type_name, "reason": it.reason });
    sparse(json!({
        "node": spawner.node,
        "assetId": spawner.asset_id,
        "assetAttr": Some(&spawner.asset_attr).filter(|name| !name.is_empty()),
        "ids": Value::from_iter(spawner.ids.iter().map(id)),
        "open": Value::from_iter(spawner.openings.iter().map(opening)),
    }))
}

fn row(it: &Spawner) -> [String; 5] {
    let ids = it.ids.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let mark = if it.openings.is_empty() { " " } else { "!" };
    [mark, &it.node, &it.asset_id, &it.asset_attr, &ids].map(String::from)
}

fn reasons(spawner: &Spawner) -> String {
    if spawner.openings.is_empty() {
        return String::new();
    }
    let row = |it: &Opening| [format!("{} ({})", it.node, it.type_name), it.reason.clone()];
    format!(
        "\n! {} may spawn others:\n{}",
        spawner.node,
        table(2, spawner.openings.iter().map(row))
    )
}
