//! `Exporter` and `pcg export`.

use pcg_engine::Domain;
use pcg_engine::io::{Exporter, Format, Model};

use super::*;
use crate::command::pcg;

/// Instances of one asset at these points.
fn spawned(points: Geometry) -> Cooked {
    instances_of(&spawner(points))
}

#[test]
fn every_format_has_the_same_bytes_on_any_number_of_threads() {
    let graph = Graph::load(scene()).unwrap();
    for &format in Format::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let (cooked, mut bytes) =
                (Engine::builder().threads(threads).build().cook(&graph), vec![]);
            Exporter::new().table("trees").write(&cooked.unwrap(), format, &mut bytes).unwrap();
            bytes
        });
        assert!(!one.is_empty() && one == three, "{format}");
    }
}

#[test]
fn instances_under_an_origin_land_where_they_were_with_unit_rotations() {
    let points = Geometry::builder([Vec3::new(1003.0, 0.0, 5.0), Vec3::new(1001.0, 1.0, 2.0)])
        .attribute(Domain::Point, "rot", [[0.0_f32; 4], [0.0, 3.0, 0.0, 0.0]])
        .attribute(Domain::Point, "scale", [Vec3::ONE, Vec3::new(1.0, -1.0, 1.0)]);
    let cooked = spawned(points.build().unwrap());
    let exporter =
        Exporter::new().origin(Vec3::X * 1000.0).asset("asset", Model::load(leaves()).unwrap());
    for plain_nodes in [false, true] {
        let mut bytes = Vec::new();
        exporter.clone().plain_nodes(plain_nodes).write(&cooked, Format::Glb, &mut bytes).unwrap();
        assert!(String::from_utf8_lossy(&bytes).contains(r#""translation":[1000.0,0.0,0.0]"#));
        let drawn = load("cell.glb", bytes).unwrap();
        assert_eq!(positions(&drawn)[1], Vec3::new(1004.0, 2.0, 5.0));
        assert_eq!(positions(&drawn)[7], Vec3::new(1000.0, -1.0, 2.0));
        assert_eq!(faces(&drawn), [Vec3::Z, 2.0 * Vec3::Z, -Vec3::Z, -2.0 * Vec3::Z]);
    }
    let mut bytes = Vec::new();
    exporter.write(&cooked, Format::Usda, &mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    assert!(text.contains("xformOp:translate = (1000.0, 0.0, 0.0)"));
    assert!(text.contains("positions = [(3.0, 0.0, 5.0), (1.0, 1.0, 2.0)]"));
    assert!(text.contains("orientationsf = [(1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)]"));
}

#[test]
fn a_refused_export_leaves_the_old_file_and_nothing_else() {
    let folder = folder_with(&[("old.glb", b"old")]);
    let cooked = spawned(Geometry::builder([Vec3::NAN]).build().unwrap());
    for plain_nodes in [false, true] {
        let saved =
            Exporter::new().plain_nodes(plain_nodes).save(&cooked, folder.path().join("old.glb"));
        assert_refused(saved, r#"asset "asset": "P" holds a NaN"#);
    }
    assert_refused(
        Exporter::new().save(&cooked, folder.path().join("new.obj")),
        "cannot hold instances",
    );
    assert_eq!(fs::read(folder.path().join("old.glb")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_command_converts_an_input_to_a_file_with_ordinary_permissions() {
    let folder = folder_with(&[("pass.json", PASS.as_bytes()), ("a.csv", b"x,z\n1,2\n")]);
    let run =
        pcg(folder.path(), &["export", "pass.json", "--input", "in=a.csv", "--out", "b.Parquet"]);
    assert!(run.status.success(), "{run:?}");
    let [a, b] = ["a.csv", "b.Parquet"].map(|name| folder.path().join(name));
    assert_eq!(a.metadata().unwrap().permissions(), b.metadata().unwrap().permissions());
    assert_eq!(digest(&Geometry::load(a).unwrap()), digest(&Geometry::load(b).unwrap()));
}

#[test]
fn the_command_names_what_is_wrong_with_its_arguments() {
    let scene = fs::read(scene()).unwrap();
    let folder =
        folder_with(&[("pass.json", PASS.as_bytes()), ("scene.json", &scene), ("a.csv", b"x,z\n")]);
    for (arguments, code, cause) in [
        ("scene.json --out a.fbx", 2, "usda"),
        ("scene.json --out b.csv", 2, "trees.instances, cloud.points"),
        ("scene.json --out b.csv --table tree", 1, "trees.instances"),
        ("scene.json --out b.obj --plain-nodes", 2, "does not apply"),
        ("scene.json --out b.glb --asset oak=absent.glb", 1, "absent.glb"),
        ("pass.json --out b.glb --input out=a.csv", 1, "unknown dataInput node"),
        ("pass.json --out b.glb --input in=a.csv --input in=a.csv", 2, "twice"),
        ("pass.json --out a.csv --input in=a.csv", 2, "the file being read"),
        ("pass.json --out pass.json", 2, "the file being read"),
        ("pass.json --out absent/b.glb", 1, "absent/b.glb: cannot write"),
    ] {
        let run = pcg(folder.path(), &format!("export {arguments}").split(' ').collect::<Vec<_>>());
        let message = String::from_utf8_lossy(&run.stderr);
        assert!(
            run.status.code() == Some(code) && message.contains(cause),
            "{arguments}: {message}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}
