//! Ending an engine's work for good.

use pcg_scheduler::Entry;

use super::Engine;
use crate::{Error, ErrorKind, Result};

impl Engine {
    /// Cancels all the work of this engine, its clones and their worlds, and waits for it to stop.
    ///
    /// When it returns, the engine's threads have ended, its queued jobs have been dropped, and no bind,
    /// node or progress callback is running or will run again. A host's own pool goes on, with none of
    /// the engine's jobs left in it. Later cooks, updates, polls and bakes fail with
    /// [`ErrorKind::ShutDown`]. Results stay readable, and so a GPU stays open until they and the engine
    /// are dropped.
    ///
    /// A callback cannot wait for itself, so from one this cancels and returns at once. Call it again
    /// from outside to wait.
    pub fn shut_down(&self) {
        self.pool.shut_down();
        self.release_memory();
    }

    /// Admits work that may call the host. Shutting down waits until the entry is dropped.
    pub(crate) fn enter(&self) -> Result<Entry> {
        let refusal =
            || Error::new(ErrorKind::ShutDown, "the engine has been shut down; build another");
        self.pool.gate().enter().ok_or_else(refusal)
    }
}
