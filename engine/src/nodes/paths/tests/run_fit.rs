//! `runFit`.

use super::*;

fn reporting(input: GeometryBuilder) -> Trial {
    let names = ["id", "index", "count", "start", "intercept"];
    names
        .into_iter()
        .fold(on("runFit", input), |trial, name| trial.param(&format!("{name}Attr"), name))
}

#[test]
fn a_jump_starts_a_run_and_each_run_gets_its_own_line() {
    let input = row(&[0.0, 1.0, 2.0, 4.0, 5.0, 9.0, 99.0])
        .polylines([[0, 1, 2, 3, 4, 5]])
        .attribute(Domain::Point, "density", [0.0, 4.0, 2.0, f32::NAN, 7.0, f32::INFINITY, 1.0]);
    let output = reporting(input).param("gap", 2).geometry();
    assert_eq!(values::<i32>(&output, "id"), [0, 0, 0, 1, 1, 2, -1]);
    assert_eq!(values::<i32>(&output, "index"), [0, 1, 2, 0, 1, 0, -1]);
    assert_eq!(values::<i32>(&output, "count"), [3, 3, 3, 1, 1, 0, 0]);
    assert_eq!(floats(&output, "runSlope"), [1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(floats(&output, "intercept"), [1.0, 1.0, 1.0, 7.0, 7.0, 0.0, 0.0]);
    assert_eq!(floats(&output, "runResidual"), [2.0, 2.0, 2.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(floats(&output, "runSpan"), [2.0, 2.0, 2.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(floats(&output, "start"), [0.0, 0.0, 0.0, 4.0, 4.0, 9.0, 0.0]);
}

fn lap(stations: [f32; 4]) -> Trial {
    let input = square().attribute(Domain::Point, "station", stations).attribute(
        Domain::Point,
        "density",
        [4.0_f32, 6.0, 0.0, 0.0],
    );
    reporting(input).param("arcAttr", "station").param("gap", 5)
}

#[test]
fn a_run_crosses_the_seam_only_with_wrap() {
    let stations = [1.0, 2.0, 50.0, 99.0];
    let output = lap(stations).param("period", 100).geometry();
    assert_eq!(values::<i32>(&output, "id"), [1, 1, 0, 1]);
    assert_eq!(values::<i32>(&output, "index"), [1, 2, 0, 0]);
    assert_eq!(floats(&output, "runSlope"), [2.0, 2.0, 0.0, 2.0]);
    assert_eq!(floats(&output, "runSpan"), [3.0, 3.0, 0.0, 3.0]);
    assert_eq!(floats(&output, "start"), [99.0, 99.0, 50.0, 99.0]);
    assert_eq!(values::<i32>(&lap(stations).param("wrap", false).geometry(), "id"), [0, 0, 1, 2]);
}

#[test]
fn runs_are_numbered_across_polylines_that_each_have_their_own_gap() {
    let output = reporting(two_roads()).field("gap", "index() * index() * 2").geometry();
    assert_eq!(values::<i32>(&output, "id"), [0, 1, 2, 2]);
}

#[test]
fn arcs_that_do_not_go_once_round_are_refused() {
    assert_refused(lap([1.0, 2.0, 3.0, 4.0]), "needs a \"period\"");
    assert_refused(lap([1.0, 2.0, 3.0, 4.0]).param("period", 2), "more than one lap");
    assert_refused(lap([1.0, 3.0, 2.0, 4.0]).param("period", 9), "falls from 3 to 2");
    assert_refused(on("runFit", elbow()).param("gap", 0), "must be above 0");
    assert_refused(on("runFit", elbow()).param("idAttr", "runSpan"), "both \"runSpan\"");
    assert_refused(on("runFit", elbow()).param("spanAttr", "density"), "both \"density\"");
}
