//! Working in the 3D view.

use std::fs;
use std::path::PathBuf;

use eframe::egui::Key;
use pcg_engine::glam::{Vec3, Vec3Swizzles, vec2};
use tempfile::TempDir;

use super::driver::Driver;
use super::{BARE, CONTROL};
use crate::testing::{digest_of_file, graph_file};

/// Level ground with a road of two points, and 25 trees that stand 10 apart, from the origin on.
fn orchard() -> (TempDir, PathBuf, Driver) {
    let graph = r#"{ "formatVersion": 1, "seed": 1,
      "nodes": [
        { "id": "land", "type": "terrainTile", "params": { "boundsMin": [-16, 0, -16], "boundsMax": [64, 0, 64], "spacing": 8 } },
        { "id": "rows", "type": "pointGrid", "params": { "countX": 5, "countZ": 5, "spacing": [10, 0, 10] } },
        { "id": "keep", "type": "filterByDensity" },
        { "id": "trees", "type": "spawnInstances", "params": { "assetId": "pine" } },
        { "id": "points", "type": "dataInput", "params": { "path": "roads.csv" } },
        { "id": "roads", "type": "pointsToPath", "params": { "groupAttr": "name" } }],
      "connections": [{ "from": ["rows", "out"], "to": ["keep", "in"] }, { "from": ["keep", "out"], "to": ["trees", "in"] },
        { "from": ["points", "out"], "to": ["roads", "in"] }],
      "outputs": [{ "id": "trees", "pin": "instances", "name": "trees" }, { "id": "land", "pin": "out", "name": "land" },
        { "id": "roads", "pin": "out", "name": "roads" }] }"#;
    let (folder, path) = graph_file();
    fs::write(&path, graph).unwrap();
    fs::write(folder.path().join("roads.csv"), "name,x,z\nlane,5,5\nlane,45,5\n").unwrap();
    let mut editor = Driver::open(&path);
    editor.click("Scene");
    (folder, path, editor)
}

fn has_tree(editor: &Driver, x: f32, z: f32) -> bool {
    editor.instances().iter().any(|it| it.xz().distance(vec2(x, z)) < 0.5)
}

fn tree(editor: &Driver, x: f32, z: f32) -> eframe::egui::Pos2 {
    editor.0.state().editing.sight().point(Vec3::new(x, 0.5, z).as_dvec3()).unwrap()
}

#[test]
fn a_road_is_dragged_split_drawn_and_written_only_by_a_save() {
    let (folder, _, mut editor) = orchard();
    let saved = || {
        let text = fs::read_to_string(folder.path().join("roads.csv")).unwrap();
        let rounded =
            |cell: &str| cell.parse::<f64>().map_or(cell.to_owned(), |it| format!("{it:.0}"));
        Vec::from_iter(
            text.lines().skip(1).map(|row| Vec::from_iter(row.split(',').map(rounded)).join(",")),
        )
    };
    editor.click("Draw tool");
    editor.drag(editor.ground(25.0, 5.0), editor.ground(25.0, 15.0));
    editor.drag(editor.ground(45.0, 5.0), editor.ground(45.0, 25.0));
    editor.click_at(editor.ground(55.0, 35.0));
    editor.press(BARE, Key::Enter);
    editor.click_at(editor.ground(5.0, 45.0));
    editor.click_at(editor.ground(25.0, 15.0));
    editor.press(BARE, Key::Escape);
    editor.click_at(editor.ground(5.0, 5.0));
    editor.press(BARE, Key::Delete);
    assert_eq!(saved(), ["lane,5,5", "lane,45,5"]);
    editor.press(CONTROL, Key::S);
    assert_eq!(saved(), ["lane,25,15", "lane,45,25", "lane,55,35", "road1,5,45", "road1,25,15"]);

    editor.drag(editor.ground(25.0, 15.0), editor.ground(20.0, 20.0));
    editor.press(CONTROL, Key::S);
    assert_eq!([&saved()[0], &saved()[4]], ["lane,20,20", "road1,20,20"]);
    (0..7).for_each(|_| editor.press(CONTROL, Key::Z));
    editor.press(CONTROL, Key::S);
    assert_eq!(saved(), ["lane,5,5", "lane,45,5"]);
}

