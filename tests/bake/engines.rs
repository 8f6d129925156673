//! Bakes for engines and browsers: shared models, root files, and cells with nothing in them.

use std::fs;

use serde_json::{Value, json};

use super::{CELLS, REGION, Site};

const FORMS: [&str; 6] = [
    "--models shared --meshopt",
    "--format usda --models shared",
    "--format tscn --models shared",
    "--format csv --models shared --axes unreal",
    "--format 3dtiles --meshopt",
    "--format tscn --models names",
];

fn with_model() -> Site {
    let site = Site::new();
    fs::write(site.path("pine.obj"), "v 0 0 0\nv 1 0 0\nv 0 3 0\nf 1 2 3\n").unwrap();
    site
}

fn models(site: &Site, folder: &str) -> Vec<String> {
    let names = site.files(&format!("{folder}/assets")).into_keys();
    names.map(|name| name.to_str().unwrap().to_owned()).collect()
}

#[test]
fn shards_and_changes_of_form_end_as_a_straight_bake() {
    let site = Site::new();
    for form in FORMS {
        assert_eq!(site.bake(&format!("straight {form}")), CELLS, "{form}");
        assert_eq!(site.bake(&format!("straight {form}")), 0, "{form}");
        (0..3).for_each(|it| _ = site.bake(&format!("shards {form} --shard {it}/3 --threads 1")));
        site.run("--merge shards").unwrap();
        site.bake(&format!("fresh {form}"));
        site.assert_same("straight", "fresh");
        site.assert_same("shards", "fresh");
        fs::remove_dir_all(site.path("fresh")).unwrap();
    }
}

#[test]
fn a_model_is_stored_once_and_replaced_when_it_changes() {
    let (site, line) = (with_model(), "out --models shared --asset pine=pine.obj");
    site.bake(line);
    let [first] = &models(&site, "out")[..] else { panic!("it is not one file") };
    let cell = &site.read("out/manifest.json")["cells"][19];
    assert_eq!(cell["shared"][0]["asset"], "pine");
    assert_eq!(cell["shared"][0]["path"], format!("assets/{first}"));

    fs::write(site.path("pine.obj"), "v 0 0 0\nv 1 0 0\nv 0 4 0\nf 1 2 3\n").unwrap();
    assert_eq!(site.bake(line), 16);
    assert!(matches!(&models(&site, "out")[..], [second] if second != first));
}

#[test]
fn a_cell_draws_its_shared_model_from_that_models_own_file() {
    let site = with_model();
    site.bake("shared --models shared --asset pine=pine.obj");
    site.bake("embedded --asset pine=pine.obj");
    let importer = pcg_engine::io::Importer::new().outside_files(true);
    let read = |file: &str| importer.model(site.path(file)).unwrap();
    let positions =
        |file| Vec::from_iter(read(file).parts().iter().map(|it| it.positions().to_vec()));
    assert_eq!(positions("shared/trees/1_1.glb"), positions("embedded/trees/1_1.glb"));
    let own = read(&format!("shared/assets/{}", models(&site, "shared")[0]));
    assert_eq!(own.parts()[0].position_arrays(), [[0., 0., 0.], [1., 0., 0.], [0., 3., 0.]]);
}

#[test]
fn a_damaged_model_or_manifest_is_mended_and_the_users_files_stay() {
    let (site, flags) = (with_model(), "--format usda --models shared --asset pine=pine.obj");
    site.bake("out --format usda --models shared");
    fs::write(site.path("out/manifest.json"), "").unwrap();
    fs::write(site.path("out/world.usda"), "").unwrap();
    for folder in ["out", "fresh"] {
        fs::create_dir_all(site.path(&format!("{folder}/assets"))).unwrap();
        fs::write(site.path(&format!("{folder}/assets/mine-0123456789abcdef.usda")), "mine")
            .unwrap();
        site.bake(&format!("{folder} {flags}"));
    }
    site.assert_same("out", "fresh");
    fs::write(site.path(&format!("out/assets/{}", models(&site, "out")[1])), "cut").unwrap();
    assert!(site.run("--merge out").unwrap_err().1.contains("missing or damaged"));
    assert!(site.bake(&format!("out {flags}")) > 0);
    site.assert_same("out", "fresh");
}

