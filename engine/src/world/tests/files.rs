//! The world file.

use super::*;
use crate::Result;

/// Loads a world whose one level is on line 2, beside the graph `parts/rocks.json`.
fn load(level: &str) -> Result<Blueprint> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    chain(&[SCATTER, CROWD, OWN]).save(folder.path().join("parts/rocks.json")).unwrap();
    let path = folder.path().join("a.world.json");
    let text =
        format!("\u{feff}{{\"formatVersion\": 1, \"seed\": 1234, \"levels\": [\r\n{{{level}}}]}}");
    std::fs::write(&path, text).unwrap();
    assert!(Blueprint::is_world_file(&path));
    Blueprint::load(path)
}

const ROCKS: &str =
    r#""name": "rocks", "graph": "parts/rocks.json", "cellSize": 16, "generationRadius": 12"#;

#[test]
fn a_file_gives_the_cells_of_the_same_world_built_in_code() {
    let loaded = load(&format!(
        r#"{ROCKS}, "halo": 2, "bind": {{
            "scatter.boundsMin": {{"from": "haloMin"}}, "scatter.boundsMax": {{"from": "haloMax"}},
            "scatter.seed": {{"from": "worldSeed", "salt": 1}},
            "own.boundsMin": {{"from": "min"}}, "own.boundsMax": {{"from": "max"}}}}"#
    ));
    let mut worlds = [loaded.unwrap(), blueprint([haloed(&[SCATTER, CROWD, OWN], 2.0)])]
        .map(|blueprint| World::new(&engine(1), blueprint));
    worlds.iter_mut().for_each(|world| assert_eq!(world.update(&at(0.0, 0.0)).unwrap().cooked, 4));
    assert_eq!(digests(&worlds[0]), digests(&worlds[1]));
}

#[test]
fn a_box_key_keeps_the_graphs_own_height_and_a_salt_hashes_the_seed() {
    let world = blueprint([haloed(&[SCATTER, CROWD, OWN], 2.0)]);
    let graph = world.rehearse(&world.levels()[0]).unwrap();
    assert_eq!(graph.get("own.boundsMax").unwrap(), [16, 99, 16].into());
    assert_eq!(graph.get("scatter.boundsMin").unwrap(), [-2, 0, -2].into());
    assert_eq!(graph.get("scatter.seed").unwrap(), pcg_kernels::hash::combine(&[1234, 1]).into());
}

#[test]
fn faults_are_placed_in_the_world_file() {
    for (level, cause) in [
        (format!(r#"{ROCKS}, "hallo": 2"#), r#"did you mean "halo""#),
        (format!(r#"{ROCKS}, "halo": -2"#), "halo must be"),
        (format!(r#"{ROCKS}, "cellMode": "xy""#), "unknown cell mode"),
        (format!(r#"{ROCKS}, "cellMode": "path""#), "needs a path"),
        (format!(r#"{ROCKS}, "path": {{"length": 9, "closed": 1}}"#), "true or false"),
        (format!(r#"{ROCKS}, "path": {{"length": 9, "closed": true}}"#), "only a path level"),
        (format!(r#"{ROCKS}, "bind": {{"own.boundsMin": {{"from": "low"}}}}"#), "haloMin"),
        (format!(r#"{ROCKS}, "bind": {{"own.boundsMin": {{"from": "min", "salt": 1}}}}"#), "salt"),
        (format!(r#"{ROCKS}, "bind": {{"own.low": {{"from": "min"}}}}"#), "unknown param"),
        (ROCKS.replace("parts/", ""), "rocks.json: cannot read the file"),
    ] {
        let error = load(&level).unwrap_err();
        assert!(error.to_string().contains(cause) && error.line() == Some(2), "{error}");
        assert!(error.file().unwrap().ends_with("a.world.json"), "{error}");
    }
}
