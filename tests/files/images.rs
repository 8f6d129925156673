//! Image files, and the files that a world names.

use pcg_engine::world::{Blueprint, View, World};
use pcg_engine::{ErrorKind, Limits};

use super::*;

const TERRAIN: &str = r#"{"formatVersion": 1, "seed": 0,
    "nodes": [{"id": "in", "type": "pointScatterInWorld", "params": {"boundsMin": [-16, 0, -16], "boundsMax": [16, 0, 16]}},
              {"id": "map", "type": "sampleImage", "params": {"path": "map.r16", "rawWidth": 2,
               "boundsMin": [-16, 0, -16], "boundsMax": [16, 9, 16], "setHeight": true}}],
    "connections": [{"from": ["in", "out"], "to": ["map", "in"]}],
    "outputs": [{"id": "map", "pin": "out", "name": "out"}]}"#;

const WORLD: &str = r#"{"formatVersion": 1, "seed": 0, "levels": [
    {"name": "ground", "graph": "terrain.json", "cellSize": 16, "generationRadius": 12,
     "bind": {"in.boundsMin": {"from": "min"}, "in.boundsMax": {"from": "max"}}}]}"#;

const SLOPE: [u8; 8] = [0, 0, 0, 64, 0, 128, 255, 255];

fn terrain(pixels: &[u8]) -> TempDir {
    let (graph, world) = (TERRAIN.as_bytes(), WORLD.as_bytes());
    folder_with(&[("terrain.json", graph), ("world.json", world), ("map.r16", pixels)])
}

fn sorted<'a>(cells: impl IntoIterator<Item = &'a Cooked>) -> Vec<[u32; 3]> {
    let points = cells.into_iter().flat_map(|cell| positions(cell.geometry("out").unwrap()));
    let mut points: Vec<_> = points.map(|point| point.to_array().map(f32::to_bits)).collect();
    points.sort_unstable();
    points
}

fn in_world(world: &World) -> Vec<[u32; 3]> {
    sorted(world.entities().query::<&Cooked>().iter())
}

#[test]
fn a_session_notices_an_edited_file_but_not_a_touched_one() {
    let folder = terrain(&SLOPE);
    let mut session =
        Engine::new().session(Graph::load(folder.path().join("terrain.json")).unwrap());
    session.cook().unwrap();
    fs::write(folder.path().join("map.r16"), SLOPE).unwrap();
    assert_eq!(session.cook().unwrap().nodes_cooked(), 0);
    fs::write(folder.path().join("map.r16"), [255; 8]).unwrap();
    let raised = session.cook().unwrap();
    assert_eq!(raised.nodes_cooked(), 1);
    assert_eq!(positions(raised.geometry("out").unwrap())[0].y, 9.0);
}

#[test]
fn cells_agree_with_the_whole_and_read_the_file_once_until_invalidated() {
    let (folder, engine) = (terrain(&SLOPE), Engine::new());
    let whole = engine.cook(&Graph::load(folder.path().join("terrain.json")).unwrap()).unwrap();
    let mut world = World::new(&engine, Blueprint::load(folder.path().join("world.json")).unwrap());
    world.update(&View::at([500.0, 0.0, 0.0])).unwrap();
    fs::remove_file(folder.path().join("map.r16")).unwrap();
    world.update(&View::at([0.0, 0.0, 0.0])).unwrap();
    assert!(!sorted([&whole]).is_empty() && in_world(&world) == sorted([&whole]));

    fs::write(folder.path().join("map.r16"), [255; 8]).unwrap();
    world.invalidate();
    world.update(&View::at([0.0, 0.0, 0.0])).unwrap();
    assert!(in_world(&world).iter().all(|&[_, y, _]| y == 9_f32.to_bits()));
}

