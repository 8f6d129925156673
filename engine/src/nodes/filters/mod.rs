//! Nodes that keep some elements and drop the rest.

mod partition;
mod self_prune;
mod topology;

pub(crate) use topology::PointTopology;

pub(super) const TYPES: super::Family =
    &[partition::PartitionByAttribute::node_type, self_prune::SelfPrune::node_type];
