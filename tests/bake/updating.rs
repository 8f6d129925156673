//! The flags for a bake that is edited every day.

use std::io::{BufRead, BufReader};

use super::*;

/// Its trees grow on the rows of a table, within a reach.
fn planted() -> Site {
    let site = Site::new();
    site.edit("world.json", |world| {
        world["levels"][1]["bind"].as_object_mut().unwrap().remove("sites.items");
        world["levels"][1]["inputs"] = json!({"sites": {"file": "sites.csv", "reach": 0}});
    });
    plant(&site, "5,5");
    site
}

fn plant(site: &Site, rows: &str) {
    fs::write(site.path("sites.csv"), format!("x,z\n-15,-15\n{rows}\n")).unwrap();
}

fn printed(site: &Site, line: &str) -> [String; 2] {
    let output = pcg(site.0.path(), &Vec::from_iter(line.split(' ')));
    assert!(output.status.success(), "{output:?}");
    [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap())
}

#[test]
fn a_dry_run_lists_cells_with_reasons_and_writes_nothing() {
    let (site, line) = (planted(), format!("world.json --region {REGION} --out out --dry-run"));
    assert_eq!(site.run(&line).unwrap()["toCook"], CELLS);
    assert!(!site.path("out").exists());
    site.bake("out");
    plant(&site, "15,5");
    let due = |coord| json!({"level": "trees", "coord": coord, "reason": "input", "message": "input \"sites\" changed"});
    assert_eq!(site.run(&line).unwrap()["due"], json!([due([0, 0]), due([1, 0])]));
    let expected = "level \"trees\", 2 cells: input \"sites\" changed\n  [0, 0] [1, 0]\n20 cells: 2 to cook, 18 up to date\n";
    assert_eq!(printed(&site, &format!("bake {line}"))[0], expected);
    assert_eq!(site.bake("out"), 2);
}

#[test]
fn only_takes_its_region_from_the_folder_and_a_later_run_finishes_the_job() {
    let site = planted();
    site.bake("out");
    plant(&site, "-5,-5");
    let report = site.run("world.json --only -10,-10,0,0 --out out").unwrap();
    assert_eq!(["cells", "cooked", "outdated"].map(|key| &report[key]), [CELLS, 1, 1]);
    assert_eq!([site.bake("out"), site.bake("fresh")], [1, CELLS]);
    site.assert_same("out", "fresh");
    let (_, message) = site.run("world.json --only 0,0,5,5 --out nowhere").unwrap_err();
    assert!(message.contains("without --region"), "{message}");
}

#[test]
fn a_bake_says_so_before_it_removes_many_cells() {
    let site = planted();
    site.bake("out");
    assert_eq!(printed(&site, "bake world.json --region -20,-20,20,10 --out out")[1], "");
    let [_, said] = printed(&site, "bake world.json --region 0,0,5,5 --out out");
    assert!(said.starts_with("about to remove 14 of the folder's 16 cells"), "{said}");
}

#[test]
fn a_watch_bakes_after_each_save_and_outlives_a_bad_one() {
    let site = planted();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pcg"));
    command.args(["bake", "world.json", "--region", REGION, "--out", "out", "--watch"]);
    let command = command.current_dir(site.0.path()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut round =
        || String::from_iter(lines.by_ref().take_while(|it| !it.starts_with("watching")));
    let graph = site.read("trees.json");
    let first = round();
    site.write("trees.json", &json!({"formatVersion": 1, "seed": 1, "nodse": []}));
    let failure = round();
    site.write("trees.json", &graph);
    let mended = round();
    plant(&site, "15,15\n5,5");
    let last = round();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(failure.contains("nodse") && [first, mended, last] == [""; 3], "{failure}");
    site.bake("fresh");
    site.assert_same("out", "fresh");
}

#[test]
fn a_flight_loads_a_native_bake() {
    let site = planted();
    site.bake("out --format pcg");
    let [report, _] =
        printed(&site, "--json stream world.json --path 0,0 --frames 1 --blocking --bake out");
    let report: Value = serde_json::from_str(&report).unwrap();
    // The groves go on past the region.
    assert_eq!([&report["loaded"], &report["cooked"]], [4 + 12, 12]);
}
