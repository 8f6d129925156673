//! JavaScript's `Math`, with the same bits on every machine.
//!
//! The transcendentals are fdlibm's algorithms as V8 runs them, with each branch turned into a
//! select. So one definition serves a single number here and vector lanes in [`block`], and a
//! shader can repeat it operation for operation.

// fdlibm's constants are kept digit for digit, so that they can be checked against it.
#![allow(clippy::excessive_precision)]

pub mod block;
mod elementary;
mod exponential;
mod float;
mod inverse_trig;
mod logarithm;
mod power;
pub mod rounded;
#[cfg(test)]
mod tests;
mod trig;

pub use elementary::{hypot, max, max32, min, min32, round};
pub use exponential::exp;
pub use inverse_trig::{acos, asin, atan, atan2};
pub use logarithm::{log, log2};
pub use power::{exp2, field_pow, pow};
pub use trig::{REDUCTION_LIMIT, cos, sin, sin_cos, tan};
