//! Nodes that fill boxes with bricks, and find how those hold together.

mod connectivity;
mod pack;
#[cfg(test)]
mod tests;

use pcg_kernels::geometry::{Column, Plane, Type};

use super::Pin;

pub(super) const TYPES: super::Family =
    &[pack::PackBricks::node_type, connectivity::BrickConnectivity::node_type];

const OUTPUTS: [Pin; 2] = [Pin::OUT, Pin::geometry("studs")];

/// A detail attribute of some counts.
fn counts<const N: usize>(name: &str, counts: [u32; N]) -> Column {
    Column::new(name, Type::U32, counts.map(Plane::Uniform))
}
