//! Map origins and reference systems, in files, graphs and worlds.

use super::*;

#[test]
fn the_origin_is_subtracted_before_narrowing() {
    let trees = read("trees.csv", TREES).unwrap();
    assert_eq!(
        positions(&trees),
        [Vec3::new(123.45, 312.5, -321.78), Vec3::new(130.2, 313.0, 9.9)]
    );
    assert!(trees.warnings().is_empty());
    for header in
        ["Easting,Northing,Elevation", "POINT_X,POINT_Y,POINT_Z", "x (m),y (m),z (m)", "E,N,Z"]
    {
        let saved = read("trees.csv", TREES.replace("X,Y,Z", header)).unwrap();
        assert_eq!(digest(&saved), digest(&trees), "{header}");
    }
    let wkt =
        "WKT;kind\nPOINT Z (500123.45 5400321.78 312.5);oak\nPOINT (500130.2 5399990.1 313);ash\n";
    assert_eq!(digest(&read("trees.csv", wkt).unwrap()), digest(&trees));
}

#[test]
fn without_an_origin_the_message_gives_one() {
    let flag = "--map-origin 500100,5400200";
    assert_refused(load("a.csv", TREES.replace(",Z", ",depth")), flag);
    assert!(load("a.csv", TREES).unwrap().warnings()[0].fix().contains(flag));
    assert_refused(
        load("a.geojson", one_point(4326, [-11.5123, 48.1])),
        "--map-origin -11.512,48.1",
    );
}

#[test]
fn tables_in_the_worlds_own_axes_stay_there() {
    for scene in ["P_x,P_y,P_z\n1,2,3\n", "x,z\n1,3\n", "op,x,y,z\nadd,1,2,3\n"] {
        assert_eq!(digest(&read("a.csv", scene).unwrap()), digest(&load("a.csv", scene).unwrap()));
    }
    let moved = "op,id,x,y\nmove,id_3f2a9c0177bed054,500000,5400000\n";
    assert_refused(read("a.csv", moved), "edits takes no map coordinates");
}

#[test]
fn degrees_are_told_from_a_local_grid() {
    let munich = || MapOrigin::new(11.5, 48.1).unwrap();
    for header in ["lon,lat", "X,Y", "stop_lon,stop_lat"] {
        let points =
            read_at(munich(), "a.csv", format!("{header}\n11.5,48.1\n11.51,48.11\n")).unwrap();
        assert_eq!(positions(&points)[0], Vec3::ZERO);
        assert!(positions(&points)[1].abs_diff_eq(Vec3::new(744.7, 0.0, -1112.0), 0.2), "{header}");
    }
    let local = read_at(MapOrigin::new(0.0, 0.0).unwrap(), "a.csv", "X,Y\n1,1.5\n").unwrap();
    assert_eq!((positions(&local), codes(&local)), (vec![Vec3::new(1.0, 0.0, -1.5)], vec![]));
    assert_eq!(codes(&read_at(munich(), "a.csv", "X,Y\n48.1,11.5\n").unwrap()), ["map-units"]);
    let swapped = json!({ "type": "Point", "coordinates": [37.8, -122.4] });
    let west = MapOrigin::new(-122.4, 37.8).unwrap();
    assert_refused(read_at(west, "a.geojson", swapped), "is no longitude and latitude");
    assert_refused(read("a.csv", "X,Y\n15.001,48.75\n"), "--map-crs");
}

#[test]
fn data_far_from_the_origin_is_refused_or_warned_of() {
    assert_refused(read("a.csv", "X,Y\n5400010,500010\n"), "swapped");
    assert_refused(read("a.csv", "x,y,z\n0,2,0\n300,4,70\n"), "P_x, P_y and P_z");
    assert_refused(
        read_at(MapOrigin::new(15.0, 48.7).unwrap(), "a.csv", TREES),
        "cannot be in degrees",
    );
    let wrong_zone = site().with_crs("EPSG:32632").unwrap();
    assert_eq!(
        codes(&read_at(wrong_zone, "a.csv", "lon,lat\n15,48.75\n").unwrap()),
        ["far-from-origin"]
    );
    assert_eq!(codes(&read("a.csv", "X,Y\n500001,5400001\n0,0\n").unwrap()), ["far-from-origin"]);
    let unshifted = read_at(MapOrigin::new(0.0, 0.0).unwrap(), "a.csv", TREES).unwrap();
    assert_eq!(codes(&unshifted), ["map-coordinates"]);
}

