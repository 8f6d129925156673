use glam::Quat;

use super::*;

const STRAIGHT: [[f32; 3]; 3] = [[0.0; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 4.0]];
const LOOP: [[f32; 3]; 4] = [[0.0; 3], [0.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, 0.0]];

fn sweep(profile: &str, paths: GeometryBuilder) -> Trial {
    let paths = paths.build().unwrap();
    Trial::of("sweepProfile").param("profile", profile).param("radius", 0.5).input("in", paths)
}

#[test]
fn a_ribbon_lies_across_the_path_with_u_by_arc_length() {
    let ribbon = sweep("ribbon", path(&STRAIGHT, false)).field("width", "2 * index()").geometry();
    let edges = [(0.0, 0.0), (1.0, 1.0), (2.0, 4.0)].map(|(x, z)| [[-x, 0.0, z], [x, 0.0, z]]);
    assert_eq!(values::<[f32; 3]>(&ribbon, "P"), edges.concat());
    assert_eq!(values::<Vec3>(&ribbon, "normal"), [Vec3::Y; 6]);
    let uvs = [0.0, 0.25, 1.0].map(|u| [[u, 0.0], [u, 1.0]]);
    assert_eq!(values::<[f32; 2]>(&ribbon, "uv"), uvs.concat());
    assert_eq!(ribbon.vertex_points(), [1, 0, 3, 0, 2, 3, 3, 2, 5, 2, 4, 5]);
}

#[test]
fn caps_close_a_tube_and_map_the_section_to_the_unit_square() {
    let beam = sweep("square", path(&STRAIGHT, false)).geometry();
    assert_eq!(volume(&beam), 4.0);
    assert_normals_follow_windings(&beam);
    let cap = [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [0.5, 0.5]];
    assert_eq!(values::<[f32; 2]>(&beam, "uv")[24..], [cap, cap].concat());
    assert_eq!(values::<Vec3>(&beam, "normal")[24..], [[Vec3::NEG_Z; 5], [Vec3::Z; 5]].concat());

    let long: Vec<_> = (0..2001).map(|z| [0.0, 0.0, z as f32]).collect();
    let tube = || sweep("circle", path(&long, false)).param("sides", 12);
    assert!((volume(&tube().geometry()) - 1500.0).abs() < 1e-3);
    assert_normals_follow_windings(&tube().geometry());
    assert_eq!(tube().param("caps", false).geometry().points().len(), 2001 * 13);
}

#[test]
fn a_miter_keeps_the_section_round_a_bend_up_to_its_limit() {
    let frame = || sweep("square", path(&LOOP, true));
    assert_eq!(frame().geometry().points().len(), 4 * 8);
    assert!((volume(&frame().geometry()) - 16.0).abs() < 1e-5);
    for pinched in [frame().param("joint", "perpendicular"), frame().param("miterLimit", 1.4)] {
        assert!((volume(&pinched.geometry()) - 16.0 / 2_f64.sqrt()).abs() < 1e-5);
    }
}

#[test]
fn repeated_vertices_take_the_directions_around_them() {
    let plain = values::<Vec3>(&sweep("ribbon", path(&LOOP[..3], false)).geometry(), "P");
    let repeats = [0, 0, 1, 1, 1, 2, 2];
    let stuttering = sweep("ribbon", path(&repeats.map(|i| LOOP[i]), false)).geometry();
    let expected = repeats.map(|i| &plain[2 * i..2 * i + 2]).concat();
    assert_eq!(values::<Vec3>(&stuttering, "P"), expected);
}

