//! Nodes that make, measure and sample polylines.

mod arc_tile;
mod clip;
mod columns;
mod folds;
mod frames;
mod offset;
mod point_at;
mod points_to_path;
mod resample;
mod road;
mod run_fit;
mod scatter;
mod segments;
mod shift;
mod smooth;
mod spline_sample;
#[cfg(test)]
mod tests;
mod transfer;

pub(super) use columns::require_distinct;

pub(super) const TYPES: super::Family = &[
    points_to_path::PointsToPath::node_type,
    resample::PathResample::node_type,
    segments::PathSegments::node_type,
    point_at::PathPointAt::node_type,
    folds::PathScan::node_type,
    folds::PathRuns::node_type,
    shift::PathShift::node_type,
    frames::WriteTangents::node_type,
    frames::WriteCurveFrame::node_type,
    spline_sample::SplineSample::node_type,
    scatter::PointScatterOnPath::node_type,
    transfer::TransferAlongPath::node_type,
    run_fit::RunFit::node_type,
    arc_tile::ArcTile::node_type,
    clip::PathClip::node_type,
    smooth::PathSmooth::node_type,
    offset::PathOffset::node_type,
    road::RoadSurface::node_type,
];
