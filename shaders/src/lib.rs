//! Runs `pcg-engine`'s tapes on a GPU, with the bytes that the CPU gives.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! `generate` writes a tape's entry point over the hand-written files in `wgsl/`, and `fence` stops
//! the driver from rewriting its arithmetic. `adapter` finds a device, and `self_test` decides
//! whether to trust it, and what `mend` must stand in for. `dispatch` splits a run into chunks that fit the device, on buffers from
//! `pool`. The results stay there as [`Resident`] words until `transfer` reads them back.

mod adapter;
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
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;

pub use adapter::{FEATURES, Software, survey};
pub use cost::Cost;
pub use device::{Gpu, Traffic};
pub use dispatch::{Input, Outcome, Output, Stored};
pub use error::{Error, Result};
pub use generate::Shader;
pub use mend::Mended;
pub use resident::Resident;
pub use wgpu;
