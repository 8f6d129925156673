//! `sampleNearestPoint` and `pointNeighborhood`.

use super::*;

fn sample(input: GeometryBuilder, source: GeometryBuilder) -> Trial {
    trial("sampleNearestPoint", input).input("source", source.build().unwrap())
}

#[test]
fn a_sample_records_distance_index_and_value_within_its_limit() {
    let input = row([0.25, 3.0, 3.5, f32::NAN]).attribute(Domain::Point, "copy", [9; 4]);
    let sample = sample(input, valued([5, 6])).param("maxDistance", 2).param("indexAttr", "site");
    let output = sample.param("attribute", "v").param("outAttribute", "copy").geometry();
    assert_eq!(points::<f32>(&output, "nearDist"), [0.25, 2.0, f32::INFINITY, f32::INFINITY]);
    assert_eq!(points::<i32>(&output, "site"), [0, 1, -1, -1]);
    assert_eq!(points::<i32>(&output, "copy"), [5, 6, 9, 9]);
}

#[test]
fn every_point_misses_an_empty_source() {
    assert_eq!(points::<f32>(&sample(row([1.0]), row([])).geometry(), "nearDist"), [f32::INFINITY]);
}

#[test]
fn a_later_sample_column_replaces_an_earlier_one_of_its_name() {
    let output = sample(row([1.0]), valued([5, 6])).param("indexAttr", "nearDist").geometry();
    assert_eq!(points::<i32>(&output, "nearDist"), [1]);
}

#[test]
fn sampling_names_what_it_cannot_do() {
    let sample = || sample(valued([1]), valued([1]));
    assert_refused(sample().param("distanceAttr", ""), "nothing to write");
    assert_refused(sample().param("distanceAttr", "v"), "exists as i32");
    assert_refused(sample().param("attribute", "w"), "no point attribute \"w\"");
}

#[test]
fn neighbours_are_counted_and_averaged_from_the_old_values() {
    let input = row([0.0, 1.0, 2.0, 9.0]).attribute(Domain::Point, "v", [1.0_f32, 2.0, 7.0, 5.0]);
    let blur =
        trial("pointNeighborhood", input).param("averageAttr", "v").param("averageOutAttr", "v");
    let output = blur.geometry();
    assert_eq!(points::<u32>(&output, "nbrCount"), [1, 2, 1, 0]);
    assert_eq!(points::<f32>(&output, "v"), [2.0, 4.0, 2.0, 5.0]);
    let nearest =
        blur.param("radius", 100).param("maxCount", 2).param("includeSelf", true).geometry();
    assert_eq!(points::<u32>(&nearest, "nbrCount"), [2; 4]);
    assert_eq!(points::<f32>(&nearest, "v")[3], 6.0);
}

#[test]
fn a_radius_field_may_be_infinite_or_nan() {
    let count = trial("pointNeighborhood", valued([f32::INFINITY, f32::NAN, 0.0, 1.0]));
    let output = count.field("radius", "attribute(\"v\")").param("includeSelf", true).geometry();
    assert_eq!(points::<u32>(&output, "nbrCount"), [4, 0, 0, 2]);
}

#[test]
fn rounding_splits_some_pairs_exactly_a_radius_apart() {
    let count = |xs| trial("pointNeighborhood", row(xs)).param("radius", 49).geometry();
    assert_eq!(points::<u32>(&count([196.0, 245.0]), "nbrCount"), [0, 0]);
    assert_eq!(points::<u32>(&count([197.0, 246.0]), "nbrCount"), [1, 1]);
}

#[test]
fn an_unusable_seed_matters_only_when_neighbours_are_ordered() {
    let count = || {
        trial("pointNeighborhood", valued([1, 2]).text_attribute(Domain::Point, "seed", ["a", "b"]))
    };
    assert_eq!(points::<u32>(&count().geometry(), "nbrCount"), [1, 1]);
    let alone = count().param("averageAttr", "v").param("radius", 0).geometry();
    assert_eq!(points::<f32>(&alone, "nbrAvg"), [1.0, 2.0]);
    assert_refused(count().param("maxCount", 1), "no identity");
}

#[test]
fn neighbourhood_names_what_it_cannot_do() {
    let average = || trial("pointNeighborhood", valued([1])).param("averageAttr", "v");
    assert_refused(average().param("averageAttr", "").param("countAttr", ""), "nothing to write");
    assert_refused(average().param("averageOutAttr", ""), "must name");
    assert_refused(average().param("averageOutAttr", "v"), "exists as i32");
    assert_refused(average().param("countAttr", "P"), "exists as f32x3");
}
