//! Showing warnings, and failing on them.

use std::fmt::Display;

use anyhow::{Result, ensure};
use clap::Args;
use pcg_engine::Warning;
use serde_json::{Value, json};

use crate::exit;
use crate::report::{count, one_line, sparse};

#[derive(Args)]
pub struct WarningFlags {
    /// Fail, and write nothing, if there is a warning.
    #[arg(long)]
    pub deny_warnings: bool,
}

impl WarningFlags {
    /// Shows warnings on stderr, and fails if they are denied. Otherwise it returns them as the
    /// `warnings` of a JSON report.
    pub fn heed<'a>(&self, warnings: impl IntoIterator<Item = &'a Warning>) -> Result<Vec<Value>> {
        let warnings: Vec<_> = warnings.into_iter().inspect(show).collect();
        self.check(warnings.len())?;
        Ok(warnings.into_iter().map(json).collect())
    }

    /// Fails if there were any warnings, and they are denied.
    pub fn check(&self, warnings: usize) -> Result<()> {
        ensure!(
            warnings == 0 || !self.deny_warnings,
            "{}, and --deny-warnings is set",
            count(warnings, "warning")
        );
        Ok(())
    }
}

/// Writes one to stderr.
pub fn show(warning: &impl Display) {
    exit::say(&format!("warning: {}", one_line(&warning.to_string())));
}

fn json(warning: &Warning) -> Value {
    let mut json = sparse(json!({
        "code": warning.code(),
        "level": warning.level(),
        "file": warning.file().map(|file| file.to_string_lossy()),
        "cause": warning.message(),
        "fix": warning.fix(),
    }));
    json["node"] = warning.node().into();
    json
}
