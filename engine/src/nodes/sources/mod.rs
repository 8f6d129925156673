//! Nodes that make points or values from their params alone.

mod value;

pub(super) const TYPES: super::Family =
    &[value::ValueConstant::node_type, value::DataInput::node_type];
