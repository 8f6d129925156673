use super::{along_x, assert_refused, xs};
use crate::nodes::trial::Trial;
use crate::{Domain, Geometry};

/// Four points at x = 0 to 3, joined by three named edges, with a detail attribute.
fn edges() -> Geometry {
    let cloud = along_x(&[0.0, 1.0, 2.0, 3.0]).attribute(
        Domain::Point,
        "density",
        [0.7, f32::NAN, 0.9, 1.0],
    );
    let edges = cloud.text_attribute(Domain::Point, "kind", ["a", "b", "a", ""]).polylines([
        [0, 1],
        [3, 2],
        [2, 1],
    ]);
    let edges = edges.attribute(Domain::Primitive, "number", [0, 1, 2]).attribute(
        Domain::Vertex,
        "corner",
        [0, 1, 2, 3, 4, 5],
    );
    edges.attribute(Domain::Detail, "note", [9]).build().unwrap()
}

fn filter(type_name: &str) -> Trial {
    Trial::of(type_name).input("in", edges())
}

fn integers(geometry: &Geometry, domain: Domain, name: &str) -> Vec<i32> {
    geometry.attributes(domain).iter(name).unwrap().collect()
}

#[test]
fn a_plain_threshold_stays_f64_and_a_field_is_f32() {
    assert_eq!(xs(&filter("filterByDensity").param("threshold", 0.7).geometry()), [2.0, 3.0]);
    assert_eq!(
        xs(&filter("filterByDensity").field("threshold", "constant(0.7)").geometry()),
        [0.0, 2.0, 3.0]
    );
}

#[test]
fn a_box_is_half_open_unless_inclusive_and_nan_is_outside() {
    let within = || {
        filter("filterByBounds")
            .param("boundsMin", [1.0, 0.0, 0.0])
            .param("boundsMax", [3.0, 1.0, 1.0])
    };
    assert_eq!(xs(&within().geometry()), [1.0, 2.0]);
    assert_eq!(xs(&within().param("boundary", "inclusive").geometry()), [1.0, 2.0, 3.0]);
    assert_eq!(
        xs(&within()
            .param("mode", "outside")
            .field("boundsMax", "attribute('density') * 9")
            .geometry()),
        [0.0, 1.0]
    );
}

#[test]
fn attributes_compare_as_numbers_or_as_strings() {
    let by = |comparison: &str| {
        filter("filterByAttribute").param("comparison", comparison).param("value", 1)
    };
    let kept =
        ["eq", "ne", "lt", "le", "gt", "ge"].map(|comparison| xs(&by(comparison).geometry()));
    assert_eq!(
        kept,
        [vec![3.0], vec![0.0, 1.0, 2.0], vec![0.0, 2.0], vec![0.0, 2.0, 3.0], vec![], vec![3.0]]
    );
    assert_eq!(
        xs(&by("ne").param("attribute", "kind").param("stringValue", "a").geometry()),
        [1.0, 3.0]
    );
    assert_refused(by("lt").param("attribute", "kind"), "\"eq\" or \"ne\"");
    assert_refused(by("eq").param("attribute", "P"), "one component");
}

#[test]
fn a_predicate_keeps_infinity_and_drops_nan() {
    let predicate = "(attribute('density') - 1) / component(position(), 0)";
    assert_eq!(
        xs(&filter("filterByExpression").field("predicate", predicate).geometry()),
        [0.0, 2.0]
    );
}

#[test]
fn topology_goes_with_the_detail_unless_it_is_kept() {
    let bare = filter("filterByExpression").geometry();
    assert_eq!((bare.primitives().len(), bare.attributes(Domain::Detail).all().len()), (0, 0));

    let kept = filter("filterByExpression")
        .field("predicate", "index()")
        .param("topology", "keep")
        .geometry();
    assert_eq!(kept.primitives().collect::<Vec<_>>(), [[2, 1], [1, 0]]);
    assert_eq!(integers(&kept, Domain::Vertex, "corner"), [2, 3, 4, 5]);
    assert_eq!(
        [integers(&kept, Domain::Primitive, "number"), integers(&kept, Domain::Detail, "note")],
        [vec![1, 2], vec![9]]
    );
}

