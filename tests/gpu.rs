//! `--backend` and the other GPU commands.

use std::process::{Command, Output};

use serde_json::Value;

const GRAPH: &str = r#"{
  "formatVersion": 1, "seed": 3,
  "nodes": [
    { "id": "scatter", "type": "pointScatterInBounds", "params": { "count": 500 } },
    { "id": "spawn", "type": "spawnInstances", "params": {} }
  ],
  "connections": [{ "from": ["scatter", "out"], "to": ["spawn", "in"] }],
  "outputs": [{ "id": "spawn", "pin": "instances", "name": "rocks" }]
}"#;

/// Runs `pcg` beside `g.json`. With `hidden`, Vulkan's loader finds no driver.
fn pcg(arguments: &str, hidden: bool) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("g.json"), GRAPH).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pcg"));
    for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].into_iter().filter(|_| hidden) {
        command.env(variable, folder.path().join("none.json"));
    }
    command.current_dir(folder.path()).args(arguments.split(' ')).output().unwrap()
}

fn report(arguments: &str, hidden: bool) -> Value {
    let output = pcg(&format!("{arguments} --json"), hidden);
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn refusal(arguments: &str) -> String {
    let output = pcg(arguments, true);
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn without_an_adapter_only_gpu_fails_and_says_why() {
    let cause = if cfg!(feature = "gpu") { "no Vulkan adapter" } else { "cargo feature \"gpu\"" };
    assert!(refusal("hash g.json --backend gpu").contains(cause));
    assert_eq!(report("hash g.json", true), report("hash g.json --backend cpu", true));
    assert_eq!(report("cook g.json", true)["gpu"], Value::Null);
}

#[test]
fn a_wrong_backend_lists_the_right_ones() {
    assert!(refusal("hash g.json --backend cuda").contains(r#""auto", "cpu", "gpu""#));
    assert!(refusal("bench g.json --resident --backend cpu").contains("--resident"));
}

#[cfg(feature = "gpu")]
#[test]
fn shaders_are_printed_without_an_adapter() {
    let listing = report("plan g.json --wgsl", true);
    assert_eq!(listing["shaders"][0]["nodes"], serde_json::json!(["scatter", "spawn"]));
    assert!(listing["shaders"][0]["wgsl"].as_str().unwrap().contains("fn main("));
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_gives_the_digest_of_the_cpu_and_reports_its_work() {
    use std::io::Write;

    let devices = report("devices", false);
    if !devices["adapters"].as_array().unwrap().iter().any(|adapter| adapter["fit"] == true) {
        assert!(std::env::var_os("PCG_REQUIRE_GPU").is_none(), "no adapter is fit: {devices}");
        // Unlike `eprintln!`, this is not captured by the test harness.
        let name = std::thread::current().name().unwrap().to_owned();
        return writeln!(std::io::stderr(), "skipped {name}: no adapter is fit").unwrap();
    }
    assert_eq!(report("hash g.json --backend gpu", false), report("hash g.json", true));
    let cooked = report("cook g.json --backend gpu", false);
    assert_eq!(cooked["gpu"]["dispatches"], 1);
    assert_eq!(cooked["gpu"]["jobs"][0]["nodes"][0], "scatter");
    let timed = report("bench g.json --resident --runs 1", false);
    assert_eq!(timed["gpu"]["bytesDownloaded"], 0);
}
