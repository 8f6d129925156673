//! Nodes that join points into networks and cells, find crossings, and test lines of sight.

mod by_index;
mod connect;
mod coverage;
mod crossings;
mod edges;
mod occlusion;
#[cfg(test)]
mod tests;
mod voronoi;

pub(super) use edges::report_count;

pub(super) const TYPES: super::Family = &[
    connect::ConnectPoints::node_type,
    by_index::ConnectByIndex::node_type,
    voronoi::VoronoiCells::node_type,
    crossings::SegmentCrossings::node_type,
    occlusion::OcclusionCull::node_type,
    coverage::PathCoverage::node_type,
];
