//! Holding to a limit when the amount is only known as the work is done.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Exec, Fault, Result};

/// A task reports to the meter once it has this much, so that threads seldom share its cache line.
const BATCH: u64 = 1 << 16;

/// A total that parallel tasks add to. Whether it passes its limit does not depend on their order,
/// and the refusal does not say how far they got.
pub(crate) struct Meter<'a> {
    exec: &'a Exec<'a>,
    total: AtomicU64,
    ceiling: u64,
    limit: &'static str,
    what: &'static str,
}

impl<'a> Meter<'a> {
    /// Counts steps of `what`, a plural noun.
    pub fn work(exec: &'a Exec<'a>, what: &'static str) -> Self {
        Self { exec, total: AtomicU64::new(0), ceiling: exec.limits.work(), limit: "work", what }
    }

    /// Counts elements of `bytes_each`.
    pub fn elements(exec: &'a Exec<'a>, bytes_each: usize, what: &'static str) -> Self {
        let (elements, fitting) = (exec.limits.elements(), exec.limits.bytes() / bytes_each as u64);
        let limit = if elements <= fitting { "elements" } else { "bytes" };
        Self { ceiling: elements.min(fitting), limit, ..Self::work(exec, what) }
    }

    /// Runs a task that adds to the total through a [`Tally`].
    #[inline(always)]
    pub fn run<T>(&self, task: impl FnOnce(&mut Tally) -> Result<T>) -> Result<T> {
        let mut tally = Tally { meter: self, unreported: 0, reported: 0 };
        let result = task(&mut tally)?;
        tally.report().map(|()| result)
    }

    /// [`run`](Self::run)s a task, to learn how much it adds.
    pub fn measure<T>(&self, task: impl FnOnce(&mut Tally) -> Result<T>) -> Result<usize> {
        self.run(|tally| task(tally).map(|_| (tally.reported + tally.unreported) as usize))
    }
}

/// One task's share of a [`Meter`].
pub(crate) struct Tally<'a> {
    meter: &'a Meter<'a>,
    unreported: u64,
    reported: u64,
}

impl Tally<'_> {
    /// Adds to the total. Now and then it fails if that is over the limit, or the cook is cancelled.
    #[inline]
    pub fn add(&mut self, amount: usize) -> Result<()> {
        self.unreported += amount as u64;
        if self.unreported < BATCH { Ok(()) } else { self.report() }
    }

    #[cold]
    fn report(&mut self) -> Result<()> {
        let Meter { exec, total, ceiling, limit, what } = self.meter;
        let amount = std::mem::take(&mut self.unreported);
        self.reported += amount;
        if total.fetch_add(amount, Ordering::Relaxed) + amount > *ceiling {
            return Err(Fault::OverLimit(format!(
                "more than {ceiling} {what} is over the limit; \
                 raise it with --max-{limit} or Limits::with_{limit}"
            )));
        }
        exec.check()
    }
}
