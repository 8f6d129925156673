//! Inputs that would make a plain search look at most pairs of elements.
//!
//! A node gives a handful of points the plain search, whatever it costs. So its answers for a few
//! points alone are the oracle for those same points among many.

use pcg_engine::ErrorKind;
use pcg_engine::glam::{Quat, Vec2};

use super::*;

const LEN: usize = 4000;

fn scatter(seed: u32, len: usize, side: f32) -> Vec<Vec3> {
    (0..len).map(|point| (on_square(seed, point) - Vec3::new(0.5, 0.0, 0.5)) * side).collect()
}

/// Asserts that a node takes at most `steps` for each of `points`, and gives some of them the same
/// `P` as it does when they come alone. Returns how many it moved or removed.
#[track_caller]
fn assert_same_as_alone(
    node: impl Fn(&[Vec3]) -> Node,
    points: &[Vec3],
    steps: usize,
    case: &str,
) -> usize {
    let by_number = |output: Geometry, len| {
        let mut places = vec![None; len];
        for (number, place) in
            values::<u32>(&output, "number").into_iter().zip(values::<Vec3>(&output, "P"))
        {
            places[number as usize] = Some(place.to_array().map(f32::to_bits));
        }
        places
    };
    println!("{case}");
    let all = by_number(node(points).within(steps * points.len()), points.len());
    let stride = points.len() / 24;
    let few: Vec<_> = points.iter().copied().step_by(stride).collect();
    let alone = by_number(node(&few).geometry(), few.len());
    assert_eq!(Vec::from_iter(all.iter().copied().step_by(stride)), alone, "{case}");
    all.iter()
        .zip(points)
        .filter(|&(&now, before)| now != Some(before.to_array().map(f32::to_bits)))
        .count()
}

#[test]
fn the_nearest_point_of_a_ring_or_a_slanted_line_is_found_in_few_steps() {
    let cases = [
        (Shape::Ring, scatter(2, LEN, 30.0)),
        (Shape::Ring, vec![Vec3::ZERO; LEN]),
        (
            Shape::Slanted,
            scatter(3, LEN, 1000.0).iter().map(|&p| p + Vec3::new(3e5, 0.0, -2.9e5)).collect(),
        ),
        (Shape::Coincident, scatter(4, LEN, 30.0)),
    ];
    for (shape, queries) in cases {
        let sources = shape.points(20_000);
        let node = Node::of("sampleNearestPoint").param("indexAttr", "nearest");
        let output =
            node.input("in", &cloud(&queries)).input("source", &cloud(&sources)).within(500 * LEN);
        let found = values::<i32>(&output, "nearest");
        spot_checks(LEN)
            .for_each(|q| assert_eq!(found[q], nearest(&sources, queries[q]), "{shape:?}"));
    }
}

/// Meshes about 100 across whose triangles fill little of their upright boxes, with XZ as their UVs.
fn awkward_meshes() -> [(&'static str, Geometry); 5] {
    let mesh = |corners: &dyn Fn(usize) -> [Vec3; 3]| {
        let points: Vec<_> = (0..LEN).flat_map(corners).collect();
        let uvs = points.iter().map(|point| Vec2::new(point.x, point.z));
        let mesh = Geometry::builder(points.clone()).attribute(Domain::Point, "uv", uvs);
        mesh.polygons((0..LEN as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2])).build().unwrap()
    };
    let strips = |along: Vec3, across: Vec3| {
        mesh(&|triangle| {
            let edge = |k: usize| across * (2.0 * (triangle / 2 + k) as f32 / LEN as f32 - 0.5);
            let side = if triangle % 2 == 0 { along } else { -along };
            [edge(triangle % 2) - side, edge(1 - triangle % 2) - side, edge(triangle % 2) + side]
        })
    };
    let rim = |corner: usize| on_circle(corner as f64 / (LEN + 2) as f64) * 50.0;
    let sheet = [
        Vec3::new(-70.0, -30.0, -70.0),
        Vec3::new(220.0, 20.0, -70.0),
        Vec3::new(-70.0, 30.0, 220.0),
    ];
    [
        ("level strips", strips(Vec3::new(35.0, 0.0, 35.0), Vec3::new(70.0, 0.0, -70.0))),
        ("tilted strips", strips(Vec3::new(20.0, 15.0, 45.0), Vec3::new(80.0, -20.0, -30.0))),
        ("fan", mesh(&|triangle| [rim(0), rim(triangle + 1), rim(triangle + 2)])),
        ("stack", mesh(&|layer| sheet.map(|corner| corner - Vec3::Y * 0.002 * layer as f32))),
        ("repeats", mesh(&|_| [rim(0), rim(1000), rim(2500)])),
    ]
}

