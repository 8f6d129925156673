//! The check values are PROJ's.

use glam::{DMat4, DVec2, DVec3};

use super::{Crs, MapOrigin};

/// An EPSG code, a longitude and latitude on its own datum, and that place on its grid.
const PLACES: [(u32, [f64; 2], [f64; 2]); 20] = [
    (32633, [16.9, 48.2], [641_179.925_6, 5_340_275.134_9]),
    (32756, [151.2, -33.9], [333_568.941_0, 6_247_473.336_8]),
    (27700, [1.5, 52.6], [636_989.900_0, 306_038.483_0]),
    (2053, [28.1, -26.2], [89_955.093_2, 2_899_304.421_4]),
    (2154, [7.3, 43.7], [1_046_530.689_9, 6_298_434.171_9]),
    (2263, [-73.9, 40.8], [1_011_936.485_0, 230_754.368_3]),
    (3112, [144.9, -37.8], [964_201.037_4, -4_292_573.639_7]),
    (3448, [-76.8, 18.0], [771_180.992_4, 650_011.423_7]),
    (3395, [11.5, 48.1], [1_280_174.144_1, 6_091_687.678_7]),
    (3994, [174.8, -41.3], [6_293_311.846_5, -3_800_524.951_0]),
    (3857, [-122.4, 37.8], [-13_625_505.673_1, 4_551_210.919_7]),
    (5070, [-122.4, 37.8], [-2_273_032.787_5, 1_958_176.391_3]),
    (3577, [144.9, -37.8], [1_141_058.712_3, -4_190_061.716_1]),
    (3035, [24.9, 60.2], [5_142_477.848_9, 4_208_976.225_7]),
    (6931, [15.6, 78.2], [353_757.275_5, -1_267_016.186_2]),
    (28992, [6.6, 53.2], [236_004.554_3, 579_819.400_6]),
    (3413, [-51.7, 64.2], [-331_477.812_2, -2_821_736.129_0]),
    (3031, [166.7, -77.8], [306_055.514_4, -1_294_705.936_8]),
    (5041, [15.6, 85.0], [2_149_373.502_1, 1_465_004.233_2]),
    (2056, [9.8, 46.5], [2_781_147.794_2, 1_152_440.159_2]),
];

fn origin([easting, northing]: [f64; 2], crs: &str) -> MapOrigin {
    MapOrigin::new(easting, northing).unwrap().with_crs(crs).unwrap()
}

fn crs(text: &str) -> Crs {
    Crs::parse(text).unwrap()
}

#[test]
fn each_projection_goes_there_and_back() {
    for (code, degrees, on_grid) in PLACES {
        let grid = crs(&format!("EPSG:{code}"));
        let (projection, metres) = origin(on_grid, &code.to_string()).projection(&grid).unwrap();
        let there = projection.forward(degrees.into());
        assert!(there.abs_diff_eq(metres, 2e-4), "{code}: {there} is not {metres}");
        let back = projection.inverse(there);
        let turns = ((back.x - degrees[0]) / 360.0).round_ties_even();
        let back = back - DVec2::X * turns * 360.0;
        assert!(back.abs_diff_eq(degrees.into(), 1e-10), "{code}: {back}");
    }
}

#[test]
fn a_system_is_the_same_however_it_is_written() {
    let esri = r#"PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",
        SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],
        UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],
        PARAMETER["False_Easting",500000.0],PARAMETER["Central_Meridian",15.0],
        PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1.0]]"#;
    let utm = crs("EPSG:32633");
    for text in [
        "epsg:32633",
        "urn:ogc:def:crs:EPSG:6.6:32633",
        "http://www.opengis.net/def/crs/EPSG/0/32633",
        "EPSG:32633+5773",
        "+proj=utm +zone=33 +datum=WGS84",
        r#"{"type": "ProjectedCRS", "id": {"authority": "EPSG", "code": 32633}}"#,
        esri,
    ] {
        assert!(crs(text).is_same(&utm), "{text}");
        assert!(!crs(text).is_same(&crs("EPSG:32632")), "{text}");
    }
    assert!(crs("EPSG:7415").is_same(&crs("EPSG:28992")));
    assert!(!crs("EPSG:25833").is_same(&utm));
    for bad in ["UTM", "EPSG:326333", "EPSG:4978", "PROJCS[\"a\",", "+proj=utm", &"A[".repeat(9999)]
    {
        assert!(Crs::parse(bad).is_err(), "{bad}");
    }
}

