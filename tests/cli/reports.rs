//! What `validate`, `cook` and `inspect` print.

use serde_json::json;

use super::{WorkDir, chain, keys, node};

const KEPT: &str = "geometry   points 1038  vertices 0  primitives 0  \
    bounds 0.004381,0,0.246978 .. 99.973503,0,99.986687  point attrs: P(f32x3), rot(f32x4), \
    scale(f32x3), density(f32), boundsMin(f32x3), boundsMax(f32x3), color(f32x4), seed(u32)";

/// The report with `T` for each time, which must have one decimal.
fn timeless(report: &str) -> String {
    let line = |line: &str| match line.strip_suffix(" ms").and_then(|it| it.rsplit_once(' ')) {
        Some((start, time)) => {
            assert_eq!(time.split_once('.').unwrap().1.len(), 1);
            format!("{start} T\n")
        }
        None => format!("{line}\n"),
    };
    report.lines().map(line).collect()
}

#[test]
fn validate_lists_nodes_and_outputs() {
    let dir = WorkDir::new();
    let expected = "\
ok  g.json
seed 7  4 nodes  3 connections  2 outputs

nodes:
  scatter  pointScatterInBounds
  density  setAttribute
  keep     filterByDensity
  spawn    spawnInstances

outputs:
  points     <- keep.out
  instances  <- spawn.instances
";
    assert_eq!(dir.text("validate g.json"), expected);
    let report = dir.json("validate ./g.json");
    assert_eq!(keys(&report), "ok path seed nodes connections outputs");
    assert_eq!(
        (&report["path"], keys(&report["nodes"][0])),
        (&json!("./g.json"), "id type seed".into())
    );
    assert_eq!(report["connections"][2], json!({ "from": ["keep", "out"], "to": ["spawn", "in"] }));
}

