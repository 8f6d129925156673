//! `pcg bench`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use pcg_engine::{Backend, Engine};
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};
use crate::{gpu, report};

/// A card idles at a low clock, and takes about this long to leave it.
const GPU_WARM_UP: Duration = Duration::from_millis(600);

#[derive(Args)]
pub struct Bench {
    /// The graph file.
    graph: PathBuf,
    /// How many cooks to time, after one that warms up.
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Cook on the GPU and leave the outputs there, as a renderer would.
    #[arg(long)]
    resident: bool,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Bench {
    fn engine(&self) -> Result<Engine> {
        if !self.resident {
            return self.engine.engine();
        }
        ensure!(
            self.engine.backend != Backend::Cpu,
            "--resident cannot be used with --backend cpu"
        );
        Ok(gpu::resident(self.engine.builder()?.backend(Backend::Gpu))?.build())
    }

    /// Each run compiles the plan and cooks with an empty cache. Parsing is not timed.
    pub fn run(&self, json: bool) -> Result<String> {
        let (graph, engine) = (self.edits.load(&self.graph)?, self.engine()?);
        let mut last = engine.cook(&graph)?.gpu_report().clone();
        let warming = Instant::now();
        while last.dispatches() > 0 && warming.elapsed() < GPU_WARM_UP {
            engine.cook(&graph)?;
        }
        let time = |_| {
            let began = Instant::now();
            let cooked = engine.cook(&graph)?;
            let elapsed = began.elapsed();
            last.clone_from(cooked.gpu_report());
            Ok(elapsed.as_secs_f64() * 1e3)
        };
        let mut times = (0..self.runs).map(time).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let (median, min, runs, threads) =
            (times[times.len() / 2], times[0], self.runs, engine.threads());
        Ok(match json {
            true => format!(
                "{:#}\n",
                report::sparse(
                    json!({ "medianMs": median, "minMs": min, "runs": runs, "threads": threads, "gpu": report::gpu::json(&last) })
                )
            ),
            false => {
                format!("median {median:.3} ms  min {min:.3} ms  {runs} runs  {threads} threads\n")
                    + &report::gpu::text(&last, false)
            }
        })
    }
}
