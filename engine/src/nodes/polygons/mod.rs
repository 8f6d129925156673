//! Nodes that combine, cut, fill and roof flat outlines.

mod boolean;
mod ground;
mod lots;
mod roof;
mod split;
#[cfg(test)]
mod tests;

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Domain, Geometry, PRIMTYPE};
use pcg_kernels::paths::Polylines;
use pcg_kernels::polygons::Projection;
use pcg_kernels::surfaces::finite_bounds;

use super::{Context, Outputs, one};
use crate::Warning;
use crate::lower::Evaluated;
use crate::param::{Scalar, Source, choice};

choice!(impl Projection { Xz = "xz", Xy = "xy", Yz = "yz" });

pub(super) const TYPES: super::Family = &[
    boolean::PolygonBoolean::node_type,
    split::SplitPolygons::node_type,
    ground::PolygonsToMesh::node_type,
    roof::RoofPolygon::node_type,
    lots::SplitLots::node_type,
];

/// Hands on a result, with a warning for each input that could play no part in it.
fn finish(cx: &Context, plane: Projection, result: Geometry) -> Result<Outputs> {
    for pin in cx.pins.iter().map(|pin| pin.name()) {
        let Some(input) = cx.optional_geometry(pin)?.filter(|it| !it.is_emptied()) else {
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

/// The polygons on `in`, for a node that works in XZ. If nothing there has an inside, it warns, and
/// gives a geometry with no elements.
fn outlines(cx: &Context) -> Result<Geometry> {
    let input = cx.geometry_or_empty("in")?;
    if input.points().is_empty() {
        return Ok(input.clone());
    }
    let (lines, primitives) = (Polylines::of(cx.exec, input)?, &input[Domain::Primitive]);
    let is_edge_on = || {
        let size = finite_bounds(cx.exec, input.points()).map(|[low, high]| high - low);
        size.is_ok_and(|size| size.x.min(size.z) == 0.0)
    };
    let has_faces = lines.len() < primitives.len() || primitives.get(PRIMTYPE).is_none();
    let (cause, fix) = if primitives.is_empty()
        || !(has_faces || lines.iter().any(|it| it.is_closed()))
    {
        ("has no closed polylines or faces", r#"join its points with pointsToPath and "closed""#)
    } else if is_edge_on() {
        ("has no area in XZ", "turn it to lie on the ground")
    } else {
        return Ok(input.clone());
    };
    if !input.is_emptied() {
        cx.warn(Warning::new("no-outlines", format!(r#"input "in" {cause}"#), fix).about("in"));
    }
    let mut nothing = Geometry::cloud(Attributes::new(Domain::Point, 0));
    nothing[Domain::Primitive] = primitives.gather(cx.exec, &[])?;
    nothing[Domain::Detail] = input[Domain::Detail].clone();
    Ok(nothing)
}

/// A param's value on each primitive. With no primitives, the attributes that it reads may be absent.
fn per_primitive(cx: &Context, param: &Scalar, geometry: &Geometry) -> Result<Evaluated> {
    let mut param = param.rounded();
    if geometry[Domain::Primitive].is_empty() {
        param.source = Source::Plain(std::iter::once(0.0).collect());
    }
    cx.scalar(&param, geometry, Domain::Primitive)
}
