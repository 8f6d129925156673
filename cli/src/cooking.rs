//! The flags of every command that cooks.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::{Engine, Graph, Limits};

/// What to change in a graph before it cooks.
#[derive(Args)]
pub struct GraphFlags {
    /// Replace the graph's seed.
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
    /// Set `node.param`, `$name` or `node.param.name`. May be repeated.
    #[arg(long = "set", value_name = "ADDRESS=JSON", value_parser = assignment)]
    settings: Vec<(String, String)>,
}

/// What to cook with. None of it changes a result.
#[derive(Args)]
pub struct EngineFlags {
    /// How many threads to use [default: one for each core].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most points, instances or iterations that one node may make.
    #[arg(long, value_name = "N", default_value_t = Limits::default().elements())]
    max_elements: u64,
    /// The most bytes that one node's result may take.
    #[arg(long, value_name = "N", default_value_t = Limits::default().bytes())]
    max_bytes: u64,
    /// The most steps, such as pairs of points compared, that one node may take.
    #[arg(long, value_name = "N", default_value_t = Limits::default().work())]
    max_work: u64,
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (address, value) = text.split_once('=').context("expected ADDRESS=JSON")?;
    Ok((address.to_owned(), value.to_owned()))
}

impl GraphFlags {
    pub fn load(&self, path: &Path) -> Result<Graph> {
        let mut graph = Graph::load(path)?;
        for (address, value) in &self.settings {
            graph.set_json(address, value).with_context(|| format!("--set {address}"))?;
        }
        graph.set_seed(self.seed.unwrap_or(graph.seed()));
        Ok(graph)
    }
}

impl EngineFlags {
    pub fn engine(&self) -> Engine {
        let limits = Limits::default()
            .with_elements(self.max_elements)
            .with_bytes(self.max_bytes)
            .with_work(self.max_work);
        Engine::builder().threads(self.threads.map_or(0, usize::from)).limits(limits).build()
    }
}
