//! `pathSegments` and `arcTile`.

use glam::Quat;

use super::*;

#[track_caller]
fn assert_aimed(output: &Geometry, local_axis: Vec3) {
    let rotations = values::<Quat>(output, "rot");
    for (rotation, tangent) in rotations.into_iter().zip(values::<Vec3>(output, "tangent")) {
        assert!((rotation * local_axis).abs_diff_eq(tangent, 1e-6), "{rotation} to {tangent}");
    }
}

#[test]
fn a_unit_asset_spans_each_segment() {
    let trial = on("pathSegments", elbow()).param("axis", "-x").param("extend", 0.25);
    let output = trial.field("radius", "index() * 4 - 3").geometry();
    assert_eq!(vectors(&output, "P"), [[1.5, 0.0, 0.0], [3.0, 0.0, 2.0]]);
    assert_eq!(vectors(&output, "scale"), [[3.5, 0.0, 0.0], [4.5, 3.0, 3.0]]);
    assert_eq!(vectors(&output, "tangent"), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(floats(&output, "curveU"), [1.5 / 7.0, 5.0 / 7.0]);
    assert_aimed(&output, Vec3::NEG_X);
}

#[test]
fn a_segment_of_no_length_leaves_no_gap_in_the_numbering() {
    let input = row(&[0.0, 2.0, 2.0, 4.0]).polylines([vec![1, 2], vec![0, 1, 2, 3], vec![3, 0]]);
    let input = input.attribute(Domain::Primitive, "road", [7, 8, 9]);
    let output = on("pathSegments", input).param("segmentIndexAttr", "place").geometry();
    assert_eq!(xs(&output), [1.0, 3.0, 2.0]);
    assert_eq!(values::<i32>(&output, "place"), [0, 1, 0]);
    assert_eq!(values::<i32>(&output, "road"), [8, 8, 9]);
    assert_refused(on("pathSegments", row(&[1.0, 1.0]).polylines([[0, 1]])), "no segment");
}

#[test]
fn a_segment_of_nan_length_pushes_another_off_the_end() {
    let input = row(&[f32::NAN, 0.0, 2.0, 4.0]).polylines([[0, 1, 2, 3]]);
    let xs = xs(&on("pathSegments", input).geometry());
    assert!(matches!(xs[..], [first, 1.0] if first.is_nan()), "{xs:?}");
}

fn ranges(extents: &[[f32; 2]]) -> GeometryBuilder {
    row(&vec![0.0; extents.len()])
        .attribute(Domain::Point, "runStart", extents.iter().map(|extent| extent[0]))
        .attribute(Domain::Point, "runSpan", extents.iter().map(|extent| extent[1]))
}

fn tile(path: GeometryBuilder, ranges: GeometryBuilder) -> Trial {
    Trial::of("arcTile").input("path", item(path)).input("ranges", item(ranges))
}

#[test]
fn tiles_fill_their_range_and_flare_at_its_ends() {
    let output = tile(elbow(), ranges(&[[1.0, 4.0]]))
        .param("spacing", 1.2)
        .param("flare", 1)
        .param("taper", 3)
        .param("flareAttr", "ramp")
        .geometry();
    let expected = [[1.5, 0.0, 0.0], [2.5, 0.0, 0.0], [3.0, 0.0, 0.5], [3.0, 0.0, 1.5]];
    assert_eq!(vectors(&output, "P"), expected);
    assert_eq!(floats(&output, "ramp"), [0.5, 0.0, 0.0, 0.5]);
    assert_eq!(vectors(&output, "scale")[..2], [[2.0, 2.0, 1.0], [1.0; 3]]);
    assert_aimed(&output, Vec3::Z);
}

#[test]
fn a_range_crosses_the_seam_of_a_closed_path() {
    let output = tile(square(), ranges(&[[-9.0, 2.0]])).geometry();
    assert_eq!(vectors(&output, "P"), [[0.0, 0.0, 0.5], [0.5, 0.0, 0.0]]);
    assert_eq!(floats(&output, "curveU"), [7.5 / 8.0, 0.5 / 8.0]);
}

#[test]
fn tiles_know_their_range_and_their_polyline() {
    let ranges = ranges(&[[0.0, 2.0], [0.0, 1.0]]).attribute(Domain::Point, "on", [2.9_f32, 1.0]);
    let output = tile(two_roads(), ranges)
        .param("pathAttr", "on")
        .param("tileIndexAttr", "tile")
        .param("rangeIndexAttr", "range")
        .param("rangeNames", list(["runSpan"]))
        .geometry();
    assert_eq!(xs(&output), [10.5, 11.5, 0.5]);
    assert_eq!(names(&output, Domain::Point)[10..], ["tile", "range", "runSpan", "road"]);
    assert_eq!(values::<i32>(&output, "tile"), [0, 1, 0]);
    assert_eq!(values::<i32>(&output, "range"), [0, 0, 1]);
    assert_eq!(floats(&output, "runSpan"), [2.0, 2.0, 1.0]);
    assert_eq!(texts(&output, Domain::Point, "road"), ["b", "b", "a"]);
}

#[test]
fn no_ranges_give_no_tiles_but_every_column() {
    let output = tile(elbow(), ranges(&[])).param("rangeNames", list(["runSpan"])).geometry();
    assert!(output.points().is_empty());
    assert_eq!(names(&output, Domain::Point)[8..], ["tangent", "curveU", "runSpan"]);
}

#[test]
fn a_range_that_does_not_fit_its_polyline_is_refused() {
    assert_refused(tile(elbow(), ranges(&[[0.0, 1.0], [6.0, 1.5]])), "range 1 runs from 6 to 7.5");
    assert_refused(tile(elbow(), ranges(&[[0.0, f32::NAN]])), "has length NaN");
    assert_refused(tile(square(), ranges(&[[f32::INFINITY, 1.0]])), "must be finite");
    assert_refused(tile(square(), ranges(&[[0.0, 8.5]])), "more than the 8");
    assert_refused(tile(two_roads(), ranges(&[])), "\"pathAttr\" must say");
    for primitive in [0.0, -1.0, 3.0, f32::NAN, f32::INFINITY] {
        let ranges = ranges(&[[0.0, 1.0]]).attribute(Domain::Point, "on", [primitive]);
        assert_refused(tile(two_roads(), ranges).param("pathAttr", "on"), "not a polyline");
    }
    let one = || tile(elbow(), ranges(&[[0.0, 1.0]]));
    assert_refused(one().param("spacing", 1e-300), "over the limit");
    assert_refused(one().field("spacing", "index()"), "on range 0");
    assert_refused(one().param("rangeNames", list(["density"])), "already have");
}
