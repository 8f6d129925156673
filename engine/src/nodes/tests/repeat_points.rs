use pcg_kernels::hash::combine;

use super::{along_x, assert_refused, names, values, xs};
use crate::nodes::trial::Trial;
use crate::{Domain, GeometryBuilder, Item};

fn repeat(points: GeometryBuilder) -> Trial {
    Trial::of("repeatPoints").input("in", Item::from(points.build().unwrap()))
}

#[test]
fn copies_are_adjacent_numbered_and_counted() {
    let trial = repeat(along_x(&[1.5, -3.0, 0.49, 0.5, 2.5])).param("countAttr", "of");
    let copies = trial.field("count", "component(position(), 0)").geometry();
    assert_eq!(xs(&copies), [1.5, 1.5, 0.5, 2.5, 2.5, 2.5]);
    assert_eq!(names(&copies), ["P", "seed", "copy", "of"]);
    assert_eq!(values::<i32>(&copies, "copy"), [0, 1, 0, 0, 1, 2]);
    assert_eq!(values::<i32>(&copies, "of"), [2, 2, 1, 3, 3, 3]);
    assert_eq!(values::<u32>(&copies, "seed"), [0, 1, 0, 0, 1, 2].map(|k| combine(&[0, k])));
}

#[test]
fn a_plain_count_is_an_f32_before_it_is_rounded() {
    assert_eq!(xs(&repeat(along_x(&[0.0])).param("count", 1.5 - 1e-12).geometry()).len(), 2);
}

#[test]
fn every_copy_is_seeded_from_its_point_across_morsels() {
    let seeds: Vec<u32> = (0..9000).map(|point| combine(&[point])).collect();
    let points = along_x(&[0.0; 9000]).attribute(Domain::Point, "seed", seeds.clone());
    let copies = repeat(points).field("count", "mod(index(), 7)").geometry();
    let expected =
        seeds.iter().zip(0..).flat_map(|(&seed, i)| (0..i % 7).map(move |k| combine(&[seed, k])));
    assert_eq!(values::<u32>(&copies, "seed"), expected.collect::<Vec<_>>());
}

#[test]
fn detail_is_kept_and_topology_dropped() {
    let path = along_x(&[0.0, 1.0]).polylines([[0, 1]]).attribute(Domain::Detail, "age", [3.0_f32]);
    let copies = repeat(path).param("indexAttr", "").geometry();
    assert_eq!((names(&copies), copies.primitives().len()), (vec!["P", "seed"], 0));
    assert!(copies.attributes(Domain::Detail).iter::<f32>("age").unwrap().eq([3.0]));
    assert_eq!(names(&repeat(along_x(&[])).geometry()), ["P", "seed", "copy"]);
}

#[test]
fn points_that_are_no_copy_merge_in_as_number_minus_one() {
    let copies = repeat(along_x(&[0.0]).attribute(Domain::Point, "copy", [9_i32])).geometry();
    assert_eq!(names(&copies), ["P", "copy", "seed"]);
    let bare = Item::from(along_x(&[9.0]).build().unwrap());
    let merged = Trial::of("mergePoints").input("in", copies).input("in", bare).geometry();
    assert_eq!(values::<i32>(&merged, "copy"), [0, 1, -1]);
}

#[test]
fn clashing_names_and_endless_counts_are_refused() {
    let point = || along_x(&[0.0]);
    let cases = [
        (repeat(point()).param("countAttr", "copy"), "both \"copy\""),
        (repeat(point()).param("indexAttr", "density"), "standard attribute"),
        (repeat(point().attribute(Domain::Point, "copy", [1.0_f32])), "exists as f32"),
        (repeat(point().attribute(Domain::Point, "seed", [1_i32])), "must be u32"),
        (repeat(point()).field("count", "1 / index()"), "not finite"),
        (repeat(point()).param("count", 1e300), "--max-elements"),
    ];
    cases.into_iter().for_each(|(trial, cause)| assert_refused(trial, cause));
}
