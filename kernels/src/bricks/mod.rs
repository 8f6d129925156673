//! Filling boxes with bricks, and finding how bricks hold together.
//!
//! Boxes are snapped to a [`Lattice`], and a sweep finds what they `cover`. Nothing is kept for the
//! empty part of the grid, so the cost does not depend on how far apart the boxes are.
//!
//! [`Connectivity`] needs no more than that. [`Packing`] numbers the covered `sites`, and a `mason`
//! lays them level by level, in a `build` whose last bricks can be taken off again. It takes the
//! `greedy` choice, turns to the `hold` search where that leaves a brick in the air, and ends with
//! the `repair` of pieces that do not reach the ground.

mod build;
mod catalogue;
mod clearance;
mod connectivity;
mod cover;
mod greedy;
mod hold;
mod lattice;
mod mason;
mod output;
mod packing;
mod pieces;
mod repair;
mod sites;

pub use catalogue::Catalogue;
pub use connectivity::Connectivity;
pub use lattice::{CornerColumns, Lattice};
pub use output::{BRICK_ABOVE, BRICK_ID, StudMode};
pub use packing::{Packed, Packing};

/// In place of a site, a brick or a region.
const NONE: u32 = u32::MAX;
