//! Surface, network and line-of-sight nodes.

use std::f64::consts::TAU;

use pcg_engine::Param;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("meshPrimitive", plane),
    ("meshPrimitive, cylinder", |n| {
        let cylinder = Setup::of("meshPrimitive").param("shape", "cylinder").param("normals", true);
        cylinder.param("subdivisions", [1.0, (n / 32) as f64, 1.0])
    }),
    ("surfaceSample", |n| plane(n).then("surfaceSample").param("count", n as f64)),
    ("volumeSample", |n| {
        Setup::of("volumeSample")
            .param("boundsMax", [100.0, 100.0, n as f64 / 1e4])
            .param("jitter", 0.5)
    }),
    // These make about `n` points.
    ("sweepProfile", |n| road(n / 10).then("sweepProfile").param("sides", 9)),
    ("sweepProfile, rect", |n| road(n / 8).then("sweepProfile").param("profile", "rect")),
    ("sweepProfile, one large concave section", |n| {
        let sweep = road(20).then("sweepProfile").param("profile", "polygon");
        sweep.param("section", Param::Numbers(cog(n / 40)))
    }),
    ("extrudePolygon", |n| cells(n / 36).then("extrudePolygon")),
    ("meshFromField", |n| {
        Setup::of("meshFromField")
            .field("field", "perlinNoise({ frequency: 0.1 })")
            .param("boundsMin", [0.0; 3])
            .param("boundsMax", [100.0, 100.0, n as f64 / 1e4])
    }),
    ("connectPoints", |n| Setup::scatter(n).then("connectPoints").param("radius", 1.5)),
    ("connectPoints, gabriel", |n| {
        Setup::scatter(n).then("connectPoints").param("radius", 2).param("mode", "gabriel")
    }),
    ("connectByIndex", |n| {
        let tree = Setup::scatter(n).then("connectByIndex").field("index", "index() / 2 - 1");
        tree.param("outOfRange", "skip").param("degreeAttr", "degree").param("lengthAttr", "length")
    }),
    ("voronoiCells", cells),
    ("occlusionCull", occlusion),
    ("occlusionCull, pushing", |n| occlusion(n).param("pushMax", 3).param("pushClearance", 0.3)),
    ("pathCoverage", |n| {
        Setup::of("pathCoverage").input("path", road(n)).input("boxes", verge(n, n))
    }),
];

/// A square of about `triangles` triangles.
fn plane(triangles: usize) -> Setup {
    let side = (triangles / 2).isqrt() as f64;
    Setup::of("meshPrimitive").param("size", [side; 3]).param("subdivisions", [side; 3])
}

/// The x and y of an outline whose every other corner is set in.
fn cog(corners: usize) -> Vec<f64> {
    let corner = |corner: usize| {
        let (sin, cos) = pcg_kernels::math::sin_cos(TAU * corner as f64 / corners as f64);
        let radius = corners as f64 / TAU - (corner % 2) as f64;
        [radius * cos, radius * sin]
    };
    (0..corners).flat_map(corner).collect()
}

fn cells(sites: usize) -> Setup {
    Setup::scatter(sites).then("voronoiCells").param("radius", 3)
}

/// An open path along X, with a vertex for each unit of length.
fn road(vertices: usize) -> Setup {
    let line = Setup::of("pointLine").param("count", vertices as f64);
    line.param("end", [vertices as f64, 0.0, 0.0]).then("pointsToPath")
}

/// Unit boxes in no order, on and beside a [`road`] of this length.
fn verge(boxes: usize, length: usize) -> Setup {
    Setup::scatter(boxes)
        .param("boundsMin", [0.0, 0.0, -5.0])
        .param("boundsMax", [length as f64, 2.0, 5.0])
}

fn occlusion(boxes: usize) -> Setup {
    let cull = verge(boxes, boxes / 10).then("occlusionCull").input("sight", road(boxes / 10));
    cull.param("pushAxis", [0.0, 0.0, 1.0])
}
