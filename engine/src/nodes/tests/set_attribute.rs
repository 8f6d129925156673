use super::{along_x, assert_refused, names, values};
use crate::Domain;
use crate::nodes::trial::Trial;

const X: &str = "component(position(), 0)";

fn set(ty: &str, xs: &[f32]) -> Trial {
    Trial::of("setAttribute").param("type", ty).input("in", along_x(xs).build().unwrap())
}

fn texts(trial: Trial) -> String {
    let geometry = trial.geometry();
    let attribute = geometry.points().get("value").unwrap();
    (0..attribute.len()).map(|point| attribute.text(point, 0).unwrap()).collect()
}

#[test]
fn numbers_convert_to_the_type() {
    let xs = [-1.9, 0.5, -0.0, 4294967808.0];
    assert_eq!(
        values::<i32>(&set("i32", &xs).field("value", X).geometry(), "value"),
        [-1, 0, 0, 512]
    );
    assert_eq!(
        values::<u32>(&set("u32", &xs).field("value", X).geometry(), "value"),
        [u32::MAX, 0, 0, 512]
    );
    assert_eq!(
        values::<bool>(&set("bool", &xs).field("value", X).geometry(), "value"),
        [true, true, false, true]
    );
    assert_eq!(
        values::<u32>(&set("u32", &[0.0]).param("value", 16777217).geometry(), "value"),
        [16777216]
    );
}

#[test]
fn an_integer_attribute_copies_exactly() {
    let cloud = along_x(&[0.0]).attribute(Domain::Point, "seed", [u32::MAX - 2]).build().unwrap();
    let copy = Trial::of("setAttribute")
        .param("type", "u32")
        .param("tupleSize", 2)
        .field("value", "attribute('seed')");
    assert_eq!(
        values::<[u32; 2]>(&copy.input("in", cloud).geometry(), "value"),
        [[u32::MAX - 2; 2]]
    );
}

#[test]
fn strings_are_picked_by_index_or_by_weighted_fraction() {
    let odd = [f32::NAN, f32::NEG_INFINITY, f32::INFINITY];
    let list =
        |xs: &[f32]| set("string", &[xs, &odd].concat()).param("values", ["a", "b", "c", "d"]);
    assert_eq!(texts(list(&[-1.0, 1.9, 9.0]).field("value", X)), "abdaad");
    assert_eq!(texts(list(&[0.25, -0.25, -1e-30]).field("select", X)), "bdaaad");
    assert_eq!(
        texts(list(&[0.0, 0.74, 0.75]).field("select", X).param("weights", [0.0, 3.0, 1.0, 0.0])),
        "bbcbbc"
    );
    assert_eq!(texts(set("string", &[0.0; 2]).param("stringValue", "z")), "zz");
}

#[test]
fn params_that_the_mode_does_not_read_are_refused() {
    let list = || set("string", &[0.0]).param("values", ["a", "b"]);
    assert_refused(set("f32", &[]).param("stringValue", "a"), "only for type \"string\"");
    assert_refused(set("string", &[]).param("select", 0.5), "needs \"values\"");
    assert_refused(list().param("weights", [1.0, 1.0]), "needs \"select\"");
    assert_refused(list().param("select", 0.5).field("value", "constant(0)"), "set only one");
    assert_refused(list().param("select", 0.5).param("weights", [1.0]), "1 \"weights\" for 2");
    assert_refused(list().param("select", 0.5).param("weights", [1.0, 0.5]), "whole");
    assert_refused(list().param("select", 0.5).param("weights", [0.0, 0.0]), "add up");
    assert_refused(set("f32", &[]).field("value", "position()"), "tuple size 3");
}

#[test]
fn a_primitives_draw_does_not_depend_on_its_direction() {
    let edges = along_x(&[0.0, 1.0, 2.0]).polylines([[0, 1], [1, 2], [1, 0]]).build().unwrap();
    let drawn = Trial::of("setAttribute")
        .param("domain", "primitive")
        .field("value", "randomField()")
        .input("in", edges)
        .geometry();
    let draws: Vec<f32> = drawn.attributes(Domain::Primitive).iter("value").unwrap().collect();
    assert!(draws[0] == draws[2] && draws[0] != draws[1], "{draws:?}");
}

#[test]
fn removing_keeps_the_order_and_protects_the_position() {
    let remove = |list: &[&str]| {
        let cloud = along_x(&[0.0]).standard_attributes().build().unwrap();
        Trial::of("removeAttribute").param("names", list.to_vec()).input("in", cloud)
    };
    assert_eq!(
        names(&remove(&["rot", "color", "rot"]).param("strict", false).geometry()),
        ["P", "scale", "density", "boundsMin", "boundsMax", "seed"]
    );
    assert_refused(remove(&["rot", "rot"]), "lists \"rot\" twice");
    assert_refused(remove(&["P"]).param("strict", false), "cannot be removed");
}
