//! The attribute values and refusals of the surface nodes.

mod bridge;
mod contour;
mod extrude;
mod primitive;
mod sample;
mod smooth;
mod sweep;
mod terrain;
mod volume;

use glam::{Vec2, Vec3};

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

fn names(geometry: &Geometry, domain: Domain) -> Vec<&str> {
    geometry.attributes(domain).all().map(|attribute| attribute.name()).collect()
}

/// The values of a point attribute at each triangle's corners.
fn triangles(mesh: &Geometry, name: &str) -> Vec<[Vec3; 3]> {
    let values = values::<Vec3>(mesh, name);
    mesh.primitives().map(|points| [0, 1, 2].map(|k| values[points[k] as usize])).collect()
}

/// The volume that a mesh encloses, which is negative if it faces inward.
fn volume(mesh: &Geometry) -> f64 {
    let corners = triangles(mesh, "P").into_iter().map(|corners| corners.map(Vec3::as_dvec3));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[track_caller]
fn assert_normals_follow_windings(mesh: &Geometry) {
    for ([a, b, c], normals) in triangles(mesh, "P").into_iter().zip(triangles(mesh, "normal")) {
        for normal in normals {
            assert!(normal.is_normalized(), "{normal}");
            assert!((b - a).cross(c - a).dot(normal) >= 0.0, "{normal} on {a} {b} {c}");
        }
    }
}

#[track_caller]
fn assert_refuses(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}

/// One polyline through the points.
fn path(points: &[[f32; 3]], closed: bool) -> GeometryBuilder {
    let vertices: Vec<u32> = (0..points.len() as u32).chain(closed.then_some(0)).collect();
    Geometry::builder(points.iter().map(|&point| point.into())).polylines([vertices])
}
