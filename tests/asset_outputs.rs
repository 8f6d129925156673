//! Outputs that are assets' meshes: in documents, cooks, pictures, exports and worlds.

use std::fs;

use pcg_engine::glam::Vec3;
use pcg_engine::{CookOptions, Cooked, Engine, Geometry, Graph, Item, Warning};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::pcg;
use crate::documents::{body, chain};

/// Three instances of `slab` far from the origin, and that asset's mesh: a plane of two triangles.
fn document() -> Value {
    let mut document = chain(json!([
        ["row", "pointLine", { "count": 3, "start": [100, 0, 0], "end": [120, 0, 0] }],
        ["spawn", "spawnInstances", { "assetId": "slab" }],
    ]));
    let mesh = json!({ "id": "mesh", "type": "meshPrimitive", "params": { "size": [6, 0, 4] } });
    document["nodes"].as_array_mut().unwrap().push(mesh);
    let output = json!({ "id": "mesh", "pin": "out", "name": "slab", "role": "asset" });
    document["outputs"].as_array_mut().unwrap().push(output);
    document
}

fn load(document: &Value) -> Graph {
    Graph::from_json(&document.to_string()).unwrap()
}

fn scene(cooked: &Cooked) -> Vec<&str> {
    cooked.scene().unwrap().map(|(name, _)| name).collect()
}

fn mesh(cooked: &Cooked) -> Option<&Geometry> {
    cooked.instances("out").unwrap().next().unwrap().mesh()
}

/// A folder with `g.json`, and the world `w.json` in which each cell scatters its own instances.
fn folder(document: &Value) -> TempDir {
    let (folder, mut level) = (tempfile::tempdir().unwrap(), document.clone());
    level["nodes"][0] =
        json!({ "id": "row", "type": "pointScatterInWorld", "params": { "density": 0.05 } });
    let world = json!({ "formatVersion": 1, "seed": 1, "levels": [{
        "name": "l", "graph": "l.json", "cellSize": 20, "generationRadius": 30, "halo": 0,
        "bind": { "row.boundsMin": { "from": "min" }, "row.boundsMax": { "from": "max" } },
    }] });
    for (name, json) in [("g.json", document), ("l.json", &level), ("w.json", &world)] {
        fs::write(folder.path().join(name), json.to_string()).unwrap();
    }
    folder
}

/// What a command prints, or its message if it fails.
fn run(folder: &TempDir, line: &str) -> Result<String, String> {
    let output = pcg(folder.path(), &line.split(' ').collect::<Vec<_>>());
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(out) } else { Err(err) }
}

#[test]
fn a_role_is_saved_after_the_name_and_changes_no_digest() {
    let mut graph = load(&document());
    let saved: Value = serde_json::from_str(&graph.to_json().unwrap()).unwrap();
    assert_eq!(saved["outputs"].to_string(), document()["outputs"].to_string());
    assert_eq!(Vec::from_iter(graph.asset_outputs()), ["slab"]);

    let digest = Engine::new().cook(&graph).unwrap().digest();
    graph.set_asset_output("slab", false).unwrap();
    assert!(!graph.to_json().unwrap().contains("role"));
    assert_eq!(Engine::new().cook(&graph).unwrap().digest(), digest);
    assert_eq!(graph.set_asset_output("slob", true).unwrap_err().suggestion(), Some("slab"));
}

