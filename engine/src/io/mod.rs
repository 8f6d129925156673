//! Real files in and out. This module needs the cargo feature `io`.
//!
//! [`Graph::bind_file`](crate::Graph::bind_file) brings a mesh or a table of points into a graph.
//! An [`Exporter`] writes what a cook returned in any [`Format`], always as the same bytes. A
//! [`Model`] is something to draw: the triangles behind an asset id, or those of a geometry.
//!
//! Inside the engine, uv (0, 0) is an image's bottom left corner and colours are linear. Each reader
//! and writer converts. `docs/files.md` says how each format is laid out.

mod duplicates;
mod exporter;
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
mod part_arrays;
mod placing;
mod pose;
mod surface;
mod survey_mesh;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod usda;

pub(crate) use duplicates::duplicate_ids;
pub use exporter::Exporter;
pub use format::Format;
use import::read_geometry;
pub use importer::Importer;
pub use model::{Mode, Model, Part};
pub(crate) use normals::tile_normals;
pub use table::Table;
