//! Nodes that cut, place and test the boxes that points carry.

mod mesh;
mod params;
mod shell;
mod split;
#[cfg(test)]
mod tests;

pub(super) const TYPES: super::Family =
    &[split::SplitBox::node_type, shell::ShellSplit::node_type, mesh::BoxesToMesh::node_type];
