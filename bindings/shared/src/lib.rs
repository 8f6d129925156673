//! What the C, Python and web bindings share, all of it over the engine's public API.
//!
//! This crate is internal and has no stable API. The keys in [`report`] reach users, though, and stay.
//!
//! - [`Pack`] holds files in memory.
//! - [`report`] puts errors, warnings, graphs and worlds as JSON, which every host can read.
//! - [`columns`] reads attributes whose type is known only at run time.
//! - [`arguments`] makes the engine's values of a host's plain ones.

pub mod arguments;
mod cells;
pub mod columns;
mod pack;
pub mod report;

pub use cells::cells_to_draw;
pub use pack::Pack;
