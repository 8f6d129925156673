//! Cutting polylines where a field changes sign.
//!
//! [`Crossings`] finds the segments with one end kept, and searches each for its cut. [`Runs`] lists
//! the stretches between them and makes their points.

mod crossings;
mod runs;

pub use crossings::Crossings;
pub use runs::Runs;
