//! Telling a cell's cook of the reaches that its level's graph looks past.

use super::Plan;
use crate::graph::ShortReach;
use crate::{Error, Warning};

impl Plan {
    /// The warning of each short reach whose input is cooked.
    pub fn reach_warnings(&self) -> Vec<Warning> {
        let warning = |short: &ShortReach| {
            let entry = (0..self.tasks.len()).find(|&step| self.brings_in(step, short))?;
            Some(self.attribute(entry, short.warning.clone()))
        };
        self.short_reaches.iter().filter_map(warning).collect()
    }

    /// Adds a short reach to a refusal as its likely cause, if one of the `needed` steps has that
    /// input. The last of them was refused.
    pub(super) fn with_short_reach(&self, needed: &[bool], error: Error) -> Error {
        let steps = || (0..needed.len()).filter(|&step| needed[step]);
        let last_at_fault = |short: &ShortReach| steps().rfind(|&it| self.holds(it, &short.node));
        let causes =
            self.short_reaches.iter().filter(|it| steps().any(|step| self.brings_in(step, it)));
        match causes.max_by_key(|short| last_at_fault(short)) {
            Some(ShortReach { warning, .. }) => error.because(format_args!(
                "a reach is the likely cause: {}; {}",
                warning.message(),
                warning.fix()
            )),
            None => error,
        }
    }

    fn brings_in(&self, step: usize, short: &ShortReach) -> bool {
        short.entries.iter().any(|entry| self.holds(step, entry))
    }

    /// Whether a step is the node at `path`, or a loop around it.
    fn holds(&self, step: usize, path: &str) -> bool {
        let rest = path.strip_prefix(&self.path(step).join("/"));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}
