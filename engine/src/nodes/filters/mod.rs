//! Nodes that keep some elements and drop the rest.

mod topology;

pub(crate) use topology::PointTopology;

pub(super) const TYPES: super::Family = &[];
