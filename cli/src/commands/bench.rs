//! `pcg bench`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};

#[derive(Args)]
pub struct Bench {
    /// The graph file.
    graph: PathBuf,
    /// How many cooks to time, after one that warms up.
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Bench {
    /// Each run compiles the plan and cooks with an empty cache. Parsing is not timed.
    pub fn run(&self, json: bool) -> Result<String> {
        let (graph, engine) = (self.edits.load(&self.graph)?, self.engine.engine()?);
        engine.cook(&graph)?;
        let time = |_| {
            let began = Instant::now();
            engine.cook(&graph).map(|_outputs| began.elapsed().as_secs_f64() * 1e3)
        };
        let mut times = (0..self.runs).map(time).collect::<Result<Vec<_>, _>>()?;
        times.sort_by(f64::total_cmp);
        let (median, min, runs, threads) =
            (times[times.len() / 2], times[0], self.runs, engine.threads());
        Ok(match json {
            true => format!(
                "{:#}\n",
                json!({ "medianMs": median, "minMs": min, "runs": runs, "threads": threads })
            ),
            false => {
                format!("median {median:.3} ms  min {min:.3} ms  {runs} runs  {threads} threads\n")
            }
        })
    }
}
