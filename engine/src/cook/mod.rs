//! Running plans.
//!
//! An [`Engine`] owns the threads and limits, and cooks a graph once. A [`Session`] cooks one graph
//! again and again, with a `memo` of each node's last result. Both hand a plan to `run`, which gives
//! its jobs to the scheduler: `pipeline` for per-point chains, `for_each` and `repeat_until` for
//! loops. `tally` turns finished steps into reports on the authored nodes.

mod cooked;
mod engine;
mod for_each;
mod memo;
mod options;
mod pipeline;
mod repeat_until;
mod run;
mod session;
mod tally;
#[cfg(test)]
mod tests;

pub use cooked::Cooked;
pub use engine::{Engine, EngineBuilder};
pub use options::CookOptions;
pub(crate) use run::{Pass, Retained, Run};
pub use session::Session;
pub use tally::NodeReport;
