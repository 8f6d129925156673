//! Nodes that keep some elements and drop the rest.

mod conditions;
mod partition;
mod points;
mod primitives;
mod self_prune;
mod space_evenly;

use crate::lower::PointTopology;

pub(super) const TYPES: super::Family = &[
    points::FilterByDensity::node_type,
    points::FilterByBounds::node_type,
    points::FilterByAttribute::node_type,
    points::FilterByExpression::node_type,
    primitives::FilterPrimitivesByBounds::node_type,
    primitives::FilterPrimitivesByAttribute::node_type,
    partition::PartitionByAttribute::node_type,
    self_prune::SelfPrune::node_type,
    space_evenly::SpaceEvenly::node_type,
];
