//! Nodes that cut, place and test the boxes that points carry.

pub(super) const TYPES: super::Family = &[];
