//! One module for each subcommand. Each returns its whole report, so a failure prints none of it.

mod bench;
mod cook;
mod export;
mod hash;
mod plan;
mod render;
mod validate;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Load and check a graph without cooking it.
    Validate(validate::Validate),
    /// Cook a graph and summarise its outputs.
    Cook(cook::Cook),
    /// Cook a graph and draw it: from above as SVG, or shaded in 3D as PNG.
    Render(render::Render),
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
            Self::Validate(command) => command.run(json),
            Self::Render(command) => command.run(json),
            Self::Cook(command) => command.run(json),
            Self::Export(command) => command.run(json),
            Self::Hash(command) => command.run(json),
            Self::Plan(command) => command.run(json),
            Self::Bench(command) => command.run(json),
        }
    }
}