#[test]
fn validate_lists_each_kind_of_address() {
    let lift = json!({ "fn": "param", "name": "lift" });
    let inline = json!({ "fn": "param", "name": "gain", "value": 2, "min": 0 });
    let value = json!({ "fn": "vec", "args": [lift, lift, inline] });
    let mut graph = chain([
        node("a", "pointLine", json!({})),
        node("b", "setAttribute", json!({ "value": value })),
    ]);
    graph["params"] = json!([
        { "name": "lift", "value": 1.5 },
        { "name": "many", "value": 4, "targets": [{ "node": "a", "param": "count" }] },
    ]);
    let dir = WorkDir::with(graph);
    let report = dir.json("validate g.json --params");
    let entry =
        |key| report["params"].as_array().unwrap().iter().find(|it| it["key"] == key).unwrap();
    let orders = [
        ("$lift", "key scope name readers readings schema value holdsField exposed"),
        ("$many", "key scope name readers readings targets schema value holdsField exposed"),
        ("a.count", "key scope driver node type param schema value holdsField exposed"),
        ("b.value", "key scope node type param schema holdsField exposed"),
        ("b.value.gain", "key scope node type param fieldParam schema value holdsField exposed"),
    ];
    orders.iter().for_each(|&(key, order)| assert_eq!(keys(entry(key)), order));
    assert_eq!(keys(&entry("b.value.gain")["schema"]), "type default description min");
    let text = dir.text("validate g.json --params");
    for part in [
        "3 declared worth turning (*)",
        "read by 1 slot (2 readings): b.value",
        "driven by $many",
        "(field)",
    ] {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn cook_summarises_each_output() {
    let expected = format!(
        "\
cooked g.json (seed 7)
4 cooked, 0 cached, T

outputs:
  points (1 item)
    [0] {KEPT}
  instances (1 item)
    [0] instances  1038 instances in 1 batch (cpu) — rock x1038

per-node:
  id       type                  state   elapsed
  scatter  pointScatterInBounds  cooked  T
  density  setAttribute          cooked  T
  keep     filterByDensity       cooked  T
  spawn    spawnInstances        cooked  T
"
    );
    let dir = WorkDir::new();
    assert_eq!(timeless(&dir.text("cook g.json --stats")), expected);
    assert!(dir.text("cook g.json --seed 7").starts_with("cooked g.json (seed override 7)\n"));
}

#[test]
fn cook_writes_the_json_report_that_it_would_print() {
    let dir = WorkDir::new();
    assert!(dir.text("cook g.json --out r.json").ends_with("x1038\n\nwrote r.json\n"));
    let written = String::from_utf8(dir.read("r.json")).unwrap();
    let printed = dir.text("cook g.json --out r.json --json");
    let steady = |text: &str| {
        Vec::from_iter(text.lines().filter(|it| !it.contains("elapsedMs")).map(String::from))
    };
    assert_eq!(steady(&written), steady(&printed));
    assert!(printed.contains("\"min\": [\n              0.00438"), "{printed}");
    assert!(
        printed.contains("\"tags\": [],\n") && printed.ends_with("}\n") && !printed.contains(".0,")
    );

    let report = dir.json("cook g.json");
    assert_eq!(
        (keys(&report), &report["out"]),
        ("path seed out stats nodes outputs warnings".into(), &json!(null))
    );
    assert_eq!(
        keys(&report["outputs"]["points"][0]["geometry"]),
        "points vertices primitives domains bounds"
    );
    assert_eq!(keys(&report["outputs"]["instances"][0]), "kind tags residency batches instances");
}

#[test]
fn inspect_shows_statistics_and_the_first_rows() {
    let text = WorkDir::new().text("inspect g.json --node density --rows 2");
    let lines = [
        "g.json — node \"density\" pin \"out\"\n1 item, cooked 2, cached 0\n\nitem 0: geometry   points 2000",
        "\n  point — 2000 elements: P(f32x3), ",
        "\n    attr       type  tuple  min                  max                    mean                   non-finite\n",
        "\n    P          f32   3      0.004381,0,0.117069  99.973503,0,99.986687  50.503519,0,50.144699  0\n",
        "\n    density    f32   1      0.340792             0.690972               0.509424               0\n",
        "\n    seed       u32   1      4539884              4292361164             2146090434.8265        0\n",
        "\n  first 2 of 2000 point rows:\n    #  P                          rot ",
        "\n    0  [86.869583, 0, 11.79151]   [0, 0, 0, 1]  [1, 1, 1]  0.437551  ",
        "  2646749418\n    1  [39.718246, 0, 85.543388]  [0, 0, 0, 1]  [1, 1, 1]  0.381043  ",
    ];
    lines.iter().for_each(|line| assert!(text.contains(line), "{line}\n{text}"));
    assert!(text.ends_with("  2141006151\n"));
}

#[test]
fn statistics_leave_out_what_is_not_finite_and_cut_long_lists() {
    let names: Vec<_> = ('a'..='j').collect();
    let dir = WorkDir::with(chain([
        node("line", "pointLine", json!({ "count": 10 })),
        node("move", "setAttribute", json!({ "name": "P", "tupleSize": 3 })),
        node("double", "transformPoints", json!({ "scale": [2, 2, 2] })),
        node(
            "name",
            "setAttribute",
            json!({ "name": "name", "type": "string", "values": names, "value": { "fn": "index" } }),
        ),
    ]));
    let line = "inspect g.json --node name --rows 1 --set move.value=vec(index()/2,0.5+eq(index(),0)*3e38,-3e38)";
    let item = &dir.json(line)["items"][0];
    assert_eq!(item["geometry"]["bounds"]["max"], json!([9, 1, null]));
    assert_eq!(item["geometry"]["boundsExcluded"], 11);
    let row = item["sample"]["rows"][0].as_array().unwrap();
    assert_eq!([&row[0], &row[1], &row[row.len() - 1]], ["0", "[0, Infinity, -Infinity]", "\"a\""]);
    assert!(dir.text(line).contains("\"g\", \"h\" (+2 more)\n"));
}

#[test]
fn only_a_geometry_has_a_sample() {
    let report = WorkDir::new().json("inspect g.json --domain detail");
    assert_eq!(keys(&report), "path target stats domain items warnings");
    assert_eq!(report["target"], "all declared outputs");
    assert_eq!(
        report["items"][0]["sample"],
        json!({ "columns": ["#"], "rows": [["0"]], "total": 1 })
    );
    assert_eq!(report["items"][1].get("sample"), Some(&json!(null)));
}
