//! Nodes that cut, place and test the boxes that points carry.
//!
//! Those that give each point one new box lower to the tape, through `edit`, `frame` and `snap`.

mod contact;
mod edit;
mod frame;
mod mesh;
mod offset;
mod params;
mod pivot;
mod place;
mod shell;
mod snap;
mod split;
#[cfg(test)]
mod tests;
mod transform;

pub(super) const TYPES: super::Family = &[
    split::SplitBox::node_type,
    shell::ShellSplit::node_type,
    place::PlaceBox::node_type,
    offset::OffsetBox::node_type,
    transform::TransformBox::node_type,
    pivot::PivotBox::node_type,
    mesh::BoxesToMesh::node_type,
    contact::BoxContact::node_type,
];
