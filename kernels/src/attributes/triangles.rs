//! A geometry's triangles, and where a UV or a ray meets one.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::geometry::{Domain, Geometry, POLY, PRIMTYPE};
use crate::memory::Buffer;
use crate::spatial::Aabb;
use crate::{Exec, Result, ensure};

/// How far below zero a corner's weight may be, so that shared edges leave no cracks.
pub(super) const EDGE_TOLERANCE: f64 = 1e-9;
/// Areas and determinants below this are degenerate.
const DEGENERATE: f64 = 1e-12;

/// The polygons of a geometry that have three vertices, in order.
#[derive(Debug)]
pub struct Triangles<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) primitives: Arc<Buffer<u32>>,
}

/// What a geometry keeps the list of its triangles under.
#[derive(PartialEq)]
struct TrianglesKey;

impl<'a> Triangles<'a> {
    /// Refuses a geometry that has none.
    pub fn of(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let counts = &*geometry.topology().counts;
        let kinds = geometry[Domain::Primitive].get(PRIMTYPE);
        let primitives = geometry.derived().get(TrianglesKey, || {
            exec.select(counts.len(), |primitive| {
                counts[primitive] == 3 && kinds.is_none_or(|kinds| kinds.text(primitive, 0) == POLY)
            })
        })?;
        ensure!(
            !primitives.is_empty(),
            "the source has no triangle (a {POLY:?} of 3 vertices) among its {} primitives",
            counts.len()
        );
        Ok(Self { geometry, primitives })
    }

    /// Gives the elements of a domain that a triangle's three corners take their values from.
    #[inline]
    pub(super) fn corners(&self, domain: Domain) -> impl Fn(usize) -> [usize; 3] + Sync {
        let (topology, primitives) = (self.geometry.topology(), &**self.primitives);
        let (starts, points) = (&*topology.starts, &*topology.vertex_points);
        move |triangle| {
            let primitive = primitives[triangle] as usize;
            let vertices = [0, 1, 2].map(|corner| starts[primitive] as usize + corner);
            match domain {
                Domain::Point => vertices.map(|vertex| points[vertex] as usize),
                _ => vertices.map(|vertex| topology.element(domain, primitive, vertex)),
            }
        }
    }
}

/// Where a point met a triangle.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hit {
    pub weights: [f64; 3],
    pub triangle: u32,
    /// 0 if the point met nothing, and the rest is then a stand-in.
    pub found: u32,
}

impl Hit {
    pub const NONE: Self = Self { weights: [1.0, 0.0, 0.0], triangle: 0, found: 0 };

    #[inline]
    pub fn new(triangle: u32, weights: [f64; 3]) -> Self {
        let weights = weights.map(|weight| if weight < 0.0 { 0.0 } else { weight });
        let scale = 1.0 / (weights[0] + weights[1] + weights[2]);
        Self { weights: weights.map(|weight| weight * scale), triangle, found: 1 }
    }
}

/// The box that a hit on a triangle must lie in.
#[inline]
pub(super) fn padded(corners: [DVec3; 3]) -> Aabb {
    let bounds = Aabb::around(corners);
    bounds.grown(1e-6 * (bounds.max - bounds.min).max_element() + 1e-12)
}

fn uv_area([a, b, c]: [DVec3; 3]) -> f64 {
    (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y)
}

/// The padded box of a triangle in the XY plane, unless it is degenerate.
pub(super) fn uv_bounds(corners: [DVec3; 3]) -> Option<Aabb> {
    let area = uv_area(corners);
    (area.is_finite() && area.abs() >= DEGENERATE).then(|| padded(corners))
}

/// The corners' weights at a place in the XY plane, if the triangle holds it.
pub(super) fn uv_weights(corners: [DVec3; 3], place: DVec3) -> Option<[f64; 3]> {
    let (scale, [a, b, c]) = (1.0 / uv_area(corners), corners.map(|corner| corner - place));
    let (first, second) = ((b.x * c.y - c.x * b.y) * scale, (c.x * a.y - a.x * c.y) * scale);
    let weights = [first, second, 1.0 - first - second];
    let is_outside = weights.iter().any(|&weight| weight < -EDGE_TOLERANCE);
    (!is_outside && padded(corners).contains(place)).then_some(weights)
}

/// The padded box of a triangle in space, unless it is degenerate.
#[inline]
pub(super) fn ray_bounds([a, b, c]: [DVec3; 3]) -> Option<Aabb> {
    let area = (b - a).cross(c - a).length();
    (area.is_finite() && area >= DEGENERATE).then(|| padded([a, a + (b - a), a + (c - a)]))
}

/// The unit vector along a heading, if it has one.
#[inline]
pub(super) fn ray_direction(heading: DVec3) -> Option<DVec3> {
    Some(heading.length())
        .filter(|&length| length > 0.0 && length.is_finite())
        .map(|length| heading / length)
}

/// How far a ray goes, under a limit that counts if it is above 0.
#[inline]
pub(super) fn ray_limit(limit: f64) -> f64 {
    if limit > 0.0 { limit } else { f64::INFINITY }
}

/// Whether a triangle is not edge-on to a direction, which it must not be for a [`ray_hit`].
#[inline]
pub(super) fn faces([a, b, c]: [DVec3; 3], direction: DVec3) -> bool {
    (b - a).dot(direction.cross(c - a)).abs() >= DEGENERATE
}

/// How far along a ray it meets either face of the triangle, and the corners' weights there.
#[inline]
pub(super) fn ray_hit(
    [a, b, c]: [DVec3; 3],
    origin: DVec3,
    direction: DVec3,
) -> Option<(f64, [f64; 3])> {
    let (first_edge, second_edge) = (b - a, c - a);
    let across = direction.cross(second_edge);
    let determinant = first_edge.dot(across);
    let (scale, offset) = (1.0 / determinant, origin - a);
    let u = offset.dot(across) * scale;
    if determinant.abs() < DEGENERATE || !(-EDGE_TOLERANCE..=1.0 + EDGE_TOLERANCE).contains(&u) {
        return None;
    }
    let normal = offset.cross(first_edge);
    let (v, distance) = (direction.dot(normal) * scale, second_edge.dot(normal) * scale);
    if v < -EDGE_TOLERANCE || u + v > 1.0 + EDGE_TOLERANCE || distance < 0.0 {
        return None;
    }
    let bounds = padded([a, a + first_edge, a + second_edge]);
    bounds.contains(origin + direction * distance).then_some((distance, [1.0 - u - v, u, v]))
}
