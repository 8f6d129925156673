//! Work that goes on in the background.

use std::sync::Arc;

use parking_lot::Mutex;
use pcg_scheduler::{Cancel, Queue, contain};

use crate::{Error, Result};

/// Coarse levels go first, and then near cells. A rank is never negative, so its bits sort as it does.
pub(super) type Priority = (usize, u64);

/// A job whose result can be picked up later. Dropping it cancels the job and discards the result.
pub(super) struct BackgroundJob<T> {
    cancel: Cancel,
    result: Arc<Mutex<Option<Result<T>>>>,
    failed: bool,
}

impl<T: Send + 'static> BackgroundJob<T> {
    pub fn start(
        queue: &mut Queue<Priority>,
        priority: Priority,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Self {
        let job = Self { cancel: Cancel::new(), result: Arc::default(), failed: false };
        let (cancel, result) = (job.cancel.clone(), Arc::clone(&job.result));
        queue.submit(priority, move || {
            if !cancel.is_cancelled() {
                let outcome = contain(|| work(&cancel)).unwrap_or_else(|panic| Err(panic.into()));
                *result.lock() = Some(outcome);
            }
        });
        job
    }

    /// The result, once, if the job has succeeded. Its error goes to `failure` when that is free, so
    /// that each is reported exactly once.
    pub fn take_result(&mut self, failure: &mut Option<Error>) -> Option<T> {
        let result = self.result.try_lock()?.take_if(|it| it.is_ok() || failure.is_none())?;
        self.failed = result.is_err();
        result.map_err(|error| *failure = Some(error)).ok()
    }

    /// Whether its error has been reported. It is kept so that the job is not tried every frame.
    pub fn has_failed(&self) -> bool {
        self.failed
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
