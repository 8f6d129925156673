use glam::{Quat, Vec3};
use pcg_kernels::hash::combine;

use super::{assert_refused, values, xs};
use crate::nodes::trial::Trial;
use crate::{Domain, Geometry, GeometryBuilder, Item, Param};

fn row(xs: &[f32]) -> GeometryBuilder {
    Geometry::builder(xs.iter().map(|&x| Vec3::new(x, 0.0, 0.0)))
}

fn copy(source: GeometryBuilder, target: GeometryBuilder) -> Trial {
    let item = |geometry: GeometryBuilder| Item::from(geometry.build().unwrap());
    Trial::of("copyToPoints").input("source", item(source)).input("target", item(target))
}

fn keyed(source: GeometryBuilder, target: GeometryBuilder) -> Trial {
    copy(source, target).param("sourceGroupAttr", "kind").param("targetGroupAttr", "wants")
}

fn turning(trial: Trial, names: &[&str]) -> Trial {
    trial.param("rotateAttrs", Param::Texts(names.iter().map(|&name| name.into()).collect()))
}

#[test]
fn copies_are_scaled_turned_and_moved_by_their_target() {
    let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let target = row(&[10.0, 20.0])
        .attribute(Domain::Point, "rot", [Quat::IDENTITY, half_turn])
        .attribute(Domain::Point, "scale", [Vec3::ONE, Vec3::splat(2.0)])
        .attribute(Domain::Point, "seed", [70_u32, 80]);
    let source = row(&[1.0, 2.0]).attribute(Domain::Point, "scale", [Vec3::ONE, Vec3::splat(3.0)]);
    let output = copy(source, target).geometry();
    assert_eq!(xs(&output), [11.0, 12.0, 18.0, 16.0]);
    assert_eq!(
        values::<Quat>(&output, "rot"),
        [Quat::IDENTITY, Quat::IDENTITY, half_turn, half_turn]
    );
    assert_eq!(values::<Vec3>(&output, "scale"), [1.0, 3.0, 2.0, 6.0].map(Vec3::splat));
    let seeds = [[0, 70], [1, 70], [0, 80], [1, 80]].map(|pair| combine(&pair));
    assert_eq!(values::<u32>(&output, "seed"), seeds);
    assert!(output.points().all().map(|a| a.name()).eq(["P", "scale", "rot", "seed"]));
}

#[test]
fn keys_match_across_number_types_and_may_find_nothing() {
    let source = row(&[1.0, 2.0, 3.0]).attribute(Domain::Point, "kind", [0, -4, 0]);
    let target = row(&[10.0, 20.0, 30.0]).attribute(Domain::Point, "wants", [-4.0_f32, 9.0, -0.0]);
    let output = keyed(source, target)
        .param("targetNames", Param::Texts(vec!["wants".into()]))
        .param("targetIndexAttr", "on")
        .geometry();
    assert_eq!(xs(&output), [12.0, 31.0, 33.0]);
    assert_eq!(values::<i32>(&output, "kind"), [-4, 0, 0]);
    assert_eq!(values::<f32>(&output, "wants"), [-4.0, 0.0, 0.0]);
    assert_eq!(values::<i32>(&output, "on"), [0, 2, 2]);
}

#[test]
fn kept_primitives_are_those_wholly_within_a_block() {
    let source = || {
        row(&[0.0; 4])
            .text_attribute(Domain::Point, "kind", ["a", "b", "a", "b"])
            .polygons([vec![3, 1], vec![], vec![0, 1], vec![0, 2]])
            .attribute(Domain::Primitive, "number", [0, 1, 2, 3])
    };
    let target = || row(&[0.0; 3]).text_attribute(Domain::Point, "wants", ["b", "c", "a"]);
    let some = keyed(source(), target()).param("topology", "keep").geometry();
    assert_eq!(some.primitives().collect::<Vec<_>>(), [&[1, 0][..], &[], &[], &[2, 3]]);
    assert!(some.attributes(Domain::Primitive).iter::<i32>("number").unwrap().eq([0, 1, 1, 3]));
    let all = copy(source(), target()).param("topology", "keep").geometry();
    assert_eq!((all.primitives().len(), all.primitives().nth(8)), (12, Some(&[11, 9][..])));
    assert_eq!(copy(source(), target()).geometry().primitives().len(), 0);
}

