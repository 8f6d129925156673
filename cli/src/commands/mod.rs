//! One module for each subcommand. Each returns its whole report, so a failure prints none of it.

mod bench;
mod export;
mod hash;
mod plan;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Cook a graph and write its outputs to a file.
    Export(export::Export),
    /// Cook a graph and print a digest of every byte of its outputs.
    Hash(hash::Hash),
    /// Show a graph's jobs, what fused, and why a chain was cut.
    Plan(plan::Plan),
    /// Time a graph's cook.
    Bench(bench::Bench),
}

impl Command {
    pub fn run(&self, json: bool) -> Result<String> {
        match self {
            Self::Export(command) => command.run(json),
            Self::Hash(command) => command.run(json),
            Self::Plan(command) => command.run(json),
            Self::Bench(command) => command.run(json),
        }
    }
}
