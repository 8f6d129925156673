//! `pcg cook`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pcg_engine::{CookOptions, Cooked, Engine, Graph, Item, NodeReport};
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags, require_outputs};
use crate::files;
use crate::report::{self, count, gpu, item, milliseconds, one_line, origin, table, time};
use crate::subject::SubjectFlags;

#[derive(Args)]
pub struct Cook {
    /// A graph file, or a world file with --level and --cell.
    graph: PathBuf,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    flags: CookFlags,
}

/// The flags that `cook` and `run` share.
#[derive(Args)]
pub struct CookFlags {
    /// Also list each node and the time it took.
    #[arg(long)]
    stats: bool,
    /// Also write the JSON report to this file. For the geometry itself, see `pcg export`.
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub edits: GraphFlags,
    #[command(flatten)]
    pub engine: EngineFlags,
}

/// What a report says before it comes to the cook.
pub struct Heading {
    /// The first line, up to the seed.
    pub title: String,
    pub seed: u32,
    /// Text for just above the outputs.
    pub details: String,
    /// The first members of the JSON report.
    pub json: Value,
}

impl Cook {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.flags.engine.engine()?;
        let subject = self.subject.load(&self.graph, &self.flags.edits, &engine)?;
        self.flags.out.iter().try_for_each(|out| subject.spare(out))?;
        let heading = Heading {
            title: format!("cooked {}", subject.name()),
            seed: subject.seed(),
            details: String::new(),
            json: subject
                .placed(json!({ "path": self.graph.to_string_lossy(), "seed": subject.seed() })),
        };
        self.flags.cook(&engine, &subject.graph, heading, json)
    }
}

impl CookFlags {
    /// Cooks every declared output, and reports on it.
    pub fn cook(
        &self,
        engine: &Engine,
        graph: &Graph,
        heading: Heading,
        json: bool,
    ) -> Result<String> {
        require_outputs(graph)?;
        let cooked = engine.cook_with(graph, &CookOptions::new().check_connections())?;
        // This refuses an asset output that is no mesh.
        cooked.scene().map(drop)?;
        let warnings = self.engine.warnings.heed(cooked.warnings())?;
        if json || self.out.is_some() {
            let report =
                report::pretty(&self.json(origin::added(heading.json, &cooked), &cooked, warnings));
            self.out.iter().try_for_each(|out| files::write(out, report.as_bytes()))?;
            if json {
                return Ok(report);
            }
        }
        Ok(format!(
            "{} (seed {}{})\n{} cooked, {} cached, {}\n{}{}",
            heading.title,
            if self.edits.seed()?.is_some() { "override " } else { "" },
            heading.seed,
            cooked.nodes_cooked(),
            cooked.nodes_cached(),
            time(cooked.elapsed()),
            heading.details,
            self.text(&cooked),
        ))
    }

    fn json(&self, mut report: Value, cooked: &Cooked, warnings: Vec<Value>) -> Value {
        let node = |it: &NodeReport| json!({ "id": it.id(), "type": it.type_name(), "cached": it.is_cached(), "elapsedMs": milliseconds(it.elapsed()) });
        let summaries = |items: &[Item]| Value::from_iter(items.iter().map(item::summary));
        report["out"] = json!(self.out.as_ref().map(|out| out.to_string_lossy()));
        report["stats"] = stats(cooked);
        report["nodes"] = cooked.nodes().iter().map(node).collect();
        if let Some(gpu) = gpu::json(cooked.gpu_report()) {
            report["gpu"] = gpu;
        }
        report["outputs"] =
            cooked.outputs().map(|(name, items)| (name, summaries(items))).collect();
        report["warnings"] = warnings.into();
        report
    }

    fn text(&self, cooked: &Cooked) -> String {
        let mut text = origin::line(cooked) + "\noutputs:\n";
        for (name, items) in cooked.outputs() {
            text += &format!("  {} ({})\n", one_line(name), count(items.len(), "item"));
            for (place, it) in items.iter().enumerate() {
                text += &format!("    [{place}] {}\n", item::line(it));
            }
        }
        if self.stats {
            let header = ["id", "type", "state", "elapsed"].map(String::from);
            let rows = cooked.nodes().iter().map(|node| {
                let state = if node.is_cached() { "cached" } else { "cooked" };
                [node.id(), node.type_name(), state, &time(node.elapsed())].map(String::from)
            });
            text += &format!("\nper-node:\n{}", table(2, [header].into_iter().chain(rows)));
        }
        text += &gpu::text(cooked.gpu_report(), self.stats);
        text.extend(self.out.as_ref().map(|out| format!("\nwrote {}\n", out.display())));
        text
    }
}

/// The `stats` member of a JSON report.
pub fn stats(cooked: &Cooked) -> Value {
    json!({ "cooked": cooked.nodes_cooked(), "cached": cooked.nodes_cached(), "elapsedMs": milliseconds(cooked.elapsed()) })
}
