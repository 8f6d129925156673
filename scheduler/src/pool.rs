//! The threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::{FloatMode, Gate, cooking_thread};

/// A rayon pool whose threads start when work first needs them.
#[derive(Debug)]
pub struct Pool {
    threads: usize,
    started: OnceLock<Weak<ThreadPool>>,
    /// What keeps the threads alive between loops, until it is shut down.
    owner: Mutex<Option<Arc<ThreadPool>>>,
    /// Those that it started.
    handles: Mutex<Vec<JoinHandle<()>>>,
    gate: Arc<Gate>,
    /// Whether the threads are its own, and have not yet been made to defer.
    may_defer: AtomicBool,
}

impl Pool {
    /// A pool of this many threads.
    pub fn new(threads: NonZeroUsize) -> Self {
        Self {
            threads: threads.get(),
            started: OnceLock::new(),
            owner: Mutex::default(),
            handles: Mutex::default(),
            gate: Arc::default(),
            may_defer: true.into(),
        }
    }

    /// Shares a pool that the host owns.
    pub fn shared(pool: Arc<ThreadPool>) -> Self {
        Self {
            threads: pool.current_num_threads(),
            started: OnceLock::from(Arc::downgrade(&pool)),
            owner: Mutex::new(Some(pool)),
            may_defer: false.into(),
            ..Self::new(NonZeroUsize::MIN)
        }
    }

    /// A pool that keeps loops on their callers, and whose work is shut down with this one's.
    pub fn on_calling_threads(&self) -> Self {
        Self { gate: Arc::clone(&self.gate), ..Self::new(NonZeroUsize::MIN) }
    }

    /// What admits its work.
    pub fn gate(&self) -> &Arc<Gate> {
        &self.gate
    }

    /// Cancels all its work and admits no more. Unless the caller is part of that work, it waits for
    /// the work and for the threads that it started to end.
    pub fn shut_down(&self) {
        self.gate.close();
        // Either a start that is under way finishes, or none will ever begin.
        self.started.get_or_init(Weak::new);
        let owner = self.owner.lock().take();
        drop(owner);
        if !self.gate.is_inside() {
            self.gate.wait();
            // The lock is held meanwhile, so that a second caller waits too.
            self.handles.lock().drain(..).for_each(|handle| _ = handle.join());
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
    pub(crate) fn start(&self) -> Option<Arc<ThreadPool>> {
        let build = || {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            // A new thread inherits the mode of the one that starts it.
            let _mode = FloatMode::standard();
            let pool = builder.spawn_handler(|worker| self.spawn(worker)).build().ok();
            let owner = &mut *self.owner.lock();
            pool.map_or_else(Weak::new, |pool| Arc::downgrade(owner.insert(Arc::new(pool))))
        };
        self.started.get_or_init(build).upgrade()
    }

    fn spawn(&self, worker: ThreadBuilder) -> std::io::Result<()> {
        let gate = Arc::clone(&self.gate);
        self.run_apart(&format!("pcg-{}", worker.index()), move || {
            let _inside = gate.inside();
            worker.run();
        })
    }

    /// Runs `work` on a thread of its own, which [`shut_down`](Self::shut_down) waits for.
    pub fn run_apart(
        &self,
        name: &str,
        work: impl FnOnce() + Send + 'static,
    ) -> std::io::Result<()> {
        let handle = cooking_thread(name).spawn(work)?;
        let mut handles = self.handles.lock();
        handles.extract_if(.., |it| it.is_finished()).for_each(|ended| _ = ended.join());
        handles.push(handle);
        Ok(())
    }

    /// [`start`](Self::start) for a caller that goes on working. From then on the pool's own threads
    /// defer to whoever wakes them, which a caller that waits would only lose by.
    pub(crate) fn start_in_background(&self) -> Option<Arc<ThreadPool>> {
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
