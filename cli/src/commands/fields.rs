//! `pcg fields`.

use anyhow::Result;
use clap::Args;
use pcg_engine::FieldFunction;
use serde_json::{Value, json};

use crate::report::catalogue::first_sentence;
use crate::report::item::or_none;
use crate::report::{self, count, number_text, sparse, table};

#[derive(Args)]
pub struct Fields {
    /// The function to describe in full [default: list them all].
    #[arg(value_name = "FN")]
    name: Option<String>,
}

impl Fields {
    pub fn run(&self, json: bool) -> Result<String> {
        let all = FieldFunction::all();
        Ok(match (self.name.as_deref().map(FieldFunction::named).transpose()?, json) {
            (Some(function), true) => report::pretty(&entry(function)),
            (None, true) => report::pretty(&all.iter().map(entry).collect()),
            (Some(function), false) => text(function),
            (None, false) => {
                let rows = all.iter().map(|it| [it.name(), first_sentence(it.description())]);
                format!("{}\n\n{}", count(all.len(), "field function"), table(2, rows))
            }
        })
    }
}

fn entry(function: &FieldFunction) -> Value {
    let arg = |(name, description): &(_, _)| json!({ "name": name, "description": description });
    let range = |([min, max], note): ([f64; 2], _)| json!({ "min": min, "max": max, "note": note });
    let args: Vec<_> = function.args().iter().map(arg).collect();
    let ranges: Vec<_> = function.output_ranges().into_iter().map(range).collect();
    sparse(json!({
        "fn": function.name(),
        "keys": function.keys(),
        "usage": function.usage(),
        "description": function.description(),
        "args": (!args.is_empty()).then_some(args),
        "outputRange": (!ranges.is_empty()).then_some(ranges),
    }))
}

fn text(function: &FieldFunction) -> String {
    let keys = or_none(function.keys().iter().map(ToString::to_string).collect());
    let (name, description, usage) = (function.name(), function.description(), function.usage());
    let mut text = format!("{name}\n\n{description}\n\nkeys:  {keys}\nusage: {usage}\n");
    if !function.args().is_empty() {
        let rows = function.args().iter().map(|&(name, description)| [name, description]);
        text += &format!("\nargs:\n{}", table(2, rows));
    }
    let ranges = function.output_ranges();
    if !ranges.is_empty() {
        let row = |(ends, note): ([f64; 2], _)| [ends.map(number_text).join(" .. "), note];
        text += &format!("\noutput range:\n{}", table(2, ranges.into_iter().map(row)));
    }
    text
}