#[test]
fn an_origin_in_degrees_on_a_grid_is_refused_with_the_one_that_is_meant() {
    let origin = MapOrigin::new(15.0, 48.0).unwrap().with_crs("EPSG:32633").unwrap();
    assert_refused(read_at(origin, "a.csv", "lon,lat\n15,48\n"), "--map-origin 500000,5316300");
}

#[test]
fn a_survey_mesh_is_placed_and_a_model_is_not() {
    let z_up = "v 500000.25 5400000 7\nv 500001 5400000 7\nv 500000 5400002.01 7\nvn 0 0 1\nf 1//1 2//1 3//1";
    let y_up = "v 500000.25 7 -5400000\nv 500001 7 -5400000\nv 500000 7 -5400002.01\nvn 0 1 0\nf 1//1 2//1 3//1";
    for text in [z_up, y_up] {
        let mesh = read("a.obj", text).unwrap();
        assert_eq!(
            positions(&mesh),
            [[0.25, 7.0, 0.0], [1.0, 7.0, 0.0], [0.0, 7.0, -2.01]].map(Vec3::from)
        );
        assert_eq!(values::<Vec3>(&mesh, "normal"), [Vec3::Y; 3]);
        assert!(faces(&mesh)[0].y > 0.0 && mesh.warnings().is_empty());
    }
    assert_eq!(
        digest(&read("a.obj", TRIANGLE).unwrap()),
        digest(&load("a.obj", TRIANGLE).unwrap())
    );
}

#[test]
fn a_graph_saves_its_origin_and_a_session_follows_it() {
    let folder = folder_with(&[("trees.csv", TREES.as_bytes())]);
    let map = json!({ "origin": [500_100, 5_400_300], "crs": "EPSG:32633" });
    let graph =
        Graph::load(write(folder.path(), "g.json", with_map(reading("trees.csv"), map.clone())));
    let mut session = Engine::new().session(graph.unwrap());
    assert_eq!(session.graph().to_json().unwrap().parse::<Value>().unwrap()["map"], map);
    assert_eq!(first_position(&session.cook().unwrap()).x, 23.45);
    session.graph_mut().set_map_origin(Some(site()));
    assert_eq!(first_position(&session.cook().unwrap()).x, 123.45);
    assert_refused(session.graph().to_portable_json(), "map origin");
}

#[test]
fn an_input_that_states_no_system_must_fit_the_others() {
    let cook = |origin: [f64; 2], stated: String, table: &str| {
        let folder = folder_with(&[("a.geojson", stated.as_bytes()), ("b.csv", table.as_bytes())]);
        let graph = with_map(reading("a.geojson"), json!({ "origin": origin }));
        let mut graph = Graph::load(write(folder.path(), "g.json", graph))?;
        graph.add_node("table", "dataInput")?;
        graph.bind_file("table", folder.path().join("b.csv"))?;
        Engine::new().cook(&graph)
    };
    assert!(cook([5e5, 54e5], one_point(32633, [5e5, 54e5]), TREES).is_ok());
    assert_refused(cook([5e5, 54e5], one_point(2263, [5e5, 54e5]), TREES), "--map-crs EPSG:2263");
    let degrees = || one_point(4326, [15.0, 48.7]);
    assert_refused(cook([15.0, 48.7], degrees(), "E,N\n30,40\n"), "b.csv states no system");
    assert!(cook([15.0, 48.7], degrees(), "E,N\n").is_ok());
}

#[test]
fn a_file_that_was_bound_before_the_origin_is_refused() {
    let folder = folder_with(&[("trees.csv", TREES.as_bytes())]);
    let (mut graph, file) = (Graph::from_json(PASS).unwrap(), folder.path().join("trees.csv"));
    graph.bind_file("in", &file).unwrap();
    graph.set_map_origin(Some(site()));
    assert_refused(Engine::new().cook(&graph), "trees.csv: it was read with no map origin");
    graph.bind_file("in", &file).unwrap();
    assert_eq!(first_position(&Engine::new().cook(&graph).unwrap()).x, 123.45);
}

#[test]
fn the_outermost_graph_decides_the_origin() {
    let folder = folder_with(&[("trees.csv", TREES.as_bytes())]);
    write(
        folder.path(),
        "inner.json",
        with_map(reading("trees.csv"), json!({ "origin": [500_100, 54e5] })),
    );
    let mut outer: Value = PASS.parse().unwrap();
    outer["nodes"] = json!([{ "id": "in", "type": "subgraph", "ref": { "file": "inner.json" } }]);
    let outer = write(folder.path(), "outer.json", outer);
    assert_refused(Graph::load(&outer), "the outermost graph has no \"map\"");
    let graph =
        Importer::new().map_origin(site()).load_graph(&Registry::builtin(), &outer).unwrap();
    assert_eq!(first_position(&Engine::new().cook(&graph).unwrap()).x, 123.45);
}

