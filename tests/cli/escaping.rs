//! Names are shown, never obeyed, whatever characters they hold.

use serde_json::json;

use super::{WorkDir, chain, node};

const NAME: &str = "a\u{1b}[2J\u{9b}\u{202e}\r\nforged\u{7}";

#[test]
fn control_characters_in_names_are_shown_escaped() {
    let mut graph = chain([
        node("line", "pointLine", json!({})),
        node(NAME, "setAttribute", json!({ "name": NAME, "type": "string", "stringValue": NAME })),
        node("spawn", "spawnInstances", json!({ "assetId": NAME })),
    ]);
    graph["meta"] = json!({ "title": NAME, "description": NAME, "tags": [NAME] });
    graph["outputs"] = json!([
        { "id": NAME, "pin": "out", "name": NAME },
        { "id": "spawn", "pin": "instances", "name": "instances" },
    ]);
    let dir = WorkDir::with(graph);
    let lines = [
        "cook g.json --stats",
        "inspect g.json",
        "validate g.json --params",
        "plan g.json",
        "assets g.json",
    ];
    let reports = lines.map(|line| dir.text(line)).into_iter();
    for report in reports.chain([dir.exits(1, "inspect g.json --output none")]) {
        assert!(report.contains("a\\u") && report.contains("\\r\\nforged"), "{report}");
        assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r', '\u{7}']), "{report:?}");
        assert!(!report.contains("\nforged"), "{report}");
    }
    assert!(!dir.text("cook g.json --json").contains('\u{9b}'));
    assert!(dir.json("cook g.json")["outputs"].get(NAME).is_some());
}
