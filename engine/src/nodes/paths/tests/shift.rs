//! `pathShift`.

use super::*;

fn shift(polylines: &[&[u32]]) -> Trial {
    let input = row(&[0.0; 4]).text_attribute(Domain::Point, "name", ["a", "b", "c", "d"]);
    on("pathShift", input.polylines(polylines))
        .param("attributes", list(["name"]))
        .param("outNames", list(["next"]))
}

fn next(trial: Trial) -> String {
    texts(&trial.geometry(), Domain::Point, "next").join(",")
}

#[test]
fn a_step_past_an_end_wraps_stops_or_misses() {
    let by = |offset: f64, overrun| {
        next(shift(&[&[0, 1, 2]]).param("offset", offset).param("outOfRange", overrun))
    };
    assert_eq!(
        [by(1.0, "wrap"), by(-4.0, "wrap"), by(0.0, "wrap")],
        ["b,c,a,", "c,a,b,", "a,b,c,"]
    );
    assert_eq!([by(1.0, "clamp"), by(-1e300, "clamp")], ["b,c,c,", "a,a,a,"]);
    assert_eq!([by(-1.0, "miss"), by(1e300, "miss")], [",a,b,", ",,,"]);
}

#[test]
fn a_later_miss_cancels_an_earlier_source() {
    let trial = shift(&[&[0, 1], &[2, 0]]).param("outOfRange", "miss").param("hitAttr", "hit");
    assert_eq!(values::<bool>(&trial.geometry(), "hit"), [false, false, true, false]);
}

#[test]
fn with_no_polyline_every_point_gets_the_default() {
    let input =
        row(&[0.0; 2]).attribute(Domain::Point, "density", [3.0_f32, 4.0]).standard_attributes();
    let trial = on("pathShift", input).param("attributes", list(["density"]));
    let output = trial.param("outNames", list(["rot"])).geometry();
    assert_eq!(floats(&output, "rot"), [1.0, 1.0]);
    assert_eq!(names(&output, Domain::Point).last(), Some(&"rot"));
}

#[test]
fn lists_that_do_not_pair_up_are_refused() {
    assert_refused(on("pathShift", elbow()), "\"attributes\" is empty");
    assert_refused(shift(&[]).param("outNames", list(["a", "b"])), "pair up");
    assert_refused(shift(&[]).param("outNames", list(["P"])), "cannot be \"P\"");
    assert_refused(shift(&[]).param("outNames", list(["name"])), "in both");
    assert_refused(shift(&[]).param("attributes", list(["absent"])), "no point attribute");
    assert_refused(shift(&[]).param("hitAttr", "next"), "also in");
}
