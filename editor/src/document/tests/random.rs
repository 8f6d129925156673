//! Random commands, with saves and undos among them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use pcg_engine::glam::{dvec2, dvec3, vec2};
use pcg_engine::world::Blueprint;
use pcg_engine::{Graph, Param};

use crate::document::{
    Brush, Command, Content, Document, Draft, Frame, HandEdit, Join, LineEdit, Place, STARTERS,
    Template, Thing, Wire, WorldEdit, Wrapping,
};
use crate::testing::{graph_file, handwritten, layered_world};

const TYPES: [&str; 8] = [
    "pointGrid",
    "terrainTile",
    "dataInput",
    "mergePoints",
    "setAttribute",
    "sampleNearestPoint",
    "spawnInstances",
    "valueConstant",
];
const NAMES: [&str; 6] = ["a", "in", "points", "two words", "it's \"x\"", "é.$/"];
const TEXTS: [&str; 5] = ["index() * 2", "$lift + 1", "1 +", "[1, 2, 3]", "7"];

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// What the engine makes of a graph or a world, as text.
fn meaning(content: &Content) -> Vec<String> {
    fn with_bodies(graph: &Graph) -> String {
        graph.to_json().unwrap()
            + &String::from_iter(graph.nodes().filter_map(|it| it.body()).map(with_bodies))
    }
    match content {
        Content::Graph(graph) => vec![with_bodies(graph)],
        Content::World(world, _) => world
            .levels()
            .iter()
            .map(|it| format!("{} {}", it.name(), with_bodies(it.graph())))
            .collect(),
    }
}

fn pick<T: Clone>(rng: &mut Rng, among: impl IntoIterator<Item = T>) -> Option<T> {
    rng.choice(Vec::from_iter(among))
}

/// It is `None` if the document has nothing for the one that was drawn to work on.
fn command(rng: &mut Rng, document: &Document, folder: &Path) -> Option<Command> {
    let (view, inputs) = (document.view()?, document.inputs());
    let node = pick(rng, view.nodes.iter().map(|it| it.id.clone()));
    let nodes =
        Vec::from_iter(view.nodes.iter().map(|it| it.id.clone()).filter(|_| rng.u8(..3) == 0));
    let from = pick(rng, view.nodes.iter().flat_map(|it| &it.outputs)).map(|it| it.pin.clone());
    let to = pick(rng, view.nodes.iter().flat_map(|it| &it.inputs)).map(|it| it.pin.clone());
    let (wire, address) = (pick(rng, view.sheet.wires.clone()), pick(rng, view.addresses.iter()));
    let output = pick(rng, &view.sheet.outputs).map(|it| it.name.clone());
    let (name, text) = (pick(rng, NAMES)?.to_owned(), pick(rng, TEXTS)?.to_owned());
    let (at, place) =
        (vec2(rng.f32(), rng.f32()) * 500.0, dvec3(rng.f64(), rng.f64(), rng.f64()) * 50.0);
    let joins = [
        from.clone().map(Join::After),
        to.clone().map(Join::Before),
        wire.clone().map(Join::Into),
        None,
    ];
    let (join, level, row) = (pick(rng, joins)?, rng.usize(..4), rng.usize(..3));
    let thing = Thing {
        id: rng.u64(..3).into(),
        asset: name.clone(),
        position: place,
        numbers: Vec::new(),
    };
    Some(match rng.u8(..40) {
        0..5 => Command::Add { template: Template::Type(pick(rng, TYPES)?.into()), at, join },
        5..8 => Command::Add { template: Template::Starter(pick(rng, &STARTERS)?), at, join },
        8 => Command::Add {
            template: Template::Primitive("transform/snap-to-grid".into()),
            at,
            join,
        },
        9 => Command::Remove(vec![node?]),
        10 => Command::Paste { clip: document.copy(&nodes).ok()?, at },
        11 => Command::Duplicate(nodes),
        12 => Command::Bypass(nodes),
        13..15 => {
            let file = Wrapping::File(folder.join(format!("part{}.json", rng.u8(..))));
            let kinds = [
                file,
                Wrapping::Subgraph,
                Wrapping::ForEachItem,
                Wrapping::ForEachPoint,
                Wrapping::Repeat,
            ];
            Command::Collapse { nodes, into: pick(rng, kinds)? }
        }
        15 => Command::SetLabel { node: node?, label: name },
        16 => Command::SetId { node: node?, id: name },
        17 => Command::SetNote { node: node?, note: name },
        18..20 => Command::Connect(Wire { from: from?, to: to? }),
        20 => Command::Cut(wire?),
        21 => Command::Insert { node: node?, wire: wire? },
        22 => Command::Expose(to?),
        23 => Command::Declare { pin: from?, name: output.filter(|_| rng.bool()) },
        24 => Command::Rename { output: output?, name },
        25 if rng.bool() => Command::Undeclare(output?),
        25 => Command::SetAsset { output: output?, is_asset: rng.bool() },
        26 => Command::Set {
            addresses: vec![address?.key.clone()],
            value: Param::Number(rng.u8(..9).into()),
        },
        27 => Command::SetText { address: address?.key.clone(), text },
        28 => Command::SetDraft {
            address: address
                .filter(|it| matches!(it.scope, pcg_engine::Scope::Node { .. }))?
                .key
                .clone(),
            draft: Some(Draft { text, error: name }),
        },
        29 => Command::MakeKnob(address?.key.clone()),
        30 if rng.bool() => Command::RemoveKnob(pick(rng, view.names())?.to_owned()),
        30 => Command::ResetKnobs,
        31 => Command::Move { nodes, frames: vec![0], by: at },
        32 => {
            let frame = Frame { text: name, at: at.into(), size: [90.0; 2], is_note: rng.bool() };
            Command::SetFrame { place: row, frame: rng.bool().then_some(frame) }
        }
        33..35 => {
            let edits = [
                LineEdit::Start(vec![place, place * 2.0, place * 3.0]),
                LineEdit::Insert { row, is_after: rng.bool(), at: place },
                LineEdit::Move { rows: vec![row], to: place },
                LineEdit::Remove(row),
            ];
            Command::Line(pick(rng, &inputs.lines)?.clone(), pick(rng, edits)?)
        }
        35 => Command::AllowEdits { level: document.place().level, output: output? },
        36 => {
            let edits = [
                HandEdit::Remove(thing.clone()),
                HandEdit::Move(thing.clone(), -place),
                HandEdit::Add(thing, place),
            ];
            Command::Hand(pick(rng, &inputs.edits)?.clone(), pick(rng, edits)?)
        }
        37 => {
            let brush = Brush {
                ends: [dvec2(place.x, 0.0), dvec2(0.0, place.z)],
                radius: 9.0,
                value: 0.0,
                strength: 0.5,
            };
            Command::Paint(pick(rng, &inputs.masks)?.clone(), brush)
        }
        _ => {
            let edits = [
                WorldEdit::Turn { address: "$lift".into(), value: rng.i32(0..9).into() },
                WorldEdit::AddLevel { name: name.clone(), is_unbounded: rng.bool(), graph: None },
                WorldEdit::RenameLevel { level, name },
                WorldEdit::Put { level, keys: vec!["halo".into()], value: Some(rng.u8(..).into()) },
                WorldEdit::RaiseLevel(level),
                WorldEdit::RemoveLevel(level),
            ];
            Command::World(pick(rng, edits)?)
        }
    })
}

