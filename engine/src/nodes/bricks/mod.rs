//! Nodes that fill boxes with bricks, and find how those hold together.

pub(super) const TYPES: super::Family = &[];
