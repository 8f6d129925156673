//! Nodes that combine and cut flat outlines.

mod boolean;
mod split;
#[cfg(test)]
mod tests;

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry};
use pcg_kernels::polygons::Projection;
use pcg_kernels::surfaces::finite_bounds;

use super::{Context, Outputs, one};
use crate::Warning;
use crate::param::choice;

choice!(impl Projection { Xz = "xz", Xy = "xy", Yz = "yz" });

pub(super) const TYPES: super::Family =
    &[boolean::PolygonBoolean::node_type, split::SplitPolygons::node_type];

/// Hands on a result, with a warning for each input that could play no part in it.
fn finish(cx: &Context, plane: Projection, result: Geometry) -> Result<Outputs> {
    for pin in cx.pins.iter().map(|pin| pin.name()) {
        let Some(input) = cx.optional_geometry(pin)?.filter(|it| !it.points().is_empty()) else {
            continue;
        };
        let is_edge_on = || {
            let size = finite_bounds(cx.exec, input.points()).map(|[low, high]| high - low);
            size.is_ok_and(|size| plane.flatten(size).truncate().abs().min_element() == 0.0)
        };
        let (cause, fix) = if input[Domain::Primitive].is_empty() {
            ("has points, but no lines or polygons", "join them with pointsToPath")
        } else if pin == "in" && result.points().is_empty() && is_edge_on() {
            ("has no area on the plane", r#"set "plane" to the one that the outlines lie in"#)
        } else {
            continue;
        };
        cx.warn(Warning::new("no-outlines", format!("input {pin:?} {cause}"), fix).about(pin));
    }
    one(result)
}
