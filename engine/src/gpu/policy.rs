//! When `auto` uses the GPU. The figures, in seconds, are those of `docs/performance.md`.

/// Fewer elements than this never repay a submission.
pub(super) const FEWEST_ELEMENTS: usize = 1 << 15;

const OPENING: f64 = 0.7;
const COMPILING: f64 = 0.25;
/// Submitting a job and waiting for it.
const ROUND_TRIP: f64 = 4e-4;
/// Bytes a second between host and device, for each thread that copies, and at most.
const BANDWIDTH: [f64; 2] = [4e9, 16e9];
/// How many CPU threads a device is taken to be worth, until it has been timed.
const ASSUMED_SPEED: f64 = 200.0;
/// The first runs allocate buffers, on a card that is still at its idle clock.
const RUNS_TO_JUDGE: u32 = 3;
/// A device that fails this many times in a row is not tried again.
const MOST_FAILURES: u32 = 3;

/// What a tape would cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// The seconds that one CPU thread would take.
    pub work: f64,
    pub threads: usize,
    /// The bytes to move if it runs on the device.
    pub bytes_if_gpu: f64,
    /// The bytes of its input that are only on the device.
    pub bytes_if_cpu: f64,
    pub is_open: bool,
    pub is_compiled: bool,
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
    /// Whether to use the device. Opening it and compiling are paid for once the jobs that went
    /// without have lost as much time as that takes, so they cost at most twice the best choice.
    pub fn chooses_gpu(&mut self, job: &Estimate) -> bool {
        let speed = if self.timed_runs < RUNS_TO_JUDGE { ASSUMED_SPEED } else { self.best_speed };
        let cpu = job.work / job.threads as f64 + job.moving(job.bytes_if_cpu);
        let gpu = ROUND_TRIP + job.work / speed + job.moving(job.bytes_if_gpu);
        if gpu >= cpu || self.has_given_up() {
            return false;
        }
        if job.is_compiled {
            return true;
        }
        self.forgone += cpu - gpu;
        let repaid = self.forgone >= COMPILING + if job.is_open { 0.0 } else { OPENING };
        if repaid {
            self.forgone = 0.0;
        }
        repaid
    }

    /// Notes how long the device took over a job, not counting the reading back.
    pub fn succeeded(&mut self, job: &Estimate, seconds: f64) {
        self.failures = 0;
        // In a shorter job the round trip would hide the device's speed.
        if job.is_compiled && job.work > ROUND_TRIP * ASSUMED_SPEED {
            self.best_speed = self.best_speed.max(job.work / seconds);
            self.timed_runs = self.timed_runs.saturating_add(1);
        }
    }

    pub fn failed(&mut self) {
        self.failures = self.failures.saturating_add(1);
    }

    fn has_given_up(&self) -> bool {
        self.failures >= MOST_FAILURES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cold(work: f64) -> Estimate {
        let (is_open, is_compiled) = (false, false);
        Estimate { work, threads: 8, bytes_if_gpu: 1e6, bytes_if_cpu: 0.0, is_open, is_compiled }
    }

    #[test]
    fn start_up_is_paid_by_one_huge_job_or_many_large_ones_but_never_by_small_ones() {
        let jobs_before_opening = |job| {
            let mut policy = Policy::default();
            (0..100_000).position(|_| policy.chooses_gpu(&job))
        };
        assert_eq!(jobs_before_opening(cold(20.0)), Some(0));
        assert!(matches!(jobs_before_opening(cold(0.8)), Some(5..20)));
        assert_eq!(jobs_before_opening(cold(1e-3)), None);
        assert_eq!(jobs_before_opening(Estimate { bytes_if_gpu: 4e9, ..cold(0.8) }), None);
    }

    #[test]
    fn a_device_that_proves_slow_or_keeps_failing_is_dropped() {
        let job = Estimate { is_open: true, is_compiled: true, ..cold(1.0) };
        let verdict = |learn: &dyn Fn(&mut Policy)| {
            let mut policy = Policy::default();
            (0..3).for_each(|_| learn(&mut policy));
            policy.chooses_gpu(&job)
        };
        assert!(verdict(&|policy| policy.succeeded(&job, 0.01)));
        assert!(!verdict(&|policy| policy.succeeded(&job, 0.2)));
        assert!(!verdict(&Policy::failed));
    }
}
