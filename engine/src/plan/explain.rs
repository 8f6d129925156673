//! A plan, as people read it.

use super::{Action, Plan};

/// How a graph would be cooked: its jobs, what fused, and why a chain was cut.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    jobs: Vec<PlannedJob>,
}

/// One job of an [`Explanation`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedJob {
    nodes: Vec<Vec<String>>,
    after: Vec<usize>,
    is_pipeline: bool,
    cut: Option<String>,
    body: Option<Explanation>,
}

impl Explanation {
    pub(crate) fn of(plan: &Plan) -> Self {
        let jobs = plan.layout.groups.iter().zip(plan.layout.jobs.jobs()).map(|(group, job)| {
            let first = &plan.tasks[group.steps[0]];
            let mut after = job.after.clone();
            after.sort_unstable();
            after.dedup();
            let body = if let Action::Loop(repeated) = &first.action {
                repeated.body.as_ref().ok()
            } else {
                None
            };
            PlannedJob {
                nodes: group
                    .steps
                    .iter()
                    .map(|&step| plan.path(step).into_iter().map(String::from).collect())
                    .collect(),
                after,
                is_pipeline: (first.pointwise().is_some() || first.lookup().is_some())
                    && !plan.layout.steps[group.steps[0]].read.goes_past_first(),
                cut: group.cut.map(|cut| cut.to_string()),
                body: body.map(|body| crate::ceilings::deeper(|| Self::of(body))),
            }
        });
        Self { jobs: jobs.collect() }
    }

    /// The jobs, each after those that it waits for.
    pub fn jobs(&self) -> &[PlannedJob] {
        &self.jobs
    }
}

impl PlannedJob {
    /// Its nodes, each as the ids that lead to it: any inlined subgraphs, then its own.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &[String]> {
        self.nodes.iter().map(Vec::as_slice)
    }

    /// The places of the jobs that it waits for.
    pub fn after(&self) -> &[usize] {
        &self.after
    }

    /// Whether it is a chain of per-point nodes that run as one pass.
    pub fn is_pipeline(&self) -> bool {
        self.is_pipeline
    }

    /// Why a pipeline does not continue the job before it, in words.
    pub fn cut(&self) -> Option<&str> {
        self.cut.as_deref()
    }

    /// The plan of a loop's body.
    pub fn body(&self) -> Option<&Explanation> {
        self.body.as_ref()
    }
}
