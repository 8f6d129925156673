//! Nodes that make, measure and sample polylines.

pub(super) const TYPES: super::Family = &[];
