//! Nodes that write, remove and transfer attributes.

pub(super) const TYPES: super::Family = &[];
