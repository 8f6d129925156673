//! The images that `sampleImage` nodes read: the host's own, or files beside the graph.

mod files;
mod pixels;
mod sources;

pub use pixels::Image;
#[cfg(feature = "io")]
pub(crate) use pixels::raster;
pub(crate) use sources::{Images, Reference};
