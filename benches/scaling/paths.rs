//! Path nodes, and those that copy, merge and split geometry. A path is one long polyline, which is
//! the hardest kind to share among threads, unless the case says otherwise.

use pcg_engine::Param;

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("pointsToPath", |n| {
        let keyed = with(grouped(n), "order", "f32", "randomField(\"order\")");
        keyed.then("pointsToPath").param("groupAttr", "name").param("orderAttr", "order")
    }),
    ("pathResample", |n| path(n).then("pathResample").param("count", n as f64)),
    ("pathResample, short paths", |n| short_paths(n).then("pathResample")),
    ("pathResample, fitted", |n| {
        let spaced = path(n).then("pathResample").param("mode", "spacing").param("spacing", 1.5);
        spaced.param("fit", "round")
    }),
    ("pathSegments", |n| path(n).then("pathSegments")),
    ("pathPointAt", |n| path(n).then("pathPointAt").field("parameter", "randomField(\"to\")")),
    ("pathScan", |n| path(n).then("pathScan").param("name", "P").param("totalAttr", "total")),
    ("pathScan, normalized", |n| {
        path(n).then("pathScan").param("name", "P").param("normalize", true)
    }),
    ("pathRuns", |n| {
        let flagged = with(path(n), "boundary", "f32", "floor(randomField(\"flag\") * 1.1)");
        flagged.then("pathRuns").param("direction", "backward")
    }),
    ("pathShift", |n| {
        path(n).then("pathShift").param("attributes", list("P")).param("outNames", list("next"))
    }),
    ("writeTangents", |n| path(n).then("writeTangents")),
    ("writeCurveFrame", |n| path(n).then("writeCurveFrame").param("curvatureName", "bend")),
    ("splineSample", |n| short_paths(n).then("splineSample").param("count", n as f64)),
    ("pointScatterOnPath", stations),
    ("transferAlongPath", |n| {
        let transfer = Setup::of("transferAlongPath").param("attributes", list("P"));
        transfer.input("path", path(n)).input("at", stations(n))
    }),
    ("runFit", |n| path(n).then("runFit").param("gap", 2)),
    ("arcTile", |n| {
        let starts = with(Setup::scatter(n / 10), "runStart", "f32", "index() * 10");
        let ranges = with(starts, "runSpan", "f32", "index() * 0 + 10");
        Setup::of("arcTile").input("path", path(n)).input("ranges", ranges)
    }),
    ("copyToPoints", |n| {
        let copy = Setup::of("copyToPoints").param("topology", "keep");
        copy.input("source", path(10)).input("target", Setup::scatter(n / 10))
    }),
    ("copyToPoints, mirrored", |n| {
        let cube = Setup::of("meshPrimitive").param("shape", "box").param("normals", true);
        let targets = Setup::scatter(n / 24).then("setAttribute").param("name", "scale");
        let targets = targets.param("tupleSize", 3).field("value", "randomField(\"side\") - 0.5");
        let copy = Setup::of("copyToPoints").param("topology", "keep");
        copy.param("rotateAttrs", list("normal")).input("source", cube).input("target", targets)
    }),
    ("mergePrimitives", |n| {
        Setup::of("mergePrimitives").input("in", short_paths(n / 2)).input("in", path(n / 2))
    }),
    ("mergePoints, parts of a string column", |n| {
        let parts = |prefix| named(n / 20, prefix).then("partitionByAttribute");
        Setup::of("mergePoints").input("in", parts("oak")).input("in", parts("elm"))
    }),
];

/// `count` points in a row, about one for each unit of length, each shaken out of line.
fn trail(count: usize) -> Setup {
    let line = Setup::of("pointLine").param("count", count as f64);
    line.param("end", [count as f64, 0.0, 0.0]).then("jitterPoints").param("amount", [1.0; 3])
}

fn path(vertices: usize) -> Setup {
    trail(vertices).then("pointsToPath")
}

/// Polylines of ten points each.
fn short_paths(points: usize) -> Setup {
    let numbered = with(trail(points), "name", "i32", "floor(index() / 10)");
    numbered.then("pointsToPath").param("groupAttr", "name")
}

/// Points dealt at random into groups of about a thousand, by the attribute `name`.
fn grouped(points: usize) -> Setup {
    let group = format!("floor(randomField(\"group\") * {})", points / 1000);
    with(Setup::scatter(points), "name", "i32", &group)
}

/// Points that each have a `name` of their own.
fn named(points: usize, prefix: &str) -> Setup {
    let names = Param::Texts((0..points).map(|point| format!("{prefix} {point}")).collect());
    with(Setup::scatter(points), "name", "string", "index()").param("values", names)
}

fn stations(count: usize) -> Setup {
    Setup::of("pointScatterOnPath").input("path", path(count)).param("count", count as f64)
}

fn with(points: Setup, name: &str, ty: &str, value: &str) -> Setup {
    points.then("setAttribute").param("name", name).param("type", ty).field("value", value)
}

fn list(name: &str) -> Param {
    Param::Texts(vec![name.to_owned()])
}
