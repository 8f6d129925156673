//! Nodes that move, copy, merge and spawn points.

mod merge;

pub(super) const TYPES: super::Family = &[merge::MergePoints::node_type];
