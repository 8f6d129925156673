//! What a glTF scene says of its meshes: skins, morph targets, texture transforms and extensions.

use pcg_engine::glam::{Mat4, Vec2, Vec4, vec2, vec3};
use pcg_engine::io::{Exporter, Format, Importer, Model};
use pcg_engine::{ErrorKind, Limits};
use serde_json::{Value, json};

use super::*;

/// A document of one node with one triangle, which accessor 0 holds.
pub(super) struct Gltf {
    pub json: Value,
    bytes: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self::of(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
    }

    fn of(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "accessors": [], "bufferViews": [],
            "meshes": [{ "primitives": [{}] }],
        });
        let mut gltf = Self { json, bytes: Vec::new() };
        gltf.attribute("POSITION", positions);
        gltf
    }

    fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let view =
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start });
        self.push("bufferViews", view)
    }

    fn push(&mut self, array: &str, entry: Value) -> usize {
        let array = self.json[array].as_array_mut().unwrap();
        array.push(entry);
        array.len() - 1
    }

    fn floats<const N: usize>(&mut self, tuples: &[[f32; N]]) -> usize {
        let view = self.view(tuples.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        let shape = if N == 16 { "MAT4".to_owned() } else { format!("VEC{N}") };
        let accessor = json!({ "bufferView": view, "componentType": 5126, "count": tuples.len(), "type": shape });
        self.push("accessors", accessor)
    }

    fn bytes(&mut self, shape: &str, bytes: &[u8]) -> usize {
        let view = self.view(bytes.iter().copied());
        let count = bytes.len() / if shape == "VEC4" { 4 } else { 1 };
        let accessor =
            json!({ "bufferView": view, "componentType": 5121, "count": count, "type": shape });
        self.push("accessors", accessor)
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, tuples: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(tuples).into();
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// A folder with `a.gltf` and `a.bin`.
    pub fn saved(&self) -> TempDir {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{ "uri": "a.bin", "byteLength": self.bytes.len() }]);
        }
        folder_with(&[("a.gltf", json.to_string().as_bytes()), ("a.bin", &self.bytes)])
    }

    fn load(&self) -> Result<Geometry> {
        Geometry::load(self.saved().path().join("a.gltf"))
    }

    pub fn model(&self) -> Model {
        Model::load(self.saved().path().join("a.gltf")).unwrap()
    }
}

#[track_caller]
fn assert_near(found: Vec<Vec3>, expected: [Vec3; 3]) {
    assert_eq!(found.len(), 3);
    assert!(found.iter().zip(expected).all(|(it, other)| it.abs_diff_eq(other, 1e-6)), "{found:?}");
}

#[test]
fn a_skin_is_placed_by_its_joints_and_not_by_its_node() {
    let mut gltf = Gltf::new();
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    // The second joint turns a quarter about x, and the middle vertex follows both.
    let half = 0.5_f64.sqrt();
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        { "scale": [3, 3, 3], "children": [2] },
        { "translation": [0, 0, 2], "rotation": [half, 0, 0, half] },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [0] }]);
    let binds = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)].map(|it| it.to_cols_array());
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.floats(&binds) }]);
    for (set, weights) in [(0, [1.0, 0.25, 0.0]), (1, [0.0, 0.25, 1.0])] {
        let joints = gltf.bytes("VEC4", [[set, 9, 9, 9]; 3].as_flattened());
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        gltf.attribute(&format!("WEIGHTS_{set}"), &weights.map(|it| [it, 0.0, 0.0, 0.0]));
    }
    let mesh = gltf.load().unwrap();
    assert_near(positions(&mesh), [Vec3::ZERO, vec3(3.0, 0.0, 1.5), vec3(0.0, 0.0, 6.0)]);
    assert_near(values(&mesh, "normal"), [Vec3::Z, vec3(0.0, -1.0, 1.0).normalize(), -Vec3::Y]);

    gltf.json["skins"] = json!([{ "joints": [1, 1] }]);
    gltf.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    assert_eq!(faces(&gltf.load().unwrap()), [Vec3::Z]);
    gltf.json["skins"] = json!([{ "joints": [1] }]);
    assert_refused(gltf.load(), "joint 1 of 1");
}

