//! Flat outlines with holes: overlays and triangulation.
//!
//! Both begin with an `arrangement`, which welds near corners and splits edges until none cross.
//! A sweep over that gives a `subdivision`, which knows what lies between the edges. From there
//! `pieces` traces the rings of a region, which `canonical` puts in their one form, and `monotone`
//! fills one with triangles. Every decision of side is exact. In a deep pile, `burial` first leaves
//! out rings that others hide.
//!
//! [`Boolean`] and [`Split`] are the overlays of whole geometries, and [`cap_triangles`] fills an
//! outline. [`ground_mesh`], [`Roof`] and [`Lots`] each work on one of the `outlines` at a time, the
//! last two by way of its straight `skeleton`. [`Offset`] and [`Roads`] overlay what paths sweep.

mod arrangement;
mod boolean;
mod burial;
mod canonical;
mod cap;
mod clusters;
mod enclosure;
mod front;
mod ground;
mod holes;
mod keys;
mod loops;
mod lots;
mod meetings;
mod monotone;
mod offset;
mod outlines;
mod overlay;
mod patch;
mod pieces;
mod plan;
mod region;
pub(crate) mod ring;
mod roads;
mod roof;
mod skeleton;
mod split;
mod strokes;
mod subdivision;
mod weld;

pub use boolean::Boolean;
pub use cap::cap_triangles;
pub(crate) use cap::triangulate;
pub(crate) use enclosure::first_outside;
pub use ground::ground_mesh;
pub(crate) use holes::Holes;
pub use loops::Projection;
pub use lots::Lots;
pub use offset::{Join, Offset};
pub use overlay::Operation;
pub(crate) use region::Region;
pub use roads::{RoadSurface, Roads};
pub use roof::Roof;
pub use split::Split;
