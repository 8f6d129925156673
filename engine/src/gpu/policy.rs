//! When `auto` uses the GPU. The figures are in seconds, on the machine of `docs/performance.md`.

/// Fewer elements than this never repay a submission.
pub(super) const FEWEST_ELEMENTS: usize = 1 << 15;

pub(super) const OPENING: f64 = 0.3;
pub(super) const COMPILING: f64 = 0.8;
/// Submitting a job, waiting for it and starting to read it back.
const ROUND_TRIP: f64 = 4e-4;
/// Bytes a second between host and device, for each thread that copies, and at most.
const BANDWIDTH: [f64; 2] = [4e9, 25e9];
/// How many CPU threads a device is taken to be worth, until it has been timed.
const ASSUMED_SPEED: f64 = 160.0;
/// What each CPU thread after the first adds: 16 are worth about 10.
const FURTHER_THREAD: f64 = 0.6;
/// The first runs compile and allocate, on a card that is still at its idle clock.
const RUNS_TO_JUDGE: u32 = 8;
/// A device that fails this many times in a row is not tried again.
const MOST_FAILURES: u32 = 3;

/// What a tape would cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The seconds that one CPU thread would take.
    pub work: f64,
    /// How many threads the CPU would put on it.
    pub threads: usize,
    /// The bytes to move if it runs on the device.
    pub bytes_if_gpu: f64,
    /// The bytes of its input that are only on the device.
    pub bytes_if_cpu: f64,
    /// The bytes of its results, which the CPU writes about twice as fast as it reads them back.
    pub bytes_stored: f64,
}

/// How much of the start-up is behind a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Readiness {
    Closed,
    Open,
    Compiled,
}

/// What an engine has learnt from its jobs so far.
#[derive(Debug, Default)]
pub(super) struct Policy {
    /// The seconds that a warm device would have saved since one was last paid for.
    forgone: f64,
    /// Cards differ sixtyfold in their f64 rate, so each is timed.
    best_speed: f64,
    timed_runs: u32,
    failures: u32,
}

impl Estimate {
    fn moving(&self, bytes: f64) -> f64 {
        bytes / (BANDWIDTH[0] * self.threads as f64).min(BANDWIDTH[1])
    }
}

impl Policy {
    /// The seconds that a warm device would save, if it would save any.
    pub fn saving(&self, job: &Estimate) -> Option<f64> {
        let speed = if self.timed_runs < RUNS_TO_JUDGE { ASSUMED_SPEED } else { self.best_speed };
        let threads = 1.0 + FURTHER_THREAD * (job.threads as f64 - 1.0);
        let cpu = job.work / threads + job.moving(job.bytes_if_cpu + job.bytes_stored / 2.0);
        let gpu = ROUND_TRIP + job.work / speed + job.moving(job.bytes_if_gpu);
        (gpu < cpu && !self.has_given_up()).then_some(cpu - gpu)
    }

    /// Whether to take a saving. Opening and compiling are paid for once the jobs that went without
    /// have lost as much time as that takes, which costs at most twice what foresight would.
    pub fn repays(&mut self, saving: f64, readiness: Readiness) -> bool {
        let price = match readiness {
            Readiness::Closed => OPENING + COMPILING,
            Readiness::Open => COMPILING,
            Readiness::Compiled => return true,
        };
        let repaid = self.forgone + saving >= price;
        self.forgone = if repaid { 0.0 } else { self.forgone + saving };
        repaid
    }

    /// Notes how long the device took over a job, not counting the reading back.
    pub fn succeeded(&mut self, job: &Estimate, seconds: f64) {
        self.failures = 0;
        // In a shorter job the round trip would hide the device's speed.
        if job.work > ROUND_TRIP * ASSUMED_SPEED {
            self.best_speed = self.best_speed.max(job.work / seconds);
            self.timed_runs = self.timed_runs.saturating_add(1);
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.failures >= MOST_FAILURES
    }

    pub fn failed(&mut self) {
        self.failures = self.failures.saturating_add(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(work: f64) -> Estimate {
        Estimate { work, threads: 8, bytes_if_gpu: 1e6, bytes_if_cpu: 0.0, bytes_stored: 0.0 }
    }

    #[test]
    fn start_up_is_paid_by_one_huge_job_or_many_large_ones_but_never_by_small_ones() {
        let jobs_before_opening = |job| {
            let mut policy = Policy::default();
            (0..100_000).position(|_| {
                policy.saving(&job).is_some_and(|it| policy.repays(it, Readiness::Closed))
            })
        };
        assert_eq!(jobs_before_opening(job(20.0)), Some(0));
        assert!(matches!(jobs_before_opening(job(0.8)), Some(5..20)));
        assert_eq!(jobs_before_opening(job(1e-3)), None);
        assert_eq!(jobs_before_opening(Estimate { bytes_if_gpu: 4e9, ..job(0.8) }), None);
    }

    #[test]
    fn a_device_that_proves_slow_or_keeps_failing_is_dropped() {
        let job = job(1.0);
        let verdict = |learn: &dyn Fn(&mut Policy)| {
            let mut policy = Policy::default();
            (0..RUNS_TO_JUDGE).for_each(|_| learn(&mut policy));
            policy.saving(&job).is_some()
        };
        assert!(verdict(&|policy| policy.succeeded(&job, 0.01)));
        assert!(!verdict(&|policy| policy.succeeded(&job, 0.2)));
        assert!(!verdict(&Policy::failed));
    }
}
