//! Compiling a graph into jobs.
//!
//! `flatten` lists the nodes that the wanted outputs need, in visit order and with subgraph bodies
//! inlined, as [`Step`]s. `fuse` groups chains of per-point steps into pipelines. The [`Plan`] is
//! immutable and holds no results, so any number of threads can cook from it at once, and
//! [`Plan::rebind`] gives it other params without compiling again. `box_mistakes`,
//! `primitive_mistakes` and `warnings` read a plan for what is probably not meant.

mod box_mistakes;
mod compiled;
mod explain;
mod flatten;
mod fuse;
mod primitive_mistakes;
mod short_reach;
mod step;
mod warnings;

pub(crate) use compiled::{Plan, Request};
pub use explain::{Explanation, PlannedJob};
pub(crate) use step::{Action, Loop, Step, Task, Wire};
