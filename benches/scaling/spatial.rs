//! Nodes that search for neighbours.

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("selfPrune", |n| Setup::scatter(n).then("selfPrune").param("minDistance", 1.5)),
    ("selfPrune, own radii", |n| {
        Setup::scatter(n).then("selfPrune").field("minDistance", "0.5 + randomField() * 1.5")
    }),
    ("selfPrune, localMaximum", |n| {
        Setup::scatter(n).then("selfPrune").param("minDistance", 1.5).param("mode", "localMaximum")
    }),
    ("pointNeighborhood", |n| Setup::scatter(n).then("pointNeighborhood").param("radius", 2)),
    ("pointNeighborhood, mean of 6", |n| {
        let node = Setup::scatter(n).then("pointNeighborhood").param("radius", 3);
        node.param("maxCount", 6).param("averageAttr", "P")
    }),
    ("sampleNearestPoint", |n| {
        Setup::scatter(n).then("sampleNearestPoint").input("source", sites(n))
    }),
    ("transferAttribute, nearest", |n| transfer(Setup::scatter(n), sites(n), "nearest")),
    ("transferAttribute, raycast", |n| transfer(Setup::scatter(n), ground(n), "raycast")),
    ("transferAttribute, uv", |n| {
        let points =
            Setup::scatter(n).then("setAttribute").param("name", "uv").param("tupleSize", 2);
        let uv = "vec(randomField(1), randomField(2))";
        transfer(points.field("value", uv), ground(n), "uv")
    }),
];

/// Another cloud over the same square.
fn sites(count: usize) -> Setup {
    Setup::scatter(count).param("seed", 1)
}

/// About `count` triangles just below that square.
fn ground(count: usize) -> Setup {
    let (side, quads) = ((count as f64).sqrt(), (count / 2).isqrt() as f64);
    let plane = Setup::of("meshPrimitive").param("size", [side, 0.0, side]);
    plane.param("center", [side / 2.0, -1.0, side / 2.0]).param("subdivisions", [quads, 1.0, quads])
}

fn transfer(points: Setup, source: Setup, mapping: &str) -> Setup {
    let node = points.then("transferAttribute").input("source", source);
    node.param("name", "P").param("mapping", mapping)
}
