//! `pcg export`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};

#[derive(Args)]
pub struct Export {
    /// The graph file.
    graph: PathBuf,
    /// The file to write.
    #[arg(long, value_name = "FILE.json")]
    out: PathBuf,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Export {
    pub fn run(&self, json: bool) -> Result<String> {
        let cooked = self.engine.engine()?.cook(&self.edits.load(&self.graph)?)?;
        let write = || {
            let file =
                tempfile::NamedTempFile::new_in(self.out.parent().unwrap_or(Path::new(".")))?;
            cooked.write_json(&file)?;
            anyhow::Ok(file.persist(&self.out)?)
        };
        let out = self.out.display();
        write().with_context(|| format!("cannot write {out}"))?;
        Ok(if json {
            format!("{:#}\n", json!({ "out": self.out }))
        } else {
            format!("wrote {out}\n")
        })
    }
}
