//! How near points are to paths and areas, and ground that is pressed to them.
//!
//! A `source` is read as runs of corners. Those of its shapes that can matter to the `queries` go in
//! an `index`, and `zones` settle at once each block of queries that is clear of them all.
//! `segments` finds the nearest of those, and `rings` tells which hold a point.
//!
//! On these stand [`NearestPaths`], [`Areas`] and [`Press`]. Whatever is left out of an index could
//! not have changed an answer, so a point gets the same bits in any company.
//!
//! A tape asks about one block of points at a time, and so needs an index over the whole source:
//! [`PathIndex`], [`AreaIndex`] or [`PressIndex`]. These are kept with the source, answer in `runs`,
//! and go to a device as a `table`.

mod area_index;
mod areas;
mod index;
mod outlined;
mod path_index;
mod paths;
mod press;
mod queries;
mod rings;
mod runs;
mod segments;
mod source;
mod table;
mod zones;

pub use area_index::AreaIndex;
pub use areas::{Areas, Nesting};
pub use path_index::PathIndex;
pub use paths::NearestPaths;
pub(crate) use press::STUB;
pub use press::{ClosedAs, Press, PressIndex};
pub use queries::Measure;