#[test]
fn rays_and_uvs_find_thin_slanted_and_stacked_triangles_in_few_steps() {
    let points: Vec<_> =
        scatter(5, LEN / 2, 100.0).iter().map(|&point| point + Vec3::Y * 60.0).collect();
    for (name, mesh) in awkward_meshes() {
        let plain = Node::of("transferAttribute").param("name", "P").input("source", &mesh);
        let ray = plain.clone().param("mapping", "raycast");
        let nodes = [
            ("down", ray.clone()),
            ("outward", ray.field("direction", "position() * vec(0.3, 0 - 1, 0.1)")),
            ("uv", plain.param("mapping", "uv")),
        ];
        for (mapping, node) in nodes {
            let node = |points: &[Vec3]| {
                let uvs = points.iter().map(|point| Vec2::new(point.x, point.z));
                node.clone().input(
                    "in",
                    &numbered(points).attribute(Domain::Point, "uv", uvs).build().unwrap(),
                )
            };
            let hits = assert_same_as_alone(node, &points, 500, &format!("{mapping} on {name}"));
            assert!(hits > points.len() / 10, "{hits} hits {mapping} on {name}");
        }
    }
}

#[test]
fn a_uv_on_an_edge_between_negative_zeros_is_positive_zero() {
    let mesh = Geometry::builder([Vec3::ZERO, Vec3::X, Vec3::Z]).polygons([[0, 2, 1]]);
    let mesh = mesh.attribute(Domain::Point, "uv", [Vec2::ZERO, Vec2::X, Vec2::Y]);
    let mesh = mesh.attribute(Domain::Point, "depth", [-0.0_f32, -0.0, 5.0]).build().unwrap();
    let point = Geometry::builder([Vec3::ZERO]).attribute(Domain::Point, "uv", [Vec2::X * 0.25]);
    let node = Node::of("transferAttribute").param("name", "depth").param("mapping", "uv");
    let output = node.input("in", &point.build().unwrap()).input("source", &mesh).geometry();
    assert_eq!(values::<f32>(&output, "depth")[0].to_bits(), 0);
}

#[test]
fn a_long_view_along_a_slanted_road_is_cleared_in_few_steps() {
    let road: Vec<_> = (0..LEN)
        .map(|k| Vec3::new(1.0, 0.0, 1.0) * (100.0 * k as f32 / LEN as f32 - 50.0))
        .collect();
    let cull = Node::of("occlusionCull").input("sight", &cloud(&road)).param("lookAhead", 100);
    let cull = cull.param("eyeOffset", [0.0; 3]).param("samples", 2).param("pushMax", 2);
    let node = |boxes: &[Vec3]| cull.clone().input("in", &cloud(boxes));
    assert!(assert_same_as_alone(node, &scatter(6, 2000, 40.0), 300, "occlusion") > 50);
}

#[test]
fn rays_among_long_slanted_walls_are_cast_in_few_steps() {
    let centres: Vec<_> = (0..LEN)
        .map(|k| Vec3::new(1.0, 0.0, -1.0) * (60.0 * k as f32 / LEN as f32 - 30.0))
        .collect();
    let turned = vec![Quat::from_xyzw(0.0, 0.382_683_43, 0.0, 0.923_879_5); LEN];
    let walls = numbered(&centres).attribute(Domain::Point, "rot", turned).build().unwrap();
    let cover =
        Node::of("pathCoverage").input("boxes", &walls).param("boxSize", [0.01, 1.0, 120.0]);
    let cover = cover.param("acrossAttr", "scale").param("rayCount", 3).param("hitsAttr", "hits");
    let hits = |points: &[Vec3], steps| {
        values::<u32>(&cover.clone().input("path", &cloud(points)).within(steps), "hits")
    };
    let points = scatter(7, 1500, 50.0);
    let all = hits(&points, 400 * points.len());
    assert_eq!(all[..40], hits(&points[..40], usize::MAX));
    assert!(all[..40].contains(&0) && all[..40].contains(&3), "{:?}", &all[..40]);
}

