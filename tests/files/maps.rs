//! Inputs in map coordinates.

use std::path::Path;

use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Domain, ErrorKind, Limits, MapOrigin, Registry};
use serde_json::{Value, json};

use super::*;
use crate::command::pcg;

const TREES: &str = "X,Y,Z,kind\n500123.45,5400321.78,312.5,oak\n500130.2,5399990.1,313,ash\n";

fn site() -> MapOrigin {
    MapOrigin::new(500_000.0, 5_400_000.0).unwrap()
}

fn read_at(origin: MapOrigin, name: &str, text: impl ToString) -> Result<Geometry> {
    let folder = folder_with(&[(name, text.to_string().as_bytes())]);
    Importer::new().map_origin(origin).geometry(folder.path().join(name))
}

fn read(name: &str, text: impl ToString) -> Result<Geometry> {
    read_at(site(), name, text)
}

fn codes(geometry: &Geometry) -> Vec<&str> {
    geometry.warnings().iter().map(|warning| warning.code()).collect()
}

fn feature(kind: &str, coordinates: Value, properties: Value) -> Value {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": kind, "coordinates": coordinates } })
}

fn collection(code: u32, features: &[Value]) -> String {
    let crs = json!({ "type": "name", "properties": { "name": format!("urn:ogc:def:crs:EPSG::{code}") } });
    json!({ "type": "FeatureCollection", "crs": crs, "features": features }).to_string()
}

/// Metres east and north of the site.
fn near(offsets: &[[i32; 2]]) -> Value {
    offsets.iter().map(|[east, north]| json!([500_000 + east, 5_400_000 + north])).collect()
}

fn one_point(code: u32, place: [f64; 2]) -> String {
    collection(code, &[feature("Point", json!(place), json!({}))])
}

/// Its one node is `in`, which reads `path`.
fn reading(path: &str) -> Value {
    let mut graph: Value = PASS.parse().unwrap();
    graph["nodes"][0]["params"] = json!({ "path": path });
    graph
}

fn with_map(mut document: Value, map: Value) -> String {
    document["map"] = map;
    document.to_string()
}

fn write(folder: &Path, name: &str, text: impl ToString) -> PathBuf {
    fs::write(folder.join(name), text.to_string()).unwrap();
    folder.join(name)
}

fn first_position(cooked: &Cooked) -> Vec3 {
    positions(cooked.geometry("out").unwrap())[0]
}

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
    assert_refused(read("a.csv", "op,x,y\nadd,500000,5400000\n"), "edits takes no map coordinates");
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
fn polygons_face_up_and_keep_their_holes_and_properties() {
    let clockwise = near(&[[0, 0], [0, 9], [9, 9], [9, 0], [0, 0]]);
    let (hole, unclosed) =
        (near(&[[1, 1], [2, 1], [2, 2], [1, 1]]), near(&[[20, 0], [29, 0], [29, 9]]));
    let features = [
        json!({ "type": "Feature", "properties": { "use": "none" }, "geometry": null }),
        feature(
            "MultiPolygon",
            json!([[unclosed], [clockwise, hole]]),
            json!({ "use": "wood", "x": 2.5 }),
        ),
    ];
    let parcels = read("a.geojson", format!("\u{feff}{}", collection(32633, &features))).unwrap();
    let rings = parcels.attributes(Domain::Primitive);
    assert!(rings.iter::<i32>("holeOf").unwrap().eq([-1, -1, 1]));
    assert!(rings.iter::<f32>("x").unwrap().eq([2.5; 3]));
    assert_eq!(rings.get("use").unwrap().text(2, 0), Some("wood"));
    assert!(faces(&parcels).iter().map(|it| it.y > 0.0).eq([true, true, false]));
    assert!(parcels.primitives().all(|ring| ring.first() == ring.last()));
    assert_eq!((parcels.points().len(), codes(&parcels)), (10, vec!["empty-feature"]));
}

#[test]
fn a_file_of_mixed_kinds_tells_them_apart() {
    let features = [
        feature("LineString", near(&[[0, 0], [5, 0]]), json!({ "lanes": 2 })),
        feature("MultiPoint", near(&[[7, 7]]), json!({ "scale": 3, "wind": [1, 2.5] })),
    ];
    let mixed = read("a.json", collection(32633, &features)).unwrap();
    let kinds = mixed.points().get("featureType").unwrap();
    assert_eq!([0, 1, 2].map(|point| kinds.text(point, 0).unwrap()), ["line", "line", "point"]);
    assert_eq!(values::<Vec3>(&mixed, "scale")[2], Vec3::splat(3.0));
    assert_eq!(values::<[f32; 2]>(&mixed, "wind")[2], [1.0, 2.5]);
    assert!(mixed.attributes(Domain::Primitive).iter::<i32>("lanes").unwrap().eq([2]));
}

#[test]
fn bad_features_are_refused_with_their_place() {
    assert_refused(read("a.geojson", "{\n\"type\": \"Point\",, }"), "a.geojson:2:17");
    assert_refused(read("a.json", PASS), "cannot read it as GeoJSON");
    assert_refused(read("a.csv", "X,Y\n500000,5400000\n500000,\n"), "a.csv:3:1: column \"y\"");
    assert_refused(
        read("a.csv", "WKT\nPOINT (1 2)\nPOINT (1\n"),
        "a.csv:3:1: cannot read its geometry",
    );
    assert_refused(
        read("a.csv", format!("WKT\n{}", "GEOMETRYCOLLECTION(".repeat(9999))),
        "nests over",
    );
    assert_refused(read("a.csv", "lon_a,lat_a,lon_b,lat_b\n1,2,3,4\n"), "rename one");
    let named_p = feature("Point", json!([5e5, 54e5]), json!({ "P": 1 }));
    assert_refused(read("a.geojson", collection(32633, &[named_p])), "rename that property");

    let line = collection(32633, &[feature("LineString", near(&[[0, 0]; 9]), json!({}))]);
    let folder = folder_with(&[("a.geojson", line.as_bytes())]);
    let importer = Importer::new().map_origin(site()).limits(Limits::default().with_elements(4));
    assert_eq!(
        importer.geometry(folder.path().join("a.geojson")).unwrap_err().kind(),
        ErrorKind::Limit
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
