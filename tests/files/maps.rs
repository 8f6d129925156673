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
    assert!(mixed.points().get("lanes").is_err());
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

fn points_with(properties: &[Value]) -> Geometry {
    let point = |it: &Value| feature("Point", json!([5e5, 54e5]), it.clone());
    read("a.geojson", collection(32633, &Vec::from_iter(properties.iter().map(point)))).unwrap()
}

#[test]
fn exact_names_give_the_place_and_x_and_y_come_first() {
    for others in [
        "sd_easting,sd_northing",
        "N,E",
        "north,east",
        "lat_err,lon_err",
        "Easting,Northing",
        "x,y",
    ] {
        let points = read("a.csv", format!("X,Y,{others}\n500001,5400002,3,4\n")).unwrap();
        assert_eq!(positions(&points), [Vec3::new(1.0, 0.0, -2.0)], "{others}");
    }
    let points =
        read("a.csv", "lat_err,lon_err,E,N,altitude,elev\n1,1,500001,5400002,6,5\n").unwrap();
    assert_eq!(positions(&points), [Vec3::new(1.0, 5.0, -2.0)]);
    assert_eq!(values::<i32>(&points, "altitude"), [6]);
}

#[test]
fn a_unit_in_a_columns_name_is_heeded() {
    let feet = || site().with_crs("EPSG:2263").unwrap();
    let place = |origin, header: &str| {
        let points = read_at(origin, "a.csv", format!("{header}\n500010,5400000,1000\n"))?;
        Ok(positions(&points)[0])
    };
    for header in ["X,Y,elevation_ft", "X,Y,Elevation (ft)", "X,Y,Z (feet)"] {
        assert_eq!(place(site(), header).unwrap(), Vec3::new(10.0, 304.8, 0.0), "{header}");
    }
    assert_eq!(place(site(), "X,Y,Z (US survey ft)").unwrap().y, 304.800_6);
    let mixed = place(feet(), "Easting (ft),Northing (ft),Z (m)").unwrap();
    assert_eq!(mixed, Vec3::new(3.048_006, 1000.0, 0.0));
    let in_feet = "Easting (ft),Northing (ft),Z";
    assert_refused(place(site(), in_feet), "is in feet; name its grid with --map-crs");
    let local = site().with_crs(r#"LOCAL_CS["site",UNIT["foot",0.3048]]"#).unwrap();
    assert_eq!(place(local, in_feet).unwrap(), Vec3::new(3.048, 304.8, 0.0));
    assert_refused(place(feet(), "x_m,y_m,z"), "is in metres, but EPSG:2263 is not");
}

#[test]
fn a_blank_height_is_zero_and_warned_of() {
    let points = read("a.csv", "X,Y,elevation\n500001,5400002,5\n500002,5400002,\n").unwrap();
    assert_eq!((positions(&points)[1].y, codes(&points)), (0.0, vec!["missing-height"]));
}

#[test]
fn a_declared_place_wins_over_x_z_and_op() {
    let munich = || MapOrigin::new(11.57, 48.14).unwrap();
    for table in [
        "WKT,x,z\nPOINT (11.57 48.14),1,2\n",
        "lon,lat,x,z\n11.57,48.14,1,0\n",
        "lon,lat,op\n11.57,48.14,remove\n",
        "X,Y,op\n11.57,48.14,remove\n",
        "X,Y,Z,op\n11.57,48.14,0,add\n",
    ] {
        assert_eq!(positions(&read_at(munich(), "a.csv", table).unwrap()), [Vec3::ZERO], "{table}");
    }
    for scene in ["x,z,N,E\n1,3,5,6\n", "P_x,P_y,P_z,lon,lat\n1,0,3,11.57,48.14\n"] {
        assert_eq!(
            positions(&read_at(munich(), "a.csv", scene).unwrap()),
            [Vec3::new(1.0, 0.0, 3.0)]
        );
    }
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
fn a_property_has_one_form_in_all_features() {
    let points = points_with(&[
        json!({ "wind": [1, 2], "nodes": [1, 2], "tags": { "a": 1 } }),
        json!({ "wind": null, "nodes": Vec::from_iter(0..20), "tags": null }),
    ]);
    assert_eq!(values::<[i32; 2]>(&points, "wind"), [[1, 2], [0, 0]]);
    assert_eq!(points.points().get("nodes").unwrap().text(0, 0), Some("[1,2]"));
    assert!(points.points().get("tags_a").is_ok() && points.points().get("tags").is_err());
}

#[test]
fn no_name_of_a_property_is_refused() {
    let properties =
        json!({ "density": "high", "scale": "1:5000", "seed": "oak", "rot": 45, "P": 1 });
    let line = feature("LineString", near(&[[0, 0], [5, 0]]), properties.clone());
    let line = read("a.geojson", collection(32633, &[line])).unwrap();
    for (features, domain) in
        [(points_with(&[properties]), Domain::Point), (line, Domain::Primitive)]
    {
        for name in ["featureDensity", "featureScale", "featureSeed", "featureRot", "featureP"] {
            assert!(features.attributes(domain).get(name).is_ok(), "{name}");
        }
        assert_eq!(codes(&features), ["renamed-property"]);
    }
    let apart = json!({
        "kind_x": "a", "kind_y": 3, "id": 1, "id_0": 2, "id_1": 3, "NAME_0": "DE", "NAME_1": "By",
        "ID_0": 86, "ID_1": 2, "name_x": "a", "name_y": "b",
    });
    let points = points_with(std::slice::from_ref(&apart));
    for name in apart.as_object().unwrap().keys() {
        assert!(points.points().get(name).is_ok(), "{name}");
    }
    assert!(points.warnings().is_empty());
    let tuple = points_with(&[json!({ "wind_x": 1.5, "wind_y": 2 })]);
    assert_eq!(values::<[f32; 2]>(&tuple, "wind"), [[1.5, 2.0]]);
}

#[test]
fn empty_points_are_left_out() {
    let features = [json!([]), json!([5e5, 54e5])].map(|it| feature("Point", it, json!({})));
    let points = read("a.geojson", collection(32633, &features)).unwrap();
    assert_eq!((positions(&points), codes(&points)), (vec![Vec3::ZERO], vec!["empty-feature"]));
    let wkt = "WKT\n\"MULTIPOINT (EMPTY, (500000 5400000), EMPTY)\"\nMULTIPOINT (EMPTY)\n";
    assert_eq!(positions(&read("a.csv", wkt).unwrap()), [Vec3::ZERO]);
}

#[test]
fn wkb_in_hex_is_read_with_its_code() {
    let table = "id,geom\n1,0101000020797F00000000000084841E410000008070995441\n";
    assert_eq!(positions(&read("a.csv", table).unwrap()), [Vec3::new(1.0, 0.0, -2.0)]);
    assert_refused(read_at(site().with_crs("EPSG:32632").unwrap(), "a.csv", table), "EPSG:32633");
    assert_refused(read("a.csv", &table[..table.len() - 5]), "as WKB");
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
