//! Nodes that smooth and offset paths, and make roads of them.

use pcg_engine::glam::Vec2;

use super::polygons::{footprints, polylines};
use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("pathSmooth", |n| streets(n / 10, 10.0).then("pathSmooth")),
    ("pathResample, corners", |n| {
        footprints(n, 2.5, true).then("pathResample").param("count", 3).param("cornerAngle", 30)
    }),
    ("pathOffset, long paths", |n| streets(n, 1.0).then("pathOffset").param("distance", 4)),
    ("pathOffset, many outlines", |n| {
        footprints(n, 2.5, true).then("pathOffset").param("distance", -0.3)
    }),
    ("roadSurface", |n| streets(n / 4, 1.0).then("roadSurface").param("cornerRadius", 4)),
];

/// A grid of wavy streets 100 apart, of about so many points a `step` apart.
fn streets(points: usize, step: f32) -> Setup {
    let count = ((points as f32 * step / 200.0).sqrt() as usize).max(1);
    let street = |number: usize| {
        let point = |at: usize| {
            let along = at as f32 * step;
            let across =
                (number / 2) as f32 * 100.0 + 50.0 + 5.0 * Vec2::from_angle(along / 20.0).y;
            if number.is_multiple_of(2) {
                Vec2::new(along, across)
            } else {
                Vec2::new(across, along)
            }
        };
        (0..points / (2 * count)).map(point).collect()
    };
    polylines((0..2 * count).map(street), false)
}
