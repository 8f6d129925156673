//! Flat outlines with holes: overlays and triangulation.
//!
//! Both begin with an `arrangement`, which welds near corners and splits edges until none cross.
//! A sweep over that gives a `subdivision`, which knows what lies between the edges. From there
//! `pieces` traces the rings of a region, which `canonical` puts in their one form, and `monotone`
//! fills one with triangles. Every decision of side is exact. In a deep pile, `burial` first leaves
//! out rings that others hide.
//!
//! [`Boolean`] and [`Split`] are the overlays of whole geometries, and [`cap_triangles`] fills an
//! outline. [`Offset`] and [`Roads`] overlay what paths sweep.

mod arrangement;
mod boolean;
mod burial;
mod canonical;
mod cap;
mod clusters;
mod enclosure;
mod front;
mod holes;
mod keys;
mod loops;
mod meetings;
mod monotone;
mod offset;
mod overlay;
mod pieces;
mod plan;
pub(crate) mod ring;
mod roads;
mod split;
mod strokes;
mod subdivision;
mod weld;

pub use boolean::Boolean;
pub use cap::cap_triangles;
pub(crate) use cap::triangulate;
pub(crate) use enclosure::first_outside;
pub(crate) use holes::Holes;
pub use loops::Projection;
pub use offset::{Join, Offset};
pub use overlay::Operation;
pub use roads::{RoadSurface, Roads};
pub use split::Split;
