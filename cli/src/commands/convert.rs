//! `pcg convert`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use pcg_engine::Engine;
use serde_json::json;

use crate::cooking::GraphFlags;
use crate::exit::misuse;
use crate::{files, report};

#[derive(Args)]
#[command(mut_arg("files", |it| it.hide(true)), mut_arg("allow_outside_files", |it| it.hide(true)))]
pub struct Convert {
    /// The graph file.
    graph: PathBuf,
    /// Write what pcg-ts reads: fields as JSON, other files' graphs written out, and no notes.
    #[arg(long)]
    portable: bool,
    /// The file to write [default: stdout].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    edits: GraphFlags,
}

impl Convert {
    pub fn run(&self, json: bool) -> Result<String> {
        if !self.edits.changes.files.is_empty() {
            return Err(misuse(
                "a graph file cannot hold what --input binds; use --set NODE.path=FILE",
            ));
        }
        let mut graph = self.edits.load(&self.graph, &Engine::new())?;
        if let Some(out) = &self.out {
            files::spare_all(&self.graph, &graph.files(), out)?;
            if !self.portable {
                graph.move_to(out.parent().unwrap_or(Path::new("")))?;
            }
        }
        let text = if self.portable { graph.to_portable_json()? } else { graph.to_json()? };
        let Some(out) = &self.out else { return Ok(text) };
        files::write(out, text.as_bytes())?;
        Ok(match json {
            true => report::pretty(&json!({ "out": out.to_string_lossy() })),
            false => format!("wrote {}\n", out.display()),
        })
    }
}
