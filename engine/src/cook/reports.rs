//! Reports on the authored nodes, whatever jobs they became.

use std::time::Duration;

use parking_lot::Mutex;
use pcg_scheduler::FloatMode;
use smol_str::SmolStr;

use super::options::Progress;
use crate::plan::Plan;

/// What a cook did with one node. A wrapper counts as one, and the nodes in its body as none.
#[derive(Clone, Debug)]
pub struct NodeReport {
    id: SmolStr,
    type_name: SmolStr,
    cached: bool,
    elapsed: Duration,
}

impl NodeReport {
    /// The node's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// Whether its last result was reused.
    pub fn is_cached(&self) -> bool {
        self.cached
    }

    /// The time it took. Nodes that fused share their pipeline's time evenly, so it is an estimate.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// Gathers finished steps into node reports, and hands those out in visit order.
pub(super) struct NodeReports<'a> {
    plan: &'a Plan,
    progress: Option<&'a Progress<'a>>,
    state: Mutex<State>,
}

struct State {
    reports: Vec<NodeReport>,
    unfinished_steps: Vec<usize>,
    reported: usize,
}

impl<'a> NodeReports<'a> {
    pub fn new(plan: &'a Plan, progress: Option<&'a Progress<'a>>) -> Self {
        let mut unfinished_steps = vec![0; plan.layout.visited.len()];
        plan.layout.steps.iter().for_each(|step| unfinished_steps[step.owner] += 1);
        let reports =
            plan.layout.visited.iter().zip(&unfinished_steps).map(|((_, node), &steps)| {
                NodeReport {
                    id: node.id.clone(),
                    type_name: node.type_name().into(),
                    cached: steps > 0,
                    elapsed: Duration::ZERO,
                }
            });
        let state = State { reports: reports.collect(), unfinished_steps, reported: 0 };
        Self { plan, progress, state: Mutex::new(state) }
    }

    /// `spent` is `None` for a result that came from the cache.
    pub fn finish(&self, step: usize, spent: Option<Duration>) {
        let (owner, mut state) = (self.plan.layout.steps[step].owner, self.state.lock());
        state.unfinished_steps[owner] -= 1;
        state.reports[owner].cached &= spent.is_none();
        state.reports[owner].elapsed += spent.unwrap_or_default();
        while state.unfinished_steps.get(state.reported) == Some(&0) {
            let _mode = FloatMode::standard();
            self.progress.inspect(|progress| progress(&state.reports[state.reported]));
            state.reported += 1;
        }
    }

    pub fn into_reports(self) -> Vec<NodeReport> {
        self.state.into_inner().reports
    }
}
