use super::*;
use crate::Domain;

/// A plane of rolling ground with its normals, in squares of `step`.
pub(super) fn hills(corner: [f32; 2], side: u32, step: f32) -> Geometry {
    let place = |k: u32| (k % (side + 1), k / (side + 1));
    let spots = (0..(side + 1).pow(2)).map(place);
    let spots = spots.map(|(x, z)| (corner[0] + x as f32 * step, corner[1] + z as f32 * step));
    let (positions, normals): (Vec<_>, Vec<_>) = spots.map(|(x, z)| hill(x, z)).unzip();
    let halves = |first: u32| {
        let [a, b, c, d] = [0, 1, side + 1, side + 2].map(|offset| first + offset);
        [[a, c, d], [a, d, b]]
    };
    let triangles = (0..side * side).flat_map(|k| halves(k + k / side));
    let mesh = Geometry::builder(positions).polygons(triangles);
    mesh.attribute(Domain::Point, "normal", normals).build().unwrap()
}

/// The ground's position and normal.
pub(super) fn hill(x: f32, z: f32) -> (Vec3, Vec3) {
    let (sin, cos) = pcg_kernels::math::sin_cos(f64::from(x) / 16.0);
    let normal = Vec3::new(-0.25 * cos as f32, 1.0, -0.125).normalize();
    (Vec3::new(x, 4.0 * sin as f32 + 0.125 * z, z), normal)
}

pub(super) fn press(ground: Geometry, source: GeometryBuilder) -> Trial {
    Trial::of("pressGround").input("in", ground).input("source", source.build().unwrap())
}

fn heights(trial: Trial) -> Vec<f32> {
    read::<Vec3>(&trial.geometry(), "P").iter().map(|point| point.y).collect()
}

fn bare(points: &str, source: GeometryBuilder) -> Trial {
    trial("pressGround", &parse(points)[0], source).param("depth", 0)
}

#[test]
fn one_node_flattens_a_road_and_the_normals_follow() {
    let ground = hills([0.0, 40.0], 40, 1.0);
    let road = lines(&parse("0,15,60 128,25,60"), false);
    let output = press(ground.clone(), road).param("weightAttr", "weight").geometry();
    let pose = |it: &Geometry| read::<Vec3>(it, "P").into_iter().zip(read::<Vec3>(it, "normal"));
    let weights = read::<f32>(&output, "weight");
    for (((point, normal), before), weight) in pose(&output).zip(pose(&ground)).zip(weights) {
        match (point.z - 60.0).abs() {
            ..=5.0 => {
                assert_eq!(point.y, (15.0 + f64::from(point.x) * 10.0 / 128.0 - 0.05) as f32);
                assert!(normal.distance(Vec3::new(-10.0, 128.0, 0.0).normalize()) < 1e-6);
                assert_eq!(weight, 1.0);
            }
            12.0.. => assert_eq!(((point, normal), weight), (before, 0.0)),
            _ => assert!(weight > 0.0 && weight < 1.0),
        }
    }
}

#[test]
fn dividing_a_straight_road_changes_nothing() {
    let pressed = |parts: u32| {
        let shares = || (0..=parts).map(|k| k as f32 / parts as f32);
        let road = shares().map(|share| Vec3::new(32.0, 4.0, 16.0) * share).collect();
        let runs = [road, parse("0,9,12 40,2,10").remove(0)];
        let widths = shares().map(|share| 4.0 + 8.0 * share).chain([5.0; 2]);
        let source = lines(&runs, false).attribute(Domain::Point, "width", widths);
        heights(press(hills([-10.0; 2], 24, 2.0), source).field("width", "attribute(\"width\")"))
    };
    assert!(pressed(1).iter().zip(pressed(32)).all(|(one, many)| (one - many).abs() < 1e-5));
}

#[test]
fn a_shoulder_does_not_undercut_the_next_road() {
    let found =
        heights(bare("0,0 0,4 0,6 0,8", lines(&parse("-9,0,0 9,0,0; -9,5,12 9,5,12"), false)));
    assert!(
        found[..2] == [0.0; 2] && found[2] > 1.0 && (4.99..=5.0).contains(&found[3]),
        "{found:?}"
    );
}

