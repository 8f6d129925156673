use glam::Vec3;
use pcg_kernels::geometry::STANDARD_NAMES;
use pcg_kernels::hash::combine;

use super::{along_x, assert_refused, names, values};
use crate::nodes::trial::Trial;
use crate::{Graph, Item, Limits, Param};

/// Two points with these columns.
fn table(names: &[&str], types: &[&str], values: &[f64]) -> Trial {
    let texts = |texts: &[&str]| Param::Texts(texts.iter().map(|&text| text.into()).collect());
    Trial::of("pointList")
        .param("positions", Param::Numbers(vec![1.0, 0.0, 0.1, 4.0, -0.0, 6.0]))
        .param("columnNames", texts(names))
        .param("columnTypes", texts(types))
        .param("columnValues", Param::Numbers(values.to_vec()))
}

#[test]
fn listed_points_are_a_standard_cloud_seeded_by_their_place() {
    let cloud = table(&[], &[], &[]).geometry();
    assert_eq!(names(&cloud), STANDARD_NAMES);
    let positions = values::<[f32; 3]>(&cloud, "P");
    assert_eq!(positions, [[1.0, 0.0, 0.1], [4.0, 0.0, 6.0]]);
    assert!(positions[1][1].is_sign_negative());
    assert_eq!(values::<u32>(&cloud, "seed"), [0, 1].map(|i| combine(&[Trial::node_seed(), i])));
}

#[test]
fn columns_take_their_values_in_turn_and_standard_ones_keep_their_place() {
    let (least, most) = (f64::from(i32::MIN), f64::from(u32::MAX));
    let numbers = [1.0, 2.0, 3.0, 4.0, 0.5, 0.25, least, 7.0, most, 0.0, 0.0, 1.0];
    let types = ["vec2", "f32", "i32", "u32", "bool"];
    let cloud = table(&["uv", "density", "low", "high", "lit"], &types, &numbers).geometry();
    assert_eq!(names(&cloud), [&STANDARD_NAMES[..], &["uv", "low", "high", "lit"]].concat());
    assert_eq!(values::<[f32; 2]>(&cloud, "uv"), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(values::<f32>(&cloud, "density"), [0.5, 0.25]);
    assert_eq!(values::<i32>(&cloud, "low"), [i32::MIN, 7]);
    assert_eq!(values::<u32>(&cloud, "high"), [u32::MAX, 0]);
    assert_eq!(values::<bool>(&cloud, "lit"), [false, true]);
}

#[test]
fn a_standard_column_keeps_its_default_and_another_has_zero() {
    let listed = table(&["density", "age"], &[], &[0.5, 0.25, 3.0, 4.0]).geometry();
    let bare = Item::from(along_x(&[9.0]).build().unwrap());
    let merged = Trial::of("mergePoints").input("in", listed).input("in", bare).geometry();
    assert_eq!(values::<f32>(&merged, "density"), [0.5, 0.25, 1.0]);
    assert_eq!(values::<f32>(&merged, "age"), [3.0, 4.0, 0.0]);
}

#[test]
fn an_empty_list_still_has_its_columns() {
    let cloud = table(&["way"], &["vec3"], &[]).param("positions", Param::Numbers(Vec::new()));
    assert!(values::<Vec3>(&cloud.geometry(), "way").is_empty());
}

#[test]
fn lists_that_do_not_make_a_table_are_refused() {
    let positions =
        |numbers: &[f64]| table(&[], &[], &[]).param("positions", Param::Numbers(numbers.into()));
    let cases = [
        (positions(&[1.0, 2.0]), "three for each point"),
        (positions(&[0.0, 0.0, 0.0, 0.0, 1e39, 0.0]), "1e39 for \"P\" of point 1"),
        (table(&["a", "b"], &["f32"], &[0.0; 4]), "a type for each name"),
        (table(&["a"], &["vec2"], &[0.0; 3]), "needs 4"),
        (table(&[], &[], &[0.0]), "needs 0"),
        (table(&[""], &[], &[0.0; 2]), "empty name"),
        (table(&["a", "a"], &[], &[0.0; 4]), "twice"),
        (table(&["P"], &["vec3"], &[0.0; 6]), "cannot list \"P\""),
        (table(&["seed"], &["u32"], &[0.0; 2]), "cannot list \"seed\""),
        (table(&["a"], &["string"], &[0.0; 2]), "\"vec4\""),
        (table(&["color"], &["vec3"], &[0.0; 6]), "standard attribute is vec4"),
        (table(&["a"], &[], &[0.0, -4e38]), "f32's range"),
        (table(&["a"], &["i32"], &[0.0, 0.5]), "whole number"),
        (table(&["a"], &["i32"], &[0.0, 2147483648.0]), "i32's range"),
        (table(&["a"], &["u32"], &[-1.0, 0.0]), "u32's range"),
        (table(&["a"], &["bool"], &[2.0, 0.0]), "0 or 1"),
        (table(&[], &[], &[]).limits(Limits::default().with_elements(1)), "--max-elements"),
    ];
    cases.into_iter().for_each(|(trial, cause)| assert_refused(trial, cause));
}

#[test]
fn positions_written_as_triples_are_told_to_be_one_list() {
    let node = r#"{ "id": "n", "type": "pointList", "params": { "positions": [[0, 0, 0]] } }"#;
    let document = format!(r#"{{ "formatVersion": 1, "seed": 0, "nodes": [{node}] }}"#);
    let message = Graph::from_json(&document).map(drop).unwrap_err().to_string();
    assert!(message.contains("one flat list, found [0,0,0]"), "{message}");
}
