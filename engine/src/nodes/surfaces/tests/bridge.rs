use glam::{Vec2, Vec3};

use super::{assert_normals_follow_windings, assert_refuses, names, path, values};
use crate::nodes::trial::Trial;
use crate::{Domain, Geometry, GeometryBuilder};

fn bridge(from: GeometryBuilder, to: GeometryBuilder) -> Trial {
    Trial::of("bridgePaths").input("from", from.build().unwrap()).input("to", to.build().unwrap())
}

/// An open path through these places along X, at a height.
fn rail(xs: &[f32], y: f32) -> GeometryBuilder {
    path(&xs.iter().map(|&x| [x, y, 0.0]).collect::<Vec<_>>(), false)
}

/// Unit paths along X at a height, the first at z = 0, the second at z = 1, and so on.
fn rails(count: u32, y: f32) -> GeometryBuilder {
    let points = (0..2 * count).map(|point| Vec3::new((point % 2) as f32, y, (point / 2) as f32));
    Geometry::builder(points).polylines((0..count).map(|line| [2 * line, 2 * line + 1]))
}

fn ring(y: f32) -> GeometryBuilder {
    path(&[[1.0, y, 0.0], [0.0, y, -1.0], [-1.0, y, 0.0], [0.0, y, 1.0]], true)
}

#[test]
fn an_open_pair_gets_two_triangles_a_quad_and_uvs_from_each_sides_own_arc() {
    let strip = bridge(rail(&[0.0, 1.0, 4.0], 0.0), rail(&[0.0, 1.0, 2.0], 1.0));
    let mesh = strip.geometry();
    assert_eq!(mesh.vertex_points(), [0, 1, 3, 1, 4, 3, 1, 2, 4, 2, 5, 4]);
    let uvs = [[0.0, 0.0], [0.25, 0.0], [1.0, 0.0], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0]];
    assert_eq!(values::<[f32; 2]>(&mesh, "uv"), uvs);
    assert_eq!(values::<Vec3>(&mesh, "normal"), [Vec3::Z; 6]);

    let flipped = strip.param("flip", true).geometry();
    assert_eq!(flipped.vertex_points()[..6], [0, 3, 1, 1, 3, 4]);
    let bits = values::<[f32; 3]>(&flipped, "normal")[0].map(f32::to_bits);
    assert_eq!(bits, [0.0, 0.0, -1.0].map(f32::to_bits));
}

#[test]
fn a_closed_pair_wraps_and_is_smooth_across_its_seam() {
    let tube = bridge(ring(0.0), ring(2.0)).geometry();
    assert_eq!(tube.vertex_points()[18..], [3, 0, 7, 0, 4, 7]);
    let outward = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z];
    assert_eq!(values::<Vec3>(&tube, "normal"), outward.repeat(2));
    assert_eq!(values::<Vec2>(&tube, "uv")[3], Vec2::new(0.75, 0.0));
    assert_normals_follow_windings(&tube);
}

#[test]
fn a_rung_without_a_normal_takes_the_last_one_or_else_the_first() {
    let track = |y| {
        let places = [[0, 0], [0, 0], [1, 0], [1, 0], [1, 0], [1, 1]];
        path(&places.map(|[x, z]| [x as f32, y, z as f32]), false)
    };
    let normals = values::<Vec3>(&bridge(track(0.0), track(1.0)).geometry(), "normal");
    assert_eq!(normals[..6], [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::Z, Vec3::NEG_X, Vec3::NEG_X]);

    let flat = bridge(rail(&[1.0, 1.0], 0.0), rail(&[1.0, 1.0], 1.0)).geometry();
    assert_eq!(values::<Vec3>(&flat, "normal"), [Vec3::ZERO; 4]);
    assert_eq!(values::<Vec2>(&flat, "uv"), [Vec2::ZERO, Vec2::ZERO, Vec2::Y, Vec2::Y]);
}

#[test]
fn a_long_strip_has_the_same_normals_wherever_morsels_cut_it() {
    let zigzag =
        |y| path(&Vec::from_iter((0..20_000).map(|i| [i as f32, y, (i % 2) as f32])), false);
    let normals = values::<Vec3>(&bridge(zigzag(0.0), zigzag(1.0)).geometry(), "normal");
    assert!(normals[1..19_999].iter().all(|&normal| normal == Vec3::Z));
}

