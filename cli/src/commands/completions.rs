//! `pcg completions`.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::line::Cli;
use crate::report;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script.
    shell: Shell,
}

impl Completions {
    pub fn run(&self, json: bool) -> Result<String> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pcg", &mut script);
        let (shell, script) = (self.shell.to_string(), String::from_utf8(script)?);
        Ok(if json { report::pretty(&json!({ "shell": shell, "script": script })) } else { script })
    }
}
