//! `pcg primitives`.

use anyhow::Result;
use clap::Args;
use pcg_engine::{Primitive, Registry};
use serde_json::{Value, json};

use crate::report::catalogue::{Interface, first_sentence};
use crate::report::{self, count, table};

#[derive(Args)]
pub struct Primitives {
    /// The primitive to describe in full [default: list them all].
    name: Option<String>,
}

impl Primitives {
    pub fn run(&self, json: bool) -> Result<String> {
        let registry = Registry::builtin();
        if let Some(name) = &self.name {
            let primitive = registry.primitive(name)?;
            return Ok(if json { report::pretty(&entry(primitive)) } else { text(primitive) });
        }
        let all = registry.primitive_names().into_iter().map(|name| registry.primitive(name));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        if json {
            return Ok(report::pretty(&all.into_iter().map(entry).collect()));
        }
        let rows = all.iter().map(|it| [it.name(), first_sentence(it.description())]);
        Ok(format!("{}\n\n{}", count(all.len(), "primitive"), table(2, rows)))
    }
}

fn interface(primitive: &Primitive) -> Interface<'_> {
    Interface {
        inputs: primitive.inputs(),
        outputs: primitive.outputs(),
        params: primitive.params(),
    }
}

fn entry(it: &Primitive) -> Value {
    interface(it).json(
        json!({ "name": it.name(), "hash": it.hash(), "type": it.type_name(), "description": it.description() }),
    )
}

fn text(it: &Primitive) -> String {
    let node = json!({ "id": "…", "type": it.type_name(), "ref": { "name": it.name() } });
    format!(
        "{}  #{}\n\n{}\n\nusage:   {}\n{}",
        it.name(),
        it.hash(),
        it.description(),
        report::compact(&node),
        interface(it).text(),
    )
}
