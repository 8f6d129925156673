//! Image files, and the files that a world names.

use pcg_engine::world::{Blueprint, View, World};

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
        ("map.path", "terrain.json", "not a PNG, TIFF or EXR"),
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
