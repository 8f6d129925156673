//! The threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::FloatMode;

/// Waiting workers steal jobs onto their own stacks, and loops nest. The pages are only reserved.
const STACK_BYTES: usize = 64 << 20;

/// A rayon pool whose threads start when work first needs them.
#[derive(Debug)]
pub struct Pool {
    threads: usize,
    started: OnceLock<Option<Arc<ThreadPool>>>,
    /// Whether the threads are its own, and have not yet been made to defer.
    may_defer: AtomicBool,
}

impl Pool {
    /// A pool of this many threads.
    pub fn new(threads: NonZeroUsize) -> Self {
        Self { threads: threads.get(), started: OnceLock::new(), may_defer: true.into() }
    }

    /// Shares a pool that the host owns.
    pub fn shared(pool: Arc<ThreadPool>) -> Self {
        Self {
            threads: pool.current_num_threads(),
            started: OnceLock::from(Some(pool)),
            may_defer: false.into(),
        }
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
            // A new thread inherits the mode of the one that starts it.
            let _mode = FloatMode::standard();
            builder.build().ok().map(Arc::new)
        };
        self.started.get_or_init(build).as_deref()
    }

    /// [`start`](Self::start) for a caller that goes on working. From then on the pool's own threads
    /// defer to whoever wakes them, which a caller that waits would only lose by.
    pub(crate) fn start_in_background(&self) -> Option<&ThreadPool> {
        let pool = self.start()?;
        if self.may_defer.swap(false, Ordering::Relaxed) {
            #[cfg(target_os = "linux")]
            pool.spawn_broadcast(|_| wait_for_a_free_core());
        }
        Some(pool)
    }
}

/// Stops this thread from taking the core of the thread that wakes it, which would stall a frame
/// loop for milliseconds. Its share of the processor stays the same.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn wait_for_a_free_core() {
    // SAFETY: `sched_param` is plain integers, and the calls only read it and change the policy of
    // the calling thread. If they are refused, the thread goes on as it was.
    unsafe {
        if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
            libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        }
    }
}

impl Default for Pool {
    /// One thread for each core.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}
