use std::fs;

use pcg_engine::world::Blueprint;
use serde_json::json;

use super::{add, ids, set};
use crate::document::{Command, Content, Document, OnDisk, WorldEdit, Wrapping};
use crate::examples::Examples;
use crate::testing::{GRAPH, layered_world};

#[test]
fn a_world_follows_its_graphs_and_theirs_and_outlasts_a_broken_one() {
    let (folder, path) = layered_world();
    let mut document = Document::open(&path).unwrap();
    let [graph, inner] = ["graph.json", "inner.json"].map(|it| folder.path().join(it));
    let outer = r#"{ "formatVersion": 1, "seed": 1,
      "nodes": [{ "id": "inner", "type": "subgraph", "ref": { "file": "inner.json" } }],
      "outputs": [{ "id": "inner", "pin": "points", "name": "points" }] }"#;
    fs::write(&inner, GRAPH).unwrap();
    for (file, text) in [(&graph, outer), (&inner, &GRAPH.replace("50", "700"))] {
        assert_eq!(document.follow_files().unwrap(), OnDisk::Same);
        fs::write(file, "{").unwrap();
        assert!(
            format!("{:#}", document.follow_files().unwrap_err()).contains(file.to_str().unwrap())
        );
        fs::write(file, text).unwrap();
        assert_eq!(document.follow_files().unwrap(), OnDisk::Followed);
    }
    document.enter(Some(0), &["inner"]);
    assert_eq!(document.view().unwrap().graph.get("scatter.count").unwrap(), 700.into());
}

#[test]
fn a_worlds_binds_follow_the_names_of_its_levels_nodes_and_outputs() {
    let (_folder, path) = layered_world();
    let mut document = Document::open(&path).unwrap();
    document.enter(Some(0), &[]);
    document.run([
        Command::Rename { output: "points".into(), name: "sites".into() },
        Command::World(WorldEdit::RenameLevel { level: 0, name: "sketch".into() }),
    ]);
    assert!(document.refusal(Command::Undeclare("sites".into())).contains("sites"));
    document.enter(Some(1), &[]);
    document.run([Command::SetId { node: "sites".into(), id: "given".into() }, add("terrainTile")]);
    let binds = |document: &Document| document.world().unwrap()["levels"][2]["bind"].clone();
    assert_eq!(binds(&document)["terrainTile_0.boundsMax"], json!({ "from": "max" }));
    let collapse = Command::Collapse { nodes: ids(&["terrainTile_0"]), into: Wrapping::Subgraph };
    assert!(document.refusal(collapse).contains("leave that node out"));
    document.run([Command::Remove(ids(&["terrainTile_0"]))]);
    assert_eq!(
        binds(&document),
        json!({ "given.items": { "from": "level", "level": "sketch", "output": "sites" } })
    );
}

#[test]
fn a_param_of_a_level_becomes_a_knob_of_its_world() {
    let (_folder, path) = layered_world();
    let mut document = Document::open(&path).unwrap();
    document.enter(Some(0), &[]);
    let turn = WorldEdit::Turn { address: "$count".into(), value: 9.into() };
    document.run([
        set("scatter.count", 20),
        Command::MakeKnob("scatter.count".into()),
        Command::World(turn),
    ]);
    document.save(&path).unwrap();
    assert_eq!(
        Blueprint::load(&path).unwrap().levels()[0].graph().get("scatter.count").unwrap(),
        9.into()
    );
}

#[test]
fn every_example_world_is_saved_whole_and_each_of_its_levels_opens() {
    let mut examples = Examples::new();
    for path in Vec::from_iter(examples.all.iter().filter(|it| it.is_world).map(|it| it.path)) {
        let (mut document, folder) = (examples.open(path).unwrap(), tempfile::tempdir().unwrap());
        let Content::World(world, _) = document.content().clone() else { panic!("{path:?}") };
        (0..world.levels().len()).for_each(|level| document.enter(Some(level), &[]));
        let saved = folder.path().join("mine.world.json");
        document.save(&saved).unwrap();
        let copies = Blueprint::load(&saved).unwrap().files();
        assert!(!document.has_unsaved_work() && copies.len() == world.files().len());
        for (copy, original) in copies.iter().zip(world.files()) {
            assert!(
                copy.starts_with(&folder) && fs::read(copy).unwrap() == fs::read(original).unwrap(),
                "{copy:?}"
            );
        }
    }
}

#[test]
fn the_islands_roads_areas_edits_and_heights_are_found() {
    let document = Examples::new().open("worlds/landscape.world.json".as_ref()).unwrap();
    let inputs = document.inputs();
    let lines = inputs.lines.iter().map(|it| &it.file);
    let files = lines
        .chain(inputs.edits.iter().map(|it| &it.file))
        .chain(inputs.masks.iter().map(|it| &it.file));
    let names = Vec::from_iter(files.map(|it| crate::document::paths::name_of(it)));
    assert_eq!(names, ["roads.csv", "areas.csv", "footprints.csv", "edits.csv", "height.png"]);
}
