//! Lines of sight against clouds of oriented boxes.
//!
//! A tree of padded bounds finds the pairs that might meet, and one exact segment test decides. So
//! the answers are those of testing every pair. Where long slanted shapes make upright bounds
//! overlap far too often, the tree's nodes get oriented ones as well.

mod coverage;
mod occlusion;
mod placed;
mod segments;
mod view;

pub use coverage::{Across, Fans};
pub use occlusion::Blockers;
pub use view::Sightlines;
