//! World files with random faults in them.

use pcg_kernels::hash::combine;
use serde_json::{Value, json};

use super::*;

/// It has every key that a world of squares can have, but `inputs`.
fn sound() -> Value {
    json!({
        "formatVersion": 1, "seed": 1, "maxCellsPerLevel": 9,
        "params": [
            {"name": "count", "value": 3, "min": 1, "max": 9, "description": "Dots.", "note": "Few."},
            {"name": "lift", "value": 0.5},
        ],
        "levels": [
            {"name": "all", "graph": "knobs.json", "cellSize": "unbounded", "bakeOutputs": []},
            {"name": "plan", "graph": "knobs.json", "cellSize": 20, "note": "Coarse.",
             "cookOutputs": ["points"], "bakeOutputs": ["points"],
             "set": {"$count": 2, "mark.value": {"fn": "param", "name": "count"}},
             "bind": {"dots.seed": {"from": "seed", "salt": 1}, "$lift": {"from": "levelSeed"}}},
            {"name": "trees", "graph": "reader.json", "cellSize": 20, "cellMode": "xz", "halo": 1,
             "generationRadius": 15, "retainRadius": 20, "set": {"shake.amount": [1, 0, 1]},
             "bind": {"above.items": {"from": "level", "level": "plan", "output": "points"}}},
            {"name": "moss", "graph": "reader.json", "cellSize": 7, "generationRadius": 5,
             "bind": {"above.items": {"from": "parent", "output": "points"}}},
        ],
    })
}

/// The pointer to each value below `value`.
fn pointers(value: &Value, pointer: &str, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (key, inner) in members.chain(items.map(|(place, it)| (place.to_string(), it))) {
        let pointer = format!("{pointer}/{key}");
        pointers(inner, &pointer, all);
        all.push(pointer);
    }
}

/// Replaces a value, removes it, or moves it under another key.
fn mutate(world: &mut Value, draw: impl Fn(u32, usize) -> usize) {
    let odd = json!([
        null, true, 0, -1, 0.5, 1e-300, 1e300, 20, "", "$", "$count", "seed", "a.b.c", "all", "plan",
        "trees", "level", "parent", "min", "coord", "xyz", "path", "unbounded", [], [[]], {},
        [1, 2, 3], ["points"], {"fn": "param", "name": "lift"}, {"from": "level"},
    ]);
    let (odd, mut all) = (odd.as_array().unwrap(), Vec::new());
    pointers(world, "", &mut all);
    let [place, other] = [0, 1].map(|salt| &all[draw(salt, all.len())]);
    let (holder, key) = place.rsplit_once('/').unwrap();
    let copied = world.pointer(other).unwrap().clone();
    match (draw(2, 4), world.pointer_mut(holder).unwrap()) {
        (0, Value::Object(members)) => drop(members.remove(key)),
        (0, Value::Array(items)) => drop(items.remove(key.parse().unwrap())),
        (1, Value::Object(members)) => {
            members.insert(other.rsplit_once('/').unwrap().1.to_owned(), copied);
        }
        (1, Value::Array(items)) => items.swap(0, key.parse().unwrap()),
        (2, _) => *world.pointer_mut(place).unwrap() = copied,
        _ => *world.pointer_mut(place).unwrap() = odd[draw(3, odd.len())].clone(),
    }
}

/// `PCG_MUTATIONS` sets the number of files.
#[test]
fn a_mutated_world_is_refused_in_its_file_or_runs_without_a_panic() {
    let (folder, engine) = (tempfile::tempdir().unwrap(), engine(1));
    settings::knobs().save(folder.path().join("knobs.json")).unwrap();
    let reader = chain(&[("above:dataInput", ""), ("shake:jitterPoints", "")]);
    reader.save(folder.path().join("reader.json")).unwrap();
    let count = std::env::var("PCG_MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let (path, mut loaded) = (folder.path().join("a.world.json"), 0);
    for seed in 0..count {
        let mut world = sound();
        for round in 0..seed % 4 {
            mutate(&mut world, |salt, below| combine(&[seed, round, salt]) as usize % below);
        }
        std::fs::write(&path, world.to_string()).unwrap();
        let blueprint = match Blueprint::load(&path) {
            Ok(blueprint) => blueprint,
            Err(error) => {
                assert!(seed % 4 > 0 && error.file().is_some(), "{error} in {world}");
                continue;
            }
        };
        loaded += u32::from(seed % 4 > 0);
        assert_eq!(blueprint.seams().len(), blueprint.levels().len());
        drop(blueprint.warnings());
        let outcome = World::new(&engine, blueprint).update(&at(3.0, 3.0).max_cooks(12));
        assert!(outcome.err().is_none_or(|it| it.kind() != crate::ErrorKind::Panic), "{world}");
    }
    assert!(loaded > count / 50, "only {loaded} loaded");
}