#[test]
fn primitives_are_tested_by_the_chosen_vertices() {
    let within = |vertex: &str| {
        filter("filterPrimitivesByBounds")
            .param("vertex", vertex)
            .param("boundsMax", [2.0, 1.0, 1.0])
    };
    let numbers = |trial: Trial| integers(&trial.geometry(), Domain::Primitive, "number");
    assert_eq!(
        ["first", "last", "all", "any"].map(within).map(numbers),
        [vec![0], vec![0, 2], vec![0], vec![0, 2]]
    );
    let outside =
        within("any").param("mode", "outside").param("unreferencedPoints", "drop").geometry();
    assert_eq!((xs(&outside), outside.vertex_points()), (vec![2.0, 3.0], &[1, 0][..]));
}

#[test]
fn a_bounding_box_passes_where_it_meets_the_box_though_no_vertex_is_inside() {
    let spans: [&[u32]; 6] = [&[0, 3], &[0, 1], &[2, 3], &[0], &[0, 3, 4], &[]];
    let input = along_x(&[-1.0, 0.0, 1.0, 2.0, f32::NAN]).polygons(spans);
    let input = input.attribute(Domain::Primitive, "number", 0..6).build().unwrap();
    let trial =
        Trial::of("filterPrimitivesByBounds").param("vertex", "boundingBox").input("in", input);
    let numbers = |trial: &Trial, param, value: &str| {
        integers(&trial.clone().param(param, value).geometry(), Domain::Primitive, "number")
    };
    assert_eq!(numbers(&trial, "boundary", "halfOpen"), [0, 1]);
    assert_eq!(numbers(&trial, "boundary", "inclusive"), [0, 1, 2]);
    assert_eq!(numbers(&trial, "mode", "outside"), [2, 3, 4, 5]);
    let flat = trial.param("boundsMax", [0.0, 1.0, 1.0]);
    assert!(numbers(&flat, "boundary", "halfOpen").is_empty());
    assert_eq!(numbers(&flat, "boundary", "inclusive"), [0, 1]);
}

#[test]
fn primitives_are_tested_by_their_attributes() {
    let by_number = || filter("filterPrimitivesByAttribute").param("attribute", "number");
    let kept = by_number().field("value", "2 - index()").geometry();
    assert_eq!((integers(&kept, Domain::Primitive, "number"), xs(&kept).len()), (vec![1, 2], 4));
    assert_refused(by_number().field("value", "1 / index()"), "Infinity at element 0");
    assert_refused(filter("filterPrimitivesByAttribute"), "no primitive attribute \"edgeLength\"");
}

#[test]
fn the_rest_is_what_an_expression_does_not_keep() {
    let trial = filter("filterByExpression").field("predicate", "attribute('density') - 1");
    let cooked = trial.cook().unwrap();
    let [kept, rest] = ["out", "rest"].map(|pin| cooked.geometry(pin).unwrap());
    assert_eq!((xs(kept), xs(rest)), (vec![0.0, 2.0], vec![1.0, 3.0]));
    assert!(rest.attributes(Domain::Detail).all().next().is_none());

    let seeded = filter("filterByExpression").field("predicate", "randomField() < 0.5");
    let cooked = seeded.param("seed", 3).cook().unwrap();
    let mut both = ["out", "rest"].map(|pin| xs(cooked.geometry(pin).unwrap())).concat();
    both.sort_by(f32::total_cmp);
    assert_eq!(both, [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn a_primitive_across_the_cut_is_on_neither_side_and_an_empty_one_is_kept() {
    use pcg_kernels::Exec;
    use pcg_kernels::geometry::{Column, Topology};

    let (exec, mut input) = (Exec::inline(), edges().planar().clone());
    let words = |words: &[u32]| exec.collect(words.len(), |i| words[i]).unwrap();
    let (points, counts) = (words(&[0, 1, 3, 2, 2, 1]), words(&[2, 2, 2, 0]));
    input.set_topology(Topology::packed(&exec, points, counts).unwrap());
    input[Domain::Primitive].set(Column::from_fn(&exec, "number", 4, |i| [i as i32]).unwrap());
    let trial = Trial::of("filterByExpression").input("in", input).param("topology", "keep");
    let cooked = trial.field("predicate", "index() < 2").cook().unwrap();
    let numbers = |pin| integers(cooked.geometry(pin).unwrap(), Domain::Primitive, "number");
    assert_eq!((numbers("out"), numbers("rest")), (vec![0, 3], vec![1]));
}
