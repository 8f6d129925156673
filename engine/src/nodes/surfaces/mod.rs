//! Nodes that make and sample meshes and volumes.

mod bridge;
mod contour;
mod extrude;
mod primitive;
mod sample;
mod smooth;
mod sweep;
mod terrain;
#[cfg(test)]
mod tests;
mod volume;

pub(super) const TYPES: super::Family = &[
    primitive::MeshPrimitive::node_type,
    terrain::TerrainTile::node_type,
    sample::SurfaceSample::node_type,
    volume::VolumeSample::node_type,
    sweep::SweepProfile::node_type,
    extrude::ExtrudePolygon::node_type,
    contour::MeshFromField::node_type,
    bridge::BridgePaths::node_type,
    smooth::SmoothNormals::node_type,
];
