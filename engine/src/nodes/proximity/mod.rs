//! Nodes that ask how near points are to paths and areas.

mod copies;
mod nearest_path;
mod polygon;
mod press;
#[cfg(test)]
mod tests;

use pcg_kernels::crop::is_part;
use pcg_kernels::geometry::Geometry;

pub(crate) use self::press::QUAD_SPAN;
use super::Context;
use crate::Warning;

pub(super) const TYPES: super::Family = &[
    nearest_path::SampleNearestPath::node_type,
    polygon::SamplePolygon::node_type,
    press::PressGround::node_type,
];

/// For a search in plan, which finds things at any height.
const IN_PLAN: [f64; 3] = [1.0, f64::INFINITY, 1.0];

/// Warns of a source that is not empty, but has nothing that the node can use.
fn warn_unusable(cx: &Context, source: &Geometry, cause: &str, fix: &str) {
    if source.is_emptied() || is_part(source) {
        return;
    }
    let (cause, fix) = match source.topology().counts.is_empty() {
        true => ("has points, but no lines or polygons", "join them with pointsToPath"),
        false => (cause, fix),
    };
    cx.warn(Warning::new("no-outlines", format!("input \"source\" {cause}"), fix).about("source"));
}