#[test]
fn somebody_elses_root_file_is_left_with_a_warning() {
    let site = Site::new();
    fs::create_dir(site.path("out")).unwrap();
    fs::write(site.path("out/world.usda"), "#usda 1.0\n(doc = \"mine\")").unwrap();
    let report =
        site.run(&format!("world.json --region {REGION} --out out --format usda")).unwrap();
    assert_eq!(
        (&report["warnings"][0]["code"], &report["root"]),
        (&json!("foreign-root"), &Value::Null)
    );
    site.bake("out");
    assert!(fs::read_to_string(site.path("out/world.usda")).unwrap().contains("mine"));

    fs::write(site.path("out/tileset.json"), "").unwrap();
    fs::create_dir(site.path("out/assets")).unwrap();
    site.bake("out");
    assert!(site.path("out/tileset.json").exists() && site.path("out/assets").exists());
}

#[test]
fn a_part_is_updated_only_with_the_options_of_the_rest() {
    let site = Site::new();
    site.bake("out --format 3dtiles");
    let (_, message) = site.run("world.json --out out --only 0,0,9,9").unwrap_err();
    assert!(message.contains(r#"has the options {"tileset":true"#), "{message}");
    site.run("world.json --out out --only 0,0,9,9 --format 3dtiles").unwrap();
}

#[test]
fn renaming_a_piece_of_a_model_makes_its_cells_out_of_date() {
    let site = Site::new();
    for name in ["leaves", "crown"] {
        let objects = format!("o a_LOD0\nf 1 2 3\no {name}_LOD0\nf 1 3 2\no a_LOD1\nf 1 2 3\n");
        fs::write(site.path("pine.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 3 0\n{objects}")).unwrap();
        assert!(site.bake("out --format usda --asset pine=pine.obj") >= 16, "{name}");
    }
}

#[test]
fn only_the_released_forms_have_files_for_cells_with_nothing_in_them() {
    let site = Site::new();
    site.edit("groves.json", |graph| graph["nodes"][0]["params"]["density"] = json!(0));
    for form in FORMS.into_iter().chain(["--format csv"]) {
        site.bake(&format!("out {form}"));
        assert!(site.files("out").len() <= 2, "{form}");
        assert_eq!(site.read("out/manifest.json")["cells"][19]["files"], json!([]), "{form}");
    }
    site.bake("out");
    assert_eq!(site.files("out/trees").len(), 16);
}

#[test]
fn a_table_has_the_engines_name_for_an_asset() {
    let site = Site::new();
    site.bake("out --format csv --asset-name pine=/Game/Pine");
    let table = fs::read_to_string(site.path("out/trees/1_1.trees.instances.csv")).unwrap();
    assert!(
        table.lines().count() > 1
            && table.lines().skip(1).all(|row| row.starts_with("/Game/Pine,"))
    );
}

#[test]
fn options_that_would_do_nothing_or_harm_are_refused_before_anything_is_written() {
    let site = with_model();
    for (flags, cause) in [
        ("--format 3dtiles --axes unreal", "own axes"),
        ("--format tscn --unit cm", "--unit does not apply"),
        ("--format usda --axes y,x,z", "Y or Z up"),
        ("--format csv --asset pine=pine.obj", "unless with --models shared"),
        ("--models names --asset pine=pine.obj", "a name alone"),
        ("--format json --meshopt", "--meshopt does not apply"),
        ("--raster tres.height", "\"trees\""),
        ("--raster trees.height.r8", "r16"),
        ("--raster height --shard 0/2", "height=0,1000"),
        ("--raster height.exr=0,9", "takes no range"),
    ] {
        let (_, message) =
            site.run(&format!("world.json --region {REGION} --out out {flags}")).unwrap_err();
        assert!(message.contains(cause) && !site.path("out").exists(), "{flags}: {message}");
    }
}

#[test]
fn an_attribute_or_a_raster_that_no_cell_has_is_pointed_out() {
    let (site, line) = (Site::new(), format!("world.json --region {REGION} --out out"));
    let report = site
        .run(&format!(
            "{line} --attribute density --attribute wet --raster height --asset-name pien=a"
        ))
        .unwrap();
    let messages = report["warnings"].as_array().unwrap().iter().map(|it| it["cause"].clone());
    assert_eq!(
        Value::from_iter(messages),
        json!([
            "no geometry has an attribute \"wet\" to write",
            "no instance uses asset \"pien\", which was given a name",
            "no cell has a grid for raster \"height\""
        ])
    );
}

#[test]
fn a_region_in_map_coordinates_is_refused_with_the_one_that_is_meant() {
    let line =
        "world.json --region 499990,5400000,500020,5400040 --map-origin 500000,5400000 --out out";
    assert!(Site::new().run(line).unwrap_err().1.trim_end().ends_with("-10,-40,20,0"));
}
