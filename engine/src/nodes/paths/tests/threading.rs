//! `pointsToPath`.

use super::*;

fn paths(geometry: &Geometry) -> Vec<Vec<u32>> {
    geometry.primitives().map(<[u32]>::to_vec).collect()
}

#[test]
fn groups_ascend_and_points_follow_their_order_with_ties_by_index() {
    let input = row(&[0.0; 6])
        .attribute(Domain::Point, "lane", [2.0_f32, -1.0, 2.0, -1.0, 2.0, -1.0])
        .attribute(Domain::Point, "when", [0.0_f32, 5.0, -0.0, -5.0, -1.0, 0.0]);
    let trial = on("pointsToPath", input).param("groupAttr", "lane").param("orderAttr", "when");
    let output = trial.param("closed", true).geometry();
    assert_eq!(paths(&output), [[3, 5, 1, 3], [4, 0, 2, 4]]);
    assert_eq!(texts(&output, Domain::Primitive, "primtype"), ["polyline"; 2]);
}

#[test]
fn string_groups_go_by_utf16_code_unit() {
    let keys = ["\u{FF21}", "\u{1F332}", "b", "\u{FF21}", "\u{1F332}", "b"];
    let input = row(&[0.0; 6]).text_attribute(Domain::Point, "key", keys);
    let output = on("pointsToPath", input).param("groupAttr", "key").geometry();
    assert_eq!(paths(&output), [[2, 5], [1, 4], [0, 3]]);
}

#[test]
fn a_short_group_is_refused_or_skipped() {
    let input = || row(&[0.0; 3]).attribute(Domain::Point, "lane", [7, 3, 7]);
    let trial = || on("pointsToPath", input()).param("groupAttr", "lane");
    assert_refused(trial(), "\"lane\" is 3 has 1");
    let output = trial().param("shortGroups", "skip").geometry();
    assert_eq!((paths(&output), output.points().len()), (vec![vec![0, 2]], 3));
    let none = trial().param("shortGroups", "skip").param("closed", true).geometry();
    assert_eq!((paths(&none).len(), names(&none, Domain::Primitive)), (0, vec!["primtype"]));
}

#[test]
fn one_point_is_refused_or_passed_through_unread() {
    assert_refused(on("pointsToPath", row(&[0.0])), "the input has 1");
    let trial = on("pointsToPath", row(&[0.0])).param("shortGroups", "skip");
    assert!(names(&trial.param("groupAttr", "absent").geometry(), Domain::Primitive).is_empty());
}

#[test]
fn keys_that_cannot_be_ordered_are_refused() {
    let trial =
        |key: f32| on("pointsToPath", row(&[0.0; 2]).attribute(Domain::Point, "key", [0.0, key]));
    assert_refused(trial(0.5).param("groupAttr", "key"), "whole number");
    assert_refused(trial(f32::INFINITY).param("groupAttr", "key"), "whole number");
    assert_refused(trial(f32::NAN).param("orderAttr", "key"), "finite");
    assert_refused(trial(0.0).param("orderAttr", "P"), "one number");
}
