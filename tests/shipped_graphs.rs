//! The example graphs in `graphs/`.

use std::collections::BTreeSet;
use std::fs;

use pcg_engine::world::Blueprint;
use pcg_engine::{Graph, Registry};

use crate::command::{pcg, repository};

fn file_names() -> BTreeSet<String> {
    let entries = fs::read_dir(repository("graphs")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".json")).collect()
}

fn load(name: &str) -> Graph {
    Graph::load(repository("graphs").join(name)).unwrap()
}

const WORLDS: [&str; 5] = ["circuit", "galaxy", "highlands", "island", "landscape"];

fn world(name: &str) -> Blueprint {
    Blueprint::load(repository(&format!("graphs/worlds/{name}.world.json"))).unwrap()
}

/// Each pinned digest, with its file's name.
fn pins() -> Vec<(String, String)> {
    let table = fs::read_to_string(repository("graphs/digests.txt")).unwrap();
    let rows = table.lines().map(|line| line.split_once("  ").unwrap());
    rows.map(|(digest, name)| (digest.to_owned(), name.to_owned())).collect()
}

#[test]
fn every_graph_has_a_pinned_digest() {
    let pinned: BTreeSet<String> = pins().into_iter().map(|(_, name)| name).collect();
    assert_eq!(pinned, file_names());
}

#[test]
fn every_graph_cooks_to_its_pinned_digest_without_a_warning() {
    for (digest, name) in pins() {
        let output = pcg(&repository("graphs"), &["hash", name.as_str()]);
        let said = String::from_utf8_lossy(&output.stderr);
        // That one waits for the host's data, and says so.
        let expected = if name == "host-data.json" { &["[unbound-input]"][..] } else { &[] };
        assert_eq!(
            Vec::from_iter(said.lines().filter_map(|it| it.rsplit(' ').next())),
            expected,
            "{name}: {said}"
        );
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), digest, "{name}");
    }
}

#[test]
#[cfg(feature = "io")]
fn every_level_of_every_world_cooks_fused_and_without_a_warning() {
    use pcg_engine::Engine;
    use pcg_engine::world::{View, World};

    for name in WORLDS {
        let (engine, blueprint) = (Engine::new(), world(name));
        let nearest = blueprint.levels().iter().map(|level| match level.generation_radius() {
            Some(_) => level.to_builder().generation_radius(level.cell_size().min(1e9)),
            None => level.to_builder(),
        });
        let mut world = World::new(&engine, Blueprint::new(blueprint.seed(), nearest).unwrap());
        world.update(&View::at([0.0; 3]).along(0.0)).unwrap();
        assert!(blueprint.levels().iter().all(|it| world.cells(it.name()).unwrap().len() > 0));
        assert_eq!((world.take_warnings(), engine.pipeline_reruns()), (vec![], 0), "{name}");
    }
}

#[test]
#[cfg(feature = "io")]
fn the_landscape_is_seamless_keeps_its_bytes_and_shows_its_hand_edits() {
    let (engine, island) = (pcg_engine::Engine::new(), world("landscape"));
    assert_eq!(island.warnings(), []);
    assert!(island.seams().iter().all(|level| level.warnings.is_empty()));
    let cook = |level, cell: [i64; 2]| {
        let cooked = engine.cook(&island.cell_graph(&engine, level, cell).unwrap()).unwrap();
        assert_eq!(cooked.warnings(), []);
        cooked
    };
    let species_of = |cooked: &pcg_engine::Cooked, id: &str| {
        let batches = cooked.instances("plants").unwrap();
        let mut holding = batches.filter(|it| it.ids().unwrap().any(|it| it.to_string() == id));
        holding.next().map(|batch| batch.asset_id().to_owned())
    };
    let (quay, green) = (cook("plants", [-2, 1]), cook("plants", [-2, 0]));
    let moved = "id_d2a460a6abea6ef9";
    assert_eq!([&quay, &green].map(|cell| species_of(cell, moved)), [None, Some("oak".into())]);
    assert_eq!(species_of(&quay, "id_d659fbfd4e300334").as_deref(), Some("maple"));
    assert_eq!(species_of(&quay, "id_4a2ebadf49fab45b"), None);

    let digests =
        [cook("plan", [0, 0]), cook("far", [-1, 0]), quay].map(|it| it.digest().to_string());
    assert_eq!(
        digests,
        [
            "183819f068829a3912942f6ffde56495",
            "296fd08fc1688bfb92ba21de076ecd96",
            "2eeef3fb810550ca434f09b3a1b41fc6"
        ]
    );
}

#[test]
fn every_graph_has_a_title_a_description_and_a_row_in_the_readme() {
    let readme = fs::read_to_string(repository("graphs/README.md")).unwrap();
    for name in file_names() {
        let meta = load(&name).meta().cloned().unwrap_or_default();
        assert!(meta.title.is_some_and(|text| !text.is_empty()), "{name} has no title");
        assert!(meta.description.is_some_and(|text| !text.is_empty()), "{name} has no description");
        assert!(readme.contains(&format!("[{name}]")), "{name} is not in the README");
    }
}

fn collect_types(graph: &Graph, types: &mut BTreeSet<String>) {
    for node in graph.nodes() {
        types.insert(node.type_name().to_owned());
        if let Some(body) = node.body() {
            collect_types(body, types);
        }
    }
}

#[test]
fn the_graphs_use_every_node_type() {
    let mut used = BTreeSet::new();
    for name in file_names() {
        collect_types(&load(&name), &mut used);
    }
    for name in WORLDS {
        world(name).levels().iter().for_each(|level| collect_types(level.graph(), &mut used));
    }
    let registry = Registry::builtin();
    let all = registry.node_types().map(|node_type| node_type.name());
    let unused: Vec<&str> = all.filter(|&name| !used.contains(name)).collect();
    assert!(unused.is_empty(), "no graph uses {unused:?}");
}
