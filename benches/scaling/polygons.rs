//! Nodes that combine, cut and fill outlines. A footprint counts as ten elements, so the larger
//! size is 100,000 of them.

use pcg_engine::Geometry;
use pcg_engine::glam::{Vec2, Vec3};

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("polygonBoolean, small clusters", |n| union(n, 2.5, true)),
    ("polygonBoolean, one mass", |n| union(n, 1.0, false)),
    ("polygonBoolean, one mass, turned", |n| union(n, 1.0, true)),
    ("polygonBoolean, dense pile", |n| union(n, 0.5, true)),
    ("splitPolygons, many polygons", |n| {
        let side = (n / 10).isqrt() as f32;
        let street =
            |at| vec![Vec2::new(at as f32 * 4.0 - side, 0.0), Vec2::new(at as f32 * 4.0, side)];
        let streets = polylines((0..side as usize / 2).map(street), false);
        Setup::of("splitPolygons").input("in", footprints(n, 1.0, true)).input("cutters", streets)
    }),
    ("splitPolygons, long slanted cutters", |n| {
        let side = (n / 8) as f32;
        let plot = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| corner * side);
        let furrow =
            |at| vec![Vec2::new(at as f32 * 2.0 - side, 0.0), Vec2::new(at as f32 * 2.0, side)];
        let split = Setup::of("splitPolygons").input("in", polylines([plot.into()], true));
        split.input("cutters", polylines((0..n / 8).map(furrow), false)).param("kerf", 0)
    }),
    ("extrudePolygon, concave outlines", |n| union(n, 2.5, true).then("extrudePolygon")),
    ("extrudePolygon, one outline with holes", |n| union(n, 1.0, true).then("extrudePolygon")),
];

fn union(elements: usize, spacing: f32, turned: bool) -> Setup {
    footprints(elements, spacing, turned).then("polygonBoolean").param("operation", "union")
}

/// Rectangles of 1.4 by 0.9, each at a random place in its own square of a grid.
pub fn footprints(elements: usize, spacing: f32, turned: bool) -> Setup {
    let (side, mut state) = ((elements / 10).isqrt(), 1_u64);
    let mut draw = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32
    };
    let footprint = |at: usize| {
        let cell = Vec2::new((at % side) as f32, (at / side) as f32);
        let centre = (cell + Vec2::new(draw(), draw())) * spacing;
        let heading = if turned { Vec2::from_angle(draw() * 6.3) } else { Vec2::X };
        let corners = [[-0.7, -0.45], [0.7, -0.45], [0.7, 0.45], [-0.7, 0.45]];
        corners.map(|corner| centre + heading.rotate(corner.into())).into()
    };
    polylines((0..elements / 10).map(footprint), true)
}

/// A polyline on the ground through each run of corners.
pub fn polylines(runs: impl IntoIterator<Item = Vec<Vec2>>, closed: bool) -> Setup {
    let (mut positions, mut lines) = (Vec::new(), Vec::<Vec<u32>>::new());
    for run in runs {
        let first = positions.len() as u32;
        positions.extend(run.iter().map(|corner| Vec3::new(corner.x, 0.0, corner.y)));
        lines.push((first..positions.len() as u32).chain(closed.then_some(first)).collect());
    }
    let geometry = Geometry::builder(positions).polylines(lines).build().unwrap();
    Setup::of("dataInput").param("items", vec![pcg_engine::Item::from(geometry)])
}
