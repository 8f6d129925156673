//! Uvs, colours and materials mean the same in every format.

use pcg_engine::Domain;
use pcg_engine::glam::{Vec2, Vec4, vec2, vec3};
use pcg_engine::io::{Exporter, Format, Model};
use serde_json::json;

use super::gltf::Gltf;
use super::*;

fn text_of(exporter: &Exporter, cooked: &Cooked, format: Format) -> String {
    String::from_utf8(bytes_of(exporter, cooked, format)).unwrap()
}

fn obj_model(faces: &str, library: &str) -> Model {
    let obj = format!("mtllib my parts.mtl\n{TRIANGLE}{faces}");
    let files = [("a.obj", obj.as_bytes()), ("my parts.mtl", library.as_bytes()), ("a b.png", PNG)];
    Model::load(folder_with(&files).path().join("a.obj")).unwrap()
}

#[test]
fn each_format_gets_uvs_and_colours_in_its_own_convention() {
    let obj = "v 0 0 0 0.5 0 1\nv 1 0 0 0.5 0 1\nv 0 1 0 0.5 0 1\nvt 0.5 0.25\nf 1/1 2/1 3/1\n";
    let mut gltf = Gltf::new();
    gltf.attribute("TEXCOORD_0", &[[0.5, 0.75]; 3]);
    gltf.attribute("COLOR_0", &[[0.214_041_14, 0.0, 1.0]; 3]);
    let (obj, gltf) = (folder_with(&[("a.obj", obj.as_bytes())]), gltf.saved());
    let stored = [0.5_f32, 0.75].map(f32::to_le_bytes).concat().repeat(3);
    for path in [obj.path().join("a.obj"), gltf.path().join("a.gltf")] {
        let (mesh, plain) = (Geometry::load(&path).unwrap(), Exporter::new());
        let as_asset = Exporter::new().asset("asset", Model::load(&path).unwrap());
        let text = text_of(&plain, &cooked(&mesh), Format::Obj);
        assert!(
            text.contains("v 1.0 0.0 0.0 0.5 0.0 1.0\n") && text.contains("vt 0.5 0.25\n"),
            "{text}"
        );
        for (exporter, cooked) in [(plain, cooked(&mesh)), (as_asset, one_instance())] {
            let usd = text_of(&exporter, &cooked, Format::Usda);
            assert!(
                usd.contains("st = [(0.5, 0.25),") && usd.contains("= [(0.21404114, 0.0, 1.0),")
            );
            let glb = bytes_of(&exporter, &cooked, Format::Glb);
            assert!(glb.windows(stored.len()).any(|bytes| bytes == stored));
            let again = load("b.glb", glb).unwrap();
            assert_eq!(values::<Vec2>(&again, "uv")[0], vec2(0.5, 0.25));
            assert_eq!(values::<Vec4>(&again, "color")[0], Vec4::new(0.214_041_14, 0.0, 1.0, 1.0));
        }
    }
}

#[test]
fn colours_come_back_from_obj_to_the_bit_from_any_domain() {
    let colors = [vec3(0.2, 1e-5, 3.5), vec3(0.7, 0.003_130_7, -0.1)];
    let quad = Geometry::builder([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE])
        .polygons([[0, 1, 2], [2, 1, 3]])
        .attribute(Domain::Primitive, "color", colors);
    let text = text_of(&Exporter::new(), &cooked(&quad.build().unwrap()), Format::Obj);
    let again = load("a.obj", text).unwrap();
    let found = values::<Vec4>(&again, "color");
    let corners: Vec<_> =
        again.vertex_points().iter().map(|&it| found[it as usize].truncate()).collect();
    assert_eq!(corners, colors.map(|color| [color; 3]).concat());
    assert_eq!((found.len(), faces(&again)[1]), (6, vec3(-1.0, -1.0, 1.0)));
}

#[test]
fn obj_colours_may_be_bytes() {
    let first = |text| values::<Vec4>(&load("a.obj", text).unwrap(), "color")[0];
    assert_eq!(first("v 0 0 0 255 51 0 51\n"), first("v 0 0 0 1 0.2 0 0.2\n"));
    assert_eq!(first("v 0 0 0 1 1 0\n"), Vec4::new(1.0, 1.0, 0.0, 1.0));
}

