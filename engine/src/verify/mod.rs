//! Measuring determinism and seams, by cooking the same thing in different ways.
//!
//! A [`Verifier`] takes a graph or a world and returns its [`Check`]s. `cells` cooks a sample of a
//! world, and `compare` finds where two results part, using the sorted `rows` of each.

mod cells;
mod check;
mod compare;
mod rows;
mod verifier;

pub use check::{Check, CheckKind, Mismatch, Outcome};
pub use verifier::Verifier;
