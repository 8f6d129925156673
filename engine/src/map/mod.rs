//! Map coordinates: the reference systems that files state, and where a [`MapOrigin`] puts their
//! places in the world.
//!
//! A [`Crs`] is read from a code, a PROJ string, WKT, PROJJSON or GeoTIFF keys. A [`Placement`] takes
//! one file's coordinates to the world, and projects them if they are degrees. Each placed file leaves
//! a [`MapInput`], by which those of a graph or a world are checked against each other.
//!
//! The projections are written here, on `pcg_kernels::math` alone. The crates that offer them call the
//! standard library's sine and logarithm, whose last bits vary by platform.

mod crs;
mod datum;
mod description;
mod geo_keys;
#[cfg(feature = "light-io")]
mod geo_tags;
mod inputs;
mod origin;
mod placement;
mod proj_string;
mod projection;
mod projjson;
mod site;
#[cfg(test)]
mod tests;
mod wkt;

pub(crate) use crs::Crs;
#[cfg(feature = "light-io")]
pub(crate) use crs::{FOOT, US_FOOT};
#[cfg(feature = "light-io")]
pub(crate) use geo_tags::GeoTags;
pub(crate) use inputs::MapInput;
pub use origin::MapOrigin;
pub(crate) use placement::Placement;
pub(crate) use site::Site;
