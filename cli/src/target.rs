//! The items that `inspect` and `render` read: a node's pin, one output, or all of them.

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::{CookOptions, Cooked, Engine, Graph, Item};
use serde_json::Value;

use crate::cooking::require_outputs;
use crate::report::quoted;
use crate::warnings::WarningFlags;

#[derive(Args)]
pub struct TargetFlags {
    /// Read this node's output, cooking only what it needs.
    #[arg(long, value_name = "ID")]
    node: Option<String>,
    /// Which of the node's output pins to read [default: its first].
    #[arg(long, value_name = "NAME", requires = "node", conflicts_with = "output")]
    pin: Option<String>,
    /// Read one declared output [default: all of them].
    #[arg(long, value_name = "NAME", conflicts_with = "node")]
    output: Option<String>,
}

pub struct Target {
    pub label: String,
    pub items: Vec<Item>,
    pub cooked: Cooked,
    /// For a JSON report. They have been shown already.
    pub warnings: Vec<Value>,
}

impl TargetFlags {
    pub fn cook(&self, engine: &Engine, graph: &Graph, flags: &WarningFlags) -> Result<Target> {
        let (label, options) = self.choose(graph)?;
        let cooked = engine.cook_with(graph, &options)?;
        let items = cooked.outputs().flat_map(|(_, items)| items).cloned().collect();
        Ok(Target { label, items, warnings: flags.heed(cooked.warnings())?, cooked })
    }

    fn choose(&self, graph: &Graph) -> Result<(String, CookOptions<'static>)> {
        let options = CookOptions::new().check_connections();
        if let Some(node) = &self.node {
            let first = graph.node(node)?.outputs().first().map(|pin| pin.name());
            let pin = self.pin.as_deref().or(first);
            let pin = pin.with_context(|| format!("node {} has no output pins", quoted(node)))?;
            let label = format!("node {} pin {}", quoted(node), quoted(pin));
            return Ok((label, options.pin(node, pin)));
        }
        require_outputs(graph)?;
        let only = graph.outputs().next().filter(|_| graph.outputs().len() == 1);
        Ok(match self.output.as_deref().or(only.map(|(name, _)| name)) {
            Some(name) => (format!("output {}", quoted(name)), options.outputs([name])),
            None => ("all declared outputs".to_owned(), options),
        })
    }
}