#[test]
fn a_role_is_refused_unless_it_is_asset_on_geometry_of_the_outermost_graph() {
    let with_role = |output: usize, role: Value| {
        let mut document = document();
        document["outputs"][output]["role"] = role;
        document
    };
    let mut payload = body("in", json!([["move", "transformPoints", {}]]), "out");
    payload["graph"]["outputs"] =
        json!([{ "id": "move", "pin": "out", "name": "a", "role": "asset" }]);
    for (document, cause) in [
        (with_role(1, json!("model")), r#"outputs[1]: role: unknown role "model"; valid: "asset""#),
        (with_role(1, Value::Null), "expected a string"),
        (with_role(0, json!("asset")), "its pin gives instances, not geometry"),
        (chain(json!([["inner", "subgraph", {}, payload]])), "a body's output has no role"),
    ] {
        let error = Graph::from_json(&document.to_string()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_batch_has_the_mesh_of_its_id_if_that_was_cooked() {
    let mut session = Engine::new().session(load(&document()));
    let first = session.cook().unwrap();
    assert!(mesh(&first).unwrap().ptr_eq(first.geometry("slab").unwrap()));
    assert_eq!((scene(&first), first.warnings()), (vec!["out"], &[][..]));

    session.graph_mut().set("row.count", 5).unwrap();
    assert!(mesh(&session.cook().unwrap()).unwrap().ptr_eq(mesh(&first).unwrap()));
    session.graph_mut().set("mesh.size", [1, 1, 1]).unwrap();
    assert!(!mesh(&session.cook().unwrap()).unwrap().ptr_eq(mesh(&first).unwrap()));

    let mut only = |name| session.cook_with(&CookOptions::new().outputs([name])).unwrap();
    assert!(mesh(&only("out")).is_none());
    assert_eq!(scene(&only("slab")), ["slab"]);
}

#[test]
fn instances_that_are_bound_to_another_graph_take_its_meshes_alone() {
    let spawned = Engine::new().cook(&load(&document())).unwrap();
    let mut graph = load(&chain(json!([["in", "dataInput", {}]])));
    graph.set("in.items", spawned.output("out").unwrap().to_vec()).unwrap();
    assert!(mesh(&Engine::new().cook(&graph).unwrap()).is_none());

    graph.add_node("mesh", "meshPrimitive").unwrap();
    graph.add_output("slab", ("mesh", "out")).unwrap();
    graph.set_asset_output("slab", true).unwrap();
    let cooked = Engine::new().cook(&graph).unwrap();
    assert!(mesh(&cooked).unwrap().ptr_eq(cooked.geometry("slab").unwrap()));
    assert_eq!(graph.warnings(), []);
}

#[test]
fn an_asset_output_that_is_no_mesh_cooks_but_cannot_be_drawn() {
    let mut document = document();
    document["nodes"][2] = json!({ "id": "mesh", "type": "dataInput" });
    let points = |last| Geometry::builder([Vec3::ZERO, Vec3::X, Vec3::Y, last]);
    let polygon =
        |corners: [u32; 3]| Item::from(points(Vec3::NAN).polygons([corners]).build().unwrap());
    let refusal = |items: Vec<Item>| {
        let mut graph = load(&document);
        graph.set("mesh.items", items).unwrap();
        Engine::new().cook(&graph).unwrap().scene().err().map(|error| error.to_string())
    };
    assert_eq!(refusal(vec![polygon([0, 1, 2])]), None);
    for (items, cause) in [
        (vec![], "no item"),
        (vec![polygon([0, 1, 2]); 2], "2 items"),
        (vec![pcg_engine::Value::Bool(true).into()], "not a geometry"),
        (vec![points(Vec3::Z).polylines([[0, 1, 2]]).build().unwrap().into()], "no polygon"),
        (vec![polygon([0, 1, 3])], "point 3 is not finite"),
    ] {
        let error = refusal(items).unwrap();
        assert!(error.starts_with("asset output \"slab\": ") && error.contains(cause), "{error}");
    }

    let folder = folder(&document);
    for line in ["cook g.json", "render g.json", "render g.json --out a.png"] {
        assert!(run(&folder, line).unwrap_err().contains("no item"), "{line}");
    }
    run(&folder, "inspect g.json").unwrap();
}

#[test]
fn an_id_that_no_spawner_can_emit_is_warned_of_only_if_all_are_known() {
    let mut document = document();
    document["nodes"][1]["params"]["assetId"] = "tile".into();
    let (mut graph, folder) = (load(&document), folder(&document));
    let warnings = graph.warnings();
    assert_eq!(Vec::from_iter(warnings.iter().map(Warning::code)), ["unused-asset"]);
    assert_eq!(Engine::new().cook(&graph).unwrap().warnings(), warnings);
    for file in ["g.json", "w.json"] {
        let denied = run(&folder, &format!("validate {file} --deny-warnings")).unwrap_err();
        assert!(denied.contains("output \"slab\" is an asset"), "{denied}");
        let report = run(&folder, &format!("validate {file} --json")).unwrap();
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["warnings"][0]["code"], "unused-asset");
    }
    graph.set("spawn.assetAttr", "kind").unwrap();
    assert_eq!(graph.warnings(), []);
}

#[test]
fn an_svg_outlines_each_instance_unless_that_is_too_many_primitives() {
    let folder = folder(&document());
    let marks = |flags: &str| {
        let svg = run(&folder, &format!("render g.json{flags}")).unwrap();
        ["<path", "Z", "<circle"].map(|mark| svg.matches(mark).count())
    };
    assert_eq!(marks(""), [3, 6, 0]);
    assert_eq!(marks(" --max-primitives 5"), [0, 0, 3]);
    assert_eq!(marks(" --output slab"), [2, 2, 4]);
    let report = run(&folder, "render g.json --out a.svg --json").unwrap();
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["bounds"], json!({ "min": [97, -2], "max": [123, 2] }));
}

#[test]
fn a_png_of_instances_is_that_of_the_mesh_copied_to_them_mirrored_or_not() {
    use pcg_engine::preview::{Canvas, View};
    let picture = |graph: &Graph| {
        let cooked = Engine::new().cook(graph).unwrap();
        let items: Vec<_> = cooked.scene().unwrap().flat_map(|(_, it)| it.to_vec()).collect();
        let canvas = Canvas::framing(&Engine::new(), &View::new(64, 40), &items).unwrap();
        canvas.draw(&items).and_then(|()| canvas.to_rgba()).unwrap()
    };
    for side in [1, -1] {
        let mut graph = load(&document());
        graph.add_node("turn", "transformPoints").unwrap();
        graph.set("turn.rotateEuler", [20, 30, 0]).unwrap();
        graph.set("turn.scale", [1, 1, 2 * side]).unwrap();
        graph.disconnect(("row", "out"), ("spawn", "in")).unwrap();
        graph.connect(("row", "out"), ("turn", "in")).unwrap();
        graph.connect(("turn", "out"), ("spawn", "in")).unwrap();
        let instanced = picture(&graph);

        graph.add_node("copy", "copyToPoints").unwrap();
        graph.set("copy.topology", "keep").unwrap();
        graph.connect(("mesh", "out"), ("copy", "source")).unwrap();
        graph.connect(("turn", "out"), ("copy", "target")).unwrap();
        graph.remove_output("out").unwrap();
        graph.add_output("out", ("copy", "out")).unwrap();
        let differing = instanced.iter().zip(picture(&graph)).filter(|(a, b)| a.abs_diff(*b) > 8);
        assert!(differing.count() < instanced.len() / 100);
    }
}

#[test]
fn a_levels_asset_output_makes_no_seam() {
    let folder = folder(&document());
    run(&folder, "validate w.json --deny-warnings").unwrap();
    run(&folder, "verify w.json --backend cpu --deny-warnings").unwrap();
}

/// The names of a GLB file's outputs, and the high corner of each of its meshes.
#[cfg(feature = "io")]
fn glb_contents(folder: &TempDir, file: &str) -> Value {
    let glb = fs::read(folder.path().join(file)).unwrap();
    let json: Value =
        serde_json::Deserializer::from_slice(&glb[20..]).into_iter().next().unwrap().unwrap();
    let at = |list: &str, place: &Value| &json[list][place.as_u64().unwrap() as usize];
    let corner = |mesh: &Value| {
        let corner = &at("accessors", &mesh["primitives"][0]["attributes"]["POSITION"])["max"];
        Vec::from_iter(corner.as_array().unwrap().iter().map(Value::as_f64))
    };
    let roots = json["scenes"][0]["nodes"].as_array().unwrap().iter();
    let names = Vec::from_iter(roots.map(|root| &at("nodes", root)["name"]));
    json!([names, Vec::from_iter(json["meshes"].as_array().unwrap().iter().map(corner))])
}

#[cfg(feature = "io")]
#[test]
fn an_export_draws_instances_with_the_mesh_unless_a_model_file_is_given() {
    let folder = folder(&document());
    fs::write(folder.path().join("own.obj"), "v 0 0 0\nv 7 0 0\nv 0 8 0\nf 1 2 3\n").unwrap();
    for (flags, expected) in [
        ("", json!([["out"], [[3.0, 0.0, 2.0]]])),
        (" --asset slab=own.obj", json!([["out"], [[7.0, 8.0, 0.0]]])),
        (" --output slab", json!([["slab"], [[3.0, 0.0, 2.0]]])),
    ] {
        run(&folder, &format!("export g.json --out a.glb{flags}")).unwrap();
        assert_eq!(glb_contents(&folder, "a.glb"), expected, "{flags}");
    }
    let text = |file: &str| {
        run(&folder, &format!("export g.json --out {file}")).unwrap();
        fs::read_to_string(folder.path().join(file)).unwrap()
    };
    let usd = text("a.usda");
    assert_eq!(
        (usd.matches("def Mesh").count(), usd.contains("(-3.0, 0.0, -2.0)")),
        (1, true),
        "{usd}"
    );
    assert!(text("a.json").contains(r#""slab":["#));
}

#[cfg(feature = "io")]
#[test]
fn a_baked_cell_holds_its_levels_mesh_as_a_model_and_is_redone_when_the_role_changes() {
    let folder = folder(&document());
    let line =
        "bake w.json --region 100,100,120,120 --out baked --picture a.png --picture-width 32";
    assert!(run(&folder, line).unwrap().contains("1 cooked"));
    let manifest = fs::read(folder.path().join("baked/manifest.json")).unwrap();
    let cell = &serde_json::from_slice::<Value>(&manifest).unwrap()["cells"][0];
    assert!(cell["points"] == 0 && cell["extent"]["min"][0].as_f64() >= Some(100.0), "{cell}");
    let file = format!("baked/{}", cell["files"][0]["path"].as_str().unwrap());
    assert_eq!(glb_contents(&folder, &file), json!([["out"], [[3.0, 0.0, 2.0]]]));
    assert!(run(&folder, line).unwrap().contains("0 cooked"));

    let level = folder.path().join("l.json");
    let text = fs::read_to_string(&level).unwrap();
    fs::write(&level, text.replace(r#","role":"asset""#, "")).unwrap();
    assert!(run(&folder, line).unwrap().contains("1 cooked"));
    assert_eq!(glb_contents(&folder, &file)[0], json!(["out", "slab"]));

    fs::write(&level, text.replace("meshPrimitive", "dataInput").replace(r#""size":[6,0,4]"#, ""))
        .unwrap();
    let refusal = run(&folder, line).unwrap_err();
    assert!(refusal.contains(r#"level "l": cell [5, 5]: asset output "slab""#), "{refusal}");
}
