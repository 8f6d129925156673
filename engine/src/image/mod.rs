//! The images that `sampleImage` nodes read: the host's own, or files beside the graph.

#[cfg(feature = "io")]
mod decode;
mod files;
mod pixels;
mod sources;

pub use pixels::Image;
pub(crate) use sources::{Images, Reference};
