//! A bake reports each warning once, and can fail on them.

use super::*;

/// Both levels spawn with a `scale` that is a single number, which the spawner ignores.
fn warning_site() -> Site {
    let site = Site::new();
    for (graph, last) in [("groves.json", "scatter"), ("trees.json", "own")] {
        site.edit(graph, |graph| {
            let mut push = |list: &str, item| match graph[list].as_array_mut() {
                Some(list) => list.push(item),
                None => graph[list] = json!([item]),
            };
            let flat = json!({"name": "scale", "tupleSize": 1, "value": 2});
            push("nodes", json!({"id": "flat", "type": "setAttribute", "params": flat}));
            push("nodes", json!({"id": "odd", "type": "spawnInstances"}));
            push("connections", json!({"from": [last, "out"], "to": ["flat", "in"]}));
            push("connections", json!({"from": ["flat", "out"], "to": ["odd", "in"]}));
            push("outputs", json!({"id": "odd", "pin": "instances", "name": "odd"}));
        });
    }
    site
}

/// Where each warning of a run was raised.
fn places(site: &Site, line: &str) -> Vec<String> {
    let report = site.run(&format!("world.json {line}")).unwrap();
    let place = |warning: &Value| {
        assert_eq!([&warning["code"], &warning["node"]], ["ignored-attribute", "odd"]);
        warning["cause"].as_str().unwrap().split(": node").next().unwrap().to_owned()
    };
    report["warnings"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn each_comes_once_from_the_first_cell_at_any_thread_count() {
    let site = warning_site();
    for flags in ["--out one --threads 1", "--out many --threads 7", "--cook-only --threads 3"] {
        assert_eq!(
            places(&site, &format!("--region {REGION} {flags}")),
            [r#"level "groves": cell [-1, -1]"#, r#"level "trees": cell [-2, -2]"#]
        );
    }
    let shown = pcg(site.0.path(), &["bake", "world.json", "--region", REGION, "--out", "text"]);
    assert_eq!(String::from_utf8(shown.stderr).unwrap().matches("warning: ").count(), 2);
}

#[test]
fn a_parent_that_is_cooked_only_for_its_children_warns_too() {
    assert_eq!(
        places(&warning_site(), "--region 0,0,20,20 --out out --shard 1/2"),
        [r#"level "groves": cell [0, 0]"#, r#"level "trees": cell [1, 0]"#]
    );
}

#[test]
fn denied_warnings_fail_every_run_even_of_a_finished_bake() {
    let site = warning_site();
    let assert_denied = |flags: &str| {
        let line = format!("world.json --region {REGION} --deny-warnings {flags}");
        let (code, message) = site.run(&line).unwrap_err();
        assert!(code == 1 && message.contains(r#""groves": cell [-1, -1]"#), "{message}");
    };
    ["--out out", "--out out --threads 7", "--cook-only"].into_iter().for_each(assert_denied);
    assert!(site.files("out").is_empty());
    assert_eq!(site.bake("out"), CELLS);
    assert_denied("--out out");

    let quiet = Site::new();
    quiet.bake("plain");
    assert_eq!([0; 2].map(|_| quiet.bake("out --deny-warnings")), [CELLS, 0]);
    quiet.assert_same("out", "plain");
}
