//! The native form: what it keeps, that it is canonical, and what it refuses.

mod damage;

use std::sync::Arc;

use pcg_kernels::geometry::{self as planar, Attributes, Column, Plane, Strings, Type, ids};
use xxhash_rust::xxh3::xxh3_64;

use super::determinism::medley;
use super::rocks;
use crate::cook::Footprint;
use crate::nodes::trial::Trial;
use crate::{Cooked, Domain, Engine, ErrorKind, Geometry, Graph, Item, ItemKind, Limits, Value};

/// A little of everything that the form holds.
fn sampler() -> Cooked {
    let corners = [[0.1, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.5, 1.0]];
    let mesh = Geometry::precise_builder(corners)
        .attribute(Domain::Point, "normal", [[0.0, 1.0, 0.0_f32]; 4])
        .attribute(Domain::Point, "lit", [true, false, true, true])
        .text_attribute(Domain::Point, "kind", ["oak", "ash", "", "oak"]);
    let rings = mesh.polygons([&[0, 1, 2, 3][..], &[0, 2, 1]]);
    let rings = rings.attribute(Domain::Primitive, "holeOf", [-1, 0]).build().unwrap();
    let mut marked = rings.to_builder().triangles(&[0, 1, 2]).build().unwrap().planar().clone();
    marked.outdate_normals("turn", [0.0, 0.6, 0.0, 0.8]);
    marked.points_mut().set_missed("missed", "missed", None);
    marked.points_mut().set(Column::filled("age", Type::I32, &[-3.0, 4.0]));
    marked.points_mut().set(ids::column([dense(&[4, 3, 2, 1]), Plane::Uniform(7)]));
    let spawn = Trial::of("spawnInstances").param("assetId", "tree").param("colorAttr", "normal");
    let spawned = spawn.input("in", marked.clone()).outputs();
    let values =
        [Value::Number(0.5), Value::Numbers(vec![1.0]), Value::Text("é".into()), Value::Bool(true)];
    let mut batches = spawned[0][0].as_instances().unwrap().to_vec();
    batches.push(batches[0].clone());
    (batches[0].mesh, batches[1].mesh) = (Some(rings.clone()), Some(Geometry::new(marked.clone())));
    let mut cooked = Cooked::of(vec![
        ("trees".into(), vec![Item::new(ItemKind::Instances(batches), ["near", "tall"])]),
        ("tree".into(), vec![rings.into()]),
        ("rest".into(), values.map(Item::from).into_iter().chain([marked.into()]).collect()),
    ]);
    cooked.assets.places = vec![1];
    Cooked { origin: [6e6, 0.0, -0.125].into(), ..cooked }
}

fn reloaded(cooked: &Cooked) -> Cooked {
    let bytes = cooked.to_bytes();
    let loaded = Cooked::from_bytes(&bytes).unwrap();
    assert_eq!(loaded.digest(), cooked.digest());
    assert!(loaded.to_bytes() == bytes);
    loaded
}

fn cloud(len: usize, column: Column) -> Item {
    let mut points = Attributes::new(Domain::Point, len);
    points.set(column);
    planar::Geometry::cloud(points).into()
}

fn alone(item: &Item) -> Cooked {
    Cooked::of(vec![("out".into(), vec![item.clone()])])
}

fn dense(words: &[u32]) -> Plane {
    pcg_kernels::memory::Buffer::copy_of(words).unwrap().into()
}

fn texts(entries: &[&str], numbers: &[u32]) -> Column {
    let mut table = Strings::new(entries[0]);
    entries.iter().for_each(|text| _ = table.intern(text));
    Column::of_strings("kind", table, [dense(numbers)])
}

#[test]
fn the_bytes_of_version_1_stay_as_they_are() {
    let bytes = sampler().to_bytes();
    assert_eq!(bytes[..12], *b"\x89PCG\r\n\x1a\n\x01\0\0\0");
    assert_eq!((bytes.len(), xxh3_64(&bytes)), (3018, 16_925_903_201_768_105_357));
}

#[test]
fn what_no_digest_covers_is_kept_too() {
    let cooked = sampler();
    let loaded = reloaded(&cooked);
    assert_eq!(loaded.origin(), cooked.origin());
    assert_eq!(Vec::from_iter(loaded.scene().unwrap().map(|it| it.0)), ["trees", "rest"]);
    let (mesh, batches) = (loaded.geometry("tree").unwrap(), loaded.instances("trees").unwrap());
    let are_shared = batches.map(|batch| batch.mesh().unwrap().ptr_eq(mesh));
    assert_eq!(Vec::from_iter(are_shared), [true, false]);
    assert_eq!(mesh.precise_positions().unwrap()[0].x, 0.1);
    assert!(mesh.planar()[Domain::Primitive].get("holeOf").unwrap().is_links());
    let points = loaded.geometry("rest").unwrap().planar().points();
    assert!(points.has_ids() && points.get("missed").unwrap().is_placeholder());
    assert_eq!(points.get("age").unwrap().default_words(), [-3_i32 as u32, 4]);
    let moves = points.get("normal").unwrap().moves().unwrap();
    assert_eq!((&*moves.nodes[0], moves.turn), ("turn", [0.0, 0.6, 0.0, 0.8]));
}

#[test]
fn strings_keep_their_default_and_the_order_that_reports_give() {
    let written = texts(&["none", "elm", "ash", "oak"], &[3, 2, 3]);
    let copied = written.with_planes(written.planes().to_vec());
    for (column, order) in [(written, ["ash", "oak"]), (copied, ["oak", "ash"])] {
        let loaded = reloaded(&alone(&cloud(3, column)));
        let kinds = loaded.geometry("out").unwrap().points().get("kind").unwrap();
        assert_eq!(kinds.distinct_texts(), order);
        assert_eq!(kinds.column.at_default().text(0, 0), "none");
    }
}

