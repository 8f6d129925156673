//! Searches over slanted, ring-shaped and coincident inputs, and with radii that reach everything.

use std::f64::consts::TAU;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("sampleNearestPoint, inside a ring", |n| {
        let middle = square(n, 30.0);
        middle.then("sampleNearestPoint").input("source", ring(n, 100.0))
    }),
    ("sampleNearestPoint, beside a slanted line", |n| {
        square(n, 100.0).then("sampleNearestPoint").input("source", diagonal(n))
    }),
    ("transferAttribute, raycast on slanted strips", |n| drop_on(n, strips(n))),
    ("transferAttribute, raycast on a fan", |n| {
        let outline = ring(n, 50.0).then("pointsToPath").param("closed", true);
        drop_on(n, outline.then("extrudePolygon").param("caps", "bottom").param("sides", false))
    }),
    ("pointNeighborhood, coincident", |n| pile(n).then("pointNeighborhood")),
    ("pointNeighborhood, coincident, mean of 4", |n| {
        pile(n).then("pointNeighborhood").param("maxCount", 4).param("averageAttr", "P")
    }),
    ("selfPrune, localMaximum, coincident", |n| {
        let node = pile(n).then("selfPrune").param("mode", "localMaximum");
        node.field("minDistance", "0.5 + randomField()")
    }),
    // These two have a tenth as many points.
    ("connectPoints, gabriel, any distance", |n| {
        square(n / 10, 100.0).then("connectPoints").param("mode", "gabriel").param("radius", 200)
    }),
    ("voronoiCells, any distance", |n| {
        square(n / 10, 100.0).then("voronoiCells").param("radius", 200)
    }),
    ("occlusionCull, slanted road", |n| {
        square(n, 100.0)
            .then("occlusionCull")
            .input("sight", diagonal(n / 10))
            .param("lookAhead", 50)
    }),
];

/// Random points on a square around the origin, a little above the ground.
fn square(count: usize, side: f64) -> Setup {
    let [low, high] = [-side / 2.0, side / 2.0].map(|end| [end, 1.0, end]);
    Setup::scatter(count).param("boundsMin", low).param("boundsMax", high)
}

fn placed(count: usize, position: &str) -> Setup {
    let points = Setup::scatter(count).then("setAttribute").param("name", "P");
    points.param("tupleSize", 3).field("value", position)
}

fn ring(count: usize, radius: f64) -> Setup {
    let angle = format!("index() * {:.15}", TAU / count as f64);
    placed(count, &format!("vec(cos({angle}), 0, sin({angle})) * {radius}"))
}

fn diagonal(count: usize) -> Setup {
    placed(count, "vec(1, 0, 1) * (fraction() * 100 - 50)")
}

fn pile(count: usize) -> Setup {
    placed(count, "position() * 0")
}

/// A square cut one way only into about `triangles`, and turned by 45°.
fn strips(triangles: usize) -> Setup {
    let plane = Setup::of("meshPrimitive").param("size", [100.0; 3]);
    let plane = plane.param("subdivisions", [(triangles / 2) as f64, 1.0, 1.0]);
    plane.then("transformPoints").param("rotateEuler", [0.0, 45.0, 0.0])
}

fn drop_on(count: usize, mesh: Setup) -> Setup {
    let node = square(count, 100.0).then("transferAttribute").input("source", mesh);
    node.param("name", "P").param("mapping", "raycast")
}