#[test]
fn morph_targets_count_by_the_nodes_weights_or_else_the_meshs() {
    let mut gltf = Gltf::new();
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    let (lift, tilt) = (gltf.floats(&[[0.0, 4.0, 0.0]; 3]), gltf.floats(&[[2.0, 0.0, -2.0]; 3]));
    let places = gltf.view([1].into_iter());
    let offsets = gltf.view([8.0_f32, 0.0, 0.0].into_iter().flat_map(f32::to_le_bytes));
    let sparse = json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": {
        "count": 1, "indices": { "bufferView": places, "componentType": 5121 },
        "values": { "bufferView": offsets },
    }});
    let pull = gltf.push("accessors", sparse);
    gltf.primitive()["targets"] =
        json!([{ "POSITION": lift, "NORMAL": tilt }, { "POSITION": pull }]);
    assert_eq!(positions(&gltf.load().unwrap())[1], Vec3::X);

    gltf.json["meshes"][0]["weights"] = json!([0.5, 0.25]);
    gltf.json["nodes"] =
        json!([{ "mesh": 0, "scale": [2, 2, 2] }, { "mesh": 0, "weights": [0, 1] }]);
    let mesh = gltf.load().unwrap();
    assert_eq!([1, 4].map(|it| positions(&mesh)[it]), [vec3(6.0, 4.0, 0.0), Vec3::X * 9.0]);
    assert_eq!([1, 4].map(|it| values::<Vec3>(&mesh, "normal")[it]), [Vec3::X, Vec3::Z]);
}

#[test]
fn uvs_are_where_the_material_reads_its_texture() {
    let mut gltf = Gltf::new();
    gltf.attribute("TEXCOORD_0", &[[0.5, 0.125]; 3]);
    gltf.attribute("TEXCOORD_1", &[[0.25, 0.5]; 3]);
    let mut uv = |texture: Value| {
        gltf.json["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": texture } }]);
        gltf.primitive()["material"] = 0.into();
        let uv = values::<Vec2>(&gltf.load().unwrap(), "uv")[0];
        assert_eq!(gltf.model().parts()[0].uvs()[0], uv);
        uv
    };
    assert_eq!(uv(json!({ "index": 0 })), vec2(0.5, 0.875));
    assert_eq!(uv(json!({ "index": 0, "texCoord": 1 })), vec2(0.25, 0.5));
    // Scaled to (0.5, 2), turned to (2, -0.5), and moved to (3, 0.25).
    let moved = json!({
        "texCoord": 1, "scale": [2, 4], "rotation": std::f64::consts::FRAC_PI_2, "offset": [1, 0.75],
    });
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": moved } });
    assert_eq!(uv(texture), vec2(3.0, 0.75));
}

