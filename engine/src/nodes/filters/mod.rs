//! Nodes that keep some elements and drop the rest.

pub(super) const TYPES: super::Family = &[];
