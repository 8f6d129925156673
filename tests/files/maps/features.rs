//! What a map file's shapes, columns and properties become.

use super::*;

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