#[test]
fn a_required_extension_is_applied_or_refused_by_name() {
    let mut gltf = Gltf::new();
    let shown = |is_visible| json!({ "KHR_node_visibility": { "visible": is_visible } });
    gltf.json["nodes"] = json!([
        { "mesh": 0, "extensions": shown(false), "children": [1] },
        { "mesh": 0, "extensions": shown(true) },
        { "mesh": 0, "translation": [7, 0, 0] },
    ]);
    gltf.json["extensionsRequired"] = json!(["KHR_node_visibility", "KHR_lights_punctual"]);
    let x = Vec3::X * 7.0;
    assert_near(positions(&gltf.load().unwrap()), [x, x + Vec3::X, x + Vec3::Y]);
    gltf.json["extensionsUsed"] = json!(["ACME_gloss"]);
    assert!(gltf.load().is_ok());
    gltf.json["extensionsRequired"] =
        json!(["KHR_materials_ior", "KHR_materials_fur", "ACME_bend"]);
    assert_refused(gltf.load(), r#"extension "KHR_materials_fur" or "ACME_bend";"#);
}

#[test]
fn a_written_file_requires_instancing_and_what_its_models_require() {
    let mut gltf = Gltf::new();
    gltf.json["materials"] = json!([{ "extensions": { "KHR_materials_unlit": {} } }]);
    for key in ["extensionsUsed", "extensionsRequired"] {
        gltf.json[key] = json!(["KHR_mesh_quantization", "KHR_materials_unlit"]);
    }
    let (exporter, cooked) = (Exporter::new().asset("asset", gltf.model()), one_instance());
    let required = |exporter: Exporter| {
        glb_json(&bytes_of(&exporter, &cooked, Format::Glb))["extensionsRequired"].clone()
    };
    assert_eq!(
        required(exporter.clone()),
        json!(["EXT_mesh_gpu_instancing", "KHR_materials_unlit"])
    );
    assert_eq!(required(exporter.plain_nodes(true)), json!(["KHR_materials_unlit"]));
}

#[test]
fn segments_join_with_or_without_indices_and_a_strip_stays_whole() {
    let along = |xs: &[f32]| Gltf::of(&xs.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
    let lines = |gltf: &mut Gltf, mode: u8| {
        gltf.primitive()["mode"] = mode.into();
        let mesh = gltf.load().unwrap();
        let xs = |line: &[u32]| line.iter().map(|&it| positions(&mesh)[it as usize].x).collect();
        (mesh.points().len(), mesh.primitives().map(xs).collect::<Vec<Vec<_>>>())
    };
    let whole = (4, vec![vec![0.0, 1.0, 2.0, 3.0]]);
    assert_eq!(lines(&mut along(&[2.0, 3.0, 0.0, 1.0, 2.0, 1.0]), 1), whole);
    let mut indexed = along(&[0.0, 1.0, 2.0, 3.0]);
    indexed.primitive()["indices"] = indexed.bytes("SCALAR", &[2, 3, 1, 0, 1, 2]).into();
    assert_eq!(lines(&mut indexed, 1), whole);
    assert_eq!(lines(&mut indexed, 3).1, [[2.0, 3.0, 1.0, 0.0, 1.0, 2.0]]);
}

#[test]
fn an_instances_colour_multiplies_its_meshs() {
    let mut gltf = Gltf::new();
    gltf.attribute("COLOR_0", &[[0.5, 1.0, 1.0]; 3]);
    let colors = gltf.floats(&[[1.0, 0.0, 0.0], [0.5, 0.5, 0.25]]);
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "_COLOR_0": colors } } });
    let colors = values::<Vec4>(&gltf.load().unwrap(), "color");
    assert_eq!(
        [colors[0], colors[5]],
        [[0.5, 0.0, 0.0, 1.0], [0.25, 0.5, 0.25, 1.0]].map(Vec4::from)
    );
}

#[test]
fn a_small_file_that_stands_for_a_large_scene_is_refused() {
    let zeros = |count: u64| json!({ "componentType": 5126, "count": count, "type": "VEC3" });
    let [mut dense, mut instanced, mut shared, mut morphed] = [(); 4].map(|()| Gltf::new());
    dense.json["accessors"][0] = zeros(1 << 26);
    let attributes = json!({ "TRANSLATION": instanced.push("accessors", zeros(400)) });
    instanced.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
    shared.json["nodes"] = vec![json!({ "mesh": 0 }); 40].into();
    shared.json["meshes"][0]["primitives"] = vec![json!({ "attributes": {} }); 40].into();
    morphed.json["accessors"][0] = zeros(900);
    morphed.json["meshes"][0]["weights"] = vec![1; 200].into();
    let limits = Limits::default().with_elements(1000).with_work(100_000);
    for gltf in [&dense, &instanced, &shared, &morphed] {
        let error = Importer::new().limits(limits).geometry(gltf.saved().path().join("a.gltf"));
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit, "{}", gltf.json);
    }
    let small = Importer::new().limits(Limits::default().with_bytes(1 << 30));
    assert_refused(small.model(dense.saved().path().join("a.gltf")), "bytes");
}
