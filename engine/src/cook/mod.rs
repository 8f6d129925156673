//! Running plans.
//!
//! An [`Engine`] owns the threads and limits, and cooks a graph once. A [`Session`] cooks one graph
//! again and again, with a `memo` of each node's last result. Both hand a plan to `run`, which gives
//! each `job` to the scheduler: `pipeline` for per-point chains, and `for_each`, `repeat_until` and
//! `apply_rules` for loops, and `with_normals`. `reports` turns finished steps into reports on the
//! authored nodes, `assets` gives batches their meshes, `native` stores results as bytes, and `gpu`
//! is what that feature adds to an engine.

mod apply_rules;
mod assets;
mod cooked;
mod engine;
mod footprint;
mod for_each;
#[cfg(feature = "gpu")]
mod gpu;
mod iteration_keys;
mod job;
mod memo;
pub(crate) mod native;
mod options;
mod pipeline;
mod relative;
mod removal;
mod repeat_until;
mod reports;
mod run;
mod session;
mod shutdown;
mod space;
pub(crate) mod stale_normals;
#[cfg(test)]
pub(crate) mod tests;
mod with_normals;

pub use cooked::Cooked;
pub use engine::{Engine, EngineBuilder};
pub(crate) use footprint::Footprint;
pub use options::CookOptions;
pub use reports::NodeReport;
pub(crate) use run::{Pass, Retained, Run};
pub use session::Session;
pub(crate) use space::coarse_offsets;
