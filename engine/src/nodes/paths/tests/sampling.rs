//! `pathResample` and `splineSample`.

use super::*;

#[test]
fn a_sample_on_a_vertex_takes_the_segment_that_leaves_it() {
    let output = on("pathResample", elbow()).param("count", 8).geometry();
    assert_eq!(vectors(&output, "P")[2..5], [[2.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 0.0, 1.0]]);
    assert_eq!(vectors(&output, "tangent")[2..4], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(floats(&output, "curveU")[3], 3.0 / 7.0);
}

#[test]
fn a_closed_path_stays_closed_and_reports_its_lengths() {
    let output = on("pathResample", square())
        .param("mode", "spacing")
        .param("spacing", 3)
        .param("lengthAttr", "length")
        .param("stepAttr", "step")
        .param("resampledLengthAttr", "chord")
        .param("sampleArcAttr", "along")
        .geometry();
    assert_eq!(output.vertex_points(), [0, 1, 2, 0]);
    assert_eq!(names(&output, Domain::Primitive), ["primtype", "length", "chord", "step"]);
    let report = |name| values_on::<f32>(&output, Domain::Primitive, name)[0];
    let side = 5.0_f64.sqrt();
    assert_eq!(["length", "chord", "step"].map(report), [8.0, (side + side + 2.0) as f32, 3.0]);
    assert_eq!(floats(&output, "along"), [0.0, side as f32, (side + side) as f32]);
}

#[test]
fn each_polyline_reads_its_own_spacing_and_hands_down_its_attributes() {
    let trial = on("pathResample", two_roads()).param("mode", "spacing");
    let output = trial.field("spacing", "index() * 2").geometry();
    assert_eq!(xs(&output), [0.0, 2.0, 10.0, 14.0, 16.0]);
    assert_eq!(texts(&output, Domain::Point, "road"), ["a", "a", "b", "b", "b"]);
    assert_eq!(texts(&output, Domain::Primitive, "road"), ["a", "b"]);
    assert_eq!(names(&output, Domain::Point)[8..], ["tangent", "curveU", "road"]);
}

#[test]
fn a_report_replaces_a_primitive_attribute_but_the_points_carry_the_old_value() {
    let input = elbow().attribute(Domain::Primitive, "length", [1.0_f32]);
    let output =
        on("pathResample", input).param("count", 2).param("lengthAttr", "length").geometry();
    assert_eq!(values_on::<f32>(&output, Domain::Primitive, "length"), [7.0]);
    assert_eq!(floats(&output, "length"), [1.0, 1.0]);
}

#[test]
fn a_long_path_is_sampled_as_a_plain_search_would() {
    let wander = Wander::new(20_000);
    for count in [50, 40_000] {
        let arc = |sample| (f64::from(sample) * wander.length()) / f64::from(count - 1);
        let expected: Vec<_> = (0..count).map(|sample| wander.position(arc(sample))).collect();
        for node in ["pathResample", "splineSample"] {
            let output = on(node, wander.path()).param("count", count).geometry();
            assert!(vectors(&output, "P") == expected, "{node} with {count} samples");
        }
    }
}

#[test]
fn resampling_refuses_what_cannot_make_a_path() {
    let spaced = |spacing: f64| {
        on("pathResample", elbow()).param("mode", "spacing").param("spacing", spacing)
    };
    assert_refused(spaced(0.0), "must be above 0");
    assert_refused(spaced(1e300), "would get 1 samples");
    assert_refused(spaced(1e-300), "over the limit");
    assert_refused(on("pathResample", elbow()).param("count", 1e15), "over the limit");
    assert_refused(on("pathResample", square()).param("count", 2), "needs 3 or more");
    assert_refused(on("pathResample", row(&[1.0, 1.0]).polylines([[0, 1]])), "has length 0");
}

fn fitted(input: GeometryBuilder, spacing: f64, fit: &str) -> Trial {
    let trial = on("pathResample", input).param("mode", "spacing").param("spacing", spacing);
    trial.param("fit", fit).param("stepAttr", "step")
}

fn straight(from: f32, to: f32) -> GeometryBuilder {
    row(&[from, to]).polylines([[0, 1]])
}

#[test]
fn a_fit_rounds_the_number_of_steps_and_divides_evenly() {
    for (fit, spacing, step) in
        [("ceil", 3.5, 3_u8), ("round", 3.5, 4), ("round", 3.2, 3), ("floor", 3.2, 4)]
    {
        let output = fitted(straight(0.0, 12.0), spacing, fit).param("align", "center").geometry();
        let expected: Vec<_> = (0..=12).step_by(step.into()).map(|x| x as f32).collect();
        assert_eq!(xs(&output), expected, "{fit} {spacing}");
        assert_eq!(values_on::<f32>(&output, Domain::Primitive, "step"), [f32::from(step)]);
    }
    assert_eq!(fitted(square(), 2.5, "ceil").geometry().vertex_points(), [0, 1, 2, 3, 0]);
    assert_eq!(fitted(elbow(), 1.0, "ceil").param("mode", "count").geometry().points().len(), 10);
    assert_refused(fitted(elbow(), 8.0, "floor"), "would get 1 samples");
    assert_refused(fitted(square(), 3.0, "floor"), "needs 3 or more");
    assert_refused(fitted(elbow(), 0.0, "round"), "must be above 0");
    assert_refused(fitted(elbow(), 1e-300, "round"), "over the limit");
    assert_refused(fitted(straight(0.0, f32::INFINITY), 1.0, "floor"), "over the limit");
}

#[test]
fn a_rounded_fit_gives_a_short_polyline_the_fewest_samples_that_make_a_path() {
    assert_eq!(xs(&fitted(straight(0.0, 6.0), 30.0, "round").geometry()), [0.0, 6.0]);
    let ring = fitted(square(), 30.0, "round").geometry();
    assert_eq!(ring.vertex_points(), [0, 1, 2, 0]);
    assert_eq!(values_on::<f32>(&ring, Domain::Primitive, "step"), [8.0 / 3.0]);
    for (corners, shares) in [
        ([1.0_f32, 0.0, 0.0, 0.0], [0.0, 1.0 / 3.0, 2.0 / 3.0]),
        ([1.0, 1.0, 0.0, 0.0], [0.0, 0.25, 0.625]),
        ([1.0, 0.0, 1.0, 0.0], [0.0, 0.25, 0.5]),
        ([1.0, 0.0, 0.0, 1.0], [0.0, 0.375, 0.75]),
    ] {
        let marked = square().attribute(Domain::Point, "kept", corners);
        let ring = fitted(marked, 30.0, "round").field("corner", "@kept").geometry();
        assert_eq!(floats(&ring, "curveU"), shares);
    }
    assert_refused(fitted(square(), 30.0, "exact"), "needs 3 or more");
    let counted = fitted(square(), 30.0, "round").param("mode", "count").param("count", 2);
    assert_refused(counted, "needs 3 or more");
}

#[test]
fn a_fit_forgives_the_rounding_of_positions_but_no_more_than_a_sliver_of_a_step() {
    let steps = |from: f32, to: f32, fit| {
        fitted(straight(from, to), 1.0, fit).geometry().points().len() - 1
    };
    assert_eq!([steps(1000.0, 1004.0005, "ceil"), steps(0.0, 4.0005, "ceil")], [4, 5]);
    assert_eq!([steps(1000.0, 1003.9995, "floor"), steps(0.0, 3.9995, "floor")], [4, 3]);
    assert_eq!([steps(1000.0, 1003.4995, "round"), steps(0.0, 3.4995, "round")], [4, 3]);
    assert_eq!(steps(50_000.0, 50_004.01, "ceil"), 5);
}

#[test]
fn centred_samples_keep_their_spacing_and_share_what_is_left_between_the_ends() {
    let centred =
        |input, spacing| fitted(input, spacing, "exact").param("align", "center").geometry();
    let open = centred(straight(0.0, 8.0), 3.0);
    assert_eq!(
        (xs(&open), floats(&open, "curveU")),
        (vec![1.0, 4.0, 7.0], vec![0.125, 0.5, 0.875])
    );
    assert_eq!(values_on::<f32>(&open, Domain::Primitive, "step"), [3.0]);
    assert_eq!(floats(&centred(square(), 3.0), "curveU"), [0.125, 0.5, 0.875]);
    assert_eq!(floats(&centred(square(), 2.0), "curveU"), [0.0, 0.25, 0.5, 0.75]);
    let short = centred(straight(1000.0, 1001.9995), 1.0);
    assert_eq!((xs(&short).len(), xs(&short)[0], xs(&short)[2]), (3, 1000.0, 1001.9995));
}

#[test]
fn names_that_clash_are_refused() {
    let trial = || on("pathResample", two_roads());
    assert_refused(trial().param("lengthAttr", "a").param("stepAttr", "a"), "both \"a\"");
    assert_refused(trial().param("stepAttr", "primtype"), "cannot be \"primtype\"");
    assert_refused(trial().param("stepAttr", "road"), "exists as string");
    assert_refused(trial().param("sampleArcAttr", "road"), "primitive attribute of that name");
    assert_refused(trial().param("sampleArcAttr", "tangent"), "exists as f32x3");
    let dense = elbow().attribute(Domain::Primitive, "density", [1.0_f32]);
    assert_refused(on("splineSample", dense), "cannot be carried");
}

#[test]
fn joined_polylines_share_one_arc_and_a_join_belongs_to_the_later() {
    let output = on("splineSample", two_roads())
        .param("count", 5)
        .param("sampleArcAttr", "along")
        .param("sampledLengthAttr", "along")
        .geometry();
    assert_eq!(xs(&output), [0.0, 10.0, 12.0, 14.0, 16.0]);
    assert_eq!(texts(&output, Domain::Point, "road"), ["a", "b", "b", "b", "b"]);
    assert_eq!(floats(&output, "curveU"), [0.0, 0.25, 0.5, 0.75, 1.0]);
    assert_eq!(floats(&output, "along"), xs(&output));
    assert_eq!(values_on::<f32>(&output, Domain::Detail, "along"), [16.0]);
    assert_eq!(output.primitives().len(), 0);
}

#[test]
fn joined_spacing_adds_no_end_and_does_not_repeat_a_ring() {
    let spaced = |input, spacing: f64| {
        on("splineSample", input).param("mode", "spacing").param("spacing", spacing)
    };
    let count = |input, spacing| spaced(input, spacing).geometry().points().len();
    assert_eq!([count(elbow(), 2.0), count(elbow(), 0.1), count(square(), 2.0)], [4, 71, 4]);
    assert_eq!(count(row(&[5.0, 5.0]).polylines([[0, 1]]), 1e-300), 1);
    assert_eq!(count(row(&[5.0, f32::NAN]).polylines([[0, 1]]), 1.0), 0);
    assert_refused(spaced(elbow(), 0.0), "must be above 0");
    assert_refused(spaced(elbow(), 1e-300), "over the limit");
}
