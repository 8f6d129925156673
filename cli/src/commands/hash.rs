//! `pcg hash`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pcg_engine::CookOptions;
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};
use crate::report::{self, origin};
use crate::subject::SubjectFlags;

#[derive(Args)]
pub struct Hash {
    /// A graph file, or a world file with --level and --cell.
    graph: PathBuf,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Hash {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let graph = self.subject.load(&self.graph, &self.edits, &engine)?.graph;
        let cooked = engine.cook_with(&graph, &CookOptions::new().check_connections())?;
        let warnings = self.engine.warnings.heed(cooked.warnings())?;
        let digest = cooked.digest().to_string();
        Ok(match json {
            true => report::pretty(&origin::added(
                json!({ "digest": digest, "warnings": warnings }),
                &cooked,
            )),
            false => digest + "\n",
        })
    }
}
