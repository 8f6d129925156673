mod bodies;
mod commands;
mod files;
mod knobs;
mod text;

use pcg_engine::{Graph, Param};

use super::{Command, Document};
use crate::testing::GRAPH;

fn document() -> Document {
    Document::new("test", Graph::from_json(GRAPH).unwrap())
}

fn set(address: &str, value: impl Into<Param>) -> Command {
    Command::Set { addresses: vec![address.to_owned()], value: value.into() }
}

fn json(document: &Document) -> String {
    document.graph().to_json().unwrap()
}

fn count(document: &Document) -> Param {
    document.graph().get("scatter.count").unwrap()
}
