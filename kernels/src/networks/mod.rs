//! Joining points into edges and cells, and finding where edges cross.

mod crossings;
mod edges;
mod parents;
mod proximity;
mod ranks;
mod vetoes;
mod voronoi;

pub use crossings::{Crossing, CrossingRule, Crossings, Endpoints};
pub use edges::{Edge, degrees, lengths};
pub use parents::Parents;
pub use proximity::{Proximity, connect};
pub use voronoi::Voronoi;