#[test]
fn an_unreadable_image_is_refused_with_the_cause() {
    let folder = terrain(&[0; 18]);
    fs::write(folder.path().join("cut.png"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0").unwrap();
    for (address, value, cause) in [
        (
            "map.rawWidth",
            "2",
            "18 bytes, but a size of 2 × 2 16-bit pixels needs 8 (3 × 3 would fit)",
        ),
        ("map.rawWidth", "0", r#"set "rawWidth""#),
        ("map.path", "cut.png", "cut.png: the PNG is truncated"),
        ("map.path", "terrain.json", "not a PNG, TIFF, EXR or JPEG"),
        ("map.path", "absent.png", "absent.png: cannot read the file"),
        ("map.path", ".", "not a regular file"),
    ] {
        let mut graph = Graph::load(folder.path().join("terrain.json")).unwrap();
        graph.set_text(address, value).unwrap();
        assert_refused(Engine::new().cook(&graph), cause);
    }
}

#[test]
fn a_world_file_binds_inputs_that_a_host_can_replace() {
    let world = r#"{"formatVersion": 1, "seed": 0, "levels": [
        {"name": "towns", "graph": "pass.json", "cellSize": "unbounded", "inputs": {"in": "a.csv"}}]}"#;
    let misspelt = world.replace(r#""in":"#, r#""inn":"#);
    let folder = folder_with(&[
        ("pass.json", PASS.as_bytes()),
        ("world.json", world.as_bytes()),
        ("misspelt.json", misspelt.as_bytes()),
        ("a.csv", b"x,z\n1,2\n"),
        ("b.csv", b"x,z\n3,4\n"),
    ]);
    let first = Blueprint::load(folder.path().join("world.json")).unwrap();
    let second = first.clone().with_input("in", folder.path().join("b.csv")).unwrap();
    for (blueprint, expected) in [(first, [1.0, 0.0, 2.0]), (second, [3.0, 0.0, 4.0])] {
        let mut world = World::new(&Engine::new(), blueprint);
        world.update(&View::at([0.0; 3])).unwrap();
        assert_eq!(in_world(&world), [expected.map(f32::to_bits)]);
    }
    assert_refused(Blueprint::load(folder.path().join("misspelt.json")), r#"did you mean "in"?"#);
}

/// Reads a file at the centres of `width` × 2 pixels, with params as `name=text`.
fn sampling(folder: &TempDir, name: &str, width: u32, params: &[&str]) -> Graph {
    let mut graph = Graph::new(1);
    graph.set_folder(folder.path());
    graph.add_node("grid", "pointGrid").unwrap();
    graph.add_node("map", "sampleImage").unwrap();
    graph.connect(("grid", "out"), ("map", "in")).unwrap();
    graph.add_output("out", ("map", "out")).unwrap();
    graph.set("grid.countX", width).unwrap();
    graph.set("grid.countZ", 2).unwrap();
    graph.set("map.path", name).unwrap();
    graph.set("map.rawWidth", width).unwrap();
    graph.set("map.rawHeight", 2).unwrap();
    graph.set("map.boundsMax", [f64::from(width - 1), 1.0, 1.0]).unwrap();
    for (name, value) in params.iter().map(|param| param.split_once('=').unwrap()) {
        graph.set_text(&format!("map.{name}"), value).unwrap();
    }
    graph
}

/// The values, and the codes of the warnings.
fn sampled(graph: &Graph) -> (Vec<f32>, Vec<String>) {
    let cooked = Engine::new().cook(graph).unwrap();
    let values = cooked.geometry("out").unwrap().points().iter("density").unwrap().collect();
    (values, cooked.warnings().iter().map(|it| it.code().to_owned()).collect())
}

/// A GeoTIFF of 16-bit samples in two strips of one row. A strip of no samples is absent.
fn geotiff(width: u32, strips: [&[i16]; 2], is_signed: bool, no_data: &str) -> Vec<u8> {
    let mut file = b"II*\0\0\0\0\0".to_vec();
    let [first, second] = strips.map(|strip| {
        let offset = if strip.is_empty() { 0 } else { file.len() as u32 };
        file.extend(strip.iter().flat_map(|sample| sample.to_le_bytes()));
        [offset, 2 * strip.len() as u32]
    });
    let text = file.len() as u32;
    file.extend(format!("{no_data:7}\0").bytes());
    let (short, long, ascii) = (3_u16, 4, 2);
    let entries = [
        (256_u16, long, 1_u32, width),
        (257, short, 1, 2),
        (258, short, 1, 16),
        (262, short, 1, 1),
        (273, short, 2, first[0] | second[0] << 16),
        (278, short, 1, 1),
        (279, short, 2, first[1] | second[1] << 16),
        (339, short, 1, 1 + u32::from(is_signed)),
        (34735, short, 1, 1),
        (42113, ascii, 8, text),
    ];
    let directory = file.len() as u32;
    file[4..8].copy_from_slice(&directory.to_le_bytes());
    file.extend((entries.len() as u16).to_le_bytes());
    for (tag, ty, count, value) in entries {
        file.extend([tag, ty].map(u16::to_le_bytes).as_flattened());
        file.extend([count, value].map(u32::to_le_bytes).as_flattened());
    }
    file.extend([0; 4]);
    file
}

#[test]
fn the_same_raw_bytes_are_read_as_each_node_says() {
    let bytes = [0x3F, 0x80, 0, 0, 0xC0, 0, 0, 0, 0, 0, 0x80, 0x3F, 0, 0, 0, 0xC0];
    let folder =
        folder_with(&[("a.r32", &bytes), ("a.r16", &bytes), ("a.r8", &bytes), ("a.bin", &bytes)]);
    let cases: [(_, _, &[_], _); 6] = [
        ("a.r32", 2, &[], [f32::from_bits(0x803F), f32::from_bits(0xC0)]),
        ("a.r32", 2, &["rawByteOrder=big"], [1.0, -2.0]),
        ("a.r16", 4, &["values=stored"], [32831.0, 0.0]),
        ("a.bin", 4, &["rawFormat=i16"], [-32705.0, 0.0]),
        ("a.r16", 4, &["rawFormat=i16", "rawByteOrder=big"], [16256.0, 0.0]),
        ("a.r8", 8, &[], [63.0 / 255.0, 128.0 / 255.0]),
    ];
    // All are alive at once, so that they would share a decode that they should not.
    let graphs = cases.map(|(name, width, params, _)| sampling(&folder, name, width, params));
    for (graph, (name, _, params, expected)) in graphs.iter().zip(cases) {
        assert_eq!(sampled(graph).0[..2], expected, "{name} {params:?}");
    }
    let as_words = Engine::new().cook(&sampling(&folder, "a.r16", 2, &[]));
    assert_refused(as_words, r#"a "rawFormat" of "f32" would fit"#);
}

#[test]
fn an_absent_strip_is_no_data_if_any_is_declared_and_else_zero() {
    for is_signed in [false, true] {
        let [declared, plain] =
            ["30000", ""].map(|it| geotiff(2, [&[310, 30000], &[]], is_signed, it));
        let folder = folder_with(&[("declared.tif", &declared), ("plain.tif", &plain)]);
        let stored =
            |name, policy| sampling(&folder, name, 2, &["values=stored", "fillValue=-1", policy]);
        assert_eq!(sampled(&stored("plain.tif", "noData=error")).0, [310.0, 30000.0, 0.0, 0.0]);
        assert_eq!(sampled(&stored("declared.tif", "noData=fill")).0, [310.0, -1.0, -1.0, -1.0]);
        let refusal = Engine::new().cook(&stored("declared.tif", "noData=error"));
        assert_refused(refusal, r#""declared.tif" has no data at column 1, row 0, which point 1"#);
    }
}

#[test]
fn a_reading_that_looks_unmeant_is_warned_of_until_it_is_chosen() {
    let folder = folder_with(&[
        ("metres.tif", &geotiff(2, [&[840, 850], &[860, 870]], false, "")),
        ("mask.tif", &geotiff(2, [&[0, -1], &[0, 900]], false, "")),
        ("voids.tif", &geotiff(3, [&[5, 6, -32768], &[7, 8, 9]], true, "")),
        ("noted.r8", &[1, 2, 3, 4]),
        ("noted.r8.aux.xml", b"<PAMDataset><NoDataValue>4</NoDataValue></PAMDataset>"),
    ]);
    let cases: [(_, _, &[_], &[_]); 10] = [
        ("metres.tif", 2, &[], &["image-normalized"]),
        ("metres.tif", 2, &["values=normalized"], &[]),
        ("metres.tif", 2, &["values=stored"], &[]),
        ("metres.tif", 2, &["boundsMax=[1,65535,1]"], &[]),
        ("mask.tif", 2, &[], &[]),
        ("voids.tif", 3, &[], &["image-undeclared-no-data"]),
        ("voids.tif", 2, &["boundsMax=[2,1,1]"], &[]),
        ("voids.tif", 3, &["noDataValues=[-32768]", "noData=mark"], &[]),
        ("noted.r8", 2, &[], &["image-sidecar"]),
        ("noted.r8", 2, &["noDataValues=[4]", "noData=fill"], &[]),
    ];
    for (name, width, params, codes) in cases {
        assert_eq!(sampled(&sampling(&folder, name, width, params)).1, codes, "{name} {params:?}");
    }
}

#[test]
fn decoding_obeys_the_limits_and_believes_no_header() {
    let folder = folder_with(&[
        ("liar.tif", &geotiff(900_000_000, [&[1], &[2]], true, "")),
        ("sparse.tif", &geotiff(300_000, [&[], &[]], true, "")),
    ]);
    let liar = Engine::new().cook(&sampling(&folder, "liar.tif", 2, &[]));
    assert_refused(liar, "it claims 900000000 × 1 pixels");
    let graph = sampling(&folder, "sparse.tif", 2, &[]);
    let small = Engine::builder().limits(Limits::default().with_bytes(1 << 20)).build();
    let error = small.cook(&graph).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("sparse.tif: 300000 × 2 pixels: 2400000 bytes"), "{error}");
    assert_eq!(sampled(&graph).0, [0.0; 4]);
}
