use super::*;

fn links(trial: Trial) -> Vec<i32> {
    column(&trial.geometry(), "holeOf")
}

fn merge(parts: impl IntoIterator<Item = Geometry>) -> Trial {
    parts.into_iter().fold(Trial::of("mergePrimitives"), |trial, part| trial.input("in", part))
}

fn set(input: Geometry, name: &str, value: &str) -> Geometry {
    let trial = Trial::of("setAttribute").input("in", input).param("domain", "primitive");
    trial.param("name", name).param("type", "i32").field("value", value).geometry()
}

fn plain() -> Geometry {
    outlines(&[rectangle(5.0, 5.0, 6.0, 6.0)])
}

#[test]
fn a_merge_renumbers_holes_and_leaves_other_rings_outlines() {
    let built = with_column(&rings(&frame()), "holeOf", [1, -1]);
    assert_eq!(links(merge([built, plain(), frame()])), [1, -1, -1, -1, 3]);
}

#[test]
fn a_filter_renumbers_holes_and_makes_an_outline_of_one_that_loses_its_own() {
    let numbered = set(merge([frame(), frame()]).geometry(), "number", "index()");
    let filter = Trial::of("filterPrimitivesByAttribute").input("in", numbered);
    let kept = filter.param("attribute", "number").param("value", 1).geometry();
    assert_eq!(column::<i32>(&kept, "holeOf"), [-1, -1, 1]);
    assert_eq!(links(merge([plain(), kept])), [-1, -1, -1, 2]);
}

#[test]
fn each_copy_s_holes_name_its_own_outlines() {
    let targets = Geometry::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).standard_attributes();
    let copies = Trial::of("copyToPoints").param("topology", "keep").input("source", frame());
    assert_eq!(links(copies.input("target", targets.build().unwrap())), [-1, 0, -1, 2, -1, 4]);
}

#[test]
fn moved_and_resampled_rings_are_still_renumbered() {
    for node in ["transformPoints", "pathResample"] {
        let changed = Trial::of(node).input("in", frame()).geometry();
        assert_eq!(links(merge([plain(), changed])), [-1, -1, 1], "{node}");
    }
}

#[test]
fn a_column_that_a_graph_sets_stays_plain_numbers() {
    for value in ["index() - 1", "constant(0)"] {
        let own = set(frame(), "holeOf", value);
        let expected = [vec![0], column(&own, "holeOf")].concat();
        assert_eq!(links(merge([plain(), own])), expected);
    }
}
