//! Nodes that combine and cut flat outlines.

mod boolean;
mod split;
#[cfg(test)]
mod tests;

use pcg_kernels::polygons::Projection;

use crate::param::choice;

choice!(impl Projection { Xz = "xz", Xy = "xy", Yz = "yz" });

pub(super) const TYPES: super::Family =
    &[boolean::PolygonBoolean::node_type, split::SplitPolygons::node_type];
