//! `pcg run`.

mod inputs;
mod params;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use pcg_engine::Graph;
use serde_json::{Value, json};

use super::cook::{CookFlags, Heading};
use crate::files;
use crate::report::{count, param, quoted, table};

/// The primitive's node id. Its seed comes from this, so every result depends on it.
const NODE: &str = "main";

#[derive(Args)]
pub struct Run {
    /// The primitive, as `pcg primitives` lists it.
    primitive: String,
    /// Set one of its params. A field is JSON, or @FILE that holds JSON. May be repeated.
    #[arg(long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// A JSON file of value items for its input pins.
    #[arg(long = "in", value_name = "FILE")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    flags: CookFlags,
}

impl Run {
    pub fn run(&self, json: bool) -> Result<String> {
        let (mut graph, name) = (Graph::new(0), quoted(&self.primitive));
        let hash = graph.registry().primitive(&self.primitive)?.hash().to_owned();
        graph.add_primitive(NODE, &self.primitive)?;
        let pins = graph.node(NODE)?.exposed_outputs().map(|(pin, _)| pin.to_owned());
        let pins: Vec<_> = pins.collect();
        ensure!(!pins.is_empty(), "primitive {name} has no outputs, so there is nothing to run");
        pins.iter().try_for_each(|pin| graph.add_output(pin, (NODE, pin)))?;

        let params = params::set(&mut graph, &self.params)?;
        let mut inputs = Vec::new();
        if let Some(path) = &self.inputs {
            self.flags.out.iter().try_for_each(|out| files::spare(path, out))?;
            inputs = inputs::bind(&mut graph, path)
                .with_context(|| format!("--in {}", path.display()))?;
        }
        let engine = self.flags.engine.engine()?;
        let graph = self.flags.edits.apply(graph, &engine)?;

        let tables = [
            ("params", params.iter().map(|(name, it)| [name.clone(), it.to_json()]).collect()),
            (
                "inputs",
                Vec::from_iter(inputs.iter().map(|(pin, n)| [pin.clone(), count(*n, "item")])),
            ),
        ];
        let tables = tables.into_iter().filter(|(_, rows)| !rows.is_empty());
        let heading = Heading {
            seed: graph.seed(),
            title: format!("ran {name} #{hash}"),
            details: tables
                .map(|(title, rows)| format!("\n{title}:\n{}", table(2, rows)))
                .collect(),
            json: json!({
                "primitive": self.primitive, "hash": hash, "seed": graph.seed(),
                "params": Value::from_iter(params.iter().map(|(name, it)| (name, param::value(it)))),
                "inputs": Value::from_iter(inputs.iter().map(|(pin, n)| json!({ "pin": pin, "items": n }))),
            }),
        };
        self.flags.cook(&engine, &graph, heading, json)
    }
}