#[test]
fn an_instance_is_picked_moved_copied_and_deleted() {
    let (_folder, path, mut editor) = orchard();
    editor.click_at(tree(&editor, 20.0, 20.0));
    editor.press(BARE, Key::Delete);
    assert!(editor.shows("press Allow hand edits") && has_tree(&editor, 20.0, 20.0));
    editor.click("Allow hand edits");
    editor.drag(editor.ground(20.0, 20.0), editor.ground(25.0, 35.0));
    assert!(has_tree(&editor, 25.0, 35.0) && !has_tree(&editor, 20.0, 20.0) && editor.shows("id_"));
    editor.click("Add tool");
    editor.click_at(editor.ground(50.0, 50.0));
    assert!(has_tree(&editor, 50.0, 50.0) && editor.shows("26 instances"));
    editor.click("Select tool");
    for (x, z) in [(50.0, 50.0), (25.0, 35.0), (10.0, 30.0)] {
        editor.click_at(tree(&editor, x, z));
        editor.press(BARE, Key::Delete);
        assert!(!has_tree(&editor, x, z));
    }
    assert!(editor.shows("23 instances") && !editor.shows("Warning"));
    editor.press(CONTROL, Key::S);
    assert_eq!(digest_of_file(&path), editor.digest());
}

#[test]
fn the_selected_instance_follows_a_cook_that_its_tool_never_saw() {
    let (_folder, _, mut editor) = orchard();
    editor.click_at(tree(&editor, 20.0, 20.0));
    editor.click("Allow hand edits");
    editor.drag(editor.ground(20.0, 20.0), editor.ground(25.0, 35.0));
    assert!(!editor.shows("20.00, 0.00, 20.00"));
    editor.click("Graph");
    editor.press(CONTROL, Key::Z);
    editor.click("Scene");
    assert!(editor.shows("20.00, 0.00, 20.00"));
}

#[test]
fn a_world_on_a_map_takes_hand_edits_and_new_roads_but_spares_its_map_data() {
    let (folder, _, mut editor) = orchard();
    let survey = "name,x,y,z\nlane,691005,5334995,0\nlane,691045,5334995,0\n";
    let world = r#"{ "formatVersion": 1, "seed": 1, "map": { "origin": [691000, 5335000] },
      "levels": [{ "name": "all", "graph": "graph.json", "cellSize": "unbounded" }] }"#;
    let path = folder.path().join("mapped.world.json");
    fs::write(folder.path().join("roads.csv"), survey).unwrap();
    fs::write(&path, world).unwrap();
    editor.press(CONTROL, Key::O);
    editor.enter(path.to_str().unwrap());
    editor.click_at(tree(&editor, 20.0, 20.0));
    editor.click("Allow hand edits");
    editor.drag(editor.ground(20.0, 20.0), editor.ground(25.0, 35.0));
    assert!(has_tree(&editor, 25.0, 35.0) && !has_tree(&editor, 20.0, 20.0));

    editor.click("Draw tool");
    assert!(editor.shows("roads.csv is in map coordinates"));
    editor.drag(editor.ground(5.0, 5.0), editor.ground(5.0, 25.0));
    editor.click("Open all");
    editor.add("drawn points", [200.0, 780.0]);
    editor.click("Draw in the view");
    editor.click_at(editor.ground(15.0, 25.0));
    editor.press(CONTROL, Key::S);
    assert_eq!(fs::read_to_string(folder.path().join("roads.csv")).unwrap(), survey);
    let items = editor.0.state().editing.items();
    let points = items.iter().filter_map(|it| it.as_geometry()?.points().iter::<Vec3>("P").ok());
    assert!(points.flatten().any(|it| it.xz().distance(vec2(15.0, 25.0)) < 0.5));
}

#[test]
fn a_painted_mask_thins_the_trees_under_the_brush() {
    let (_folder, path, mut editor) = orchard();
    editor.click("Both");
    editor.click_at(editor.centre("output rows.out").lerp(editor.centre("input keep.in"), 0.5));
    editor.add("painted mask", [100.0, 780.0]);
    editor.click("Paint in the view");
    editor.fill("Radius", "6");
    for _ in 0..2 {
        editor.drag(editor.ground(0.0, 20.0), editor.ground(40.0, 20.0));
    }
    assert!(editor.shows("20 instances") && !has_tree(&editor, 10.0, 20.0));
    editor.press(CONTROL, Key::S);
    assert_eq!(digest_of_file(&path), editor.digest());
    (0..2).for_each(|_| editor.press(CONTROL, Key::Z));
    assert!(editor.shows("25 instances"));
}

#[test]
fn rows_sort_and_select_in_the_view() {
    let (_folder, _, mut editor) = orchard();
    editor.press(BARE, Key::T);
    assert!(!editor.shows("Row 24"));
    (0..2).for_each(|_| editor.click("Sort by P[2]"));
    editor.click("Row 24");
    assert!(editor.shows("40.00, 0.00, 40.00"));
}
