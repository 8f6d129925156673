//! Flags, numbers and exit codes.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{WorkDir, chain};

#[test]
fn a_whole_number_may_be_spelled_as_any_decimal() {
    let dir = WorkDir::new();
    let digest = dir.text("hash g.json --seed 10");
    assert_ne!(digest, dir.text("hash g.json"));
    for line in ["--seed=1e1 g.json", "g.json --seed +10.0", "--seed .1E2 --json=false -- g.json"] {
        assert_eq!(dir.text(&format!("hash {line}")), digest, "{line}");
    }
    assert_eq!(dir.text("hash g.json --seed 010 --budget 0 --threads 2e0"), digest);
}

#[test]
fn a_wrong_command_line_exits_2() {
    let dir = WorkDir::new();
    let lines = "|bogus|cook|cook g.json g.json|cook g.json --bogus|cook g.json -s|cook g.json --stat\
        |cook g.json --seed|cook g.json --out --json|cook g.json --out=|cook g.json --seed 1 --seed 1\
        |cook g.json --json --json|--json cook g.json --json|cook g.json --stats=false --stats\
        |cook g.json --stats=yes|cook g.json --seed 0x10|cook g.json --seed 1_0|cook g.json --seed inf\
        |cook g.json --seed 1e999|cook g.json --seed 1.5|cook g.json --seed -1\
        |cook g.json --seed 4294967296|cook g.json --budget -1|cook --bogus --help\
        |cook g.json --out g.json|hash g.json --trace g.json|validate g.json --seed 1|inspect g.json --rows -1\
        |inspect g.json --pin out|inspect g.json --node keep --output points\
        |inspect g.json --pin out --output points|inspect g.json --domain face|render g.json --json\
        |render g.json --width 0|render g.json --radius 0|render g.json --max-points 0\
        |render g.json --attr-domain point|render g.json --attr P --attr-domain vertex\
        |render g.json --yaw 3|render g.json --out g.png --max-points 3\
        |render g.json --out g.png --width 9000|render g.json --out g.png --pitch 91|help bogus";
    lines.split('|').for_each(|line| _ = dir.exits(2, line));
}

#[test]
fn a_thing_that_does_not_exist_exits_1_and_the_choices_are_listed() {
    let dir = WorkDir::new();
    let cases = [
        ("nodes pointGird --json", "pointGrid"),
        ("fields perlin", "perlinNoise"),
        ("primitives shape/rign", "shape/ring"),
        ("run shape/rign", "shape/ring"),
        ("run shape/ring --param cuont=1", "count"),
        ("inspect g.json --node -x", "scatter"),
        ("inspect g.json --node spawn --pin out", "instances"),
        ("inspect g.json --output trees", "points"),
        ("render g.json --attr height", "density"),
        ("hash g.json --set keep.mood=1", "mode"),
        ("cook absent.json --json", "absent.json"),
        ("cook g.json --out absent/report.json", "absent/report.json"),
        ("cook g.json --trace absent/trace.json", "absent/trace.json"),
    ];
    for (line, named) in cases {
        assert!(dir.exits(1, line).contains(named), "{line}");
    }
}

#[test]
fn a_bad_graph_is_reported_before_a_flag_that_is_out_of_range() {
    let dir = WorkDir::new();
    dir.write("g.json", "{\n  \"seed\": oops");
    for line in ["cook g.json --seed -1", "inspect g.json --rows -1", "render g.json --width 0"] {
        assert!(dir.exits(1, line).contains("g.json:2:11"));
    }
}

#[test]
fn a_graph_without_outputs_is_valid_but_cannot_cook() {
    let dir = WorkDir::with(chain([]));
    assert_eq!(dir.json("validate g.json")["outputs"], json!([]));
    for command in ["cook", "inspect", "render"] {
        assert!(dir.exits(1, &format!("{command} g.json")).contains("no outputs"));
    }
}

#[test]
fn help_needs_no_argument() {
    let dir = WorkDir::new();
    assert!(dir.text("--help").contains("inspect"));
    assert_eq!(dir.text("help"), dir.text("-h"));
    assert_eq!(dir.text("-v"), dir.text("--version"));
    for line in ["cook --help", "cook -h --seed 3", "cook absent.json --help=true"] {
        assert_eq!(dir.text(line), dir.text("help cook"));
    }
}

#[test]
fn set_takes_field_text_as_it_takes_json() {
    let dir = WorkDir::new();
    let as_text =
        dir.text("hash g.json --set density.value=fraction()*0.5 --set spawn.assetId=oak");
    let spec = json!({ "fn": "mul", "args": [{ "fn": "fraction" }, 0.5] });
    let as_json = format!("hash g.json --set density.value={spec} --set spawn.assetId=\"oak\"");
    assert_eq!(as_text, dir.text(&as_json));
    assert_ne!(as_text, dir.text("hash g.json --set spawn.assetId=oak"));
}

#[test]
fn a_closed_pipe_is_not_a_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_pcg"));
    let output = command.arg("nodes").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_trace_names_each_job_within_the_cook() {
    let dir = WorkDir::new();
    dir.text("hash g.json --set scatter.count=70000 --set density.value=0.5 --trace t.json");
    let trace: Value = serde_json::from_slice(&dir.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |name: &str| events.iter().find(|event| event["name"] == name).expect(name);
    let ends = |event: &Value| {
        let start = event["ts"].as_f64().unwrap();
        (start, start + event["dur"].as_f64().unwrap())
    };
    let [cook, job] = ["cook", "scatter -> density -> keep -> spawn"].map(|it| ends(named(it)));
    assert!([cook.0, job.0, job.1, cook.1].is_sorted());
    assert_eq!((&named("morsel")["ph"], &named("thread_name")["ph"]), (&json!("X"), &json!("M")));
}
