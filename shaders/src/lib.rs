//! Runs `pcg-engine`'s tapes on a GPU, with the bytes that the CPU gives.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! `generate` writes a tape's entry point over the hand-written files in `wgsl/`, and `fence` stops
//! the driver from rewriting its arithmetic. `adapter` finds a device, and `self_test` decides
//! whether to trust it, and what `mend` must stand in for. `dispatch` runs a [`Shader`] for many a
//! [`Task`] at once, a `batch` at a time, on buffers from `pool` and with the tables on the `shelf`.
//! The results stay there as [`Resident`] words until `transfer` reads them back.

mod adapter;
mod batch;
mod census;
mod cost;
mod device;
mod dispatch;
mod error;
mod expression;
mod fence;
mod generate;
mod hard_cases;
mod library;
mod mend;
mod pipelines;
mod pool;
mod resident;
mod self_test;
mod shader;
mod shelf;
mod task;
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;

pub use adapter::{FEATURES, Software, survey};
pub use cost::Cost;
pub use device::{Gpu, Traffic};
pub use error::{Error, Result};
pub use mend::Mended;
pub use resident::Resident;
pub use shader::Shader;
pub use task::{Input, Outcome, Output, Stored, Task};
pub use wgpu;
