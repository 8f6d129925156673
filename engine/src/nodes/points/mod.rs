//! Nodes that move, copy, merge and spawn points.

mod copy_to_points;
mod merge;
mod merge_primitives;

pub(super) const TYPES: super::Family = &[
    copy_to_points::CopyToPoints::node_type,
    merge::MergePoints::node_type,
    merge_primitives::MergePrimitives::node_type,
];