#[test]
fn points_that_nearly_coincide_dig_no_pit() {
    let road = lines(&parse("-20,1,0 0,1,0 0.001,1.01,0 20,1.01,0"), false);
    let found = heights(bare("-2,0 -5,5 2,0", road).param("margin", 3));
    assert!(found.iter().all(|height| (0.99..1.02).contains(height)), "{found:?}");
}

#[test]
fn a_pad_is_the_plane_of_its_corners_less_its_holes() {
    let rings = parse("0,2,0 64,10,0 64,10,64 0,2,64; 16,4,16 48,8,16 48,8,48 16,4,48");
    let holed = |source: GeometryBuilder| source.attribute(Domain::Primitive, "holeOf", [-1, 0]);
    let places = "8,8 32,32 32,-3 32,-7";
    assert_eq!(heights(bare(places, holed(faces(&rings)))), [3.0, 0.0, 3.0, 0.0]);
    let outline = || bare(places, lines(&rings[..1], true));
    assert_eq!(heights(outline().param("closedAs", "pad").param("depth", 2)), [1.0, 4.0, 2.0, 0.0]);
    assert_eq!(heights(outline())[1..3], [0.0, 6.0]);
}

#[test]
fn tiles_and_bare_points_agree_bit_for_bit() {
    let roads = || lines(&parse("-30,3,-20 0,1,2 10,4,14 40,2,9; 0,1,2 22,6,-9; 90,0 99,9"), false);
    let poses = |trial: Trial| {
        let output = trial.geometry();
        Vec::from_iter(read::<Vec3>(&output, "P").into_iter().zip(read::<Vec3>(&output, "normal")))
    };
    let (whole, tile) = (hills([-16.0; 2], 24, 2.0), hills([8.0; 2], 6, 2.0));
    let whole = poses(press(whole, roads()));
    assert!(poses(press(tile, roads())).iter().all(|pose| whole.contains(pose)));
    let (point, normal) = hill(14.0, 4.0);
    let tree = Geometry::builder([point]).attribute(Domain::Point, "normal", [normal]);
    let tree = poses(press(tree.build().unwrap(), roads()).param("margin", 2.9))[0];
    assert!(tree.0 != point && whole.contains(&tree));
}

#[test]
fn vertex_normals_follow_too() {
    let ground = faces(&parse("0,0 0,1 1,0; 0,50 0,51 1,50"));
    let ground = ground.attribute(Domain::Vertex, "normal", [Vec3::Y; 6]).build().unwrap();
    let output = press(ground, lines(&parse("-4,0,0 4,6,0"), false)).geometry();
    let normals: Vec<Vec3> = output.attributes(Domain::Vertex).iter("normal").unwrap().collect();
    assert_eq!(normals, [[Vec3::new(-0.6, 0.8, 0.0); 3], [Vec3::Y; 3]].concat());
}

#[test]
fn bare_points_press_nothing_and_are_reported() {
    let trial = bare("0,3,0", Geometry::builder([Vec3::ZERO]));
    assert_eq!(warnings(&trial), ["no-outlines"]);
    assert_eq!(heights(trial), [3.0]);
}

#[test]
fn a_margin_of_0_follows_the_quad_size_point_by_point() {
    let pressed = |margin: &str| {
        let ground = Geometry::builder(parse("0,9,7 0,9,7 0,9,7").remove(0))
            .attribute(Domain::Point, "quadSize", [2.0_f32, 0.5, 2.0])
            .attribute(Domain::Point, "given", [0.0_f32, 0.0, 0.75]);
        let trial = press(ground.build().unwrap(), lines(&parse("-9,0 9,0"), false));
        heights(if margin.is_empty() { trial } else { trial.field("margin", margin) })
    };
    let [wide, narrow, _] = pressed("")[..] else { panic!() };
    assert!(wide == -0.05 && narrow > 1.0);
    assert_eq!(pressed("attribute(\"given\")"), [wide, narrow, narrow]);
    assert_eq!(pressed("0 * attribute(\"given\")"), [wide, narrow, wide]);
}
