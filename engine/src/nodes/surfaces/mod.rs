//! Nodes that make and sample meshes and volumes.

pub(super) const TYPES: super::Family = &[];
