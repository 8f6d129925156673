//! Wavefront OBJ, and the MTL files that hold its materials.
//!
//! The OBJ crates read `l` records as faces or cut them into segments, renumber or drop points, and
//! leave a texture's options in its name. All three matter here, and the records are simple.

mod mesh;
mod model;
mod mtl;
mod records;
mod write;

pub(super) use mesh::read_geometry;
pub(super) use model::read_model;
pub(super) use write::write;
