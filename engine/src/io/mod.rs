//! Real files in and out. This module needs the cargo feature `io`.
//!
//! [`Graph::bind_file`](crate::Graph::bind_file) brings a mesh or a table of points into a graph.
//! An [`Exporter`] writes what a cook returned in any [`Format`], always as the same bytes. A
//! [`Model`] is something to draw: the triangles behind an asset id, or those of a geometry.
//!
//! Inside the engine, uv (0, 0) is an image's bottom left corner and colours are linear. Each reader
//! and writer converts. `docs/files.md` says how each format is laid out.

mod axes;
mod duplicates;
mod exporter;
mod extent;
mod flatten;
mod format;
mod glb;
mod gltf;
mod import;
mod importer;
mod interleave;
mod lines;
mod losses;
mod materials;
mod model;
mod model_folder;
mod names;
mod normals;
mod obj;
mod part;
mod part_arrays;
mod pieces;
mod placing;
mod pose;
mod prototype;
mod raster;
mod scene_group;
mod shared_files;
mod surface;
mod survey_mesh;
mod table;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod tscn;
pub(crate) mod usda;

pub use axes::Axes;
pub(crate) use duplicates::duplicate_ids;
pub use exporter::Exporter;
pub(crate) use exporter::{batches, has_attribute};
pub use format::Format;
use import::read_geometry;
pub use importer::Importer;
pub use model::Model;
pub(crate) use normals::tile_normals;
pub use part::{Mode, Part};
pub(crate) use placing::FAR;
pub use prototype::Models;
pub(crate) use raster::range_around;
pub use raster::{Pixels, Raster};
pub(crate) use scene_group::SceneGroup;
pub(crate) use shared_files::{SharedFile, SharedFiles};
pub use table::Table;