/// Level `a` names its file in its graph, and level `b` among its inputs.
fn two_levels(a: &str, b: &str, map: Value) -> (TempDir, PathBuf) {
    let folder = folder_with(&[("a.geojson", a.as_bytes()), ("b.geojson", b.as_bytes())]);
    write(folder.path(), "a.json", reading("a.geojson"));
    write(folder.path(), "b.json", PASS);
    let levels = json!([
        { "name": "a", "graph": "a.json", "cellSize": "unbounded" },
        { "name": "b", "graph": "b.json", "cellSize": 64, "generationRadius": 64, "space": "cell",
          "inputs": { "in": { "file": "b.geojson", "reach": 0 } } },
    ]);
    let world = with_map(json!({ "formatVersion": 1, "seed": 1, "levels": levels }), map);
    let path = write(folder.path(), "w.json", world);
    (folder, path)
}

fn cell(world: &Blueprint, level: &str, coord: [i64; 2]) -> Result<Cooked> {
    let engine = Engine::new();
    engine.cook(&world.cell_graph(&engine, level, coord)?)
}

#[test]
fn inputs_in_different_systems_are_refused_in_every_level() {
    let (utm, map) = (one_point(32633, [5e5, 54e5]), json!({ "origin": [5e5, 54e5] }));
    let (folder, path) = two_levels(&utm, &one_point(32632, [5e5, 54e5]), map);
    let world = Blueprint::load(&path).unwrap();
    for level in ["a", "b"] {
        assert_refused(cell(&world, level, [0, 0]), "a.geojson is in EPSG:32633, but ");
        assert_refused(cell(&world, level, [0, 0]), "b.geojson is in EPSG:32632");
    }
    let baked = pcg(folder.path(), &["bake", "w.json", "--region", "0,0,64,64", "--out", "baked"]);
    assert!(
        String::from_utf8_lossy(&baked.stderr).contains("b.geojson is in EPSG:32632"),
        "{baked:?}"
    );

    let degrees = one_point(4326, [15.0, 48.7531]);
    let (_folder, path) = two_levels(&utm, &degrees, json!({ "origin": [5e5, 54e5] }));
    assert_refused(Blueprint::load(&path), "--map-crs");
    let importer = Importer::new().map_origin(site().with_crs("EPSG:32633").unwrap());
    let world = importer.world(&Registry::builtin(), &path).unwrap();
    assert_eq!(cell(&world, "b", [0, -1]).unwrap().geometry("out").unwrap().points().len(), 1);
    assert_refused(cell(&world.with_map_origin(site()).unwrap(), "a", [0, 0]), "it was read with");
}

#[test]
fn cell_space_reads_map_positions_whole() {
    let point = one_point(32633, [499_968.0 + 1.001, 5_400_064.0 - 2.002]);
    let (_folder, path) = two_levels(&point, &point, json!({ "origin": [0, 0] }));
    let cooked = cell(&Blueprint::load(path).unwrap(), "b", [7812, -84_376]).unwrap();
    assert!(first_position(&cooked).abs_diff_eq(Vec3::new(1.001, 0.0, 2.002), 1e-4));
    assert!(cooked.warnings().is_empty(), "{:?}", cooked.warnings());
}

#[test]
fn the_flag_overrides_the_file_and_a_bake_notices() {
    let point = one_point(32633, [500_001.0, 5_399_999.0]);
    let (folder, _) = two_levels(&point, &point, json!({ "origin": [5e5, 54e5] }));
    let bake = |flags: &[&str]| {
        let common =
            ["bake", "w.json", "--region", "0,0,64,64", "--out", "baked", "--format", "json"];
        let baked = pcg(folder.path(), &[&common, flags].concat());
        assert!(baked.status.success(), "{baked:?}");
        let files = crate::command::files(&folder.path().join("baked")).into_iter();
        Vec::from_iter(files.filter(|(path, _)| path.starts_with("a")).map(|(_, bytes)| bytes))
    };
    assert_ne!(bake(&[]), bake(&["--map-origin", "499990,5400000"]));

    write(folder.path(), "west.csv", "lon,lat\n-70.65,-33.45\n");
    let flags = ["cook", "b.json", "--input", "in=west.csv", "--map-origin", "-70.65,-33.45"];
    assert!(pcg(folder.path(), &flags).status.success());
}

