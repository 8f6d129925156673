//! Measuring determinism and seams, by cooking the same thing in different ways.
//!
//! A [`Verifier`] takes a graph or a world and returns its [`Check`]s. `sample` chooses a world's
//! cells, `seams` cooks blocks of them as one, and `compare` finds where two results part,
//! using the sorted `rows` of each. `detail` compares levels of detail along their borders, and `reach`
//! compares parts of inputs with the whole.

mod check;
mod compare;
mod detail;
mod reach;
mod rows;
mod sample;
mod seams;
mod verifier;

pub use check::{Check, CheckKind, Mismatch, Outcome};
pub use verifier::Verifier;
