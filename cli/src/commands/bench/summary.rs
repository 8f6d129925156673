//! The report on all cases, beside a baseline's.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::measure::Measurement;
use crate::report::{count, fixed, table};

/// What a comparison needs of a saved case.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    name: String,
    median_ms: f64,
}

pub fn read_baseline(path: &Path) -> Result<Vec<Saved>> {
    #[derive(Deserialize)]
    struct Report {
        cases: Vec<Saved>,
    }
    let read = || {
        let text = std::fs::read_to_string(path)?;
        anyhow::Ok(serde_json::from_str::<Report>(text.trim_start_matches('\u{FEFF}'))?.cases)
    };
    read().with_context(|| format!("cannot read the baseline {}", path.display()))
}

pub struct Summary {
    /// Each with how much slower it is than in the baseline, in percent.
    cases: Vec<(Measurement, Option<f64>)>,
    /// Present when there is a baseline.
    threshold: Option<f64>,
}

impl Summary {
    pub fn new(
        measurements: Vec<Measurement>,
        baseline: Option<&[Saved]>,
        threshold: f64,
    ) -> Result<Self> {
        let compared = |case: Measurement| {
            let saved = baseline.into_iter().flatten().find(|saved| saved.name == case.name);
            let change = saved.map(|saved| (case.median_ms / saved.median_ms - 1.0) * 100.0);
            (case, change)
        };
        let cases: Vec<_> = measurements.into_iter().map(compared).collect();
        if let Some(baseline) = baseline {
            let names: Vec<_> = baseline.iter().map(|saved| &saved.name).collect();
            ensure!(
                cases.iter().any(|(_, change)| change.is_some()),
                "the baseline has none of these cases; it has {names:?}"
            );
        }
        Ok(Self { cases, threshold: baseline.map(|_| threshold) })
    }

    pub fn regressions(&self) -> usize {
        self.cases.iter().filter(|(_, change)| self.is_regression(*change)).count()
    }

    fn is_regression(&self, change: Option<f64>) -> bool {
        change.zip(self.threshold).is_some_and(|(change, threshold)| change > threshold)
    }

    /// `cases` lists them all. The keys of a lone case also stand at the top.
    pub fn json(&self) -> Result<Value> {
        let mut cases = Vec::new();
        for (case, change) in &self.cases {
            let mut case = serde_json::to_value(case)?;
            if let Some(change) = change {
                case["changePercent"] = json!(change);
            }
            cases.push(case);
        }
        let mut report = if let [only] = &cases[..] { only.clone() } else { json!({}) };
        report["cases"] = cases.into();
        if self.threshold.is_some() {
            report["regressions"] = self.regressions().into();
        }
        Ok(report)
    }

    pub fn text(&self, with_jobs: bool) -> String {
        let compared = self.threshold.map(|_| "change".to_owned());
        let header =
            ["case", "threads", "median ms", "min ms", "spread ms", "M points/s", "peak MiB"];
        let header = header.map(String::from).into_iter().chain(compared).collect();
        let rows = self.cases.iter().map(|(case, change)| self.row(case, *change));
        let mut text = table(0, std::iter::once(header).chain(rows));
        for (case, _) in &self.cases {
            let gpu_jobs = case.gpu.iter().filter_map(|gpu| gpu["jobs"].as_array()).flatten();
            for reason in gpu_jobs.filter_map(|job| job["fallback"].as_str()) {
                text += &format!("{}: a job fell back on the CPU: {reason}\n", case.name);
            }
            if with_jobs {
                let jobs = case.jobs.iter().map(|job| {
                    [format!("{:.3} ms", job.elapsed_ms), count(job.runs, "run"), job.name.clone()]
                });
                text += &format!("\njobs of {}:\n{}", case.name, table(2, jobs));
            }
        }
        if let Some(threshold) = self.threshold {
            text += &format!(
                "\n{} slower by more than {}%\n",
                count(self.regressions(), "case"),
                fixed(threshold, 3)
            );
        }
        text
    }

    fn row(&self, case: &Measurement, change: Option<f64>) -> Vec<String> {
        let mut row = vec![case.name.clone(), case.threads.to_string()];
        row.extend(
            [case.median_ms, case.min_ms, case.spread_ms, case.points_per_second / 1e6]
                .map(|x| format!("{x:.3}")),
        );
        row.push(case.peak_mib.map_or("-".to_owned(), |mib| format!("{mib:.0}")));
        row.extend(self.threshold.map(|_| match change {
            Some(change) => {
                format!("{change:+.1}%{}", if self.is_regression(Some(change)) { " !" } else { "" })
            }
            None => "new".to_owned(),
        }));
        row
    }
}
