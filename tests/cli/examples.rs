//! `pcg examples`.

use super::WorkDir;
use crate::command::repository;

#[test]
fn every_example_is_valid_where_it_is_written() {
    let dir = WorkDir::new();
    let all = dir.json("examples");
    for example in all.as_array().unwrap() {
        let name = example["name"].as_str().unwrap();
        dir.text(&format!("examples {name} --out {name}/it.json"));
        dir.text(&format!("validate {name}/it.json"));
    }
    let name = all[0]["name"].as_str().unwrap();
    let shipped = std::fs::read_to_string(repository(&format!("graphs/{name}.json"))).unwrap();
    assert_eq!(dir.text(&format!("examples {name}")), shipped);
    assert!(
        dir.exits(1, &format!("examples {name}x")).contains(&format!("did you mean \"{name}\""))
    );
}

#[test]
fn a_worlds_graphs_never_replace_other_files() {
    let dir = WorkDir::new();
    let all = dir.json("examples");
    let world = all.as_array().unwrap().iter().find(|it| it["kind"] == "world").unwrap();
    let name = world["name"].as_str().unwrap();
    dir.exits(2, &format!("examples {name}"));
    let line = format!("examples {name} --out world.json");
    let written = dir.json(&line);
    let graph = written["files"][1].as_str().unwrap();
    dir.write(graph, "edited");
    assert!(dir.exits(1, &line).contains(graph));
    assert_eq!(dir.read(graph), b"edited");
}
