//! `--in FILE`: value items for a primitive's input pins.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use pcg_engine::{Graph, Item, Value};
use serde::Deserialize;

use super::NODE;
use crate::files;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an item, { "kind": "value", "value": … }"#)]
struct Written {
    kind: String,
    value: Option<Plain>,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a value must be a number, an array of numbers, a string or a boolean"
)]
enum Plain {
    Number(f64),
    Numbers(Vec<f64>),
    Text(String),
    Bool(bool),
}

/// Feeds each pin in the file from a `dataInput` node, and returns how many items each got.
pub fn bind(graph: &mut Graph, path: &Path) -> Result<Vec<(String, usize)>> {
    ensure!(!graph.node(NODE)?.inputs().is_empty(), "this primitive has no input pins");
    let pins: serde_json::Map<_, _> = serde_json::from_str(&files::read_text(path)?)
        .context("expected an object with an array of items for each pin")?;
    let bind = |(pin, written): (String, _)| {
        let written: Vec<Written> = serde_json::from_value(written).context(pin.clone())?;
        let items = written
            .into_iter()
            .enumerate()
            .map(|(place, written)| item(written).with_context(|| format!("{pin}[{place}]")));
        let (items, source) = (items.collect::<Result<Vec<_>>>()?, format!("in_{pin}"));
        graph.add_node(&source, "dataInput")?;
        graph.connect((&source, "out"), (NODE, &pin))?;
        graph.set(&format!("{source}.items"), &items[..])?;
        Ok((pin, items.len()))
    };
    pins.into_iter().map(bind).collect()
}

fn item(Written { kind, value, tags }: Written) -> Result<Item> {
    let value = match value {
        _ if kind != "value" => {
            bail!(
                r#"only the kind "value" can be given; for geometry, use the primitive in a graph"#
            )
        }
        None => bail!(r#"it has no "value""#),
        Some(Plain::Number(x)) => Value::Number(x),
        Some(Plain::Numbers(numbers)) => Value::Numbers(numbers),
        Some(Plain::Text(text)) => Value::Text(text),
        Some(Plain::Bool(flag)) => Value::Bool(flag),
    };
    Ok(Item::from(value).with_tags(tags))
}