#[test]
fn a_pile_of_points_shares_one_search_for_its_neighbours() {
    let pile = cloud(&Shape::Coincident.points(20_000));
    let node = Node::of("pointNeighborhood").input("in", &pile);
    let counts = |node: Node| values::<u32>(&node.within(10 * 20_000), "nbrCount");
    assert_eq!(counts(node.clone()), [19_999; 20_000]);
    assert_eq!(counts(node.clone().param("maxCount", 4).param("averageAttr", "P")), [4; 20_000]);
    let means = node
        .param("averageAttr", "number")
        .field("radius", "1 + randomField()")
        .within(10 * 20_000);
    let expected = (0..20_000).map(|own| (f64::from(199_990_000 - own) / 19_999.0) as f32);
    assert!(values::<f32>(&means, "nbrAvg").into_iter().eq(expected));
}

#[test]
fn a_radius_that_reaches_everything_costs_few_steps() {
    for shape in [Shape::Scattered, Shape::OneFarOutlier, Shape::Slanted] {
        println!("{shape:?}");
        let (len, points) = (5000, cloud(&shape.points(5000)));
        let node = |name| Node::of(name).input("in", &points);
        let counted = node("pointNeighborhood").param("radius", 1e7).within(10 * len);
        assert_eq!(values::<u32>(&counted, "nbrCount"), vec![len as u32 - 1; len]);

        let prune = node("selfPrune").field("priority", "0 - index()");
        let prune = prune.field("minDistance", "0.001 + step(0.5, index()) * 10000000");
        for mode in ["greedy", "localMaximum"] {
            assert_eq!(
                values::<u32>(&prune.clone().param("mode", mode).within(400 * len), "number"),
                [0]
            );
        }
        let network =
            node("connectPoints").param("mode", "relativeNeighborhood").param("radius", 1e7);
        assert!((len - 1..2 * len).contains(&network.within(400 * len).primitives().len()));
    }
    let cells = Node::of("voronoiCells").input("in", &cloud(&Shape::Scattered.points(LEN)));
    assert!(cells.param("radius", 200).within(3000 * LEN).primitives().len() > LEN * 9 / 10);
}

#[test]
fn what_must_look_at_every_pair_is_refused() {
    let spread = (0..LEN).map(|point| draw(8, point) * [1e-20, 1.0, 1e20][point % 3]);
    let pile = numbered(&Shape::Coincident.points(LEN)).attribute(Domain::Point, "mass", spread);
    let (pile, scattered) = (pile.build().unwrap(), cloud(&Shape::Scattered.points(LEN)));
    let nodes = [
        // Each point's sum leaves out another term, and rounds in its own way.
        Node::of("pointNeighborhood").input("in", &pile).param("averageAttr", "mass"),
        Node::of("pointNeighborhood")
            .input("in", &scattered)
            .param("averageAttr", "P")
            .param("radius", 1e3),
        Node::of("connectPoints").input("in", &pile),
    ];
    for node in nodes {
        let error = node.cook(Limits::default().with_work(100 * LEN as u64)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Limit && error.to_string().contains("--max-work"),
            "{error}"
        );
    }
}

#[test]
fn a_move_between_categories_is_one_step_however_many_there_are() {
    let quota = Node::of("quotaRebalance").input("in", &cloud(&Shape::Scattered.points(LEN)));
    let output = quota.param("min", vec![0.001; 1000]).param("max", vec![0.001; 1000]).within(LEN);
    let mut counts = [0; 1000];
    values::<i32>(&output, "quotaTarget")
        .into_iter()
        .for_each(|to| counts[to.max(0) as usize] += 1);
    assert_eq!(counts, [4; 1000]);
}
