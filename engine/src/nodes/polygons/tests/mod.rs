//! The rings, columns and refusals of the polygon nodes, and the prisms of their results.

mod boolean;
mod footprints;
mod ground;
mod holes;
mod links;
mod lots;
mod oracle;
mod properties;
mod roof;
mod split;

use glam::{DVec2, Vec3};

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

type Ring = Vec<[f32; 2]>;

fn rectangle(left: f32, bottom: f32, right: f32, top: f32) -> Ring {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// Rings written as `x,y x,y; x,y …`.
fn parse(text: &str) -> Vec<Ring> {
    let corner =
        |text: &str| <[&str; 2]>::from(text.split_once(',').unwrap()).map(|it| it.parse().unwrap());
    text.split(';').map(|ring| ring.split_whitespace().map(corner).collect()).collect()
}

/// A polyline in XY through each run of corners.
fn polylines(runs: &[Ring], closed: bool) -> GeometryBuilder {
    let mut next = 0;
    let points = |run: &Ring| {
        let first = next;
        next += run.len() as u32;
        (first..next).chain(closed.then_some(first)).collect::<Vec<_>>()
    };
    let positions = runs.iter().flatten().map(|&[x, y]| Vec3::new(x, y, 0.0));
    Geometry::builder(positions).polylines(runs.iter().map(points))
}

fn outlines(rings: &[Ring]) -> Geometry {
    polylines(rings, true).build().unwrap()
}

fn with_column<T: Element>(
    rings: &[Ring],
    name: &str,
    values: impl IntoIterator<Item = T>,
) -> Geometry {
    polylines(rings, true).attribute(Domain::Primitive, name, values).build().unwrap()
}

fn column<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.attributes(Domain::Primitive).iter(name).unwrap().collect()
}

fn names(geometry: &Geometry, domain: Domain) -> Vec<&str> {
    geometry.attributes(domain).all().map(|attribute| attribute.name()).collect()
}

fn positions(geometry: &Geometry) -> Vec<Vec3> {
    geometry.points().iter("P").unwrap().collect()
}

/// The corners in XY of each ring or triangle.
fn rings(geometry: &Geometry) -> Vec<Ring> {
    let positions = positions(geometry);
    let ring = |points: &[u32]| {
        let walk = points.strip_suffix(&points[..1]).unwrap_or(points);
        walk.iter().map(|&point| positions[point as usize].truncate().into()).collect()
    };
    geometry.primitives().map(ring).collect()
}

fn edges(ring: &Ring) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|at| [at, (at + 1) % ring.len()].map(|at| ring[at].map(f64::from).into()))
}

fn ring_area(ring: &Ring) -> f64 {
    let origin = DVec2::from(ring[0].map(f64::from));
    edges(ring).map(|[from, to]| 0.5 * (from - origin).perp_dot(to - origin)).sum()
}

/// The signed areas of a geometry's rings or triangles, summed.
fn area(geometry: &Geometry) -> f64 {
    rings(geometry).iter().map(ring_area).sum()
}

fn winding(ring: &Ring, spot: DVec2) -> i32 {
    let crossing = |[from, to]: [DVec2; 2]| {
        let rise = i32::from(to.y > spot.y) - i32::from(from.y > spot.y);
        rise * i32::from(f64::from(rise) * (to - from).perp_dot(spot - from) > 0.0)
    };
    edges(ring).map(crossing).sum()
}

fn layers(rings: &[Ring], spot: DVec2) -> i32 {
    rings.iter().map(|ring| winding(ring, spot)).sum()
}

fn dissolve(subject: Geometry) -> Trial {
    Trial::of("polygonBoolean").param("plane", "xy").input("in", subject)
}

fn combine(subject: Geometry, operation: &str, clip: Geometry) -> Trial {
    dissolve(subject).param("operation", operation).input("clip", clip)
}

fn split(polygons: Geometry, cutters: Geometry) -> Trial {
    Trial::of("splitPolygons").param("plane", "xy").input("in", polygons).input("cutters", cutters)
}

fn extrude(rings: Geometry) -> Trial {
    let trial = Trial::of("extrudePolygon").input("in", rings);
    trial.param("direction", "vector").param("vector", [0.0, 0.0, 1.0])
}

fn top_cap(rings: Geometry) -> Geometry {
    extrude(rings).param("sides", false).param("caps", "top").geometry()
}

/// A 4 by 4 square with a 2 by 2 hole.
fn frame() -> Geometry {
    let [outer, inner] = [rectangle(0.0, 0.0, 4.0, 4.0), rectangle(1.0, 1.0, 3.0, 3.0)];
    combine(outlines(&[outer]), "difference", outlines(&[inner])).geometry()
}

#[track_caller]
fn assert_refuses(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}
