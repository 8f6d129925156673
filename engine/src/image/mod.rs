//! The images that `sampleImage` nodes read: the host's own, or files beside the graph.
//!
//! A file is decoded to a [`Raster`]: its samples as stored, and what it declares about them. A
//! [`Band`] reads one channel of that as the values that a node asks for. A patch leaves those
//! samples shared, and lays tiles of its own over them.
//!
//! A set of tiles, or a file too large to decode at once, is a mosaic of blocks, each a raster that
//! is decoded when it is read. A [`Picture`] is either kind, and a [`Probe`] reads one under points.

mod band;
mod content;
#[cfg_attr(not(feature = "light-io"), path = "absent.rs")]
mod decode;
mod decoding;
mod digest;
mod files;
mod format;
mod georeference;
mod lookup;
mod mosaic;
mod patch;
mod picture;
mod pixels;
mod probe;
mod raster;
mod shared;
mod sidecar;
#[cfg(test)]
mod tests;
mod tiles;

pub(crate) use band::{Band, Channel, Reading, Values};
#[cfg(feature = "light-io")]
pub(crate) use decode::decode;
pub(crate) use decoding::{ByteOrder, Decoding, RawFormat, RawSize, TileBorders, TileRows};
pub(crate) use files::ImageFiles;
pub(crate) use georeference::Georeference;
pub(crate) use lookup::PixelLookup;
pub(crate) use picture::Picture;
pub use pixels::Image;
pub(crate) use probe::{Direct, Places, Probe, Sampled};
pub(crate) use raster::Raster;
pub(crate) use sidecar::Sidecar;
