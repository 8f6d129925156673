//! `pcg nodes`, `fields`, `primitives` and `completions`.

use serde_json::json;

use super::{WorkDir, keys};

#[test]
fn an_entry_is_the_same_alone_and_in_its_sorted_list() {
    let dir = WorkDir::new();
    let cases = [
        ("nodes", "type", "forEach", "type description category inputs outputs params selfMetered"),
        ("nodes", "type", "pointGrid", "type description category inputs outputs params"),
        ("fields", "fn", "vec", "fn keys usage description args"),
        ("fields", "fn", "fbm", "fn keys usage description outputRange"),
        ("primitives", "name", "shape/ring", "name hash type description inputs outputs params"),
    ];
    for (command, key, name, order) in cases {
        let (all, one) = (dir.json(command), dir.json(&format!("{command} {name}")));
        let all = all.as_array().unwrap();
        assert!(all.contains(&one) && all.is_sorted_by_key(|it| it[key].as_str()));
        assert_eq!(keys(&one), order);
        let text = dir.text(command);
        assert!(
            text.starts_with(&format!("{} ", all.len())) && text.contains(&format!("\n  {name} "))
        );
    }
}

#[test]
fn a_node_type_shows_its_pins_and_params() {
    let dir = WorkDir::new();
    assert!(
        dir.text("nodes mergePoints")
            .contains("\ninputs:  in (geometry, multi)\noutputs: out (geometry)\n")
    );
    let text = dir.text("nodes setAttribute");
    for part in ["setAttribute  [attribute]\n", " point|vertex|primitive|detail ", " 1..4 "] {
        assert!(text.contains(part), "{part}");
    }
    let size = &dir.json("nodes setAttribute")["params"]["tupleSize"];
    assert_eq!((keys(size), &size["max"]), ("type default description min max".into(), &json!(4)));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            WorkDir::new().text(&format!("completions {shell}")).contains("attr-domain"),
            "{shell}"
        );
    }
}
