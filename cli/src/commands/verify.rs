//! `pcg verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pcg_engine::verify::{Check, Outcome, Verifier};
use pcg_engine::world::Blueprint;
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags, require_outputs};
use crate::exit::{failed_check, misuse};
use crate::report::{self, count, sparse, table};
use crate::route::Waypoint;

#[derive(Args)]
pub struct Verify {
    /// A graph file or a world file.
    file: PathBuf,
    /// Check a world's cells near X,Y,Z, X,Z or an arc position [default: three places near the
    /// origin]. May be repeated.
    #[arg(long, value_name = "PLACE")]
    at: Vec<Waypoint>,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Verify {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let verifier = Verifier::new(&engine).backend(self.engine.backend);
        let (checks, seams) = if Blueprint::is_world_file(&self.file) {
            let blueprint = self.edits.load_world(&self.file, &engine)?;
            let verifier =
                self.at.iter().fold(verifier, |verifier, place| verifier.at(place.position));
            (verifier.world(&blueprint)?, blueprint.seams())
        } else {
            let graph = self.edits.load(&self.file, &engine)?;
            if !self.at.is_empty() {
                return Err(misuse("--at places a world's cells, and this file is a graph"));
            }
            require_outputs(&graph)?;
            (verifier.graph(&graph)?, Vec::new())
        };
        report::world::heed(&seams, &self.engine.warnings, json)?;
        let mut warnings = report::world::warnings_json(&seams);
        let raised = checks.iter().flat_map(|it| &it.warnings);
        let raised = raised.filter(|warning| !report::world::repeats_a_seam(warning, &seams));
        warnings.extend(self.engine.warnings.heed(raised)?);
        let failure = checks.iter().find(|check| check.mismatch().is_some());
        let report = match json {
            true => report::pretty(&sparse(json!({
                "ok": failure.is_none(),
                "path": self.file.to_string_lossy(),
                "checks": Value::from_iter(checks.iter().map(check_json)),
                "warnings": warnings,
            }))),
            false => self.text(&checks, failure) + &report::world::warnings_text(&seams),
        };
        if failure.is_some() { Err(failed_check(report)) } else { Ok(report) }
    }

    fn text(&self, checks: &[Check], failure: Option<&Check>) -> String {
        let made = checks.iter().filter(|it| !matches!(it.outcome, Outcome::Skipped(_))).count();
        let mut text = match failure {
            None => format!("ok  {}  {}\n", self.file.display(), count(made, "check")),
            Some(check) => {
                let level = check.level.as_ref().map(|name| format!("level {name:?}, "));
                let (path, level) = (self.file.display(), level.unwrap_or_default());
                format!("failed  {path}\n{level}{}\n", describe(&check.outcome).1)
            }
        };
        for checks in checks.chunk_by(|a, b| a.level == b.level) {
            text += "\n";
            text.extend(checks[0].level.as_ref().map(|name| format!("level {name:?}:\n")));
            let row = |check: &Check| {
                let (status, detail) = describe(&check.outcome);
                [check.kind.name().to_owned(), status.to_owned(), detail]
            };
            text += &table(2, checks.iter().map(row));
        }
        text
    }
}

fn check_json(check: &Check) -> Value {
    let (status, detail) = describe(&check.outcome);
    sparse(json!({
        "level": check.level,
        "check": check.kind.name(),
        "status": status,
        "output": check.mismatch().map(|mismatch| &mismatch.output),
        "attribute": check.mismatch().map(|mismatch| &mismatch.attribute),
        "detail": detail,
    }))
}

fn describe(outcome: &Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Passed(detail) => ("passed", detail.clone()),
        Outcome::Noted(detail) => ("note", detail.clone()),
        Outcome::Skipped(reason) => ("skipped", reason.clone()),
        Outcome::Failed(mismatch) => ("failed", mismatch.to_string()),
        other => ("note", format!("{other:?}")),
    }
}
