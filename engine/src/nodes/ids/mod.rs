//! Nodes that give points ids, and edit them by id.

mod apply_edits;
mod assign;
#[cfg(test)]
mod tests;

pub(super) const TYPES: super::Family =
    &[assign::AssignId::node_type, apply_edits::ApplyEdits::node_type];
