//! Worlds and graphs whose files come from a callback.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::io::Importer;
use crate::world::Blueprint;
use crate::{Engine, ErrorKind, Graph, Image, Registry, Result};

/// Files under paths that no disk has, and how often each path was asked for.
#[derive(Clone, Default)]
struct Pack {
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    asked: Arc<Mutex<BTreeMap<String, usize>>>,
}

impl Pack {
    fn with(self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.lock().insert(name.to_owned(), bytes.into());
        self
    }

    fn importer(&self) -> Importer {
        let pack = self.clone();
        Importer::new().files(move |name| {
            assert!(name.split('/').all(|part| !["", ".", ".."].contains(&part)), "{name}");
            *pack.asked.lock().entry(name.to_owned()).or_default() += 1;
            pack.files.lock().get(name).cloned().ok_or(io::ErrorKind::NotFound.into())
        })
    }

    fn graph(&self, path: &str) -> Result<Graph> {
        self.importer().load_graph(&Registry::builtin(), path)
    }
}

/// A graph whose one node, `it`, has these keys and gives the output `out`.
fn one_node(keys: &str) -> String {
    format!(
        r#"{{"formatVersion": 1, "seed": 1, "nodes": [{{"id": "it", {keys}}}],
            "outputs": [{{"id": "it", "pin": "out", "name": "out"}}]}}"#
    )
}

fn wrapping(file: &str) -> String {
    one_node(&format!(r#""type": "subgraph", "ref": {{"file": "{file}"}}"#))
}

fn sampling(path: &str) -> String {
    format!(
        r#"{{"formatVersion": 1, "seed": 1, "nodes": [
            {{"id": "dots", "type": "pointScatterInBounds", "params": {{"count": 3}}}},
            {{"id": "map", "type": "sampleImage", "params": {{"path": "{path}", "rawWidth": 1}}}}],
            "connections": [{{"from": ["dots", "out"], "to": ["map", "in"]}}],
            "outputs": [{{"id": "map", "pin": "out", "name": "out"}}]}}"#
    )
}

fn world_of(level: &str) -> String {
    format!(
        r#"{{"formatVersion": 1, "seed": 1,
            "levels": [{{"name": "all", "cellSize": "unbounded", {level}}}]}}"#
    )
}

