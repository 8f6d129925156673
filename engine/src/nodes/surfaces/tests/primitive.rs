use super::*;

#[test]
fn a_plane_faces_up_with_u_running_fastest() {
    let plane = Trial::of("meshPrimitive")
        .param("size", [4.0, 9.0, 2.0])
        .param("center", [0.0, 5.0, 1.0])
        .param("subdivisions", [2.0, 7.0, 1.0])
        .geometry();
    assert_eq!(names(&plane, Domain::Point), ["P", "uv"]);
    let row = |z: f32| [-2.0, 0.0, 2.0].map(|x| Vec3::new(x, 5.0, z));
    assert_eq!(values::<Vec3>(&plane, "P"), [row(0.0), row(2.0)].concat());
    let row = |v: f32| [0.0, 0.5, 1.0].map(|u| Vec2::new(u, v));
    assert_eq!(values::<Vec2>(&plane, "uv"), [row(0.0), row(1.0)].concat());
    assert_eq!(plane.vertex_points(), [0, 3, 1, 1, 3, 4, 1, 4, 2, 2, 4, 5]);
}

#[test]
fn each_orientation_faces_along_the_third_axis() {
    for (orientation, normal) in [("xz", Vec3::Y), ("xy", Vec3::Z), ("yz", Vec3::X)] {
        let plane = Trial::of("meshPrimitive").param("orientation", orientation).geometry();
        for [a, b, c] in triangles(&plane, "P") {
            assert_eq!((b - a).cross(c - a), 100.0 * normal);
        }
    }
}

#[test]
fn a_box_encloses_its_volume_and_flip_turns_it_inside_out() {
    for (flip, expected) in [(false, 24.0), (true, -24.0)] {
        let cuboid = Trial::of("meshPrimitive")
            .param("shape", "box")
            .param("size", [2.0, 3.0, 4.0])
            .param("subdivisions", [150.0, 2.0, 130.0])
            .param("flip", flip)
            .geometry();
        assert_eq!(cuboid.points().len(), 2 * (151 * 3 + 3 * 131 + 131 * 151));
        assert!((volume(&cuboid) - expected).abs() < 1e-6);
    }
}

#[test]
fn subdivisions_must_be_whole_and_within_the_limits() {
    let plane = |subdivisions| Trial::of("meshPrimitive").param("subdivisions", subdivisions);
    assert_refuses(plane([1.0, 1.5, 1.0]), "whole numbers");
    assert_refuses(plane([1e300, 1.0, 1e300]), "over the limit");
    assert_eq!(plane([1.0, 1e300, 1.0]).geometry().points().len(), 4);
}

fn round(shape: &str, sides: i32) -> Trial {
    let trial = Trial::of("meshPrimitive").param("shape", shape).param("sides", sides);
    trial.param("size", [2.0, 6.0, 4.0]).param("normals", true)
}

#[test]
fn normals_follow_the_windings_of_every_shape_and_hold_no_negative_zero() {
    for shape in ["plane", "box", "cylinder", "disc"] {
        for (orientation, axis) in [("xz", Vec3::Y), ("xy", Vec3::Z), ("yz", Vec3::X)] {
            for (flip, sign) in [(false, 1.0), (true, -1.0)] {
                let trial = round(shape, 12).param("orientation", orientation).param("flip", flip);
                let mesh = trial.geometry();
                assert_eq!(names(&mesh, Domain::Point), ["P", "uv", "normal"]);
                assert_normals_follow_windings(&mesh);
                let normals = values::<[f32; 3]>(&mesh, "normal");
                assert!(normals.as_flattened().iter().all(|x| x.to_bits() != 1 << 31));
                match shape {
                    "plane" | "disc" => assert_eq!(Vec3::from(normals[0]), axis * sign),
                    _ => assert!(volume(&mesh) * f64::from(sign) > 30.0),
                }
            }
        }
    }
}

#[test]
fn a_disc_starts_on_its_second_axis_and_is_exact_at_the_quarters() {
    let disc = round("disc", 4).param("center", [0.0, 5.0, 0.0]).param("normals", false).geometry();
    assert_eq!(names(&disc, Domain::Point), ["P", "uv"]);
    let rim = [[0.0, 5.0, 2.0], [1.0, 5.0, 0.0], [0.0, 5.0, -2.0], [-1.0, 5.0, 0.0]];
    assert_eq!(values::<[f32; 3]>(&disc, "P"), rim);
    assert_eq!(values::<[f32; 2]>(&disc, "uv"), [[0.5, 1.0], [1.0, 0.5], [0.5, 0.0], [0.0, 0.5]]);
    assert_eq!(disc.vertex_points(), [0, 1, 2, 0, 2, 3]);
}

#[test]
fn a_cylinder_is_a_wall_with_a_seam_then_its_top_then_its_bottom() {
    let trial = round("cylinder", 4).param("subdivisions", [9.0, 2.0, 9.0]);
    let cylinder = trial.geometry();
    let heights: Vec<_> = values::<Vec3>(&cylinder, "P").iter().map(|point| point.y).collect();
    assert_eq!(heights, [&[-3.0; 5][..], &[0.0; 5], &[3.0; 9], &[-3.0; 4]].concat());
    assert_eq!(values::<[f32; 2]>(&cylinder, "uv")[8..11], [[0.75, 0.5], [1.0, 0.5], [0.0, 1.0]]);
    assert_eq!(cylinder.vertex_points()[..6], [0, 1, 5, 1, 6, 5]);
    assert_eq!(cylinder.vertex_points()[48..], [15, 16, 17, 15, 17, 18, 19, 21, 20, 19, 22, 21]);
    assert_eq!(volume(&cylinder), 24.0);
    for (caps, points, last) in [("none", 15, 3.0), ("top", 19, 3.0), ("bottom", 19, -3.0)] {
        let positions = values::<Vec3>(&trial.clone().param("caps", caps).geometry(), "P");
        assert_eq!((positions.len(), positions[points - 1].y), (points, last));
    }
    let tall = round("cylinder", 4).param("subdivisions", [1.0, 9001.0, 1.0]).geometry();
    assert!((volume(&tall) - 24.0).abs() < 1e-6);
    assert_refuses(trial.param("subdivisions", [1.0, 1e300, 1.0]), "over the limit");
}

#[test]
fn a_wall_normal_is_that_of_the_ellipse_or_if_it_has_no_size_of_a_circle() {
    let normal =
        |size| values::<Vec3>(&round("cylinder", 8).param("size", size).geometry(), "normal")[1];
    assert!(normal([6.0, 1.0, 8.0]).abs_diff_eq(Vec3::new(0.8, 0.0, 0.6), 1e-6));
    assert!(normal([0.0; 3]).abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-6));
}