#[test]
fn up_roll_and_the_two_attribute_frames_all_turn_the_section() {
    let line = || path(&STRAIGHT, false);
    let with = |axis: Vec3| line().attribute(Domain::Point, "curveNormal", [axis; 3]);
    let quarter = Quat::from_xyzw(0.0, 0.0, 1.0, 1.0).normalize();
    let turned = [
        sweep("ribbon", line()).param("up", [-3.0, 0.0, 0.0]),
        sweep("ribbon", line()).param("roll", 0.25),
        sweep("ribbon", line()).field("roll", "index() + 0.25"),
        sweep("ribbon", with(Vec3::new(0.0, 2.0, 5.0))).param("frame", "curveFrame"),
        sweep("ribbon", with(Vec3::Z)).param("frame", "curveFrame").param("up", [-1.0, 0.0, 0.0]),
        sweep("ribbon", line().attribute(Domain::Point, "rot", [quarter; 3])).param("frame", "rot"),
    ];
    for (case, trial) in turned.into_iter().enumerate() {
        let normals = values::<Vec3>(&trial.geometry(), "normal");
        assert!(normals.iter().all(|n| n.abs_diff_eq(Vec3::NEG_X, 1e-6)), "{case}: {normals:?}");
    }
}

#[test]
fn the_skin_inherits_from_its_points_and_polylines_and_skips_those_of_no_length() {
    let paths = Geometry::builder([Vec3::ZERO, Vec3::X, Vec3::X, Vec3::Z])
        .polylines([[3, 0], [1, 2], [0, 1]])
        .attribute(Domain::Point, "uv", [Vec2::NAN; 4])
        .attribute(Domain::Point, "id", 0..4_u32)
        .attribute(Domain::Primitive, "line", 0..3_u32)
        .attribute(Domain::Detail, "note", [7_u32]);
    let skin = sweep("ribbon", paths).geometry();
    assert_eq!(names(&skin, Domain::Point), ["P", "uv", "id", "normal"]);
    assert_eq!(values::<u32>(&skin, "id"), [3, 3, 0, 0, 0, 0, 1, 1]);
    assert!(skin.attributes(Domain::Primitive).iter::<u32>("line").unwrap().eq([0, 0, 2, 2]));
    assert_eq!(skin.vertex_points()[6..9], [5, 4, 7]);
    assert_eq!(names(&skin, Domain::Detail), ["note"]);
}

#[test]
fn paths_that_cannot_be_swept_are_refused() {
    let line = || path(&STRAIGHT, false);
    assert_refuses(sweep("circle", Geometry::builder([Vec3::ZERO])), "no polyline");
    assert_refuses(sweep("circle", path(&[[1.0; 3]; 3], false)), "has a length");
    assert_refuses(sweep("circle", path(&[[f32::NAN; 3]; 2], false)), "has a length");
    assert_refuses(sweep("circle", line()).param("frame", "curveFrame"), "writeCurveFrame");
    assert_refuses(sweep("circle", line()).param("frame", "rot"), "\"rot\"");
    let clash = line().attribute(Domain::Point, "normal", [0.0_f32; 3]);
    assert_refuses(sweep("circle", clash), "\"normal\"");
}

#[test]
fn no_points_give_an_empty_skin_with_the_usual_columns() {
    let skin = sweep("rect", Geometry::builder([])).field("height", "index()").geometry();
    assert_eq!((skin.points().len(), skin.primitives().len()), (0, 0));
    assert_eq!(names(&skin, Domain::Point), ["P", "normal", "uv"]);
    assert_eq!(names(&skin, Domain::Primitive), ["primtype"]);
}