#[test]
fn geotiff_keys_state_a_system_by_code_or_by_parameters() {
    let read = |keys: &[[u16; 4]], doubles: &[f64]| {
        Crs::from_geo_keys(&[&[1, 1, 0, 9], keys.as_flattened()].concat(), doubles, "").unwrap()
    };
    assert_eq!(read(&[[1024, 0, 1, 1], [3072, 0, 1, 32633]], &[]), Some(crs("EPSG:32633")));
    assert_eq!(read(&[[1024, 0, 1, 2], [2048, 0, 1, 4326]], &[]), Some(Crs::wgs84()));
    assert_eq!(read(&[[1025, 0, 1, 1]], &[]), None);
    let by_parameters = [
        [1024, 0, 1, 1],
        [2048, 0, 1, 4326],
        [3072, 0, 1, 32767],
        [3075, 0, 1, 1],
        [3080, 34736, 1, 0],
        [3082, 34736, 1, 1],
        [3092, 34736, 1, 2],
    ];
    assert!(read(&by_parameters, &[15.0, 5e5, 0.9996]).unwrap().is_same(&crs("EPSG:32633")));
}

#[test]
fn feet_become_metres() {
    let placement = origin([1e6, 2e5], "EPSG:2263").placement(None).unwrap();
    let world = placement.to_world([1e6 + 3937.0, 2e5 + 3937.0]).unwrap();
    assert!(world.abs_diff_eq(DVec2::new(1200.0, -1200.0), 1e-9) && placement.is_affine());
    assert!(placement.to_map(world).abs_diff_eq(DVec2::new(1e6, 2e5) + 3937.0, 1e-9));
    assert_eq!(placement.height_scale(), 1200.0 / 3937.0);
    let with_heights = origin([1e6, 2e5], "EPSG:2263+5703").placement(None).unwrap();
    assert_eq!(with_heights.height_scale(), 1.0);
}

#[test]
fn another_datum_is_shifted_with_a_warning_or_refused() {
    let degrees = Crs::wgs84();
    let placement =
        origin([531_979.295_6, 179_606.908_6], "EPSG:27700").placement(Some(&degrees)).unwrap();
    assert!(placement.to_world([-0.1, 51.5]).unwrap().length() < 1e-3);
    assert!(placement.to_map(DVec2::ZERO).abs_diff_eq(DVec2::new(-0.1, 51.5), 1e-7));
    assert_eq!(placement.doubt().unwrap().code(), "datum-shift");
    assert!(origin([5e5, 5e6], "EPSG:25832").placement(Some(&degrees)).unwrap().doubt().is_none());
    let refusal = origin([5e5, 5e6], "EPSG:26717").placement(Some(&degrees)).unwrap_err();
    assert!(refusal.to_string().contains("EPSG:4326 to that of EPSG:26717"), "{refusal}");
}

#[test]
fn only_projecting_needs_a_projection_that_is_built_in() {
    let prague = origin([-743e3, -1043e3], "EPSG:5514");
    let placement = prague.placement(Some(&crs("EPSG:5514"))).unwrap();
    assert_eq!(placement.to_world([-742_999.0, -1_042_998.0]).unwrap(), DVec2::new(1.0, -2.0));
    let refusal = prague.placement(Some(&Crs::wgs84())).unwrap_err().to_string();
    assert!(refusal.contains("EPSG:5514") && refusal.contains("krovak"), "{refusal}");
    assert_eq!(prague.site(prague.system()).to_earth, None);
}

#[test]
fn a_site_is_turned_and_scaled_as_its_grid_is() {
    let map = origin([640_000.0, 5_340_000.0], "EPSG:32633");
    let site = map.site(map.system());
    assert_eq!(site.crs.as_deref(), Some("EPSG:32633"));
    let degrees = DVec2::new(site.longitude.unwrap(), site.latitude.unwrap());
    assert!(
        degrees.abs_diff_eq(DVec2::from([16.884_038_758_6, 48.197_787_271_2]), 1e-9),
        "{degrees}"
    );
    let to_earth = DMat4::from_cols_array(&site.to_earth.unwrap());
    let place = to_earth.transform_point3(DVec3::new(30.0, 5.0, -40.0));
    assert!(
        place.abs_diff_eq(DVec3::from([4_075_713.841_1, 1_237_088.816_7, 4_731_593.782_2]), 1e-3),
        "{place}"
    );
    assert_eq!(
        serde_json::to_string(&map.site(None)).unwrap(),
        r#"{"origin":[640000.0,5340000.0]}"#
    );
}
