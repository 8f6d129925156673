//! Positions far from the origin, into files and out of them.

use std::path::Path;

use glam::{DVec3, Vec3};
use serde_json::Value;

use super::{Exporter, Format, tile_normals};
use crate::{Cooked, Domain, Engine, Geometry, Graph, Item, Limits};

const ORIGIN: DVec3 = DVec3::new(6_000_000.1, 0.0, -4_000_016.0);
const OFFSETS: [Vec3; 3] =
    [Vec3::new(0.001, 0.3, 0.0), Vec3::new(0.002, 0.0, 0.125), Vec3::new(7.5, 1.0, 0.0)];

fn far(item: impl Into<Item>) -> Cooked {
    Cooked { origin: ORIGIN, ..Cooked::of(vec![("out".into(), vec![item.into().at(ORIGIN)])]) }
}

fn triangle() -> Geometry {
    Geometry::builder(OFFSETS).polygons([[0, 1, 2]]).build().unwrap()
}

fn instances() -> Item {
    let mut graph = Graph::new(0);
    graph.add_node("points", "dataInput").unwrap();
    let points = Geometry::builder(OFFSETS).standard_attributes().build().unwrap();
    graph.set("points.items", Item::from(points)).unwrap();
    graph.add_node("spawn", "spawnInstances").unwrap();
    graph.connect(("points", "out"), ("spawn", "in")).unwrap();
    graph.add_output("out", ("spawn", "instances")).unwrap();
    Engine::new().cook(&graph).unwrap().output("out").unwrap()[0].clone()
}

fn in_world() -> [DVec3; 3] {
    OFFSETS.map(|offset| ORIGIN + offset.as_dvec3())
}

fn read_back(exporter: &Exporter, cooked: &Cooked, name: &str) -> Geometry {
    let folder = tempfile::tempdir().unwrap();
    exporter.save(cooked, folder.path().join(name)).unwrap();
    Geometry::load(folder.path().join(name)).unwrap()
}

fn written(cooked: &Cooked, format: Format) -> String {
    let mut bytes = Vec::new();
    Exporter::new().write(cooked, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn file(folder: &Path, name: &str, text: &str) -> std::path::PathBuf {
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

#[test]
fn a_far_cell_comes_back_from_a_file_where_it_was() {
    for name in ["a.glb", "a.obj", "a.csv", "a.parquet"] {
        let mesh = read_back(&Exporter::new(), &far(triangle()), name);
        assert_eq!(mesh.precise_positions().unwrap(), in_world(), "{name}");
    }
    for name in ["a.csv", "a.parquet"] {
        let points = read_back(&Exporter::new(), &far(instances()), name);
        assert_eq!(points.precise_positions().unwrap(), in_world(), "{name}");
    }
}

#[test]
fn far_instances_keep_their_places_in_glb_whatever_the_exporters_origin() {
    let corner = Geometry::builder([Vec3::ZERO]).build().unwrap();
    let model = super::Model::from_geometry(&corner).unwrap();
    let item = instances();
    let exporter = Exporter::new().asset(item.as_instances().unwrap()[0].asset_id(), model);
    for is_plain in [false, true] {
        let exporter = exporter.clone().origin(ORIGIN.as_vec3()).plain_nodes(is_plain);
        let read = read_back(&exporter, &far(item.clone()), "a.glb");
        let mut gaps = read.precise_positions().unwrap().iter().zip(in_world());
        assert!(gaps.all(|(found, expected)| found.distance(expected) < 1e-7), "{is_plain}");
    }
}

#[test]
fn usd_and_the_dump_state_an_origin_unless_it_is_zero() {
    let (far, near) = (far(triangle()), Cooked { origin: DVec3::ZERO, ..far(triangle()) });
    let translate = "double3 xformOp:translate = (6000000.1, 0.0, -4000016.0)";
    assert!(written(&far, Format::Usda).contains(translate));
    assert!(!written(&near, Format::Usda).contains("translate"));
    let dump = |cooked| serde_json::from_str::<Value>(&written(cooked, Format::Json)).unwrap();
    assert_eq!(dump(&far)["origin"], serde_json::json!(ORIGIN.to_array()));
    assert_eq!(dump(&near), serde_json::json!({ "outputs": dump(&far)["outputs"] }));
}

#[test]
fn precise_positions_are_kept_and_charged_only_when_f32_loses_something() {
    let folder = tempfile::tempdir().unwrap();
    let held = |name, text: &str| {
        let engine = Engine::new();
        let read = engine.importer().geometry(file(folder.path(), name, text)).unwrap();
        (read.precise_positions().map(|it| it[0]), engine.budget.held())
    };
    assert_eq!(held("a.csv", "x,z,age\n6000000.5,2,0.1\n"), (None, 0));
    assert_eq!(held("a.obj", "v 6000000.5 0 2\n"), (None, 0));
    let place = Some(DVec3::new(6_000_000.01, 0.0, 2.0));
    assert_eq!(held("b.csv", "x,z\n6000000.01,2\n"), (place, 24));
    assert_eq!(held("b.obj", "v 6000000.01 0 2\n"), (place, 24));

    let tight = super::Importer::new().limits(Limits::default().with_memory(30_000));
    let rows = |row: &str| file(folder.path(), "c.csv", &format!("x,z\n{}", row.repeat(1500)));
    assert!(tight.geometry(rows("1.5,2\n")).is_ok() && tight.geometry(rows("1.1,2\n")).is_err());
}

#[test]
fn a_builder_keeps_precise_positions_until_p_is_set() {
    let built = Geometry::precise_builder(in_world().map(DVec3::into)).polylines([[0, 2]]);
    let built = built.standard_attributes().build().unwrap();
    let narrow = in_world().map(|place| place.as_vec3());
    assert!(built.points().iter::<Vec3>("P").unwrap().eq(narrow));
    let with = |name| built.to_builder().attribute(Domain::Point, name, OFFSETS).build().unwrap();
    assert_eq!(with("lean").precise_positions().unwrap(), in_world());
    assert_eq!(with("P").precise_positions(), None);
}

#[test]
fn outputs_relative_to_another_origin_stay_where_they_are() {
    let origin = ORIGIN + DVec3::new(-8.0, 2.0, 0.0);
    let moved = OFFSETS.map(|it| it + Vec3::new(8.0, -2.0, 0.0));
    let mesh = far(triangle()).relative_to(origin.into()).unwrap();
    assert_eq!(mesh.origin, origin);
    assert!(mesh.geometry("out").unwrap().points().iter::<Vec3>("P").unwrap().eq(moved));
    let spawned = far(instances()).relative_to(origin.into()).unwrap();
    let batch = spawned.instances("out").unwrap().next().unwrap();
    assert!(batch.pose().iter::<Vec3>("P").unwrap().eq(moved));
    assert!(batch.transforms().iter().map(|it| it.w_axis.truncate()).eq(moved));
    assert!(mesh.relative_to([f64::NAN; 3]).is_err());
}

#[test]
fn a_far_tile_without_normals_is_found_at_its_cells_border() {
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 8.0], [4.0, 0.0, 4.0], [4.0, 3.0, 7.0]];
    let tile = Geometry::builder(corners.map(Vec3::from)).polygons([[0, 1, 2], [1, 3, 2]]);
    let bounds = [ORIGIN.with_y(f64::NEG_INFINITY), (ORIGIN + 8.0).with_y(f64::INFINITY)];
    assert_eq!(tile_normals(&far(tile.build().unwrap()), Format::Glb, bounds).len(), 1);
}