#[test]
fn a_world_and_its_wrappers_load_with_clean_paths() {
    let pack = Pack::default()
        .with("w/a.json", world_of(r#""graph": "../g/./a.json", "set": {"map.path": "../h.r8"}"#))
        .with("g/a.json", sampling("other.r8"))
        .with("g/outer.json", wrapping("./parts/../a.json"));
    let world = pack.importer().world(&Registry::builtin(), "./w/a.json").unwrap();
    assert_eq!(world.levels()[0].graph().image_paths(), ["../h.r8"]);
    assert!(world.warnings().iter().any(|it| it.code() == "missing-file"));
    let pack = pack.with("h.r8", [7]);
    assert!(world.warnings().iter().all(|it| it.code() != "missing-file"));

    let mut graph = pack.graph("g/outer.json").unwrap();
    graph.add_file("again", "a.json").unwrap();
    for path in graph.image_paths() {
        graph.set_image(path, Image::from_u8(1, 1, vec![9]).unwrap());
    }
    assert_eq!(Engine::new().cook(&graph).unwrap().geometry("out").unwrap().points().len(), 3);
}

#[test]
fn a_file_that_only_the_disk_has_is_missing() {
    assert!(std::path::Path::new("Cargo.toml").exists());
    let graph = Pack::default().with("a.json", sampling("Cargo.toml")).graph("a.json").unwrap();
    // An importer that only sets limits leaves the graph's files where they are.
    for graph in [graph.clone(), Importer::new().graph(graph)] {
        assert!(graph.warnings().iter().any(|it| it.code() == "missing-file"));
        assert!(Engine::new().cook(&graph).unwrap_err().to_string().contains("not found"));
    }
}

#[test]
fn paths_out_of_the_pack_and_cycles_are_refused() {
    let pack = Pack::default()
        .with("up.json", wrapping("../a.json"))
        .with("a/loop.json", wrapping("../a/./loop.json"));
    for (path, cause) in
        [("/up.json", "is absolute"), ("up.json", "above their root"), ("a/loop.json", "a cycle")]
    {
        let error = pack.graph(path).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_hosts_error_comes_back_with_the_file_that_it_was_for() {
    let error = Blueprint::load_from("a.json", |name| match name {
        "a.json" => Ok(world_of(r#""graph": "b.json""#)),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "bad checksum")),
    })
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Host);
    assert!(error.to_string().contains("b.json: cannot read the file: bad checksum"), "{error}");
    let cause = error.source().and_then(|it| it.downcast_ref::<io::Error>());
    assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::InvalidData));
}

#[test]
fn importers_and_images_cross_threads_and_panics() {
    fn check<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) -> bool {
        true
    }
    assert!(check(&Pack::default().importer()) && check(&Image::from_u8(1, 1, vec![0]).unwrap()));
}

#[cfg(feature = "io")]
mod formats {
    use super::*;
    use crate::io::{Exporter, Format};
    use crate::world::{View, World};
    use crate::{Digest, Geometry, Item};

    fn key(geometry: Geometry) -> Digest {
        Item::from(geometry).content_key()
    }

    #[test]
    fn the_packed_island_is_the_one_on_disk_and_each_file_is_read_once() {
        let file = "../graphs/worlds/landscape.world.json";
        let mut pack = Pack::default().with("pak/island.json", std::fs::read(file).unwrap());
        for entry in std::fs::read_dir("../graphs/worlds/landscape").unwrap().map(Result::unwrap) {
            let name = format!("pak/landscape/{}", entry.file_name().display());
            pack = pack.with(&name, std::fs::read(entry.path()).unwrap_or_default());
        }
        let packed = pack.importer().world(&Registry::builtin(), "pak/island.json").unwrap();
        let on_disk = Blueprint::load(file).unwrap();
        assert_eq!(packed.fingerprints().unwrap(), on_disk.fingerprints().unwrap());

        let engine = Engine::new();
        let [from_pack, from_disk] = [packed.clone(), on_disk].map(|blueprint| {
            let mut world = World::new(&engine, blueprint);
            world.invalidate();
            world.update(&View::at([0.0; 3]).max_cooks(2)).unwrap();
            let cells = ["plan", "far"].map(|level| world.cells(level).unwrap());
            Vec::from_iter(cells.into_iter().flatten().map(|(_, cooked)| cooked.digest()))
        });
        assert_eq!((from_pack.len(), &from_pack), (2, &from_disk));
        let asked = pack.asked.lock().clone();
        assert!(
            asked.iter().all(|(name, &count)| name.ends_with(".json") || count == 1),
            "{asked:?}"
        );
        assert!(packed.warnings().is_empty());
    }

    #[test]
    fn cooks_read_nothing_again_and_another_decoding_must_find_the_same_bytes() {
        let pack = Pack::default().with("a.json", sampling("a.r16")).with("a.r16", [201, 17]);
        let pack = pack.with("a.r16.aux.xml", "<Scale>2</Scale>");
        let (engine, mut graph) = (Engine::new(), pack.graph("a.json").unwrap());
        for _ in 0..2 {
            assert_eq!(engine.cook(&graph).unwrap().warnings()[0].code(), "image-sidecar");
        }
        assert!(pack.asked.lock().values().all(|&count| count == 1));

        graph.set("map.rawByteOrder", "big").unwrap();
        let pack = pack.with("a.r16", [0, 0]);
        assert!(engine.cook(&graph).unwrap_err().to_string().contains("other bytes"));
        let _pack = pack.with("a.r16", [201, 17]);
        assert_eq!(graph.image("a.r16").unwrap().read_u16([0, 0], [1, 1]).unwrap(), [0xC911]);
    }

    #[test]
    fn bytes_give_what_their_file_gives() {
        let folder = tempfile::tempdir().unwrap();
        let cooked = Engine::new().cook(&super::super::dots()).unwrap();
        for format in [Format::Glb, Format::Obj, Format::Csv, Format::Parquet] {
            let path = folder.path().join(format!("dots.{format}"));
            Exporter::new().save(&cooked, &path).unwrap();
            let read = Geometry::from_bytes(path.to_str().unwrap(), &std::fs::read(&path).unwrap());
            assert_eq!(key(read.unwrap()), key(Geometry::load(&path).unwrap()), "{format}");
            assert!(Geometry::from_bytes(&format!("a.{format}"), b"v \xFF\0").is_err(), "{format}");
        }
        let path = "../graphs/worlds/landscape/height.png";
        let image = Image::from_bytes(&std::fs::read(path).unwrap()).unwrap();
        assert!(image.has_pixels_of(&Importer::new().image(path).unwrap()));
        let relief = Graph::load("../graphs/worlds/landscape/relief.json").unwrap();
        assert!(image.has_pixels_of(&relief.image("height.png").unwrap()));
        assert!(Image::from_bytes(b"\x89PNG").is_err());
    }

    #[test]
    fn a_model_finds_its_buffers_and_materials_in_its_own_folder() {
        let gltf = |uri: &str| {
            format!(
                r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
                "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
                "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
                "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
                "buffers": [{{"uri": "{uri}", "byteLength": 36}}]}}"#
            )
        };
        let corners = [0., 0., 0., 1., 0., 0., 0., 0., 1.].map(f32::to_le_bytes).concat();
        let obj = "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
        let pack = Pack::default()
            .with("m/data/a.bin", corners)
            .with("m/a.gltf", gltf("./data/a.bin"))
            .with("top.gltf", gltf("m/data/a.bin"))
            .with("n/out.gltf", gltf("../m/data/a.bin"))
            .with("m/a.obj", obj)
            .with("n/a.obj", obj)
            .with("m/a.mtl", "newmtl red\nKd 1 0 0\n");
        let importer = pack.importer();
        for path in ["m/a.gltf", "top.gltf"] {
            assert_eq!(importer.geometry(path).unwrap().points().len(), 3);
        }
        assert!(importer.geometry("n/out.gltf").unwrap_err().to_string().contains("outside"));
        assert!(importer.clone().outside_files(true).geometry("n/out.gltf").is_ok());
        assert!(importer.model("m/a.obj").unwrap().warnings().is_empty());
        assert_eq!(importer.model("n/a.obj").unwrap().warnings()[0].code(), "material-unread");
        let alone = Geometry::from_bytes("a.gltf", gltf("a.bin").as_bytes()).unwrap_err();
        assert!(alone.to_string().contains("Importer::files"), "{alone}");
    }
}

