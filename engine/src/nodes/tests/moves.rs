use glam::{Quat, Vec3};
use pcg_kernels::hash::{combine, unit};

use super::{along_x, assert_refused, names, values};
use crate::nodes::trial::Trial;
use crate::{Domain, Geometry};

#[test]
fn a_transform_scales_turns_and_moves_and_updates_rot_and_scale() {
    let transform = Trial::of("transformPoints")
        .param("scale", [2.0, 3.0, 4.0])
        .param("rotateEuler", [90.0, 90.0, 0.0]);
    let transform = transform.param("translate", [0.0, 5.0, 0.0]);
    let moved = transform
        .clone()
        .input("in", along_x(&[1.0]).standard_attributes().build().unwrap())
        .geometry();
    assert!(values::<Vec3>(&moved, "P")[0].abs_diff_eq(Vec3::new(0.0, 5.0, -2.0), 1e-6));
    assert!(
        values::<Quat>(&moved, "rot")[0].abs_diff_eq(Quat::from_xyzw(0.5, 0.5, -0.5, 0.5), 1e-6)
    );
    assert_eq!(values::<Vec3>(&moved, "scale"), [Vec3::new(2.0, 3.0, 4.0)]);
    assert_eq!(names(&transform.input("in", along_x(&[1.0]).build().unwrap()).geometry()), ["P"]);
}

#[test]
fn a_neutral_transform_still_turns_minus_zero_into_zero_and_keeps_topology() {
    let line = along_x(&[-0.0, 1.0]).polylines([[0, 1]]).build().unwrap();
    let moved = Trial::of("transformPoints").input("in", line).geometry();
    assert_eq!(
        (values::<Vec3>(&moved, "P")[0].x.to_bits(), moved.vertex_points()),
        (0, &[0, 1][..])
    );
}

#[test]
fn jitter_is_keyed_on_identity() {
    let cloud = along_x(&[3.0, 1.0, 3.0]).build().unwrap();
    let moved = values::<Vec3>(
        &Trial::of("jitterPoints").param("amount", 0.5).input("in", cloud).geometry(),
        "P",
    );
    let draw =
        combine(&[combine(&[Trial::node_seed(), 0]), combine(&[3_f32.to_bits(), 0, 0, 0]), 2]);
    assert_eq!((moved[0], moved[0].z), (moved[2], (unit(draw) - 0.5) as f32));
    assert_ne!(moved[0].z, moved[1].z);
}