#[test]
fn each_side_keeps_its_own_values_and_only_from_gives_the_rest() {
    let from = rails(2, 0.0)
        .attribute(Domain::Point, "uv", [Vec2::ONE; 4])
        .text_attribute(Domain::Point, "kind", ["a"; 4])
        .attribute(Domain::Primitive, "lane", [4_i32, 5])
        .attribute(Domain::Detail, "year", [1_i32]);
    let to = rails(2, 1.0)
        .attribute(Domain::Point, "wear", [2.0_f32; 4])
        .text_attribute(Domain::Point, "kind", ["b"; 4])
        .attribute(Domain::Primitive, "other", [0_i32; 2]);
    let mesh = bridge(from, to).geometry();
    assert_eq!(names(&mesh, Domain::Point), ["P", "uv", "kind", "wear", "normal"]);
    assert_eq!(values::<f32>(&mesh, "wear"), [0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 2.0]);
    let kinds = mesh.points().get("kind").unwrap();
    assert_eq!([3, 4].map(|point| kinds.text(point, 0).unwrap()), ["a", "b"]);
    assert_eq!(names(&mesh, Domain::Primitive), ["primtype", "lane"]);
    assert!(mesh.attributes(Domain::Primitive).iter::<i32>("lane").unwrap().eq([4, 4, 5, 5]));
    assert_eq!(names(&mesh, Domain::Detail), ["year"]);
}

fn keyed(from: GeometryBuilder, to: GeometryBuilder) -> Trial {
    bridge(from, to).param("pairAttr", "key")
}

fn numbered(keys: &[f32]) -> GeometryBuilder {
    rails(keys.len() as u32, 1.0).attribute(Domain::Primitive, "key", keys.to_vec())
}

fn named(keys: &[&str]) -> GeometryBuilder {
    rails(keys.len() as u32, 0.0).text_attribute(Domain::Primitive, "key", keys)
}

#[test]
fn keys_pair_by_value_whatever_their_type_or_table() {
    let whole = rails(3, 0.0).attribute(Domain::Primitive, "key", [7_i32, 0, -2]);
    let by_number = keyed(whole, numbered(&[-0.0, -2.0, 7.0]));
    for trial in [by_number, keyed(named(&["c", "a", "b"]), named(&["a", "b", "c"]))] {
        let depths = values::<Vec3>(&trial.geometry(), "P").into_iter().step_by(2).map(|p| p.z);
        assert_eq!(Vec::from_iter(depths), [0.0, 1.0, 2.0, 2.0, 0.0, 1.0]);
    }
}

#[test]
fn two_empty_inputs_give_an_empty_mesh_without_needing_keys() {
    let mesh = keyed(Geometry::builder([]), Geometry::builder([])).geometry();
    assert_eq!(names(&mesh, Domain::Point), ["P", "normal", "uv"]);
    assert_eq!((mesh.points().len(), names(&mesh, Domain::Primitive)), (0, vec!["primtype"]));
}

#[test]
fn polylines_that_do_not_pair_up_are_refused() {
    let one = || rails(1, 0.0);
    let digon = || path(&[[0.0; 3], [1.0; 3]], true);
    let cases = [
        (bridge(one(), Geometry::builder([Vec3::X])), "input \"to\": the input has no polyline"),
        (bridge(one(), Geometry::builder([])), "\"from\" has 1 polylines and \"to\" has 0"),
        (bridge(rail(&[0.0; 4], 0.0), ring(1.0)), "only the one of \"to\" is closed"),
        (bridge(one(), rail(&[0.0; 3], 1.0)), "have 2 and 3 points"),
        (bridge(digon(), digon()), "need 3 or more"),
        (bridge(one(), one().attribute(Domain::Point, "uv", [0.0_f32; 2])), "exists as f32"),
        (keyed(numbered(&[1.0]), one()), "input \"to\": no primitive attribute \"key\""),
        (keyed(one().attribute(Domain::Primitive, "key", [Vec2::X]), one()), "one value"),
        (keyed(numbered(&[0.5]), numbered(&[0.5])), "whole number"),
        (keyed(numbered(&[1.0, 1.0]), numbered(&[1.0, 2.0])), "0 and 1 of \"from\""),
        (keyed(numbered(&[1.0, 2.0]), numbered(&[1.0, 1.0])), "0 and 1 of \"to\""),
        (keyed(numbered(&[1.0, 2.0]), numbered(&[1.0])), "2 on polyline 1 of \"from\""),
        (keyed(numbered(&[1.0]), named(&["1"])), "\"1\" on polyline 0 of \"to\""),
    ];
    cases.into_iter().for_each(|(trial, cause)| assert_refuses(trial, cause));
    let aged = one().attribute(Domain::Point, "age", [1_i32; 2]);
    assert_refuses(bridge(aged, one().attribute(Domain::Point, "age", [1_u32; 2])), "on another");
}
