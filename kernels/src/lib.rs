//! The inner loops of `pcg-engine`: everything that touches elements, and nothing about graphs.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! Arithmetic is f64 in the order written, with no fused multiply-add, so that every machine gives
//! the same bytes.

pub mod hash;
pub mod isa;
pub mod math;
pub mod noise;
