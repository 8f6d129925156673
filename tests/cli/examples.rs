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
