//! `transferAttribute` and `transferByIndex`.

use super::*;

fn transfer(input: GeometryBuilder, source: GeometryBuilder, mapping: &str) -> Trial {
    let trial = trial("transferAttribute", input).input("source", source.build().unwrap());
    trial
        .param("name", "v")
        .param("mapping", mapping)
        .param("hitAttr", "hit")
        .param("missCountAttr", "misses")
}

fn at<const N: usize>(positions: [[f32; 3]; N]) -> GeometryBuilder {
    Geometry::builder(positions.map(Vec3::from))
}

/// The same right triangle at heights 0, 2 and 2.
fn floors() -> GeometryBuilder {
    let corners = |y| [Vec3::new(0.0, y, 0.0), Vec3::new(4.0, y, 0.0), Vec3::new(0.0, y, 4.0)];
    Geometry::builder([0.0, 2.0, 2.0].map(corners).concat()).polygons([
        [0, 1, 2],
        [3, 4, 5],
        [6, 7, 8],
    ])
}

#[test]
fn nearest_takes_the_lowest_of_a_tie_and_the_first_for_a_lost_point() {
    let source =
        row([f32::NAN, 2.0, 0.0]).text_attribute(Domain::Point, "v", ["nan", "two", "zero"]);
    let output = transfer(row([1.0, -9.0, f32::INFINITY]), source, "nearest").geometry();
    assert_eq!(texts(&output, Domain::Point, "v"), ["two", "zero", "nan"]);
    assert_eq!(points::<bool>(&output, "hit"), [true; 3]);
    assert_eq!(read::<u32>(&output, Domain::Detail, "misses"), [0]);
}

#[test]
fn a_ray_takes_the_first_triangle_within_its_reach() {
    let input =
        at([[1.0, 5.0, 1.0], [1.0, 1.0, 1.0], [1.0, 0.0, 1.0], [3.0, 5.0, 3.0], [1.0, 5.5, 1.0]]);
    let source = floors().attribute(Domain::Primitive, "v", [10, 20, 30]);
    let cast = transfer(input.attribute(Domain::Point, "v", [-1; 5]), source, "raycast");
    let cast = cast.param("attrDomain", "primitive").param("maxDistance", 3);
    let output = cast.geometry();
    assert_eq!(points::<i32>(&output, "v"), [20, 10, 10, -1, -1]);
    assert_eq!(points::<bool>(&output, "hit"), [true, true, true, false, false]);
    assert_eq!(read::<u32>(&output, Domain::Detail, "misses"), [2]);
    let upward = cast.field("direction", "vec(0, 7 * index(), 0)").geometry();
    assert_eq!(points::<i32>(&upward, "v"), [-1, 20, 10, -1, -1]);
}

#[test]
fn floats_are_blended_and_integers_come_from_the_heaviest_corner() {
    let input = || at([[1.0, 1.0, 1.0], [2.0, 1.0, 2.0], [0.5, 1.0, 3.0]]);
    let floats = floors().attribute(Domain::Vertex, "v", (0..9).map(|v| v as f32 * 8.0));
    let blended = transfer(input(), floats, "raycast").param("attrDomain", "vertex").geometry();
    assert_eq!(points::<f32>(&blended, "v"), [6.0, 12.0, 13.0]);
    let copied =
        transfer(input(), floors().attribute(Domain::Point, "v", 0..9), "raycast").geometry();
    assert_eq!(points::<i32>(&copied, "v"), [0, 1, 2]);
}

#[test]
fn uv_lookup_prefers_vertex_uvs_and_the_lowest_triangle() {
    let uvs = [[0.25_f32, 0.25], [1.25, 0.25], [f32::NAN, 0.0], [1.0, 0.0]];
    let input = row([0.0; 4]).attribute(Domain::Point, "uv", uvs);
    let source = floors()
        .attribute(Domain::Point, "uv", [[9.0_f32; 2]; 9])
        .attribute(Domain::Vertex, "uv", [[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0]].repeat(3))
        .attribute(Domain::Point, "v", (0..9).map(|point| point as f32 * 4.0));
    let output = transfer(input, source, "uv").geometry();
    assert_eq!(points::<f32>(&output, "v"), [3.0, 0.0, 0.0, 4.0]);
    assert_eq!(points::<bool>(&output, "hit"), [true, false, false, true]);
}

#[test]
fn rays_into_a_triangle_soup_match_one_triangle_at_a_time() {
    use pcg_kernels::hash::{combine, unit};
    let draw =
        |seed, i| Vec3::from([0, 1, 2].map(|axis| unit(combine(&[seed, i, axis])) as f32 - 0.5));
    let corner = |i| draw(1, i / 3) * 8.0 + draw(2, i) * if i < 3 { 1e3 } else { 5.0 };
    // Each ray's hit position, as told by the triangles given.
    let cast = |triangles: std::ops::Range<u32>| {
        let rays = Geometry::builder((0..200).map(|i| draw(3, i) * 8.0));
        let rays = rays.attribute(Domain::Point, "way", (0..200).map(|i| draw(4, i)));
        let soup = Geometry::builder((0..120).map(corner)).attribute(
            Domain::Point,
            "v",
            (0..120).map(corner),
        );
        let soup = soup.polygons(triangles.map(|t| [3 * t, 3 * t + 1, 3 * t + 2]));
        let output = transfer(rays, soup, "raycast").param("directionAttr", "way").geometry();
        let hits = points::<bool>(&output, "hit").into_iter().zip(points::<Vec3>(&output, "v"));
        hits.map(|(is_hit, place)| is_hit.then_some(place)).collect::<Vec<_>>()
    };
    let (together, alone) = (cast(0..40), Vec::from_iter((0..40).map(|t| cast(t..t + 1))));
    assert!(together.iter().flatten().count() > 50);
    for (ray, &found) in together.iter().enumerate() {
        let distance = |place: &Vec3| place.distance(draw(3, ray as u32) * 8.0);
        let hits = alone.iter().filter_map(|hits| hits[ray]);
        assert_eq!(found, hits.min_by(|a, b| distance(a).total_cmp(&distance(b))), "ray {ray}");
    }
}

