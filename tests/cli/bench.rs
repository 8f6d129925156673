use serde_json::{Value, json};

use super::WorkDir;
use crate::command::pcg;

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn a_lone_case_has_its_figures_at_the_top() {
    let report = WorkDir::new().json("bench g.json --runs 3 --threads 2");
    assert_eq!([&report["runs"], &report["threads"], &report["points"]], [3, 2, 1038]);
    assert!(report["minMs"].as_f64().unwrap() <= report["medianMs"].as_f64().unwrap());
    assert_eq!(column(&report["jobs"], "name"), json!(["scatter -> density -> keep -> spawn"]));
}

#[test]
fn sweeps_multiply_over_a_folder() {
    let sweeps =
        "--sweep threads=1,3 --sweep scatter.boundsMax=[100,0,100] --sweep scatter.count=0,2e3";
    let cases = &WorkDir::new().json(&format!("bench . --runs 1 {sweeps}"))["cases"];
    assert_eq!(
        cases[3]["name"],
        "./g.json threads=3 scatter.boundsMax=[100,0,100] scatter.count=2000"
    );
    assert_eq!(
        [column(cases, "threads"), column(cases, "points")],
        [json!([1, 1, 3, 3]), json!([0, 1038, 0, 1038])]
    );
}

#[test]
fn a_world_is_timed_filling_its_window() {
    let dir = WorkDir::new();
    let level =
        json!({ "name": "rocks", "graph": "g.json", "cellSize": 10, "generationRadius": 12 });
    dir.write("w.json", json!({ "formatVersion": 1, "seed": 1, "levels": [level] }));
    assert_eq!(dir.json("bench w.json --runs 1")["points"], 4 * 1038);
}

#[test]
fn a_case_slower_than_its_baseline_exits_1() {
    let dir = WorkDir::new();
    dir.text("bench g.json --runs 1 --save saved");
    let mut saved: Value = serde_json::from_slice(&dir.read("saved")).unwrap();
    for (median, code, verdict) in [(1e9, 0, "0 cases slower"), (1e-9, 1, "1 case slower")] {
        saved["cases"][0]["medianMs"] = json!(median);
        dir.write("saved", &saved);
        let output = pcg(dir.0.path(), &["bench", "g.json", "--runs", "1", "--baseline", "saved"]);
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8(output.stdout).unwrap().contains(verdict));
    }
    assert!(
        dir.exits(1, "bench ./g.json --runs 1 --baseline saved").contains("none of these cases")
    );
}

#[test]
fn faults_name_their_case() {
    let dir = WorkDir::new();
    assert!(
        dir.exits(1, "bench g.json --runs 1 --sweep scatter.count=1,-1")
            .contains("g.json scatter.count=-1: ")
    );
    dir.exits(2, "bench g.json --sweep threads=0");
    dir.exits(2, "bench g.json --sweep threads=1,2 --trace t");
}
