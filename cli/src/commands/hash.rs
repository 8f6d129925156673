//! `pcg hash`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};
use crate::report;

#[derive(Args)]
pub struct Hash {
    /// The graph file.
    graph: PathBuf,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Hash {
    pub fn run(&self, json: bool) -> Result<String> {
        let graph = self.edits.load(&self.graph)?;
        let digest = self.engine.engine()?.cook(&graph)?.digest().to_string();
        Ok(if json { report::pretty(&json!({ "digest": digest })) } else { digest + "\n" })
    }
}
