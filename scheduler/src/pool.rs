//! The threads.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Waiting workers steal jobs onto their own stacks, and loops nest. The pages are only reserved.
const STACK_BYTES: usize = 64 << 20;

/// A rayon pool whose threads start when work first needs them.
#[derive(Debug)]
pub struct Pool {
    threads: usize,
    started: OnceLock<Option<Arc<ThreadPool>>>,
}

impl Pool {
    /// A pool of this many threads.
    pub fn new(threads: NonZeroUsize) -> Self {
        Self { threads: threads.get(), started: OnceLock::new() }
    }

    /// Shares a pool that the host owns.
    pub fn shared(pool: Arc<ThreadPool>) -> Self {
        Self { threads: pool.current_num_threads(), started: OnceLock::from(Some(pool)) }
    }

    /// How many threads work may use.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether any thread has been started.
    pub fn is_started(&self) -> bool {
        self.started.get().is_some()
    }

    /// The running pool. `None` if the system gives no threads, and then work runs on its caller.
    pub(crate) fn start(&self) -> Option<&ThreadPool> {
        let build = || {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            let builder = builder.stack_size(STACK_BYTES).thread_name(|i| format!("pcg-{i}"));
            builder.build().ok().map(Arc::new)
        };
        self.started.get_or_init(build).as_deref()
    }
}

impl Default for Pool {
    /// One thread for each core.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}
