//! Runs work on one rayon pool so that the result never depends on the threads.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! - [`Pool`] is the threads, started on first use.
//! - [`Workers`] is what a job holds: it splits loops into morsels and sees cancellation.
//! - [`JobGraph`] runs dependent jobs, best first, and reports the earliest failure.
//! - [`Queue`] runs detached jobs by priority, for callers that must not wait.
//! - [`Gate`] counts a pool's work, so that shutting down can wait for it.
//! - [`FloatMode`] sets the floating-point mode around every job and morsel, on whichever thread.
//! - [`deeper`] keeps a bounded recursion from overflowing the stack.
//!
//! A job never blocks, and never holds a lock or a once-cell across parallel work: a waiting worker
//! steals other jobs and would re-enter it. Everything finishes on one thread.

mod cancel;
mod float_mode;
mod gate;
mod graph;
mod panic;
mod pool;
mod queue;
mod stack;
mod workers;

pub use cancel::{Cancel, Cancelled};
pub use float_mode::FloatMode;
pub use gate::{Entry, Gate, Inside};
pub use graph::{Failure, Job, JobGraph, Start};
pub use panic::{Panic, contain};
pub use pool::Pool;
pub use queue::Queue;
pub use stack::{cooking_thread, deeper};
pub use workers::Workers;
