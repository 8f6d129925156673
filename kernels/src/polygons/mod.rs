//! Flat outlines with holes: overlays and triangulation.

mod cap;
mod ring;

pub use cap::cap_triangles;
