//! Polylines: listing, measuring, walking and sampling them.
//!
//! [`Polylines`] lists a geometry's polylines and an [`ArcTable`] measures them, giving a [`Curve`]
//! for each. [`Blocks`] numbers any ragged output, so that morsels can cut across polylines as well
//! as between them. [`Visits`] takes values made along the walks back to the points. The public
//! modules build the path nodes' algorithms from those.

mod arc;
mod blend;
mod blocks;
mod carry;
pub mod clip;
mod corner_stations;
mod corners;
pub mod fit;
pub mod fold;
mod frames;
pub mod lookup;
mod polylines;
pub mod pose;
mod queries;
pub mod sample;
pub mod shift;
mod smooth;
mod stations;
pub mod thread;
mod visits;

pub use arc::{ArcTable, Curve, Place, Segment};
pub use blend::Blend;
pub use blocks::{Blocks, settle};
pub use carry::{carry, carry_by};
pub use corner_stations::CornerStations;
pub use corners::Corners;
pub(crate) use frames::Frame;
pub use frames::{Frames, tangents};
pub use polylines::{Polyline, Polylines};
pub use smooth::Smoothed;
pub use stations::{Remainder, Stations};
pub use visits::{Route, Visits};
