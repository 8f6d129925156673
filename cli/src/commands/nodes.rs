//! `pcg nodes`.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;
use pcg_engine::{Category, NodeType, Registry};
use serde_json::{Value, json};

use crate::report::catalogue::{Interface, first_sentence};
use crate::report::{self, count, table};

#[derive(Args)]
pub struct Nodes {
    /// The type to describe in full [default: list them all].
    #[arg(value_name = "TYPE")]
    name: Option<String>,
}

impl Nodes {
    pub fn run(&self, json: bool) -> Result<String> {
        let registry = Registry::builtin();
        let named = self.name.as_ref().map(|name| registry.node_type(name)).transpose()?;
        Ok(match (named, json) {
            (Some(it), true) => report::pretty(&entry(it)),
            (None, true) => report::pretty(&registry.node_types().map(entry).collect()),
            (Some(it), false) => {
                let (name, category) = (it.name(), it.category().name());
                format!("{name}  [{category}]\n\n{}\n\n{}", it.description(), interface(it).text())
            }
            (None, false) => listing(&registry),
        })
    }
}

fn interface(node: &NodeType) -> Interface<'_> {
    Interface { inputs: node.inputs(), outputs: node.outputs(), params: node.params() }
}

fn entry(node: &NodeType) -> Value {
    let mut entry = interface(node).json(
        json!({ "type": node.name(), "description": node.description(), "category": node.category().name() }),
    );
    if node.category() == Category::Composite {
        entry["selfMetered"] = true.into();
    }
    entry
}

fn listing(registry: &Registry) -> String {
    let mut categories = BTreeMap::<_, Vec<_>>::new();
    for node in registry.node_types() {
        let row = [node.name(), first_sentence(node.description())];
        categories.entry(node.category().name()).or_default().push(row);
    }
    let section = |(category, rows)| format!("\n{category}:\n{}", table(2, rows));
    let sections: String = categories.into_iter().map(section).collect();
    format!("{}\n{sections}", count(registry.node_types().len(), "node type"))
}
