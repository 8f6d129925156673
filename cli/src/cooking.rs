//! The flags of every command that cooks.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use pcg_engine::{Engine, Graph, Limits};

use crate::number::{Number, UNBOUNDED, whole};

/// What to change in a graph before it cooks.
#[derive(Args)]
pub struct GraphFlags {
    /// Replace the graph's seed.
    #[arg(long, value_name = "N")]
    seed: Option<Number>,
    /// Set `node.param`, `$name` or `node.param.name` to JSON or to field text. May be repeated.
    #[arg(long = "set", value_name = "ADDRESS=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
}

/// What to cook with. None of it changes a result.
#[derive(Args)]
pub struct EngineFlags {
    /// How many threads to use [default: one for each core].
    #[arg(long, value_name = "N", value_parser = whole::<u16>(1..=1024))]
    threads: Option<u16>,
    /// The most points, instances or iterations that one node may make.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().elements())]
    max_elements: u64,
    /// The most bytes that one node's result may take.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().bytes())]
    max_bytes: u64,
    /// The most steps, such as pairs of points compared, that one node may take.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().work())]
    max_work: u64,
    /// Accepted for scripts written for pcg-ts. It has no effect.
    #[arg(long, value_name = "MS")]
    budget: Option<Number>,
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (address, value) = text.split_once('=').context("expected ADDRESS=VALUE")?;
    Ok((address.to_owned(), value.to_owned()))
}

impl GraphFlags {
    pub fn load(&self, path: &Path) -> Result<Graph> {
        self.apply(Graph::load(path)?)
    }

    pub fn apply(&self, mut graph: Graph) -> Result<Graph> {
        let seed = self.seed()?;
        for (address, value) in &self.settings {
            graph.set_text(address, value).with_context(|| format!("--set {address}"))?;
        }
        graph.set_seed(seed.unwrap_or(graph.seed()));
        Ok(graph)
    }

    pub fn seed(&self) -> Result<Option<u32>> {
        self.seed.map(|seed| seed.whole("--seed", 0..=u32::MAX.into())).transpose()
    }
}

impl EngineFlags {
    pub fn engine(&self) -> Result<Engine> {
        if let Some(budget) = self.budget {
            budget.such_that("--budget", "at least 0", |ms| ms >= 0.0)?;
        }
        let limits = Limits::default()
            .with_elements(self.max_elements)
            .with_bytes(self.max_bytes)
            .with_work(self.max_work);
        Ok(Engine::builder().threads(self.threads.map_or(0, usize::from)).limits(limits).build())
    }
}

pub fn require_outputs(graph: &Graph) -> Result<()> {
    ensure!(
        graph.outputs().len() > 0,
        "the graph declares no outputs; add one to \"outputs\", or read a node with `pcg inspect --node`"
    );
    Ok(())
}
