//! The inner loops of `pcg-engine`: everything that touches elements, and nothing about graphs.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! Arithmetic is f64 in the order written, with no fused multiply-add, so that every machine gives
//! the same bytes.

pub mod attributes;
mod exec;
mod fault;
pub mod geometry;
pub mod groups;
pub mod hash;
pub mod isa;
mod limits;
pub mod math;
pub mod memory;
mod meter;
pub mod networks;
pub mod noise;
pub mod paths;
pub mod raster;
pub mod rotation;
pub mod sight;
mod sort;
pub mod spatial;
pub mod stamp;
pub mod surfaces;
pub mod tape;

pub use exec::{Exec, MORSEL, split_by};
pub use fault::{Fault, Result, choices};
pub use limits::Limits;
