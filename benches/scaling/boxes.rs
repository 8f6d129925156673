//! Nodes that cut, place and test boxes.

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("splitBox, longest", |n| {
        let node = houses(n / 2).then("splitBox").param("axis", "longest");
        node.field("sizes", "vec(1, 1 + randomField())")
    }),
    ("splitBox, repeat", |n| repeated(houses(n / 100), "x", 0.006)),
    ("shellSplit", |n| shelled(houses(n / 6))),
    ("placeBox, on faces", |n| {
        let node = shelled(houses(n / 6)).then("placeBox").param("frame", "face");
        node.param("size", [0.5; 3]).param("units", ["relative"])
    }),
    ("pivotBox, turned", |n| turned(houses(n)).then("pivotBox")),
    ("boxesToMesh", |n| turned(houses(n / 24)).then("boxesToMesh").param("normals", true)),
    ("boxContact, touching", |n| {
        let side = (n as f64).sqrt().round();
        let floor = || sized(Setup::scatter(1), &format!("vec({side}, 1, {side})"));
        let tiles = || repeated(repeated(floor(), "x", 1.0), "z", 1.0);
        contacts(tiles).param("mode", "touch")
    }),
    ("boxContact, turned", |n| contacts(|| turned(houses(n)))),
    // There are a hundredth as many boxes that are ten times as wide, up to the width of the square.
    ("boxContact, mixed sizes", |n| {
        contacts(|| sized(Setup::scatter(n), "vec(0.2, 0.2, 0.2) / sqrt(randomField() + 1e-7)"))
    }),
    ("boxContact, crossed rods", |n| {
        let long = (n as f64).sqrt() / 2.0;
        let cube = || Setup::scatter(n).param("boundsMax", [2.0 * long; 3]);
        let size = format!("lerp(vec({long}, 0, 0), vec(0, 0, {long}), floor(randomField() * 2))");
        contacts(|| sized(cube(), &format!("{size} + {}", 4.0 * long / n as f64)))
    }),
    // This has a tenth as many boxes.
    ("boxContact, slanted planks", |n| {
        let n = n / 10;
        let row = || Setup::scatter(n).param("boundsMax", [0.0, 0.0, 100.0]);
        let planks = || sized(row(), &format!("vec(100, 1, {})", 100.0 / n as f64));
        contacts(|| planks().then("transformPoints").param("rotateEuler", [0.0, 40.0, 0.0]))
    }),
];

fn sized(points: Setup, size: &str) -> Setup {
    points.then("setBounds").param("boundsMin", [0.0; 3]).field("boundsMax", size)
}

/// Boxes of a few sizes, one for each unit of area.
fn houses(count: usize) -> Setup {
    sized(Setup::scatter(count), "vec(0.6, 0.4 + randomField(), 0.7)")
}

fn turned(boxes: Setup) -> Setup {
    let node = boxes.then("setAttribute").param("name", "rot").param("tupleSize", 4);
    node.field("value", "vec(0, randomField(), 0, 0.5)")
}

fn repeated(boxes: Setup, axis: &str, size: f64) -> Setup {
    let node = boxes.then("splitBox").param("axis", axis).param("labels", ["tile"]);
    node.param("sizes", [size]).param("units", ["repeat"])
}

fn shelled(boxes: Setup) -> Setup {
    boxes.then("shellSplit").param("thickness", [0.1])
}

/// How many others each box meets.
fn contacts(boxes: impl Fn() -> Setup) -> Setup {
    let node = boxes().then("boxContact").input("targets", boxes());
    node.param("excludeSelf", true).param("countAttr", "count")
}
