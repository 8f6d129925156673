//! Nodes that combine and cut flat outlines.

pub(super) const TYPES: super::Family = &[];
