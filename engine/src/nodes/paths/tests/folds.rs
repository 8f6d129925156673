//! `pathScan` and `pathRuns`.

use super::*;

/// A ring through four points in reverse, and a fifth point on no polyline.
fn ring() -> GeometryBuilder {
    row(&[0.0; 5])
        .polylines([[3, 2, 1, 0, 3]])
        .attribute(Domain::Point, "value", [1000.0_f32, 100.0, 10.0, 1.0, 5.0])
        .attribute(Domain::Point, "boundary", [f32::NAN, -2.0, 0.0, 0.0, 1.0])
}

#[test]
fn a_scan_follows_the_walk_and_totals_it() {
    let scan = |mode| {
        on("pathScan", ring())
            .param("name", "value")
            .param("mode", mode)
            .param("totalAttr", "total")
    };
    let (inclusive, exclusive) = (scan("inclusive").geometry(), scan("exclusive").geometry());
    assert_eq!(floats(&inclusive, "scan"), [1111.0, 111.0, 11.0, 1.0, 0.0]);
    assert_eq!(floats(&exclusive, "scan"), [111.0, 11.0, 1.0, 0.0, 0.0]);
    assert_eq!(values_on::<f32>(&exclusive, Domain::Primitive, "total"), [1111.0]);
}

#[test]
fn a_normalized_scan_ends_at_one_unless_its_total_is_zero() {
    let pairs = [[1.0_f32, 1.0], [1.0, -1.0], [2.0, 0.0], [9.0, 9.0]];
    let input = row(&[0.0; 4]).polylines([[0, 1, 2]]).attribute(Domain::Point, "pair", pairs);
    let trial = on("pathScan", input).param("name", "pair").param("normalize", true);
    let output = trial.clone().param("totalAttr", "total").geometry();
    assert_eq!(
        values::<[f32; 2]>(&output, "scan"),
        [[0.25, 0.0], [0.5, 0.0], [1.0, 0.0], [0.0; 2]]
    );
    assert_eq!(values_on::<[f32; 2]>(&output, Domain::Primitive, "total"), [[4.0, 0.0]]);
    let exclusive = trial.clone().param("mode", "exclusive").geometry();
    assert_eq!(values::<[f32; 2]>(&exclusive, "scan")[2], [0.5, 0.0]);
    assert_refused(trial.param("reduce", "max"), "divides by a sum");
}

#[test]
fn a_point_is_normalized_once_for_each_visit_of_its_last_polyline() {
    let input = row(&[0.0; 4]).polylines([vec![0, 1, 2, 1], vec![2, 3]]);
    let output = on("pathScan", input).param("normalize", true).geometry();
    assert_eq!(floats(&output, "scan"), [0.25, 0.25, 0.5, 1.0]);
}

#[test]
fn each_component_folds_alone_and_passes_over_nan() {
    let pairs = [[2.0, f32::NAN], [f32::NAN, 3.0], [1.0, 4.0], [0.0, 0.0]];
    let input = || row(&[0.0; 4]).polylines([[0, 1, 2]]).attribute(Domain::Point, "pair", pairs);
    let scan = |fold| {
        let output = on("pathScan", input()).param("name", "pair").param("reduce", fold).geometry();
        values::<[f32; 2]>(&output, "scan")
    };
    let far = f32::INFINITY;
    assert_eq!(scan("sum"), [[2.0, 0.0], [2.0, 3.0], [3.0, 7.0], [0.0, 0.0]]);
    assert_eq!(scan("min"), [[2.0, far], [2.0, 3.0], [1.0, 3.0], [far, far]]);
    assert_eq!(scan("max"), [[2.0, -far], [2.0, 3.0], [2.0, 4.0], [-far, -far]]);
}

#[test]
fn a_run_restarts_at_a_flag_and_may_cross_the_seam() {
    let runs = |direction, wrap| {
        let trial = on("pathRuns", ring()).param("name", "value").param("direction", direction);
        floats(&trial.param("wrap", wrap).geometry(), "run")
    };
    assert_eq!(runs("forward", true), [100.0, 0.0, 1101.0, 1100.0, 0.0]);
    assert_eq!(runs("forward", false), [100.0, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(runs("backward", true), [111.0, 0.0, 100.0, 110.0, 0.0]);
    assert_eq!(runs("backward", false), [0.0, 0.0, 100.0, 110.0, 0.0]);
}

#[test]
fn a_point_visited_twice_keeps_the_value_of_the_later_visit() {
    let input =
        || row(&[0.0; 4]).polylines([[0, 1, 2, 1, 3]]).attribute(Domain::Point, "boundary", [0; 4]);
    let runs = |direction| {
        floats(&on("pathRuns", input()).param("direction", direction).geometry(), "run")
    };
    assert_eq!(runs("forward"), [0.0, 3.0, 2.0, 4.0]);
    assert_eq!(runs("backward"), [4.0, 3.0, 2.0, 0.0]);
}

#[test]
fn a_fold_refuses_to_write_over_what_it_reads() {
    for node in ["pathScan", "pathRuns"] {
        assert_refused(on(node, ring()).param("outName", "density"), "both \"density\"");
        assert_refused(on(node, ring()).param("outName", "P"), "cannot be \"P\"");
        assert_refused(on(node, ring()).param("outName", "scale"), "exists as f32x3");
        let wide = ring().attribute(Domain::Point, "wide", [[0.0_f32; 5]; 5]);
        assert_refused(on(node, wide).param("name", "wide"), "1 to 4 numbers");
    }
    assert_refused(on("pathScan", ring()).param("totalAttr", "scan"), "both \"scan\"");
    assert_refused(on("pathRuns", ring()).param("outName", "boundary"), "both \"boundary\"");
    assert_refused(on("pathRuns", ring()).param("boundary", "P"), "one number");
}
