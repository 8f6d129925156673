//! `pcg examples`.

use super::Desk;
use crate::command::repository;

#[test]
fn every_example_is_valid_where_it_is_written() {
    let desk = Desk::new();
    let all = desk.json("examples");
    for example in all.as_array().unwrap() {
        let name = example["name"].as_str().unwrap();
        desk.text(&format!("examples {name} --out {name}/it.json"));
        desk.text(&format!("validate {name}/it.json"));
    }
    let name = all[0]["name"].as_str().unwrap();
    let shipped = std::fs::read_to_string(repository(&format!("graphs/{name}.json"))).unwrap();
    assert_eq!(desk.text(&format!("examples {name}")), shipped);
    assert!(
        desk.exits(1, &format!("examples {name}x")).contains(&format!("did you mean \"{name}\""))
    );
}

#[test]
fn a_worlds_graphs_never_replace_other_files() {
    let desk = Desk::new();
    let all = desk.json("examples");
    let world = all.as_array().unwrap().iter().find(|it| it["kind"] == "world").unwrap();
    let name = world["name"].as_str().unwrap();
    desk.exits(2, &format!("examples {name}"));
    let line = format!("examples {name} --out world.json");
    let written = desk.json(&line);
    let graph = written["files"][1].as_str().unwrap();
    desk.write(graph, "edited");
    assert!(desk.exits(1, &line).contains(graph));
    assert_eq!(desk.read(graph), b"edited");
}