/// Goes into a wrapper, or out to the top of some level.
fn wander(rng: &mut Rng, document: &mut Document) {
    let wrappers =
        document.view().into_iter().flat_map(|it| it.nodes.iter()).filter(|it| it.is_wrapper);
    let mut place = document.place().clone();
    match pick(rng, wrappers).filter(|_| rng.bool()) {
        Some(wrapper) => place.trail.push(wrapper.id.clone()),
        None => {
            let levels = document.world().map(|it| crate::json::items(&it["levels"]).len());
            place = Place { level: levels.map(|it| rng.usize(..it)), trail: Vec::new() };
        }
    }
    document.go_to(place).unwrap();
}

/// Returns the kinds of command that were carried out.
fn run(seed: u64) -> BTreeSet<String> {
    let (folder, path) = if seed.is_multiple_of(2) { graph_file() } else { layered_world() };
    fs::write(folder.path().join("graph.json"), handwritten().replace('\n', "\r\n")).unwrap();
    let (mut rng, first, mut kinds) = (Rng::with_seed(seed), files(folder.path()), BTreeSet::new());
    let (mut document, mut saved) = (Document::open(&path).unwrap(), first.clone());
    let mut save = |document: &mut Document| {
        assert!(files(folder.path()) == saved, "seed {seed}: something was written before a save");
        document.save(&path).unwrap();
        let loaded = match document.world() {
            Some(json) => Content::World(Blueprint::load(&path).unwrap(), json.clone()),
            None => Content::Graph(Graph::load(&path).unwrap()),
        };
        assert!(meaning(&loaded) == meaning(document.content()), "seed {seed}");
        assert!(!document.has_unsaved_work());
        let mut again = Document::open(&path).unwrap();
        again.go_to(document.place().clone()).unwrap();
        let drawn =
            |it: &Document| it.view().map(|it| (it.sheet.outputs.clone(), it.sheet.layout.clone()));
        assert_eq!(drawn(&again), drawn(document), "seed {seed}");
        saved = files(folder.path());
        saved.clone()
    };
    for _ in 0..150 {
        match rng.u8(..20) {
            0 => _ = save(&mut document),
            1 => document.undo().unwrap(),
            2 => document.redo().unwrap(),
            3..5 => wander(&mut rng, &mut document),
            _ => {
                let Some(command) = command(&mut rng, &document, folder.path()) else { continue };
                let before = document.present.state().edited;
                match document.apply(&command) {
                    Ok(_) => {
                        _ = kinds.insert(
                            format!("{command:?}").split(['(', ' ']).next().unwrap().to_owned(),
                        )
                    }
                    Err(_) => assert!(document.present.state().edited == before, "seed {seed}"),
                }
            }
        }
    }
    while document.can_redo() {
        document.redo().unwrap();
    }
    let (last, meant) = (save(&mut document), meaning(document.content()));
    while document.can_undo() {
        document.undo().unwrap();
    }
    assert!(last != first && save(&mut document) == first, "seed {seed}");
    while document.can_redo() {
        document.redo().unwrap();
    }
    save(&mut document);
    assert!(meaning(document.content()) == meant, "seed {seed}");
    kinds
}

#[test]
fn undoing_random_commands_restores_every_byte_and_what_is_saved_always_loads() {
    let seeds = std::env::var("PCG_TEST_SEEDS").map_or(10, |it| it.parse().unwrap());
    let kinds = BTreeSet::from_iter((0..seeds).flat_map(run));
    assert!(kinds.len() >= 26, "{kinds:?}");
}
