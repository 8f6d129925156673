//! `pcg plan`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pcg_engine::{Explanation, PlannedJob};
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags};
use crate::gpu;
use crate::report::one_line;
use crate::subject::SubjectFlags;

#[derive(Args)]
pub struct Plan {
    /// A graph file, or a world file with --level and --cell.
    graph: PathBuf,
    /// Print each job's shader instead. This cooks the graph, on the CPU.
    #[arg(long)]
    wgsl: bool,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Plan {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let graph = self.subject.load(&self.graph, &self.edits, &engine)?.graph;
        if self.wgsl {
            return gpu::shaders(&engine, &graph, json);
        }
        let plan = engine.explain(&graph);
        Ok(if json { format!("{:#}\n", as_json(&plan)) } else { as_text(&plan, "") })
    }
}

fn kind(job: &PlannedJob) -> &'static str {
    match job.body() {
        Some(_) => "loop",
        None if job.is_pipeline() => "pipeline",
        None => "kernel",
    }
}

fn names(job: &PlannedJob) -> Vec<String> {
    job.nodes().map(|path| path.join("/")).collect()
}

fn as_json(plan: &Explanation) -> Value {
    let job = |job| json!({ "kind": kind(job), "nodes": names(job), "after": job.after(), "cut": job.cut(), "body": job.body().map(as_json) });
    json!({ "jobs": plan.jobs().iter().map(job).collect::<Vec<_>>() })
}

fn as_text(plan: &Explanation, indent: &str) -> String {
    let mut text = String::new();
    for (place, job) in plan.jobs().iter().enumerate() {
        text +=
            &format!("{indent}job {place}  {}  {}", kind(job), one_line(&names(job).join(" -> ")));
        if !job.after().is_empty() {
            let after: Vec<_> = job.after().iter().map(usize::to_string).collect();
            text += &format!("  (after {})", after.join(", "));
        }
        text.push('\n');
        text.extend(job.cut().map(|cut| format!("{indent}  cut: {cut}\n")));
        text.extend(job.body().map(|body| as_text(body, &format!("{indent}    "))));
    }
    text
}