#[test]
fn a_source_scale_of_another_shape_keeps_it_and_is_written_scalar_by_scalar() {
    let source = row(&[0.0; 2]).attribute(Domain::Point, "scale", [[9; 4]; 2]);
    let target = row(&[0.0]).attribute(Domain::Point, "scale", [Vec3::new(1.5, 2.5, 3.5)]);
    let output = copy(source, target).geometry();
    assert_eq!(values::<[i32; 4]>(&output, "scale"), [[1, 2, 3, 1], [2, 3, 9, 9]]);
}

#[test]
fn an_empty_side_gives_no_points_but_every_column() {
    for (source, target) in [(row(&[]), row(&[1.0])), (row(&[1.0]), row(&[]))] {
        let output = copy(source, target).param("topology", "keep").geometry();
        assert_eq!((output.points().len(), output.points().all().len()), (0, 4));
    }
}

#[test]
fn ambiguous_keys_and_names_are_refused() {
    let source = || row(&[0.0]).attribute(Domain::Point, "kind", [1]);
    let wanting = |key: f32| row(&[0.0]).attribute(Domain::Point, "wants", [key]);
    let cases = [
        (copy(source(), wanting(1.0)).param("sourceGroupAttr", "kind"), "or neither"),
        (keyed(source(), wanting(0.5)), "whole number"),
        (
            keyed(source(), row(&[0.0]).text_attribute(Domain::Point, "wants", ["1"])),
            "both strings",
        ),
        (copy(source(), wanting(1.0)).param("targetIndexAttr", "kind"), "source has too"),
        (copy(source(), wanting(1.0)).param("targetIndexAttr", "seed"), "computes"),
        (copy(row(&[0.0; 20_000]), row(&[0.0; 20_000])), "over the limit"),
    ];
    for (trial, cause) in cases {
        assert!(trial.refusal().contains(cause), "{cause}");
    }
}

/// A quad, a polyline and an empty polygon, with a direction on every domain.
fn panel() -> GeometryBuilder {
    row(&[0.0; 4])
        .attribute(Domain::Point, "kind", [1; 4])
        .attribute(Domain::Point, "way", [Vec3::new(1.0, 2.0, 3.0); 4])
        .polygons([vec![0, 1, 2, 3], vec![1, 2, 3], vec![]])
        .text_attribute(Domain::Primitive, "primtype", ["poly", "polyline", "poly"])
        .attribute(Domain::Vertex, "way", (0..7).map(|vertex| Vec3::X * vertex as f32))
        .attribute(Domain::Primitive, "way", [Vec3::X, Vec3::Y, Vec3::Z])
}

/// Targets that are plain, mirrored in X, and turned half round Y by two negative scales.
fn mirrors() -> GeometryBuilder {
    let scales = [[2.0, -0.0, 2.0], [-3.0, 1.0, 1.0], [-1.0, 1.0, -1.0]].map(Vec3::from);
    row(&[0.0; 3]).attribute(Domain::Point, "scale", scales).attribute(
        Domain::Point,
        "wants",
        [1; 3],
    )
}

fn ways(geometry: &Geometry, domain: Domain) -> Vec<[f32; 3]> {
    geometry.attributes(domain).iter("way").unwrap().collect()
}

