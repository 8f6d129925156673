//! What ran on the GPU. A cook that asked nothing of one has no such section.

use pcg_engine::{GpuJob, GpuReport};
use serde_json::{Value, json};

use super::count;

/// Each node's path, as `subgraph/node`.
pub fn names<'a>(nodes: impl Iterator<Item = &'a [String]>) -> Vec<String> {
    nodes.map(|path| path.join("/")).collect()
}

pub fn json(report: &GpuReport) -> Option<Value> {
    let job = |job: &GpuJob| {
        json!({
            "nodes": names(job.nodes()),
            "elements": job.elements(),
            "dispatches": job.dispatches(),
            "fallback": job.fallback(),
        })
    };
    (!report.jobs().is_empty()).then(|| {
        json!({
            "adapter": report.adapter(),
            "dispatches": report.dispatches(),
            "bytesUploaded": report.bytes_uploaded(),
            "bytesDownloaded": report.bytes_downloaded(),
            "jobs": Value::from_iter(report.jobs().iter().map(job)),
        })
    })
}

/// The totals and the fallbacks, and with `every_job` the other jobs too.
pub fn text(report: &GpuReport, every_job: bool) -> String {
    if report.jobs().is_empty() {
        return String::new();
    }
    let mut text = format!(
        "\ngpu: {}\n  dispatches {}, bytes up {}, bytes down {}\n",
        report.adapter().unwrap_or("none"),
        report.dispatches(),
        report.bytes_uploaded(),
        report.bytes_downloaded(),
    );
    for job in report.jobs() {
        let nodes = names(job.nodes()).join(" -> ");
        let nodes = if nodes.is_empty() { "outputs" } else { &nodes };
        match job.fallback() {
            Some(reason) => text += &format!("  {nodes}: fell back on the CPU: {reason}\n"),
            None if every_job => {
                let elements = count(job.elements() as usize, "element");
                text += &format!("  {nodes}: {elements}, dispatches {}\n", job.dispatches());
            }
            None => {}
        }
    }
    text
}
