//! `pcg schema`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use pcg_engine::{FileKind, Registry};

#[derive(Args)]
pub struct Schema {
    /// Admit only this kind of file [default: either].
    kind: Option<Kind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Graph,
    World,
}

impl Schema {
    pub fn run(&self) -> Result<String> {
        let only = self.kind.map(|kind| match kind {
            Kind::Graph => FileKind::Graph,
            Kind::World => FileKind::World,
        });
        Ok(Registry::builtin().json_schema(only)?)
    }
}
