//! Nodes that lay bricks, and bars that cross.

use pcg_engine::glam::{Quat, Vec3};
use pcg_engine::hash::{combine, unit};
use pcg_engine::{Domain, Geometry, Item};

use super::{Case, Setup};

// The size of a `packBricks` case is its number of covered sites.
pub const CASES: &[Case] = &[
    ("packBricks, solid block", |n| {
        let side = side(n / 30);
        pack([[[0, 0, 0], [side, 30, side]]])
    }),
    ("packBricks, terrain of columns", |n| pack(terrain(n / 10))),
    // This one has a tenth as many.
    ("packBricks, floor on posts", |n| {
        let side = side(n / 10);
        let posts = squares(side, 5).map(|[x, z]| [[x, 0, z], [x + 1, 3, z + 1]]);
        pack(posts.chain([[[0, 3, 0], [side, 4, side]]]))
    }),
    ("packBricks, roof on one post", |n| {
        pack([[[0, 0, 0], [1, 3, 1]], [[0, 3, 0], [side(n), 4, side(n)]]])
    }),
    ("packBricks, diagonal stairs", |n| {
        pack((0..n as i32 / 4).map(|step| [[step; 3], [step + 2, step + 1, step + 2]]))
    }),
    ("brickConnectivity", |n| {
        let course = |y: i32| {
            let corners = squares(2 * side(n / 10), 2).map(move |[x, z]| [x + y % 2, z + y % 2]);
            corners.map(move |[x, z]| [[x, y, z], [x + 2, y + 1, z + 2]])
        };
        on_boxes("brickConnectivity", (0..10).flat_map(course))
    }),
    ("segmentCrossings, braced grid", |n| {
        let joints =
            Setup::of("pointGrid").param("countX", side(n / 4)).param("countZ", side(n / 4));
        joints.then("connectPoints").param("radius", 1.5).then("segmentCrossings")
    }),
    ("segmentCrossings, long bars side by side", |n| {
        cross(n, |bar, [from, to]| {
            let across = |end: Vec3| bar + 0.5 * end.z;
            [Vec3::new(-from.x * 1e5, 0.0, across(from)), Vec3::new(to.x * 1e5, 0.0, across(to))]
        })
    }),
    ("segmentCrossings, long bars in layers", |n| {
        cross(n, |bar, ends| ends.map(|end| (end * 1e5).with_y(bar)))
    }),
    ("segmentCrossings, twisted sheet", |n| {
        cross(n, |bar, _| [Vec3::new(bar, bar, 0.0), Vec3::new(bar, -bar, 1e6)])
    }),
    ("segmentCrossings, spokes", |n| cross(n, |_, [end, _]| [Vec3::ZERO, end - 0.5])),
];

/// The low and the high corner of a box, in sites.
type Corners = [[i32; 3]; 2];

fn side(area: usize) -> i32 {
    area.isqrt() as i32
}

/// The x and z of every `step`th site of a square.
fn squares(side: i32, step: usize) -> impl Iterator<Item = [i32; 2]> {
    (0..side).step_by(step).flat_map(move |z| (0..side).step_by(step).map(move |x| [x, z]))
}

/// Columns that are 10 sites high on average, in ridges.
fn terrain(columns: usize) -> impl Iterator<Item = Corners> {
    let ridge = |place: i32| (place / 2 % 20 - 10).abs();
    squares(side(columns), 1).map(move |[x, z]| [[x, 0, z], [x + 1, ridge(x) + ridge(z), z + 1]])
}

fn given(geometry: Geometry) -> Setup {
    Setup::of("dataInput").param("items", Item::from(geometry))
}

fn on_boxes(node: &str, boxes: impl IntoIterator<Item = Corners>) -> Setup {
    let boxes = Vec::from_iter(boxes);
    let cloud = Geometry::builder(boxes.iter().map(|&[low, _]| low.map(|it| it as f32).into()))
        .attribute(Domain::Point, "boundsMin", boxes.iter().map(|_| [0; 3]))
        .attribute(
            Domain::Point,
            "boundsMax",
            boxes.iter().map(|[low, high]| [0, 1, 2].map(|axis| high[axis] - low[axis])),
        );
    given(cloud.build().unwrap()).then(node).param("pitch", [1.0; 3])
}

fn pack(boxes: impl IntoIterator<Item = Corners>) -> Setup {
    let mut setup = on_boxes("packBricks", boxes);
    setup.graph.add_output("studs", ("node", "studs")).unwrap();
    setup
}

/// `count` bars, each made from its number and two random points in the unit cube, and all slanted.
fn cross(count: usize, bar: fn(f32, [Vec3; 2]) -> [Vec3; 2]) -> Setup {
    let (slant, count) = (Quat::from_xyzw(0.3, 0.5, 0.1, 0.8).normalize(), count as u32);
    let random =
        |index, end| [0, 1, 2].map(|axis| unit(combine(&[index, end, axis])) as f32).into();
    let ends = (0..count).flat_map(|index| bar(index as f32, [0, 1].map(|end| random(index, end))));
    let bars = Geometry::builder(Vec::from_iter(ends.map(|end| slant * end)));
    let bars = bars.polylines((0..count).map(|index| [2 * index, 2 * index + 1]));
    given(bars.build().unwrap()).then("segmentCrossings")
}
