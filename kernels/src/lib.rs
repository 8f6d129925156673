//! The inner loops of `pcg-engine`: everything that touches elements, and nothing about graphs.
//!
//! This crate is internal to `pcg-engine` and has no stable API.
//!
//! Arithmetic is f64 in the order written, with no fused multiply-add, so that every machine gives
//! the same bytes.
//!
//! From the bottom up:
//!
//! - Every kernel takes an [`Exec`]: threads, an instruction set from [`isa`], [`Limits`], and the
//!   [`Budget`] that its [`memory`] is charged to. A `meter` counts work that shows only as it runs,
//!   and a [`Fault`] says why there is no result.
//! - [`hash`], [`math`], [`rotation`] and [`noise`] are the exact arithmetic.
//! - [`geometry`] is the storage: planes, columns and topology. [`groups`] sorts its elements by key.
//! - [`tape`] compiles and runs per-element work over that storage.
//! - [`spatial`] has the indices and searches, [`crop`] cuts out parts, and [`raster`] samples images.
//! - [`attributes`], [`boxes`], [`bricks`], [`edits`], [`grammar`], [`networks`], [`paths`],
//!   [`polygons`], [`proximity`], [`sight`], [`stamp`] and [`surfaces`] are the algorithms of the node families.

pub mod attributes;
pub mod boxes;
pub mod bricks;
mod budget;
pub mod crop;
pub mod edits;
mod exec;
mod fault;
pub mod geometry;
pub mod grammar;
pub mod groups;
pub mod hash;
pub mod isa;
mod limits;
mod machine;
pub mod math;
pub mod memory;
mod meter;
pub mod networks;
pub mod noise;
pub mod paths;
pub mod polygons;
pub mod proximity;
pub mod raster;
pub mod rotation;
pub mod sight;
mod sort;
pub mod spatial;
pub mod stamp;
pub mod surfaces;
pub mod tape;

pub use budget::{Budget, Charge};
pub use exec::{Exec, MORSEL, split_by};
pub use fault::{Fault, Result, choices};
pub use limits::Limits;
