//! Work that goes on in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use pcg_scheduler::{Cancel, Queue, contain};

use crate::Result;

/// Cells that show a player's edit go first, then coarse levels, and then near cells. A rank is never
/// negative, so its bits sort as it does.
pub(super) type Priority = (bool, usize, u64);

/// A job whose result can be picked up later. Dropping it cancels the job and discards the result.
pub(super) struct BackgroundJob<T> {
    cancel: Cancel,
    state: Arc<State<T>>,
}

struct State<T> {
    has_started: AtomicBool,
    result: Mutex<Option<Result<T>>>,
}

impl<T: Send + 'static> BackgroundJob<T> {
    pub fn start(
        queue: &mut Queue<Priority>,
        priority: Priority,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Self {
        let state = State { has_started: AtomicBool::new(false), result: Mutex::new(None) };
        let job = Self { cancel: Cancel::new(), state: Arc::new(state) };
        let (cancel, state) = (job.cancel.clone(), Arc::clone(&job.state));
        queue.submit(priority, move || {
            if !cancel.is_cancelled() {
                state.has_started.store(true, Ordering::Relaxed);
                let outcome = contain(|| work(&cancel)).unwrap_or_else(|panic| Err(panic.into()));
                *state.result.lock() = Some(outcome);
            }
        });
        job
    }

    /// Whether a thread has taken it up, so that dropping it would lose work.
    pub fn has_started(&self) -> bool {
        self.state.has_started.load(Ordering::Relaxed)
    }

    /// The result, once. An error waits until one `may_fail`.
    pub fn take_result(&mut self, may_fail: bool) -> Option<Result<T>> {
        self.state.result.try_lock()?.take_if(|it| it.is_ok() || may_fail)
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