#[test]
fn degenerate_triangles_are_missed_but_none_at_all_is_refused() {
    let flat = transfer(row([1.0]), valued([1, 2, 3]).polygons([[0, 1, 2]]), "raycast").geometry();
    assert_eq!(points::<bool>(&flat, "hit"), [false]);
    assert_refused(
        transfer(row([1.0]), valued([1, 2, 3]).polylines([[0, 1, 2]]), "raycast"),
        "no triangle",
    );
}

#[test]
fn transfer_names_what_it_cannot_do() {
    let mesh =
        |mapping| transfer(row([0.0]), floors().attribute(Domain::Point, "v", 0..9), mapping);
    assert_refused(mesh("nearest").param("attrDomain", "vertex"), "reads points");
    assert_refused(mesh("nearest").param("hitAttr", "v"), "would overwrite");
    assert_refused(mesh("nearest").param("hitAttr", "P"), "exists as f32x3");
    assert_refused(mesh("nearest").param("name", "w"), "\"source\": no point attribute \"w\"");
    assert_refused(mesh("uv"), "no point attribute \"uv\"");
    assert_refused(mesh("raycast").param("direction", [0, 0, 0]), "length of 0");
    assert_refused(mesh("raycast").field("direction", "index()"), "3 numbers");
    let lost = row([f32::NAN]).attribute(Domain::Point, "v", [1]);
    assert_refused(transfer(row([]), lost, "nearest"), "finite position");
}

fn lookup(input: GeometryBuilder, table: GeometryBuilder) -> Trial {
    trial("transferByIndex", input).input("source", table.build().unwrap())
}

#[test]
fn an_index_is_truncated_then_clamped_wrapped_or_missed() {
    let input =
        valued([-1.0_f32, -0.5, 1.9, 4.0]).text_attribute(Domain::Point, "kind", ["old"; 4]);
    let table = row([0.0; 3]).text_attribute(Domain::Point, "kind", ["a", "b", "c"]);
    let lookup = lookup(input, table).field("index", "attribute(\"v\")");
    let cases = [
        ("clamp", ["a", "a", "b", "c"]),
        ("wrap", ["c", "a", "b", "b"]),
        ("miss", ["old", "a", "b", "old"]),
    ];
    for (mode, expected) in cases {
        let output = lookup.clone().param("outOfRange", mode).geometry();
        assert_eq!(texts(&output, Domain::Point, "kind"), expected, "{mode}");
        assert_eq!(points::<Vec3>(&output, "P")[3].x, 3.0);
    }
}

#[test]
fn an_empty_table_still_creates_its_columns_at_their_defaults() {
    let lookup =
        lookup(row([0.0; 2]), row([]).standard_attributes()).param("attributes", ["density"]);
    let output = lookup.param("hitAttr", "hit").param("missCountAttr", "misses").geometry();
    assert_eq!(point_names(&output), ["P", "density", "hit"]);
    assert_eq!(points::<f32>(&output, "density"), [1.0; 2]);
    assert_eq!(read::<u32>(&output, Domain::Detail, "misses"), [2]);
}

#[test]
fn looked_up_columns_can_be_renamed_and_swapped() {
    let table = row([7.0]).attribute(Domain::Point, "v", [1]).attribute(Domain::Point, "w", [2]);
    let renamed = lookup(valued([0, 0]), table).param("attributes", ["v", "w", "P"]);
    let swapped = renamed.clone().param("outNames", ["w", "v", "site"]);
    let output = swapped.clone().field("index", "index()").param("outOfRange", "miss").geometry();
    assert_eq!(point_names(&output), ["P", "v", "w", "site"]);
    assert_eq!([points::<i32>(&output, "v"), points(&output, "w")], [[2, 0], [1, 0]]);
    assert_eq!(points::<Vec3>(&output, "site"), [7.0 * Vec3::X, Vec3::ZERO]);

    assert_refused(swapped.param("hitAttr", "site"), "would overwrite");
    let named = |names: [&str; 3]| renamed.clone().param("outNames", names);
    named(["a", "b", "c"]).param("hitAttr", "w").geometry();
    assert_refused(named(["P", "b", "c"]), "cannot write point attribute \"P\"");
    assert_refused(named(["a", "", "c"]), "is empty");
    assert_refused(named(["a", "b", "a"]), "twice");
    assert_refused(renamed.param("outNames", ["a"]), "one for each");
    assert_refused(lookup(row([0.0]), valued([1])).param("outNames", ["a"]), "one for each");
}

#[test]
fn lookup_names_what_it_cannot_do() {
    let table = || lookup(row([0.0]), valued([1]));
    assert_refused(table().param("attributes", ["v", "v"]), "twice");
    assert_refused(table().param("attributes", [""]), "empty");
    assert_refused(table().param("attributes", ["w"]), "no point attribute \"w\"");
    assert_refused(table().param("hitAttr", "v"), "would overwrite");
    assert_refused(table().param("index", 1e300), "index");
    assert_refused(lookup(row([0.0]), row([0.0]).standard_attributes()), "only standard");
    let wide = row([0.0]).attribute(Domain::Point, "P", [[0.0_f32; 4]]);
    assert_refused(lookup(row([0.0]), wide).param("attributes", ["P"]), "exists as f32x3");
}
