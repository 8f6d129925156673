//! Nodes that join points into networks and cells, and test lines of sight.

pub(super) const TYPES: super::Family = &[];
