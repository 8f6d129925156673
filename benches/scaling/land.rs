//! Nodes that fill, roof and divide outlines. A footprint or a lot counts as ten elements.

use pcg_engine::glam::Vec2;

use super::polygons::{footprints, polylines};
use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("polygonsToMesh, many polygons", |n| {
        footprints(n, 2.5, true).then("polygonsToMesh").param("spacing", 1)
    }),
    ("polygonsToMesh, one lake", |n| {
        oval(n.isqrt(), n.isqrt() as f32).then("polygonsToMesh").param("spacing", 1.5)
    }),
    ("roofPolygon, many footprints", |n| {
        let roofs = footprints(n, 2.5, true).then("roofPolygon");
        roofs.param("style", "gabled").param("overhang", 0.1)
    }),
    ("roofPolygon, one convex outline", |n| oval(n / 1000, 100.0).then("roofPolygon")),
    ("splitLots, many blocks", |n| {
        footprints(n / 8, 2.5, true).then("splitLots").param("width", 0.35)
    }),
];

fn oval(corners: usize, radius: f32) -> Setup {
    let corner = |at: usize| {
        let angle = at as f32 / corners as f32 * std::f32::consts::TAU;
        Vec2::from_angle(angle) * Vec2::new(radius, 0.6 * radius)
    };
    polylines([(0..corners).map(corner).collect()], true)
}