#[test]
fn caps_without_a_centre_fan_out_from_their_first_corner() {
    let beam = sweep("square", path(&STRAIGHT, false)).param("capCenter", false).geometry();
    assert_eq!(beam.points().len(), 32);
    assert!((volume(&beam) - 4.0).abs() < 1e-9);
    assert_eq!(beam.vertex_points()[48..], [24, 26, 25, 24, 27, 26, 28, 29, 30, 28, 30, 31]);
    let cap = [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
    assert_eq!(values::<[f32; 2]>(&beam, "uv")[24..], [cap, cap].concat());
    let tube = sweep("circle", path(&STRAIGHT, false)).param("capCenter", false).geometry();
    assert_eq!((tube.points().len(), tube.primitives().len()), (27 + 16, 32 + 12));
    assert_normals_follow_windings(&tube);
}

#[test]
fn a_rect_hangs_from_its_anchor_and_is_sized_before_it_is_rolled() {
    let rect = || sweep("rect", path(&STRAIGHT, false)).param("width", 2).param("height", 6);
    for (anchor, low) in [("center", -3.0), ("bottom", 0.0), ("top", -6.0)] {
        let beam = rect().param("anchor", anchor).geometry();
        let rim =
            [[1.0, low, 0.0], [1.0, low + 6.0, 0.0], [-1.0, low + 6.0, 0.0], [-1.0, low, 0.0]];
        assert_eq!(values::<[f32; 3]>(&beam, "P")[24..28], rim);
        assert_eq!((beam.points().len(), volume(&beam)), (32, 48.0));
        assert_normals_follow_windings(&beam);
    }
    let rolled = rect().param("roll", 0.25).geometry();
    assert!(values::<Vec3>(&rolled, "P")[0].abs_diff_eq(Vec3::new(3.0, 1.0, 0.0), 1e-6));
    let uvs = values::<[f32; 2]>(&rolled, "uv");
    assert!(uvs[..8].iter().map(|[_, v]| 4.0 * v).eq([0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0]));
    assert_eq!(uvs[24..28], [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]);
    let frame = sweep("rect", path(&LOOP, true)).field("height", "index() * 0 + 2").geometry();
    assert!((volume(&frame) - 32.0).abs() < 1e-5);
    sweep("circle", path(&LOOP, true)).field("height", "1 / index()").geometry();
}

fn polygon(section: &[f64]) -> Trial {
    sweep("polygon", path(&STRAIGHT, false)).param("section", crate::Param::Numbers(section.into()))
}

#[test]
fn a_concave_section_is_capped_once_whichever_way_it_runs() {
    let mut channel = [[0, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]];
    let mut meshes = Vec::new();
    for _ in 0..2 {
        let section: Vec<f64> = channel.as_flattened().iter().map(|&x| f64::from(x)).collect();
        let mesh = polygon(&section).param("width", 2).geometry();
        assert_eq!((mesh.points().len(), mesh.primitives().len()), (48 + 16, 32 + 12));
        assert!((volume(&mesh) - 40.0).abs() < 1e-9);
        assert_normals_follow_windings(&mesh);
        assert_eq!(values::<[f32; 2]>(&mesh, "uv")[48 + 4], [2.0 / 3.0, 0.5]);
        meshes.push((values::<Vec3>(&mesh, "P"), mesh.vertex_points().to_vec()));
        channel[1..].reverse();
    }
    assert_eq!(meshes[0], meshes[1]);
}

#[test]
fn a_stretched_normal_stays_across_its_face_or_unscaled_if_that_has_no_size() {
    let slope = |width: f64, height: f64| {
        let wedge = polygon(&[1.0, 0.0, 0.0, 1.0, 0.0, 0.0]).param("width", width);
        values::<Vec3>(&wedge.param("height", height).geometry(), "normal")[0]
    };
    assert!(slope(3.0, 4.0).abs_diff_eq(Vec3::new(0.8, 0.6, 0.0), 1e-6));
    assert!(slope(0.0, 0.0).abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-6));
}

#[test]
fn a_section_must_enclose_something_but_only_a_polygon_reads_it() {
    assert_refuses(polygon(&[]), "has 0 corners");
    assert_refuses(polygon(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 5.0]), "has 7 numbers");
    assert_refuses(polygon(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0]), "corners 3 and 0");
    assert_refuses(polygon(&[0.0, 0.0, 1.0, 1.0, 2.0, 2.0]), "no area");
    assert_refuses(polygon(&[0.0, 0.0, 1e300, 0.0, 0.0, 1e300]), "too large");
    polygon(&[1.0]).param("profile", "rect").geometry();
}
