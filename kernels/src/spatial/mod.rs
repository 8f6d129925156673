//! Finding what is near.
//!
//! A [`PointIndex`] keeps a cloud in an order in which near points form a few runs of *slots*. The
//! order is that of a sorted grid, or of a tree where the cloud would crowd a grid's cells. Its
//! [`Search`] tests a run sixteen points at a time in f32 and settles close calls in f64, so answers
//! are exact. A [`Bvh`] is the same tree over any boxes.
//!
//! On these stand [`nearest`], [`Neighbourhood`] and [`prune`].

mod bounds;
mod bvh;
mod cells;
mod distances;
mod flags;
mod grid;
mod nearest;
mod neighbours;
mod points;
mod prune;
mod scan;
mod sieve;
mod stencil;
#[cfg(test)]
mod tests;

pub use bounds::Aabb;
pub use bvh::Bvh;
pub use distances::distances;
pub use nearest::{MISS, nearest};
pub use neighbours::{Gathered, Neighbourhood};
pub use points::{PointIndex, Search, coherent_order};
pub use prune::{PruneRule, prune};
