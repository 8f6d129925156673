//! Geometry as columns of shared, immutable planes.
//!
//! A [`Geometry`] is four sets of [`Attributes`] and a [`Topology`]. Each attribute is a [`Column`]
//! of one [`Plane`] per component, dense or one repeated value. Copying a geometry copies only
//! references, so a node shares every plane that it does not write. [`Numbers`] and [`Vectors`]
//! read any numeric column as f64.

mod attributes;
mod column;
mod derived;
mod footprint;
mod frame;
pub mod identity;
pub mod ids;
mod join;
mod key;
mod links;
mod marks;
mod merge;
mod numbers;
mod partition;
mod plane;
mod relocate;
mod shape;
mod staleness;
mod strings;
mod subset;
mod topology;
mod whole;

pub use attributes::{Attributes, STANDARD_NAMES};
pub use column::Column;
pub use derived::Derived;
pub use footprint::Census;
pub use frame::Frame;
pub(crate) use key::Key;
pub use links::HOLE_OF;
pub use marks::Marks;
pub use numbers::{Numbers, Vectors};
pub use plane::{Plane, Remote, Word, Words};
pub use shape::{Domain, Shape, Type};
pub use staleness::{Misfit, Moves, NORMAL};
pub use strings::{EntryMap, Strings};
pub use topology::{POLY, POLYLINE, PRIMTYPE, Topology};
pub use whole::Geometry;
