//! One module for each subcommand. Each returns its whole report, so a failure prints none of it.

mod assets;
#[cfg(feature = "io")]
mod bake;
mod bench;
mod completions;
mod convert;
mod cook;
mod devices;
mod examples;
mod export;
mod fields;
mod hash;
mod inspect;
mod nodes;
mod plan;
mod primitives;
mod render;
mod run;
mod schema;
mod stream;
mod validate;
mod verify;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// List the node types, or describe one.
    Nodes(nodes::Nodes),
    /// List the field functions, or describe one.
    Fields(fields::Fields),
    /// List the primitives, or describe one.
    Primitives(primitives::Primitives),
    /// List the shipped graphs and worlds, or write one out.
    Examples(examples::Examples),
    /// Load and check a graph or a world without cooking it.
    Validate(validate::Validate),
    /// Write a graph with every default spelled out, or in the form that pcg-ts reads.
    Convert(convert::Convert),
    /// List the asset ids that a graph or a world could spawn, without cooking it.
    Assets(assets::Assets),
    /// Cook a graph and summarise its outputs.
    Cook(cook::Cook),
    /// Cook one primitive, with no graph file.
    Run(run::Run),
    /// Cook a graph and show its attributes and first rows.
    Inspect(inspect::Inspect),
    /// Cook a graph or part of a world and draw it: from above as SVG, or shaded in 3D as PNG.
    Render(Box<render::Render>),
    /// Cook a graph and write its outputs to a file.
    Export(export::Export),
    /// Cook a region of a world into a folder, with a file for each cell.
    #[cfg(feature = "io")]
    Bake(bake::Bake),
    /// Cook a graph and print a digest of every byte of its outputs.
    Hash(hash::Hash),
    /// Show a graph's jobs, what fused, and why a chain was cut.
    Plan(plan::Plan),
    /// Time graphs and worlds, sweep their settings, and compare with a baseline.
    Bench(bench::Bench),
    /// Print a JSON Schema of graph and world files, for editors.
    Schema(schema::Schema),
    /// Print a script that completes this command in a shell.
    Completions(completions::Completions),
    /// List the GPU adapters, and whether each passes the self-test.
    Devices(devices::Devices),
    /// Cook a graph or a world in several ways, and check that the results agree.
    Verify(verify::Verify),
    /// Fly through a world, and report cells a second and the time each update takes.
    Stream(stream::Stream),
}

impl Command {
    pub fn run(&self, json: bool) -> Result<String> {
        match self {
            Self::Nodes(command) => command.run(json),
            Self::Fields(command) => command.run(json),
            Self::Primitives(command) => command.run(json),
            Self::Examples(command) => command.run(json),
            Self::Assets(command) => command.run(json),
            Self::Convert(command) => command.run(json),
            Self::Run(command) => command.run(json),
            Self::Inspect(command) => command.run(json),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(json),
            Self::Validate(command) => command.run(json),
            Self::Render(command) => command.run(json),
            Self::Cook(command) => command.run(json),
            Self::Export(command) => command.run(json),
            #[cfg(feature = "io")]
            Self::Bake(command) => command.run(json),
            Self::Hash(command) => command.run(json),
            Self::Plan(command) => command.run(json),
            Self::Bench(command) => command.run(json),
            Self::Devices(command) => command.run(json),
            Self::Verify(command) => command.run(json),
            Self::Stream(command) => command.run(json),
        }
    }
}
