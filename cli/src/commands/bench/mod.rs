//! `pcg bench`.
//!
//! `cases` turns files and sweeps into a list, `measure` times one case, and `summary` reports them
//! all and compares them with a baseline. Of several cases each runs in a process of its own, so
//! that none inherits another's memory or warmth.

mod cases;
mod measure;
mod summary;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::cases::Sweep;
use self::measure::Measurement;
use self::summary::Summary;
use crate::cooking::{EngineFlags, GraphFlags};
use crate::exit::{failed_check, misuse};
use crate::number::{Number, whole};
use crate::{files, report};

#[derive(Args)]
pub struct Bench {
    /// Graph files, world files, or folders of them. A world is timed filling its window at the origin.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many cooks to time, after one that warms up.
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = whole::<u32>(1..=1_000_000))]
    runs: u32,
    /// Cook for this long before timing, so that `auto` can find the faster back end.
    #[arg(long, value_name = "SECONDS", value_parser = whole::<u64>(0..=3600))]
    warm_up: Option<u64>,
    /// Time only this level of a world, cooking its cells again once the window is full.
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Try each value of `threads`, `backend` or an address, as in `scatter.count=1e4,1e5`. May be repeated.
    #[arg(long = "sweep", value_name = "NAME=A,B,…")]
    sweeps: Vec<Sweep>,
    /// Also show each job's time.
    #[arg(long)]
    jobs: bool,
    /// Save the JSON report, to use as a baseline.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare with a saved report, and exit 1 if a case is slower by more than the threshold.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline a median may be [default: 10].
    #[arg(long, value_name = "PERCENT", requires = "baseline")]
    threshold: Option<Number>,
    /// Cook on the GPU and leave the outputs there, as a renderer would.
    #[arg(long)]
    resident: bool,
    /// Measure only the case of this number, for the process that runs them all.
    #[arg(long, hide = true)]
    case: Option<usize>,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Bench {
    pub fn run(&self, json: bool) -> Result<String> {
        let cases = cases::list(&self.paths, &self.sweeps)?;
        if let Some(number) = self.case {
            let case =
                cases.get(number).context("the files changed while they were being timed")?;
            return Ok(serde_json::to_string(&self.measure(case)?)?);
        }
        let threshold = self.threshold.unwrap_or(Number(10.0));
        let threshold =
            threshold.such_that("--threshold", "at least 0", |percent| percent >= 0.0)?;
        let baseline = self.baseline.as_deref().map(summary::read_baseline).transpose()?;
        if let Some(out) = &self.save {
            cases.iter().try_for_each(|case| files::spare(&case.path, out))?;
        }

        let measurements = match &cases[..] {
            [case] => vec![self.measure(case)?],
            _ if self.engine.trace.is_some() => {
                return Err(misuse("--trace takes one case, not several"));
            }
            _ => {
                let apart = |(number, case): (usize, &cases::Case)| {
                    measure_apart(number).context(case.name())
                };
                cases.iter().enumerate().map(apart).collect::<Result<_>>()?
            }
        };
        let summary = Summary::new(measurements, baseline.as_deref(), threshold)?;
        let as_json = report::pretty(&summary.json()?);
        if let Some(out) = &self.save {
            files::write(out, as_json.as_bytes())?;
        }
        let report = if json { as_json } else { summary.text(self.jobs) };
        if summary.regressions() > 0 { Err(failed_check(report)) } else { Ok(report) }
    }
}

/// Runs this same command line again, for one case.
fn measure_apart(number: usize) -> Result<Measurement> {
    let crate::Invocation { program, arguments: mut words } = crate::INVOCATION.wait().clone();
    let Some((executable, first_words)) = program.split_first() else {
        anyhow::bail!("cannot find this program's file, to run it again");
    };
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.insert(end_of_flags, format!("--case={number}").into());
    let output = Command::new(executable).args(first_words).args(words).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.trim().trim_start_matches("error: ");
    if output.status.code() == Some(2) {
        return Err(misuse(complaint));
    }
    ensure!(
        output.status.success(),
        "{}",
        if complaint.is_empty() { output.status.to_string() } else { complaint.to_owned() }
    );
    String::from_utf8_lossy(&output.stderr).lines().for_each(crate::exit::say);
    Ok(serde_json::from_slice(&output.stdout)?)
}
