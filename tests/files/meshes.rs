//! Meshes and lines from glTF and OBJ.

use pcg_engine::glam::{Vec2, Vec4};
use pcg_engine::io::{Exporter, Format, Importer, Model};
use pcg_engine::{Domain, ErrorKind, Limits};

use super::*;

fn written(geometry: &Geometry, format: Format) -> Vec<u8> {
    bytes_of(&Exporter::new(), &cooked(geometry), format)
}

#[test]
fn gltf_node_transforms_are_applied_and_mirrored_faces_stay_outward() {
    let mesh = Geometry::load(leaves()).unwrap();
    assert_eq!(positions(&mesh)[1], Vec3::new(1.0, 2.0, 0.0));
    assert_eq!(positions(&mesh)[4], Vec3::new(-2.0, 2.0, 0.0));
    assert_eq!(faces(&mesh), [Vec3::Z, 2.0 * Vec3::Z]);
    assert_eq!(mesh.points().iter::<Vec2>("uv").unwrap().nth(1), Some(Vec2::ONE));
    let model = Model::load(leaves()).unwrap();
    assert_eq!(model.parts()[1].base_color(), Vec4::new(0.5, 1.0, 0.5, 1.0));
}

#[test]
fn damaged_gltf_is_refused_with_the_cause() {
    let text = fs::read_to_string(leaves()).unwrap();
    for (from, to, cause) in [
        (r#""children": [1, 2]"#, r#""children": [0]"#, "is its own"),
        (r#""POSITION": 0"#, r#""POSITION": 9"#, "no accessor 9"),
        (r#""count": 3"#, r#""count": 4"#, "past the end"),
        (r#""count": 3"#, r#""count": 4000000000000"#, "limit"),
        (r#""byteOffset": 72"#, r#""byteOffset": 720"#, "past the end"),
        ("data:application/octet-stream;base64,", "missing.bin#", "missing.bin"),
        (r#""scene": 0"#, r#""extensionsRequired": ["KHR_draco_mesh_compression"]"#, "draco"),
    ] {
        assert_refused(load("mesh.gltf", text.replacen(from, to, 1)), cause);
    }
    let whole = written(&Geometry::load(leaves()).unwrap(), Format::Glb);
    for len in [5, 12, 30, whole.len() - 1] {
        assert_refused(load("mesh.glb", &whole[..len]), "truncated");
    }
}

#[test]
fn obj_lines_are_polylines_over_the_files_own_points() {
    let text =
        "v 0 0 0\r\nv 9 9 9\r\nv 1 0 0\r\nv 1 0 1\r\nl 1 3 4 1\r\nl 4 3\r\nl -2 \\\r\n 1 # end";
    let lines = load("roads.obj", text).unwrap();
    assert_eq!(lines.points().len(), 4);
    assert_eq!(lines.primitives().collect::<Vec<_>>(), [&[0, 2, 3, 0][..], &[3, 2, 0]]);
    let kinds = lines.attributes(Domain::Primitive).get("primtype").unwrap();
    assert_eq!(kinds.distinct_texts(), ["polyline"]);
}

#[test]
fn obj_segments_join_whatever_their_order_and_direction() {
    let lines = load("road.obj", "v 0 0 0\n".repeat(5) + "l 4 5\nl 2 1\nl 3 4\nl 2 3\n").unwrap();
    assert_eq!(lines.primitives().collect::<Vec<_>>(), [[0, 1, 2, 3, 4]]);
}

#[test]
fn obj_faces_without_normals_take_their_own_beside_those_with() {
    let text = format!("{TRIANGLE}v 0 0 1\nv 0 1 1\nv 0 0 2\nvn 0 0 -1\nf 4//1 5//1 6//1\n");
    let normals = values::<Vec3>(&load("a.obj", text).unwrap(), "normal");
    assert_eq!(normals, [[Vec3::Z; 3], [-Vec3::Z; 3]].concat());
}

#[test]
fn an_obj_is_refused_where_it_passes_a_limit() {
    let importer = Importer::new().limits(Limits::default().with_elements(30).with_bytes(20_000));
    for (records, count) in [("v 0 0 0\n", 28), ("f 1 2 3\n", 10), ("l 1 2\n", 28), ("vt 0\n", 900)]
    {
        let text = TRIANGLE.to_owned() + &records.repeat(count);
        let read =
            importer.geometry(folder_with(&[("a.obj", text.as_bytes())]).path().join("a.obj"));
        assert_eq!(read.unwrap_err().kind(), ErrorKind::Limit, "{records}");
    }
}

#[test]
fn a_mesh_on_a_map_is_warned_of_and_one_in_millimetres_is_not() {
    for (points, codes) in [
        ("v 431200 12 -5411900\nv 433900 80 -5409000\n", &["map-coordinates"][..]),
        ("v 155000 463000 2\nv 155400 463100 9\n", &["map-coordinates"]),
        ("v 0 0 -2000\nv 900000 40000 700000\n", &[]),
        ("v 8000 0 8000\nv 8001 0 8001\n", &[]),
    ] {
        let mesh = load("a.obj", points).unwrap();
        for mesh in [load("b.glb", written(&mesh, Format::Glb)).unwrap(), mesh] {
            assert_eq!(Vec::from_iter(mesh.warnings().iter().map(|it| it.code())), codes);
        }
    }
}

#[test]
fn a_concave_obj_face_keeps_its_area_and_its_side() {
    let corners = "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\n";
    for (face, side) in [("f 1 2 3 4 5 6", -1.0), ("f 1 6 5 4 3 2", 1.0)] {
        let faces = faces(&load("floor.obj", format!("{corners}{face}")).unwrap());
        assert!(faces.iter().all(|face| face.y * side >= 0.0), "{faces:?}");
        assert_eq!(faces.iter().sum::<Vec3>(), Vec3::Y * 6.0 * side);
    }
}

#[test]
fn a_faulty_obj_is_refused_at_its_line() {
    assert_refused(load("a.obj", "v 0 0 0\nf 1 2 3\n"), r#":2:1: "2" is not the index"#);
    assert_refused(load("a.obj", "v 0,5 0 0\n"), r#"not "0,5""#);
    assert_refused(load("a.obj", "v 0 0"), "at least 3 numbers");
    assert_refused(load("a.obj", ""), "not an OBJ");
}

#[test]
fn meshes_with_seams_and_lines_survive_a_round_trip() {
    let text = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0.1 1\nvt 0 0\nvt 1 0.5\nvn 0 1 0\n\
                f 1/1/1 3/1/1 2/1/1\nf 1/2/1 4/2/1 3/2/1\nl 1 2 3\n";
    let mesh = load("a.obj", text).unwrap();
    assert_eq!(mesh.attributes(Domain::Vertex).get("uv").unwrap().len(), 9);
    assert_eq!(digest(&load("b.obj", written(&mesh, Format::Obj)).unwrap()), digest(&mesh));

    let split = load("b.glb", written(&mesh, Format::Glb)).unwrap();
    let corners = |mesh: &Geometry| -> Vec<_> {
        mesh.vertex_points().iter().map(|&point| positions(mesh)[point as usize]).collect()
    };
    assert_eq!((corners(&split), split.primitive_counts()), (corners(&mesh), &[3, 3, 3][..]));
    assert_eq!(split.points().iter::<Vec2>("uv").unwrap().nth(3), Some(Vec2::new(1.0, 0.5)));
}
