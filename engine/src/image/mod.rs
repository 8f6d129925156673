//! The images that `sampleImage` nodes read: the host's own, or files beside the graph.
//!
//! A file is decoded to a [`Raster`]: its samples as stored, and what it declares about them. A
//! [`Band`] reads one channel of that as the values that a node asks for. A patch leaves those
//! samples shared, and lays tiles of its own over them.

mod band;
#[cfg(feature = "io")]
mod decode;
mod decoding;
mod digest;
mod files;
mod format;
mod patch;
mod pixels;
mod raster;
mod sidecar;
#[cfg(test)]
mod tests;
mod tiles;

pub(crate) use band::{Band, Channel, Reading, Values};
#[cfg(feature = "io")]
pub(crate) use decode::decode;
pub(crate) use decoding::{ByteOrder, Decoding, RawFormat, RawSize};
pub(crate) use files::ImageFiles;
pub use pixels::Image;
pub(crate) use raster::Raster;
pub(crate) use sidecar::Sidecar;
