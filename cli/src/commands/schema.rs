//! `pcg schema`.

use anyhow::Result;
use clap::Args;
use pcg_engine::Registry;

use crate::report;
use crate::schema::{self, Document};

#[derive(Args)]
pub struct Schema {
    /// Admit only this kind of file [default: either].
    kind: Option<Document>,
}

impl Schema {
    pub fn run(&self) -> Result<String> {
        Ok(report::pretty(&schema::of(self.kind, &Registry::builtin())?))
    }
}