#[test]
fn zeros_that_were_written_do_not_become_a_placeholder() {
    let mut points = Attributes::new(Domain::Point, 2);
    points.set_missed("x", "x", None);
    let loaded = reloaded(&alone(&cloud(2, points.columns()[0].with_planes([dense(&[0, 0])]))));
    assert!(!loaded.geometry("out").unwrap().planar().points().columns()[0].is_placeholder());
}

#[test]
fn equal_content_has_equal_bytes_and_keys_however_it_is_held() {
    let floats = |plane| Column::new("x", Type::F32, [plane]);
    let twins = [
        (3, floats(dense(&[5; 3])), floats(Plane::Uniform(5))),
        (2, floats(dense(&[0xFFC0_0001, 1])), floats(dense(&[0x7F80_0002, 1]))),
        (2, floats(dense(&[0xFFC0_0001, 0x7FC0_0000])), floats(Plane::Uniform(u32::MAX))),
        (0, floats(dense(&[])), floats(Plane::Uniform(9))),
        (2, texts(&["", "a", "b"], &[1, 2]), texts(&["", "x", "a", "y", "b"], &[2, 4])),
        (2, texts(&["?", "a", "b"], &[1, 2]), texts(&["?", "a", "b", "z"], &[1, 2])),
        (2, texts(&["", "a", "c"], &[1, 2]), texts(&["", "z", "a", "c"], &[2, 3])),
    ];
    let mut keys = Vec::new();
    for (len, one, other) in twins {
        let [one, other] = [one, other].map(|column| cloud(len, column));
        assert_eq!(reloaded(&alone(&one)).to_bytes(), alone(&other).to_bytes());
        assert_eq!(one.content_key(), other.content_key());
        keys.extend([one.content_key().0, one.with_tags(["tag"]).content_key().0]);
    }
    keys.sort_unstable();
    assert!(keys.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn bytes_do_not_depend_on_threads_fusion_or_the_cache() {
    let shipped = ["asset-output", "copies", "fence", "plots", "roadside"];
    let load = |name| Graph::load(format!("../graphs/{name}.json")).unwrap();
    for graph in shipped.map(load).into_iter().chain([medley()]) {
        let cooked = Engine::builder().threads(1).build().cook(&graph).unwrap();
        let others = [Engine::new().unfused().cook(&graph), Engine::new().session(graph).cook()];
        let bytes = reloaded(&cooked).to_bytes();
        assert!(others.into_iter().all(|other| other.unwrap().to_bytes() == bytes));
    }
}

#[cfg(feature = "io")]
#[test]
fn a_loaded_result_exports_to_the_same_files() {
    use crate::io::{Exporter, Format};

    let results = [sampler(), reloaded(&sampler())];
    for &format in Format::ALL {
        let [own, loaded] = results.each_ref().map(|cooked| {
            let (exporter, mut file) = (Exporter::new().table("trees"), Vec::new());
            exporter.write(cooked, format, &mut file).unwrap();
            (file, exporter.warnings(cooked, format))
        });
        assert!(own == loaded, "{format}");
    }
}

#[test]
fn a_node_makes_the_same_of_a_loaded_input() {
    let [own, loaded] = [sampler(), reloaded(&sampler())].map(|parent| {
        let [first, second] = ["rest", "tree"].map(|name| parent.geometry(name).unwrap().clone());
        let merge = Trial::of("mergePrimitives").input("in", first).input("in", second.clone());
        merge.input("in", second).cook().unwrap().to_bytes()
    });
    assert!(own == loaded);
}

#[test]
fn a_footprint_is_kept() {
    let graph = crate::data::ContentKey::of_text("graph");
    let footprint =
        Footprint { graph, inputs: [("in".into(), graph)].into(), reads: Default::default() };
    let cooked = Cooked { footprint: Some(Arc::new(footprint)), ..sampler() };
    assert_eq!(reloaded(&cooked).footprint, cooked.footprint);
    assert_eq!(reloaded(&sampler()).footprint, None);
}

#[test]
fn shared_planes_count_once_before_and_after_loading() {
    let cooked = Engine::new().cook(&rocks(20_000)).unwrap();
    let len = cooked.geometry("keep.out").unwrap().points().len();
    // A matrix, and x, z, density and seed, of which the pose shares two.
    let values = len * (64 + 4 * 4);
    let twice = Cooked::of([cooked.outputs.clone(), cooked.outputs.clone()].concat());
    for size in [&cooked, &twice, &reloaded(&cooked)].map(Cooked::size_in_bytes) {
        assert!((values..values + 8192).contains(&size), "{size} for {values}");
    }
}

#[test]
fn an_engine_holds_what_it_loads_to_its_limits() {
    let bytes = Engine::new().cook(&rocks(20_000)).unwrap().to_bytes();
    let engine = Engine::new();
    let loaded = engine.load_cooked(&bytes).unwrap();
    assert!(engine.memory_held().abs_diff(loaded.size_in_bytes() as u64) < 4096);
    drop(loaded);
    assert_eq!(engine.memory_held(), 0);
    let limits = Limits::default();
    for limits in [limits.with_memory(99_999), limits.with_elements(99), limits.with_bytes(9999)] {
        let engine = Engine::builder().limits(limits).build();
        assert_eq!(engine.load_cooked(&bytes).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(engine.memory_held(), 0);
    }
}
