//! Work that goes on in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use pcg_scheduler::{Cancel, Queue, contain};

use crate::Result;

/// Cells that show a player's edit go first. Then come missing cells, coarse to fine, then stale ones of
/// all levels together, and last the stale ones that finer cells replace. Within each, near cells go
/// first. A rank is never negative, so its bits sort as it does.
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
        let (job, promise) = Self::promised();
        queue.submit(priority, move || {
            if promise.begin() {
                promise.keep(contain(|| work(&promise.cancel)).unwrap_or_else(|it| Err(it.into())));
            }
        });
        job
    }

    /// A job, and the end of it that whoever does the work holds.
    pub fn promised() -> (Self, Promise<T>) {
        let state = State { has_started: AtomicBool::new(false), result: Mutex::new(None) };
        let job = Self { cancel: Cancel::new(), state: Arc::new(state) };
        let promise = Promise { cancel: job.cancel.clone(), state: Arc::clone(&job.state) };
        (job, promise)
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

pub(super) struct Promise<T> {
    pub cancel: Cancel,
    state: Arc<State<T>>,
}

impl<T> Promise<T> {
    /// Takes the job up, unless it has been cancelled.
    pub fn begin(&self) -> bool {
        let is_wanted = !self.cancel.is_cancelled();
        self.state.has_started.store(is_wanted, Ordering::Relaxed);
        is_wanted
    }

    pub fn keep(&self, result: Result<T>) {
        *self.state.result.lock() = Some(result);
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
