//! A batch's instances, as copies of its mesh or of its placeholder.

use glam::{Affine3A, Mat3A, Vec3A};

use super::Placeholder;
use super::framebuffer::{Corner, Framebuffer, Surface};
use super::items::{POLYGON_COLOR, area_normal, mesh_triangles};
use crate::Batch;

/// An instance whose radius is fewer samples than this is drawn as a sphere.
const LEAST_RADIUS: f32 = 2.5;

/// What each instance of a batch is a copy of, in its own frame.
pub(super) struct Prototype {
    shape: Shape,
    pub bounds: [Vec3A; 2],
    /// The tint of an instance that has none.
    pub tint: Vec3A,
    /// What a tint multiplies when an instance is too small to show its shape.
    mean_color: Vec3A,
}

enum Shape {
    Placeholder(Placeholder),
    Mesh(Vec<[Corner; 3]>),
}

impl Prototype {
    pub fn of(batch: &Batch) -> Self {
        let Some((triangles, is_colored)) = batch.mesh().and_then(mesh_triangles) else {
            let placeholder = Placeholder::of(batch.asset_id());
            let (bounds, tint) = (placeholder.bounds(), placeholder.color().into());
            let shape = Shape::Placeholder(placeholder);
            return Self { shape, bounds, tint, mean_color: Vec3A::ONE };
        };
        let corners = triangles.as_flattened();
        let grow = |[min, max]: [Vec3A; 2], it: &Corner| [min.min(it.place), max.max(it.place)];
        Self {
            bounds: corners.iter().fold([Vec3A::MAX, Vec3A::MIN], grow),
            tint: if is_colored { Vec3A::ONE } else { POLYGON_COLOR },
            mean_color: corners.iter().map(|it| it.color).sum::<Vec3A>() / corners.len() as f32,
            shape: Shape::Mesh(triangles),
        }
    }

    /// `transform` leads to unit space.
    pub fn draw(&self, framebuffer: &Framebuffer, transform: Affine3A, tint: Vec3A) {
        let [min, max] = self.bounds;
        let middle = transform.transform_point3a((min + max) * 0.5);
        let radius = transform.transform_vector3a(max - min).length() * 0.5;
        let camera = &framebuffer.projections.camera;
        if radius * camera.scale(camera.depth(middle).abs().recip()) < LEAST_RADIUS {
            return framebuffer.sphere(middle, radius * 0.6, tint * self.mean_color);
        }
        match &self.shape {
            Shape::Placeholder(shape) => draw_placeholder(framebuffer, shape, transform, tint),
            Shape::Mesh(triangles) => draw_mesh(framebuffer, triangles, transform, tint),
        }
    }
}

fn draw_placeholder(
    framebuffer: &Framebuffer,
    shape: &Placeholder,
    transform: Affine3A,
    tint: Vec3A,
) {
    let projections = &framebuffer.projections;
    let outward = if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
    for face in shape.faces() {
        let places = face.corners.map(|corner| transform.transform_point3a(corner));
        let normal = area_normal(places) * outward;
        // The shapes are closed, so the faces that look away are hidden.
        if normal.dot(projections.camera.eye - places[0]) > 0.0 {
            let surface = Surface::new(normal, face.trim.unwrap_or(tint));
            framebuffer.triangle(places, |_| surface);
        }
        if normal.dot(projections.sun.toward) > 0.0 {
            framebuffer.shadow(places);
        }
    }
}

/// A mesh may be open, so both sides of each face show.
fn draw_mesh(
    framebuffer: &Framebuffer,
    triangles: &[[Corner; 3]],
    transform: Affine3A,
    tint: Vec3A,
) {
    // The cofactors turn normals, even where a scale is zero or mirrors.
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    for triangle in triangles {
        let places = triangle.each_ref().map(|corner| transform.transform_point3a(corner.place));
        let side = area_normal(places).dot(framebuffer.projections.camera.eye - places[0]).signum();
        framebuffer.smooth([0, 1, 2].map(|corner| Corner {
            place: places[corner],
            normal: (cofactors * triangle[corner].normal).normalize_or_zero() * side,
            color: triangle[corner].color * tint,
        }));
        framebuffer.shadow(places);
    }
}
