use super::*;

fn tree<T: Element>(parents: impl IntoIterator<Item = T>) -> Trial {
    let parents: Vec<T> = parents.into_iter().collect();
    let cloud = Geometry::builder((0..parents.len()).map(|i| Vec3::X * i as f32));
    let cloud = cloud.attribute(Domain::Point, "parent", parents).build().unwrap();
    Trial::of("connectByIndex").field("index", "attribute('parent')").input("in", cloud)
}

#[test]
fn each_point_joins_its_parent_and_misses_are_counted() {
    let network = tree([-1.9_f32, -0.5, 4.7, 3.0, 2.0, 7.0, -2.0])
        .param("outOfRange", "skip")
        .param("degreeAttr", "degree")
        .param("lengthAttr", "length")
        .param("missCountAttr", "misses")
        .geometry();
    assert_eq!(network.vertex_points(), [1, 0, 2, 4, 4, 2]);
    assert_eq!(values::<u32>(&network, Domain::Point, "degree"), [1, 1, 2, 0, 2, 0, 0]);
    assert_eq!(values::<f32>(&network, Domain::Primitive, "length"), [1.0, 2.0, 2.0]);
    assert_eq!(values::<u32>(&network, Domain::Detail, "misses"), [3]);
}

#[test]
fn the_root_value_wins_over_a_valid_index_and_is_compared_unrounded() {
    assert_eq!(tree([0, 0, 1]).param("rootValue", 0.9).geometry().vertex_points(), [2, 1]);
    let network = tree([u32::MAX, 0]).param("rootValue", f64::from(u32::MAX)).geometry();
    assert_eq!(network.vertex_points(), [1, 0]);
}

#[test]
fn the_first_miss_is_refused_by_default() {
    assert_refuses(tree([-1, 1, 9]), "point 1 has index 1");
    assert_refuses(tree([1e30_f32]).param("rootValue", 1e300), "point 0");
}
