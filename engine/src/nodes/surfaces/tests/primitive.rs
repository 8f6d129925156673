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
