//! `pcg assets`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indexmap::IndexSet;
use pcg_engine::world::Blueprint;
use pcg_engine::{Engine, Graph, Spawner, UnknownIds};
use serde_json::{Value, json};

use crate::cooking::ChangeFlags;
use crate::report::{self, count, sparse, table};

#[derive(Args)]
pub struct Assets {
    /// A graph file or a world file.
    graph: PathBuf,
    #[command(flatten)]
    edits: ChangeFlags,
}

/// A spawner, with its level in a world.
type Found<'a> = (Option<&'a str>, Spawner);

impl Assets {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = Engine::new();
        if !Blueprint::is_world_file(&self.graph) {
            return self.report(&[(None, &self.edits.load(&self.graph, &engine)?)], json);
        }
        let world = self.edits.load_world(&self.graph, &engine)?;
        self.report(
            &Vec::from_iter(world.levels().iter().map(|it| (Some(it.name()), it.graph()))),
            json,
        )
    }

    fn report(&self, graphs: &[(Option<&str>, &Graph)], json: bool) -> Result<String> {
        let mut spawners: Vec<Found> = Vec::new();
        for &(level, graph) in graphs {
            spawners.extend(graph.spawners()?.into_iter().map(|spawner| (level, spawner)));
        }
        let meshes = distinct(graphs.iter().flat_map(|(_, graph)| graph.asset_outputs()));
        let ids = distinct(spawners.iter().flat_map(|(_, it)| names(it)));
        let open = spawners.iter().filter(|(_, it)| !it.unknown_ids().is_empty()).count();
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
            let what = if graphs[0].0.is_some() { "world" } else { "graph" };
            return Ok(format!(
                "{heading}the {what} has no spawnInstances node, so it spawns nothing\n"
            ));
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

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.collect::<IndexSet<_>>().into_iter().collect()
}

fn place((level, spawner): &Found) -> String {
    level.map(|level| format!("{level}:")).unwrap_or_default() + spawner.node()
}

fn names(spawner: &Spawner) -> impl Iterator<Item = &str> {
    spawner.ids().map(|(id, _)| id)
}

fn entry((level, spawner): &Found) -> Value {
    let id = |(id, writer): (&str, Option<&str>)| match writer {
        Some(writer) => json!({ "id": id, "from": "attribute", "writtenBy": writer }),
        None => json!({ "id": id, "from": "assetId" }),
    };
    let unknown =
        |it: &UnknownIds| json!({ "node": it.node, "type": it.type_name, "reason": it.reason });
    sparse(json!({
        "level": level,
        "node": spawner.node(),
        "assetId": spawner.asset_id(),
        "assetAttr": spawner.asset_attribute(),
        "ids": Value::from_iter(spawner.ids().map(id)),
        "open": Value::from_iter(spawner.unknown_ids().iter().map(unknown)),
    }))
}

fn row(found @ (_, it): &Found) -> [String; 5] {
    let ids = names(it).collect::<Vec<_>>().join(", ");
    let mark = if it.unknown_ids().is_empty() { " " } else { "!" };
    [mark, &place(found), it.asset_id(), it.asset_attribute().unwrap_or_default(), &ids]
        .map(String::from)
}

fn reasons(found @ (_, spawner): &Found) -> String {
    if spawner.unknown_ids().is_empty() {
        return String::new();
    }
    let row = |it: &UnknownIds| [format!("{} ({})", it.node, it.type_name), it.reason.clone()];
    format!(
        "\n! {} may spawn others:\n{}",
        report::one_line(&place(found)),
        table(2, spawner.unknown_ids().iter().map(row))
    )
}
