//! Wavefront OBJ.

mod write;

pub(super) use write::write;
