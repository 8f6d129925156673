//! Very many attributes, and small parts of a column of very many strings.

use super::*;

const NAMES: usize = 20_000;

fn name(number: usize) -> String {
    format!("plant {number}")
}

fn texts(geometry: &Geometry, attribute: &str) -> Vec<String> {
    let column = geometry.points().get(attribute).unwrap();
    (0..column.len()).map(|point| column.text(point, 0).unwrap().to_owned()).collect()
}

/// Points with a name each, and a cloud for each of them. Those all share its table of strings.
fn named_and_parts() -> (Geometry, Vec<Item>) {
    let named = Geometry::builder(Shape::Collinear.points(NAMES));
    let named = named.text_attribute(Domain::Point, "name", (0..NAMES).map(name)).build().unwrap();
    let parts = Node::of("partitionByAttribute").input("in", &named).cook(Limits::default());
    (named, parts.unwrap().output("out").unwrap().to_vec())
}

#[test]
fn the_parts_of_a_column_of_distinct_strings_merge_again() {
    let (named, mut parts) = named_and_parts();
    let merged = Node::of("mergePoints").items("in", parts.clone()).geometry();
    assert!(texts(&merged, "name") == texts(&named, "name"));

    let stranger = Geometry::builder([Vec3::ONE; 2]).text_attribute(
        Domain::Point,
        "name",
        ["weed", "plant 7"],
    );
    parts.insert(1, stranger.build().unwrap().into());
    let merged = Node::of("mergePrimitives").items("in", parts).geometry();
    let expected = [name(0), "weed".into(), name(7)].into_iter().chain((1..NAMES).map(name));
    assert!(texts(&merged, "name").into_iter().eq(expected));
}

#[test]
fn a_node_on_a_small_part_does_not_copy_the_whole_table() {
    let (named, parts) = named_and_parts();
    let some = Node::of("mergePoints")
        .items("in", [9, 5, 9, 5].map(|part| parts[part].clone()).into())
        .geometry();
    let other = Geometry::builder([Vec3::ONE; 3]).text_attribute(
        Domain::Point,
        "name",
        ["a", "plant 5", "b"],
    );
    let other = other.build().unwrap();
    // Too little room for even a number for each of the table's entries.
    let cook = |node: Node| {
        node.cook(Limits::default().with_bytes(NAMES as u64))
            .unwrap()
            .geometry("out")
            .unwrap()
            .clone()
    };

    let merged =
        cook(Node::of("mergePoints").items("in", vec![some.clone().into(), other.clone().into()]));
    assert_eq!(texts(&merged, "name")[2..6], ["plant 9", "plant 5", "a", "plant 5"]);

    let lookup =
        Node::of("transferByIndex").field("index", "index() * 12000").param("outOfRange", "miss");
    let looked_up = cook(lookup.input("in", &other).input("source", &named));
    assert_eq!(texts(&looked_up, "name"), ["plant 0", "plant 12000", "b"]);

    let set = Node::of("setAttribute")
        .param("name", "name")
        .param("type", "string")
        .field("value", "index()");
    let rewritten = cook(set.param("values", vec!["new", "plant 9"]).input("in", &some));
    assert_eq!(rewritten.points().get("name").unwrap().distinct_texts(), ["plant 9", "new"]);

    let threaded = cook(Node::of("pointsToPath").param("groupAttr", "name").input("in", &some));
    assert_eq!(threaded.vertex_points(), [1, 3, 0, 2]);

    let copy =
        Node::of("copyToPoints").param("sourceGroupAttr", "name").param("targetGroupAttr", "name");
    assert_eq!(
        texts(&cook(copy.input("source", &other).input("target", &some)), "name"),
        ["plant 5"; 2]
    );
}

#[test]
fn forty_thousand_attributes_are_built_merged_replaced_and_removed() {
    const COLUMNS: usize = 40_000;
    let points = || Geometry::builder([Vec3::ZERO, Vec3::X]);
    let whole =
        (0..COLUMNS).fold(points(), |b, k| b.attribute(Domain::Point, &name(k), [k as i32, -1]));
    let halves = (0..COLUMNS)
        .rev()
        .step_by(2)
        .fold(points(), |b, k| b.attribute(Domain::Point, &name(k), [0.5_f32; 2]));
    let (whole, halves) = (whole.build().unwrap(), halves.build().unwrap());
    let names = |geometry: &Geometry| {
        Vec::from_iter(geometry.points().all().skip(1).map(|a| a.name().to_owned()))
    };

    let merged = Node::of("mergePoints").items("in", vec![whole.clone().into(); 2]).geometry();
    assert_eq!(values::<i32>(&merged, &name(31_234)), [31_234, -1, 31_234, -1]);

    let replaced =
        Node::of("transferByIndex").input("in", &whole).input("source", &halves).geometry();
    let even: Vec<_> = (0..COLUMNS).step_by(2).map(name).collect();
    assert!(names(&replaced) == [even.clone(), names(&halves)].concat());
    assert_eq!(values::<f32>(&replaced, &name(7)), [0.5; 2]);

    let removed = Node::of("removeAttribute")
        .input("in", &whole)
        .param("names", Param::Texts(names(&halves)))
        .geometry();
    assert!(names(&removed) == even);
    assert_eq!(values::<i32>(&removed, &name(39_998)), [39_998, -1]);
    assert!(removed.points().get(&name(1)).is_err());
}
