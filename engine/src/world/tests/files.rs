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
    let graph = world.sample_graph(&world.levels()[0]).unwrap();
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

#[test]
fn a_fault_in_a_param_a_setting_or_a_levels_bind_points_at_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (path, graph) = (folder.path().join("a.world.json"), ["a:dataInput", CROWD.0]);
    chain(&graph.map(|node| (node, ""))).save(folder.path().join("g.json")).unwrap();
    let read = |level, output| {
        format!(
            r#""bind": {{"a.items": {{"from": "level", "level": {level}, "output": {output}}}}}"#
        )
    };
    let both = r#""set": {^"seed": 1}, "bind": {"seed": {"from": "seed"}}"#;
    // A caret marks where the error must point.
    for (params, keys, cause) in [
        (r#"^{"name": "a", "value": 3, "max": 2}"#, r#""note": """#, "above the maximum"),
        (r#"{"name": "a", "value": ^{}}"#, r#""note": """#, "a plain value"),
        ("", r#""set": {^"crowd.raduis": 1}"#, r#"did you mean "radius""#),
        ("", r#""set": {"crowd.radius": ^true}"#, "expected a number"),
        ("", both, "would overwrite"),
        ("", &read(r#"^"c""#, r#""points""#), r#"unknown earlier level "c"; valid: "a""#),
        ("", &read(r#""a""#, r#"^"roads""#), r#"valid: "points""#),
    ] {
        let level =
            |name| format!(r#""name": "{name}", "graph": "g.json", "cellSize": "unbounded""#);
        let [a, b, c] = ["a", "b", "c"].map(level);
        let text = format!(
            r#"{{"formatVersion": 1, "seed": 1, "params": [{params}], "levels": [{{{a}}}, {{{b}, {keys}}}, {{{c}}}]}}"#
        );
        std::fs::write(&path, text.replace('^', "")).unwrap();
        let error = Blueprint::load(&path).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.column(), text.find('^').map(|offset| offset + 1), "{error}");
    }
}

/// The JSON Schema is made of the same table.
#[test]
fn the_loader_reads_each_listed_key_and_requires_just_those_marked() {
    use serde_json::{Value, json};

    use crate::world::keys;

    let bind = json!({"dots.seed": {"from": "seed"}});
    let level = json!({
        "name": "a", "graph": "dots.json", "cellSize": 8, "cellMode": "path", "generationRadius": 8,
        "path": {"length": 80, "closed": true}, "bind": bind,
    });
    let world = json!({"formatVersion": 1, "seed": 1, "params": [{"name": "a", "value": 1}], "levels": [level]});
    let folder = tempfile::tempdir().unwrap();
    dots().save(folder.path().join("dots.json")).unwrap();
    let refusal = |object: &str, edit: &dyn Fn(&mut serde_json::Map<String, Value>)| {
        let (mut world, path) = (world.clone(), folder.path().join("a.world.json"));
        edit(world.pointer_mut(object).unwrap().as_object_mut().unwrap());
        std::fs::write(&path, world.to_string()).unwrap();
        Blueprint::load(path).err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal("", &|_| ()), "");
    for (object, table) in [
        ("", keys::WORLD),
        ("/params/0", keys::PARAM),
        ("/levels/0", keys::LEVEL),
        ("/levels/0/path", keys::PATH),
        (
            "/levels/0/bind/dots.seed",
            keys::Origin::Seed(crate::world::bind::SeedScope::Cell).keys(),
        ),
    ] {
        for key in table {
            let without = refusal(object, &|it| drop(it.remove(key.name)));
            assert_eq!(without.contains("missing key"), key.is_required, "{}", key.name);
            let wrong = refusal(object, &|it| drop(it.insert(key.name.into(), json!([[]]))));
            assert!(
                wrong.contains(key.name) && wrong.contains("expected"),
                "{}: {wrong}",
                key.name
            );
        }
    }
}
