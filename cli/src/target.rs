//! The items that `inspect` and `render` read: a node's pin, one output, or all of them.

use anyhow::Result;
use clap::Args;
use pcg_engine::{CookOptions, Cooked, Engine, Graph, Item};
use serde_json::Value;

use crate::cooking::require_outputs;
use crate::report::quoted;
use crate::subject::SubjectFlags;
use crate::warnings::WarningFlags;

#[derive(Args)]
pub struct TargetFlags {
    #[command(flatten)]
    pub subject: SubjectFlags,
    /// Read one declared output [default: all of them].
    #[arg(long, value_name = "NAME", conflicts_with_all = ["node", "pin"])]
    pub output: Option<String>,
}

pub struct Target {
    pub label: String,
    pub items: Vec<Item>,
    pub cooked: Cooked,
    /// For a JSON report. They have been shown already.
    pub warnings: Vec<Value>,
}

impl TargetFlags {
    /// `graph` is the subject's.
    pub fn cook(&self, engine: &Engine, graph: &Graph, flags: &WarningFlags) -> Result<Target> {
        let (label, options) = self.choose(graph)?;
        let cooked = engine.cook_with(graph, &options)?;
        let items = cooked.outputs().flat_map(|(_, items)| items).cloned().collect();
        Ok(Target { label, items, warnings: flags.heed(cooked.warnings())?, cooked })
    }

    fn choose(&self, graph: &Graph) -> Result<(String, CookOptions<'static>)> {
        let options = CookOptions::new().check_connections();
        if let (Some(node), Some((name, _))) = (&self.subject.node, graph.outputs().next()) {
            let pin = &name[node.len() + 1..];
            return Ok((format!("node {} pin {}", quoted(node), quoted(pin)), options));
        }
        require_outputs(graph)?;
        let only = graph.outputs().next().filter(|_| graph.outputs().len() == 1);
        Ok(match self.output.as_deref().or(only.map(|(name, _)| name)) {
            Some(name) => (format!("output {}", quoted(name)), options.outputs([name])),
            None => ("all declared outputs".to_owned(), options),
        })
    }
}
