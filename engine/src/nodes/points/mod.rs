//! Nodes that move, copy, merge and spawn points.

mod copy_to_points;
mod directions;
mod merge;
mod merge_primitives;
mod pose;
mod repeat;
mod spawn;
mod transform;

pub(super) const TYPES: super::Family = &[
    transform::TransformPoints::node_type,
    transform::JitterPoints::node_type,
    transform::ProjectToPlane::node_type,
    pose::OrientAlongVector::node_type,
    pose::SetBounds::node_type,
    spawn::SpawnInstances::node_type,
    copy_to_points::CopyToPoints::node_type,
    repeat::RepeatPoints::node_type,
    merge::MergePoints::node_type,
    merge_primitives::MergePrimitives::node_type,
];