#[cfg(feature = "io")]
#[test]
fn an_overlay_is_read_in_place_of_the_disk_and_leaves_it_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let reading =
        |name| one_node(&format!(r#""type": "dataInput", "params": {{"path": "{name}"}}"#));
    std::fs::write(path("world.json"), world_of(r#""graph": "graph.json""#)).unwrap();
    std::fs::write(path("graph.json"), reading("old.csv")).unwrap();
    std::fs::write(path("old.csv"), "x,y,z\n1,0,0\n").unwrap();
    let engine = Engine::new();
    let count = |files: &[(&str, &str)]| {
        let files = files.iter().map(|(name, text)| (path(name), text.as_bytes().into()));
        let world =
            Importer::new().overlay(files).world(&Registry::builtin(), path("world.json")).unwrap();
        engine.cook(world.levels()[0].graph()).unwrap().geometry("out").unwrap().points().len()
    };
    assert_eq!(count(&[]), 1);
    assert_eq!(count(&[("./old.csv", "x,y,z\n1,0,0\n2,0,0\n")]), 2);
    let new = "x,y,z\n1,0,0\n2,0,0\n3,0,0\n";
    assert_eq!(count(&[("graph.json", &reading("new.csv")), ("new.csv", new)]), 3);
    assert_eq!(count(&[]), 1);
    assert!(!path("new.csv").exists());
}
