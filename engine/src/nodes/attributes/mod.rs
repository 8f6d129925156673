//! Nodes that write, remove and transfer attributes.

mod columns;
mod nearest_point;
mod neighbourhood;
mod promote;
mod quota;
mod reduce;
mod remap;
mod sample_image;
mod set;
#[cfg(test)]
mod tests;
mod transfer;
mod transfer_by_index;

pub(super) const TYPES: super::Family = &[
    set::SetAttribute::node_type,
    set::RemoveAttribute::node_type,
    reduce::AttributeReduce::node_type,
    remap::AttributeRemap::node_type,
    promote::PromoteAttribute::node_type,
    transfer::TransferAttribute::node_type,
    transfer_by_index::TransferByIndex::node_type,
    nearest_point::SampleNearestPoint::node_type,
    neighbourhood::PointNeighborhood::node_type,
    sample_image::SampleImage::node_type,
    quota::QuotaRebalance::node_type,
];