#[test]
fn an_obj_model_has_a_part_for_each_material_of_its_library() {
    let faces =
        "usemtl Leaf #2\nf 1/1 2/1 3/1\nusemtl glass\nf 1 2 3\nusemtl Leaf #2\nf 3/1 2/1 1/1\n";
    let library = "newmtl glass\r\nKd 0.25 0.5 1 # blue\r\nd 0.5\r\nnewmtl Leaf #2\r\nKd 0 0 0\r\n\
                   map_Kd -clamp on -s 2 4 1 -o 0 0.5 a b.png\r\nmap_d a b.png\r\n";
    let model = obj_model(faces, library);
    assert_eq!(model.warnings(), []);
    let parts: Vec<_> =
        model.parts().iter().map(|it| (it.indices().len(), it.base_color())).collect();
    assert_eq!(parts, [(3, Vec4::ONE), (6, Vec4::ONE), (3, Vec4::new(0.25, 0.5, 1.0, 0.5))]);
    assert_eq!(model.parts()[1].uvs()[0], vec2(1.0, 1.5));

    let glb = bytes_of(&Exporter::new().asset("asset", model), &one_instance(), Format::Glb);
    let json = glb_json(&glb);
    assert_eq!([0, 1].map(|it| &json["materials"][it]["alphaMode"]), ["BLEND"; 2]);
    assert_eq!(json["samplers"][0]["wrapT"], 33071);
    assert!(glb.windows(PNG.len()).any(|bytes| bytes == PNG));
    assert_eq!(values::<Vec2>(&load("b.glb", glb).unwrap(), "uv")[3], vec2(1.0, 1.5));
}

#[test]
fn a_material_that_cannot_be_had_is_warned_of() {
    for (library, cause) in [
        ("newmtl other", "no library describes"),
        ("newmtl m\nKd 0,5 0,5 0,5", r#"not "0,5""#),
        ("newmtl m\nmap_Kd gone.png", "gone.png"),
        ("newmtl m\nmap_Kd a.obj", "PNG or JPEG"),
        ("newmtl m\nmap_Bump -bm 1 a b.png", "map_Bump"),
    ] {
        let model = obj_model("usemtl m\nf 1/1 2/1 3/1\n", library);
        let [warning] = model.warnings() else { panic!("{:?}", model.warnings()) };
        assert!(
            warning.code() == "material-unread" && warning.to_string().contains(cause),
            "{warning}"
        );
    }
}

#[test]
fn a_saved_usd_file_has_its_textures_beside_it() {
    let model = obj_model("usemtl m\nf 1/1 2/1 3/1\n", "newmtl m\nmap_Kd a b.png");
    let (exporter, folder) = (Exporter::new().asset("asset", model), folder_with(&[]));
    exporter.save(&one_instance(), folder.path().join("a.usda")).unwrap();
    let text = fs::read_to_string(folder.path().join("a.usda")).unwrap();
    assert_eq!(fs::read(folder.path().join(text.split('@').nth(1).unwrap())).unwrap(), PNG);
    assert_eq!(exporter.warnings(&one_instance(), Format::Usda), []);
    assert!(!text_of(&exporter, &one_instance(), Format::Usda).contains('@'));
}

#[test]
fn only_double_sided_materials_are_so_in_usd() {
    for is_double_sided in [false, true] {
        let mut gltf = Gltf::new();
        gltf.json["materials"] = json!([{ "doubleSided": is_double_sided }]);
        gltf.primitive()["material"] = 0.into();
        let text =
            text_of(&Exporter::new().asset("asset", gltf.model()), &one_instance(), Format::Usda);
        assert_eq!(text.contains("doubleSided = 1"), is_double_sided);
    }
}

#[test]
fn what_a_format_cannot_show_is_warned_of() {
    let point =
        Geometry::builder([Vec3::ZERO]).attribute(Domain::Point, "color", [Vec4::splat(0.5)]);
    let point = point.build().unwrap();
    let mut graph = spawner(point.clone());
    graph.set("spawn.colorAttr", "color").unwrap();
    let (tinted, faint) = (instances_of(&graph), cooked(&point));
    let exporter = Exporter::new().asset("asset", Model::load(leaves()).unwrap());
    for (cooked, format, cause) in
        [(&tinted, Format::Usda, "instances'"), (&faint, Format::Obj, "opacity")]
    {
        let [loss] = &exporter.warnings(cooked, format)[..] else { panic!("{format}") };
        assert!(loss.code() == "appearance-lost" && loss.message().contains(cause), "{loss}");
        assert_eq!(exporter.warnings(cooked, Format::Glb), []);
    }
    // A renderer multiplies, so the placeholder must not bring a colour of its own.
    let json = glb_json(&bytes_of(&Exporter::new(), &tinted, Format::Glb));
    assert_eq!(
        json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"],
        json!([1.0, 1.0, 1.0, 1.0])
    );
}