#[test]
fn orienting_aims_the_axis_and_a_zero_direction_keeps_rot() {
    let cloud = Geometry::builder([Vec3::ZERO, Vec3::new(1.0, 2.0, -2.0), Vec3::Y]).attribute(
        Domain::Point,
        "rot",
        [7_i32; 3],
    );
    let cloud = cloud.attribute(Domain::Point, "last", [0_f32; 3]).build().unwrap();
    let aimed = Trial::of("orientAlongVector")
        .field("direction", "position()")
        .param("axis", "-x")
        .input("in", cloud)
        .geometry();
    let rotations = values::<Quat>(&aimed, "rot");
    assert_eq!((names(&aimed), rotations[0]), (vec!["P", "last", "rot"], Quat::IDENTITY));
    assert!((rotations[1] * Vec3::NEG_X).abs_diff_eq(Vec3::new(1.0, 2.0, -2.0) / 3.0, 1e-6));
    assert!((rotations[2] * Vec3::NEG_X).abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn both_bounds_read_the_input_and_need_three_components() {
    let cloud = || along_x(&[1.0]).standard_attributes().build().unwrap();
    let bounds = Trial::of("setBounds")
        .field("boundsMin", "position()")
        .field("boundsMax", "attribute('boundsMin') + 2");
    let boxed = bounds.input("in", cloud()).geometry();
    assert_eq!(
        [values::<Vec3>(&boxed, "boundsMin"), values(&boxed, "boundsMax")],
        [[Vec3::X], [Vec3::splat(2.0)]]
    );
    assert_refused(
        Trial::of("setBounds").field("boundsMin", "index()").input("in", cloud()),
        "takes 3",
    );
}

#[test]
fn an_anchor_places_a_box_of_a_size_and_gives_no_negative_zero() {
    let bits = |corner: [f32; 3]| corner.map(f32::to_bits);
    for (anchor, low, high) in [
        ("center", [-1.0, -2.0, 0.0], [1.0, 2.0, 0.0]),
        ("baseCenter", [-1.0, 0.0, 0.0], [1.0, 4.0, 0.0]),
        ("min", [0.0; 3], [2.0, 4.0, 0.0]),
    ] {
        let trial = Trial::of("setBounds").param("anchor", anchor).param("size", [2.0, 4.0, -0.0]);
        let boxed = trial.input("in", along_x(&[1.0]).build().unwrap()).geometry();
        let corners = ["boundsMin", "boundsMax"].map(|name| bits(values(&boxed, name)[0]));
        assert_eq!(corners, [bits(low), bits(high)], "{anchor}");
    }
}

#[test]
fn a_size_may_be_one_number_but_not_negative_or_mixed_with_corners() {
    let cloud = || along_x(&[1.0, 3.0]).build().unwrap();
    let trial = |anchor: &str| Trial::of("setBounds").param("anchor", anchor).input("in", cloud());
    let cubes = trial("min").field("size", "index() + 1").geometry();
    assert_eq!(values::<Vec3>(&cubes, "boundsMax"), [Vec3::ONE, Vec3::splat(2.0)]);
    assert_refused(trial("min").field("size", "2 - position()"), "-1 at element 1, component 0");
    assert_refused(trial("min").param("size", [1e39, 1.0, 1.0]), "too large");
    assert_refused(trial("corners").param("size", [2.0, 1.0, 1.0]), "does not read it");
    assert_refused(trial("center").param("boundsMin", [-1.0, 0.0, 0.0]), "\"boundsMin\" is set");
    assert_refused(trial("center").field("boundsMax", "vec(1, 1, 1)"), "\"boundsMax\" is set");
}

#[test]
fn projecting_records_the_offset_and_leaves_points_with_no_normal() {
    let cloud = || along_x(&[0.0, 5.0]).build().unwrap();
    let project =
        Trial::of("projectToPlane").param("origin", [2.0, 0.0, 0.0]).param("keepOffset", true);
    let flat = project.clone().field("normal", "position()").input("in", cloud()).geometry();
    assert_eq!(
        (super::xs(&flat), values::<f32>(&flat, "planeOffset")),
        (vec![0.0, 2.0], vec![0.0, 3.0])
    );
    assert_refused(project.param("normal", Vec3::ZERO).input("in", cloud()), "no length");
}

#[test]
fn merging_fills_gaps_with_the_first_default_and_joins_tags() {
    let first = crate::Item::from(
        along_x(&[1.0]).text_attribute(Domain::Point, "kind", ["oak"]).build().unwrap(),
    );
    let second = along_x(&[2.0, 3.0])
        .text_attribute(Domain::Point, "kind", ["ash", "oak"])
        .standard_attributes();
    let second = crate::Item::from(second.build().unwrap()).with_tags(["b", "a"]);
    let merge = Trial::of("mergePoints").input("in", first.with_tags(["a"])).input("in", second);
    let merged = merge.geometry();
    let kinds = merged.points().get("kind").unwrap();
    assert_eq!([0, 1, 2].map(|point| kinds.text(point, 0).unwrap()), ["oak", "ash", "oak"]);
    assert_eq!(
        (values::<f32>(&merged, "density"), &names(&merged)[..3]),
        (vec![1.0; 3], &["P", "kind", "rot"][..])
    );
    assert_eq!(merge.outputs()[0][0].tags(), ["a", "b"]);
    let clash = along_x(&[]).attribute(Domain::Point, "kind", [0_u32; 0]).build().unwrap();
    assert_refused(merge.input("in", clash), "string on one input and u32 on another");
    assert_eq!(names(&Trial::of("mergePoints").geometry()).len(), 8);
}
