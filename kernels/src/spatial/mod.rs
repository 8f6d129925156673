//! Finding what is near.
//!
//! A [`PointIndex`] keeps a cloud in an order in which near points form a few runs of *slots*. The
//! order is that of a sorted grid, or of a tree where the cloud would crowd a grid's cells. Its
//! [`Search`] tests a run sixteen points at a time in f32 and settles close calls in f64, so answers
//! are exact. Where every point searches, a `RowPacket` puts sixteen searches in the lanes instead. A
//! [`Bvh`] is the same tree over any boxes.
//!
//! On these stand [`nearest`], [`Neighbourhood`], [`prune`], [`Spacing`] and `clusters`. A
//! geometry keeps its [`NearestPoints`], which also answers one block of queries at a time.
//!
//! Some inputs defeat the usual search: slanted and curved shapes fill little of their boxes, and a
//! pile of coincident points or a wide radius puts everything in reach. `effort` notices that from
//! the steps taken, and a kernel then turns to a search that costs more to prepare, over an
//! `OrientedBox` for each node of the tree or with repeats left out. It gives the same answers.

mod agenda;
mod bounds;
mod bvh;
mod cells;
mod clusters;
mod crowd;
mod distances;
pub(crate) mod effort;
mod flags;
mod grid;
mod maxima;
mod nearest;
mod nearest_points;
mod neighbours;
mod oriented;
mod packets;
mod piles;
mod points;
mod prune;
mod query_block;
mod row_packet;
mod shortlist;
mod sieve;
mod spacing;
mod stencil;
#[cfg(test)]
pub(crate) mod tests;

pub use bounds::Aabb;
pub(crate) use bvh::AscendingWalk;
pub use bvh::{Bvh, Steps};
pub(crate) use cells::Side;
pub(crate) use clusters::clusters;
pub use crowd::Crowd;
pub use distances::distances;
pub(crate) use grid::{finite_bounds, finite_range};
pub use nearest::{MISS, nearest};
pub use nearest_points::NearestPoints;
pub use neighbours::{Gathered, Neighbourhood};
pub(crate) use oriented::OrientedBox;
pub use points::{PointIndex, Search, coherent_order};
pub use prune::{PruneRule, prune};
pub(crate) use query_block::QueryBlock;
pub(crate) use sieve::signs;
pub use spacing::{PairDistance, Spaced, Spacing};
