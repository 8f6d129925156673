//! `attributeReduce`, `attributeRemap` and `promoteAttribute`.

use super::*;

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

#[test]
fn reduce_folds_each_component_and_skips_nan() {
    let reduce =
        trial("attributeReduce", valued([[1.0, NAN], [NAN, NAN], [4.0, NAN]])).param("name", "v");
    let cases = [
        ("sum", [5.0, 0.0]),
        ("average", [2.5, 0.0]),
        ("min", [1.0, INFINITY]),
        ("max", [4.0, -INFINITY]),
    ];
    for (mode, expected) in cases {
        let output = reduce.clone().param("mode", mode).geometry();
        assert_eq!(read::<[f32; 2]>(&output, Domain::Detail, "v"), [expected], "{mode}");
    }
    let counted = reduce.param("mode", "count").param("name", "absent").geometry();
    assert_eq!(read::<u32>(&counted, Domain::Detail, "absent"), [3]);
}

#[test]
fn reduce_sums_in_element_order() {
    let reduce = trial("attributeReduce", valued([1.0_f32, 1e30, -1e30, 2.0]));
    let output = reduce.param("name", "v").param("mode", "sum").geometry();
    assert_eq!(read::<f32>(&output, Domain::Detail, "v"), [2.0]);
}

#[test]
fn reduce_retypes_only_the_detail_attribute_that_it_reads() {
    let reduce = trial("attributeReduce", valued([1]).attribute(Domain::Detail, "v", [7]))
        .param("name", "v");
    let in_place = reduce.clone().param("domain", "detail");
    assert_eq!(read::<f32>(&in_place.geometry(), Domain::Detail, "v"), [7.0]);
    assert_refused(in_place.param("mode", "count"), "exists as i32");
    assert_refused(reduce.clone(), "exists as i32");
    assert_refused(reduce.param("name", ""), "both empty");
    assert_refused(trial("attributeReduce", valued([[0; 5]])).param("name", "v"), "1 to 4 numbers");
}

#[test]
fn remap_maps_reverses_and_clamps() {
    let remap = trial("attributeRemap", valued([-3.0_f32, 0.5, 3.0])).param("name", "v");
    assert_eq!(points::<f32>(&remap.geometry(), "v"), [-1.0, 0.75, 2.0]);
    let reversed = remap.clone().param("outMin", 8).param("outMax", 0).param("clamp", true);
    assert_eq!(points::<f32>(&reversed.geometry(), "v"), [8.0, 2.0, 0.0]);
    assert_eq!(
        points::<f32>(&remap.field("outMax", "index() * 2").geometry(), "v"),
        [0.0, 1.5, 8.0]
    );
}

#[test]
fn remap_of_no_span_gives_the_start_but_keeps_nan() {
    let remap = trial("attributeRemap", valued([2.0, NAN])).param("name", "v").param("mode", "fit");
    let mapped = points::<f32>(&remap.param("outMin", 0.5).geometry(), "v");
    assert!(mapped[0] == 0.5 && mapped[1].is_nan(), "{mapped:?}");
}

#[test]
fn fit_measures_all_components_together_and_retypes_in_place() {
    let input = valued([[0, 2], [8, 4]]).attribute(Domain::Point, "w", [1, 2]);
    let fit = trial("attributeRemap", input).param("name", "v").param("mode", "fit");
    let output = fit.clone().field("inMin", "attribute(\"absent\")").geometry();
    assert_eq!(points::<[f32; 2]>(&output, "v"), [[0.0, 0.25], [1.0, 0.5]]);
    assert_eq!(point_names(&output), ["P", "w", "v"]);
    assert_refused(fit.param("outName", "w"), "exists as i32");
}

fn promotion(input: GeometryBuilder, from: &str, to: &str, mode: &str) -> Trial {
    trial("promoteAttribute", input)
        .param("name", "v")
        .param("from", from)
        .param("to", to)
        .param("mode", mode)
}

#[test]
fn a_closed_polyline_counts_its_first_point_twice() {
    let input = || valued([-4, 2, -1, 9]).polylines([&[0, 1, 2, 0][..], &[3, 1]]);
    let cases = [
        ("first", [-4, 9]),
        ("sum", [-7, 11]),
        ("average", [-1, 5]),
        ("min", [-4, 2]),
        ("max", [2, 9]),
    ];
    for (mode, expected) in cases {
        let output = promotion(input(), "point", "primitive", mode).geometry();
        assert_eq!(read::<i32>(&output, Domain::Primitive, "v"), expected, "{mode}");
    }
}

#[test]
fn promotion_joins_every_pair_of_domains() {
    let input = || {
        let lines = valued([1, 2, 4, 8]).polylines([[0, 1], [1, 2]]);
        let lines = lines.attribute(Domain::Vertex, "v", [10, 20, 40, 80]);
        lines.attribute(Domain::Primitive, "v", [100, 200]).attribute(Domain::Detail, "v", [7])
    };
    let expected: [[&[i32]; 4]; 4] = [
        [&[1, 2, 4, 8], &[1, 2, 2, 4], &[3, 6], &[15]],
        [&[10, 60, 80, 0], &[10, 20, 40, 80], &[30, 120], &[150]],
        [&[100, 300, 200, 0], &[100, 100, 200, 200], &[100, 200], &[300]],
        [&[7; 4], &[7; 4], &[7; 2], &[7]],
    ];
    for (from, row) in Domain::ALL.into_iter().zip(expected) {
        for (to, sums) in Domain::ALL.into_iter().zip(row) {
            let output = promotion(input(), from.name(), to.name(), "sum").geometry();
            assert_eq!(read::<i32>(&output, to, "v"), sums, "{from} to {to}");
        }
    }
}

#[test]
fn promotion_spreads_nan_and_does_not_reduce_bools() {
    let folded = |input, mode| {
        let output = promotion(input, "point", "detail", mode).geometry();
        output.attributes(Domain::Detail).get("v").unwrap().number(0, 0).unwrap()
    };
    for mode in ["sum", "average", "min", "max"] {
        assert!(folded(valued([1.0, NAN, 2.0]), mode).is_nan(), "{mode}");
    }
    assert_eq!(folded(valued([true; 3]), "sum"), 3.0);
    assert_eq!(folded(valued([true, true, false]), "average"), 0.0);
    assert_eq!(folded(valued([u32::MAX, 3]), "sum"), 2.0);
}

#[test]
fn strings_are_promoted_only_by_first() {
    let input =
        || row([0.0, 1.0]).text_attribute(Domain::Point, "v", ["oak", "elm"]).polylines([[1, 0]]);
    let output = promotion(input(), "point", "primitive", "first").geometry();
    assert_eq!(texts(&output, Domain::Primitive, "v"), ["elm"]);
    assert_refused(promotion(input(), "point", "primitive", "max"), "\"first\"");
    assert_refused(promotion(input(), "vertex", "vertex", "first"), "no vertex attribute");
}
