//! A model's levels of detail and colliders.

use pcg_engine::io::{Exporter, Format, Model, Models};
use serde_json::{Value, json};

use super::{assert_refused, bytes_of, folder_with, glb_json, leaves, load, one_instance};

fn names(json: &Value, array: &str) -> Value {
    json[array].as_array().unwrap().iter().map(|it| it["name"].clone()).collect()
}

fn asset_id() -> String {
    one_instance().outputs().next().unwrap().1[0].as_instances().unwrap()[0].asset_id().to_owned()
}

/// The sample glTF's one triangle, on these nodes.
fn model_of(nodes: Value, roots: Value) -> Model {
    let mut file: Value = serde_json::from_slice(&std::fs::read(leaves()).unwrap()).unwrap();
    (file["nodes"], file["scenes"]) = (nodes, json!([{ "nodes": roots }]));
    Model::load(folder_with(&[("a.gltf", file.to_string().as_bytes())]).path().join("a.gltf"))
        .unwrap()
}

fn oak() -> Model {
    model_of(
        json!([
            {"name": "UCX_oak", "mesh": 0, "scale": [9, 9, 9]},
            {"name": "oak_LOD1", "mesh": 0},
            {"name": "oak_LOD0", "children": [3, 4]},
            {"name": "trunk", "mesh": 0},
            {"name": "crown", "mesh": 0},
        ]),
        json!([0, 1, 2]),
    )
}

#[test]
fn only_the_finest_is_drawn_and_the_others_keep_their_names() {
    assert_eq!(oak().parts().len(), 2);
    let glb = bytes_of(&Exporter::new().asset(asset_id(), oak()), &one_instance(), Format::Glb);
    assert_eq!(names(&glb_json(&glb), "meshes"), json!(["oak_LOD0", "oak_LOD1", "UCX_oak"]));
    assert_eq!(load("a.glb", glb).unwrap().primitives().len(), 2);
}

#[test]
fn a_shared_file_has_a_node_for_each() {
    let (folder, exporter) = (folder_with(&[]), Exporter::new().models(Models::Shared));
    let exporter = exporter.asset(asset_id(), oak());
    exporter.save(&one_instance(), folder.path().join("a.csv")).unwrap();
    let file = std::fs::read_dir(folder.path().join("assets")).unwrap().next().unwrap().unwrap();
    let json = glb_json(&std::fs::read(file.path()).unwrap());
    assert_eq!(names(&json, "nodes"), json!(["oak_LOD0", "oak_LOD1", "UCX_oak", asset_id()]));
    assert_refused(exporter.write(&one_instance(), Format::Glb, Vec::new()), "need a folder");
}

#[test]
fn the_levels_that_msft_lod_lists_are_kept() {
    let lod = json!({"MSFT_lod": {"ids": [1]}});
    let model =
        model_of(json!([{"name": "fine", "mesh": 0, "extensions": lod}, {"mesh": 0}]), json!([0]));
    let glb = bytes_of(&Exporter::new().asset(asset_id(), model), &one_instance(), Format::Glb);
    assert_eq!(names(&glb_json(&glb), "meshes"), json!(["node0_LOD0", "node1_LOD1"]));
}

#[test]
fn a_model_of_one_level_or_of_colliders_alone_is_drawn_whole() {
    for names in [["a_LOD2", "b_LOD2"], ["UCX_a", "b-colonly"]] {
        let nodes = Value::from_iter(names.map(|name| json!({"name": name, "mesh": 0})));
        assert_eq!(model_of(nodes, json!([0, 1])).parts().len(), 2);
    }
}

#[test]
fn a_level_that_two_nodes_list_or_that_is_in_the_scene_is_read_once() {
    let listing = |ids| json!({"mesh": 0, "extensions": {"MSFT_lod": {"ids": ids}}});
    let nodes =
        json!([listing([2, 4]), listing([2, 0]), {"mesh": 0}, {"children": [4]}, {"mesh": 0}]);
    assert_eq!(model_of(nodes, json!([0, 1, 3])).parts().len(), 3);
}
