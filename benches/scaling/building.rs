//! Nodes that repeat points, cut and bridge paths, and smooth meshes.

use pcg_engine::Param;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("pointList", |n| {
        let numbers = |count: usize| Param::Numbers((0..count).map(|it| it as f64).collect());
        let list = Setup::of("pointList").param("positions", numbers(3 * n));
        list.param("columnNames", Param::Texts(vec!["age".into()]))
            .param("columnValues", numbers(n))
    }),
    ("repeatPoints", |n| {
        Setup::scatter(n / 4).then("repeatPoints").field("count", "randomField() * 8")
    }),
    ("bridgePaths", |n| {
        let rail = |height| trail(n / 2, height).then("pointsToPath");
        Setup::of("bridgePaths").input("from", rail(0.0)).input("to", rail(3.0))
    }),
    ("bridgePaths, short paths by key", |n| {
        let bridge = Setup::of("bridgePaths").param("pairAttr", "name");
        bridge.input("from", short_paths(n / 2, 0.0)).input("to", short_paths(n / 2, 3.0))
    }),
    ("pathClip", |n| clip(n, 0.03)),
    ("pathClip, a cut on every other segment", |n| clip(n, 0.9)),
    ("smoothNormals", |n| hills(n).then("smoothNormals")),
    ("smoothNormals, tubes", |n| {
        let tubes = short_paths(n / 20, 0.0).then("sweepProfile").param("sides", 9);
        tubes.param("radius", 0.2).then("smoothNormals")
    }),
    ("smoothNormals, all welded", |n| hills(n).then("smoothNormals").param("weldDistance", 1e4)),
    ("smoothNormals, coincident boxes", |n| {
        let copies = Setup::of("copyToPoints").param("topology", "keep");
        let pile = Setup::scatter(n / 12).param("boundsMax", [0.0; 3]);
        let unit_box = Setup::of("meshPrimitive").param("shape", "box");
        copies.input("source", unit_box).input("target", pile).then("smoothNormals")
    }),
];

/// `count` points in a row at a height, about one for each unit of length, each shaken out of line.
fn trail(count: usize, height: f64) -> Setup {
    let line = Setup::of("pointLine").param("count", count as f64);
    let line = line.param("start", [0.0, height, 0.0]).param("end", [count as f64, height, 0.0]);
    line.then("jitterPoints").param("amount", [0.4; 3])
}

/// Polylines of ten points each, with a primitive attribute `name`.
fn short_paths(points: usize, height: f64) -> Setup {
    let number = |of: Setup, domain, value| {
        let named = of.then("setAttribute").param("name", "name").param("type", "i32");
        named.param("domain", domain).field("value", value)
    };
    let grouped = number(trail(points, height), "point", "floor(index() / 10)");
    number(grouped.then("pointsToPath").param("groupAttr", "name"), "primitive", "index()")
}

/// One path that winds over a square, so that its coordinates are as fine at every size.
fn clip(vertices: usize, frequency: f64) -> Setup {
    let place = "vec(mod(index(), 1000), floor(index() / 1000), 0.5)";
    let points = Setup::scatter(vertices).then("setAttribute").param("name", "P");
    let path = points.param("tupleSize", 3).field("value", place).then("pointsToPath");
    let field = format!("perlinNoise({{ frequency: {frequency} }})");
    path.then("pathClip").field("field", &field).param("minLength", 0.5).param("arcAttr", "arc")
}

/// Gentle ground of about so many triangles.
fn hills(triangles: usize) -> Setup {
    let side = (triangles / 2).isqrt() as f64;
    let flat = Setup::of("meshPrimitive").param("size", [side; 3]).param("subdivisions", [side; 3]);
    flat.then("transformPoints").field("translate", "vec(0, perlinNoise({ frequency: 0.1 }), 0)")
}