#[test]
fn degrees_under_an_unlisted_code_are_not_metres() {
    let origin = || MapOrigin::new(11.0, 48.0).unwrap();
    let at = |origin, code| read_at(origin, "a.geojson", one_point(code, [11.001, 48.0])).unwrap();
    let expected = positions(&at(origin(), 4326));
    for code in [9518, 9707, 9755, 9057] {
        let points = at(origin(), code);
        assert_eq!((positions(&points), codes(&points)), (expected.clone(), vec![]), "{code}");
    }
    let guessed = at(origin(), 30_999);
    assert_eq!((positions(&guessed), codes(&guessed)), (expected.clone(), vec!["unknown-crs"]));
    let told = at(origin().with_crs("EPSG:4326").unwrap(), 30_999);
    assert_eq!((positions(&told), codes(&told)), (expected, vec![]));
}

#[test]
fn geojson_is_in_metres_on_a_local_grid() {
    let local = MapOrigin::new(0.0, 0.0).unwrap().with_crs(r#"LOCAL_CS["x",UNIT["metre",1]]"#);
    let point = json!({ "type": "Point", "coordinates": [10, 20] });
    let points = read_at(local.unwrap(), "a.geojson", point).unwrap();
    assert_eq!(positions(&points), [Vec3::new(10.0, 0.0, -20.0)]);
}

#[test]
fn the_flag_for_a_system_goes_with_the_files_origin() {
    let degrees = one_point(4326, [15.0, 48.7531]);
    let (folder, _) = two_levels(&degrees, &degrees, json!({ "origin": [5e5, 54e5] }));
    write(
        folder.path(),
        "g.json",
        with_map(reading("a.geojson"), json!({ "origin": [5e5, 54e5] })),
    );
    for [command, file] in [["validate", "w.json"], ["cook", "g.json"]] {
        assert!(!pcg(folder.path(), &[command, file]).status.success());
        let run = pcg(folder.path(), &[command, file, "--map-crs", "EPSG:32633"]);
        assert!(run.status.success(), "{run:?}");
    }
    let alone = pcg(folder.path(), &["cook", "a.json", "--map-crs", "EPSG:32633"]);
    assert_eq!(alone.status.code(), Some(2));
}

#[test]
fn validate_refuses_inputs_in_two_systems() {
    let [a, b] = [32633, 32632].map(|code| one_point(code, [5e5, 54e5]));
    let (folder, _) = two_levels(&a, &b, json!({ "origin": [5e5, 54e5] }));
    let mut graph = reading("a.geojson");
    let second = json!({ "id": "b", "type": "dataInput", "params": { "path": "b.geojson" } });
    graph["nodes"].as_array_mut().unwrap().push(second);
    write(folder.path(), "g.json", with_map(graph, json!({ "origin": [5e5, 54e5] })));
    for file in ["w.json", "g.json"] {
        let run = pcg(folder.path(), &["validate", file]);
        assert!(String::from_utf8_lossy(&run.stderr).contains("is in EPSG:32632"), "{run:?}");
    }
}

#[test]
fn a_tileset_with_no_place_on_earth_is_warned_of() {
    let folder = folder_with(&[("scene.csv", b"x,z\n1,2\n")]);
    write(folder.path(), "g.json", reading("scene.csv"));
    let levels = json!([{ "name": "a", "graph": "g.json", "cellSize": "unbounded" }]);
    let world = json!({ "formatVersion": 1, "seed": 1, "levels": levels });
    write(folder.path(), "w.json", with_map(world, json!({ "origin": [11.57, 48.14] })));
    let warnings = |flags: &[&str]| {
        let common =
            ["bake", "w.json", "--region", "0,0,64,64", "--out", "baked", "--format", "3dtiles"];
        let baked = pcg(folder.path(), &[&common, flags].concat());
        assert!(baked.status.success(), "{baked:?}");
        String::from_utf8(baked.stderr).unwrap()
    };
    assert!(warnings(&[]).contains("no place on Earth: nothing names"));
    assert!(!warnings(&["--map-crs", "EPSG:4326"]).contains("no place on Earth"));
    let krovak = ["--map-origin", "-743000,-1043000", "--map-crs", "EPSG:5514"];
    assert!(warnings(&krovak).contains("EPSG:5514 is not built in"));
}
