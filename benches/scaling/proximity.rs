//! Nodes that measure from points to paths and areas.

use std::f64::consts::TAU;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("sampleNearestPath", |n| Setup::scatter(n).then("sampleNearestPath").input("source", road(n))),
    ("sampleNearestPath, mostly far", |n| {
        let node = Setup::scatter(n).then("sampleNearestPath").input("source", shore(n));
        node.param("maxDistance", 2)
    }),
    ("samplePolygon", |n| Setup::scatter(n).then("samplePolygon").input("source", shore(n))),
    ("samplePolygon, on a mesh", |n| {
        let node = Setup::scatter(n).then("samplePolygon").input("source", plane(n, n / 100));
        node.param("attributes", ["primtype"])
    }),
    ("pressGround", |n| plane(n, n).then("pressGround").input("source", road(n))),
    ("pressGround, mostly far", |n| plane(n, n).then("pressGround").input("source", shore(n))),
];

fn path(count: usize, position: &str, closed: bool) -> Setup {
    let points = Setup::scatter(count).then("setAttribute").param("name", "P");
    let points = points.param("tupleSize", 3).field("value", position);
    points.then("pointsToPath").param("closed", closed)
}

/// A spiral over the square of `count` points, with a segment every 4 units and a turn every 25.
fn road(count: usize) -> Setup {
    let half = (count as f64).sqrt() / 2.0;
    let (radius, turn) = (format!("(sqrt(fraction()) * {half})"), TAU / 25.0);
    let way = format!("vec(cos({radius} * {turn}), 0.05, sin({radius} * {turn}))");
    path(count / 128, &format!("{way} * {radius} + vec({half}, 0, {half})"), false)
}

/// A wavy outline in that square, with a corner about every unit.
fn shore(count: usize) -> Setup {
    let (half, corners) = ((count as f64).sqrt() / 2.0, 3 * count.isqrt());
    let angle = format!("index() * {:.15}", TAU / corners as f64);
    let way = format!("vec(cos({angle}), 0, sin({angle})) * (0.8 + 0.1 * sin({angle} * 9))");
    path(corners, &format!("({way} + vec(1, 0, 1)) * {half}"), true)
}

/// That square as a mesh of about `points`.
fn plane(count: usize, points: usize) -> Setup {
    let (side, quads) = ((count as f64).sqrt(), points.isqrt() as f64);
    let plane = Setup::of("meshPrimitive").param("size", [side, 0.0, side]);
    plane.param("center", [side / 2.0, 0.0, side / 2.0]).param("subdivisions", [quads, 1.0, quads])
}
