//! Counting work that cannot be known beforehand.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Exec, Result};

/// Steps that a task takes between looks at the total and at cancellation.
const BATCH: u64 = 1 << 20;

/// The steps that all the tasks of one kernel have taken. Only their total decides a refusal, so it
/// does not depend on the threads.
#[derive(Debug)]
pub struct Meter<'a> {
    exec: &'a Exec<'a>,
    what: &'static str,
    total: AtomicU64,
}

impl<'a> Meter<'a> {
    /// A meter of `what`, a plural noun.
    pub fn new(exec: &'a Exec<'a>, what: &'static str) -> Self {
        Self { exec, what, total: AtomicU64::new(0) }
    }

    /// One task's share, to be [`settle`](Tally::settle)d when it ends.
    pub fn tally(&self) -> Tally<'_> {
        Tally { meter: self, steps: 0 }
    }
}

/// The steps that one task has not yet added to its [`Meter`].
#[derive(Debug)]
pub struct Tally<'a> {
    meter: &'a Meter<'a>,
    steps: u64,
}

impl Tally<'_> {
    /// Counts some steps. Now and then it fails, if the work is over the limit or cancelled.
    #[inline(always)]
    pub fn add(&mut self, steps: usize) -> Result<()> {
        self.steps += steps as u64;
        if self.steps < BATCH { Ok(()) } else { self.settle() }
    }

    /// Adds the steps to the meter, and fails if the work is over the limit or cancelled.
    #[cold]
    pub fn settle(&mut self) -> Result<()> {
        let (Meter { exec, what, total }, steps) = (self.meter, std::mem::take(&mut self.steps));
        let total = total.fetch_add(steps, Ordering::Relaxed) + steps;
        // The message must not show how far other threads had got.
        exec.admit_work(total.min(exec.limits.work().saturating_add(1)) as f64, what)?;
        exec.check()
    }
}