#[test]
fn a_mirrored_copy_has_its_polygons_rewound_with_their_vertex_attributes() {
    for trial in [copy(panel(), mirrors()), keyed(panel(), mirrors())] {
        let trial = trial.param("topology", "keep");
        let output = trial.geometry();
        let wound: [&[u32]; 6] = [&[0, 1, 2, 3], &[1, 2, 3], &[], &[4, 7, 6, 5], &[5, 6, 7], &[]];
        assert!(output.primitives().take(6).eq(wound));
        assert_eq!(output.primitives().nth(6), Some(&[8, 9, 10, 11][..]));
        let numbers: Vec<_> = ways(&output, Domain::Vertex).iter().map(|way| way[0]).collect();
        assert_eq!(numbers[7..14], [0.0, 3.0, 2.0, 1.0, 4.0, 5.0, 6.0]);
        let unaware = trial.param("mirrorAware", false).geometry();
        assert_eq!(unaware.primitives().nth(3), Some(&[4, 5, 6, 7][..]));
    }
}

#[test]
fn only_a_mirrored_copy_has_its_vertices_packed() {
    use pcg_kernels::geometry::Topology;
    let buffer = |words: &[u32]| pcg_kernels::Exec::inline().concat(&[words]).unwrap();
    let mut source = row(&[0.0; 3]).build().unwrap().planar().clone();
    let [vertex_points, starts, counts] = [&[2, 0, 1, 2][..], &[1], &[3]].map(buffer);
    source.set_topology(Topology { vertex_points, starts, counts });
    let trial = Trial::of("copyToPoints").param("topology", "keep").input("source", source);
    let output = trial.input("target", mirrors().build().unwrap()).geometry();
    assert_eq!(output.vertex_points(), [2, 0, 1, 2, 3, 4, 5, 8, 6, 7, 8]);
    assert!(output.primitives().eq([[0, 1, 2], [3, 4, 5], [6, 7, 8]]));
}

#[test]
fn directions_are_mirrored_and_turned_on_every_domain_but_never_scaled() {
    let half_turn = Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
    let target =
        || mirrors().attribute(Domain::Point, "rot", [Quat::IDENTITY, half_turn, Quat::IDENTITY]);
    let source = || panel().attribute(Domain::Point, "rot", [half_turn; 4]);
    for trial in [copy(source(), target()), keyed(source(), target())] {
        let trial = turning(trial, &["way"]).param("topology", "keep");
        let output = trial.geometry();
        let each = [[1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [-1.0, 2.0, -3.0]];
        assert_eq!(ways(&output, Domain::Point), each.map(|way| [way; 4]).concat());
        let faces = [Vec3::X, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Z];
        assert_eq!(ways(&output, Domain::Primitive)[3..], faces.map(<[f32; 3]>::from));
        let vertices = ways(&output, Domain::Vertex);
        assert_eq!([6, 8, 20].map(|vertex| vertices[vertex][0]), [6.0, 3.0, -6.0]);
        let unaware = trial.param("mirrorAware", false).geometry();
        assert_eq!(ways(&unaware, Domain::Point)[7..9], [[-1.0, -2.0, 3.0], [1.0, 2.0, 3.0]]);
    }
}

#[test]
fn a_target_that_neither_turns_nor_mirrors_leaves_a_direction_its_bits() {
    let odd = [f32::INFINITY, -0.0, 1.0];
    let source = row(&[0.0]).attribute(Domain::Point, "way", [odd]);
    let output = turning(copy(source, mirrors()), &["way"]).geometry();
    assert_eq!(ways(&output, Domain::Point)[0].map(f32::to_bits), odd.map(f32::to_bits));
}

#[test]
fn only_three_floats_that_are_copied_can_be_turned() {
    let source = || panel().attribute(Domain::Primitive, "up", [Vec3::Y; 3]);
    let trial = |names| turning(copy(source(), mirrors()), names);
    assert_refused(trial(&["boundsMin"]), "not a direction");
    assert_refused(trial(&["P"]), "not a direction");
    assert_refused(trial(&["way", "way"]), "twice");
    assert_refused(trial(&["up"]), "not on the source's points");
    assert_refused(trial(&["kind"]), "\"kind\" is i32");
    trial(&["up"]).param("topology", "keep").geometry();
}
