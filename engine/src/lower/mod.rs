//! Lowering fields and per-point nodes to the tape.
//!
//! A [`Cloud`] is one domain of a geometry as tape values; nodes read and write it, and `field`,
//! `function` and `noise` turn an expression into values over it. Lowering runs in every cook and
//! takes microseconds: it is how the tape's uniforms are filled, and it lets a node's refusals be
//! plain code. The [`Runner`] then finds the compiled tape by its structure and runs it.

mod cloud;
mod domains;
mod evaluated;
mod field;
mod frame;
mod function;
mod guard;
mod noise;
mod number;
mod precision;
mod runner;
mod snapshot;
#[cfg(test)]
pub(crate) mod tests;
mod topology;

pub(crate) use cloud::Cloud;
pub(crate) use evaluated::Evaluated;
pub(crate) use frame::Frames;
pub(crate) use number::{Number, Tuple, dot};
pub(crate) use runner::{Reruns, Runner};
pub(crate) use snapshot::Snapshot;
pub(crate) use topology::PointTopology;
