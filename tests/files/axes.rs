//! Other programs' axes and units.

use pcg_engine::glam::{Mat3, Mat4, Quat, Vec3, vec3};
use pcg_engine::io::{Axes, Exporter, Format, Model};
use pcg_engine::{Domain, Geometry};
use serde_json::Value;

use super::{
    assert_refused, bytes_of, cooked, faces, folder_with, instances_of, load, positions, spawner,
    values,
};

const LOPSIDED: &str = "v 0 0 0\nv 1 0 0\nv 0 4 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// Each of the 48 ways to lay the axes, in centimetres, with the matrix that it stands for.
fn every_way() -> impl Iterator<Item = (Axes, Mat3)> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    (0..48).map(move |way| {
        let (order, is_reversed) = (orders[way / 8], |axis: usize| way >> axis & 1 == 1);
        let word = |it| {
            format!("{}{}", if is_reversed(it) { "-" } else { "" }, ["x", "y", "z"][order[it]])
        };
        let [x, y, z] = [0, 1, 2]
            .map(|it| Vec3::AXES[order[it]] * if is_reversed(it) { -100.0 } else { 100.0 });
        let axes: Axes = [0, 1, 2].map(word).join(",").parse().unwrap();
        (axes.with_unit(0.01).unwrap(), Mat3::from_cols(x, y, z).transpose())
    })
}

fn posed() -> Geometry {
    let turn = Quat::from_xyzw(0.1, 0.7, -0.5, 0.5);
    let points = Geometry::builder([vec3(3.0, 5.0, -7.0)]).standard_attributes();
    let points = points.attribute(Domain::Point, "rot", [turn]);
    points.attribute(Domain::Point, "scale", [vec3(1.0, 2.0, 0.5)]).build().unwrap()
}

#[test]
fn an_instance_of_a_converted_model_is_the_converted_instance() {
    let folder = folder_with(&[("a.obj", LOPSIDED.as_bytes())]);
    let scene = instances_of(&spawner(posed()));
    let batch = scene.outputs().next().unwrap().1[0].as_instances().unwrap()[0].clone();
    let exporter =
        Exporter::new().asset(batch.asset_id(), Model::load(folder.path().join("a.obj")).unwrap());
    let flat =
        |exporter: &Exporter| load("a.glb", bytes_of(exporter, &scene, Format::Glb)).unwrap();
    let plain = flat(&exporter);
    for (axes, matrix) in every_way() {
        let converted = flat(&exporter.clone().axes(axes));
        for (old, new) in positions(&plain).into_iter().zip(positions(&converted)) {
            assert!((matrix * old).abs_diff_eq(new, 1e-3), "{axes}");
        }
        let normals = |mesh| values::<Vec3>(mesh, "normal").into_iter().chain(faces(mesh));
        for (old, new) in normals(&plain).zip(normals(&converted)) {
            assert!((matrix * old).normalize().abs_diff_eq(new.normalize(), 1e-5), "{axes}");
        }

        let dump = bytes_of(&Exporter::new().axes(axes), &scene, Format::Json);
        let dump: Value = serde_json::from_slice(&dump).unwrap();
        let item = &dump["outputs"].as_object().unwrap().values().next().unwrap()[0];
        let found = Mat4::from_cols_array(
            &serde_json::from_value(item["batches"][0]["transforms"].clone()).unwrap(),
        );
        let change = Mat4::from_mat3(matrix);
        assert!(
            found.abs_diff_eq(change * batch.transforms()[0] * change.inverse(), 1e-4),
            "{axes}"
        );
    }
}

#[test]
fn faces_turn_outward_with_their_corners_attributes() {
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 4 0\nv 0 0 2\nvn 0 0 -1\nvn 0 -1 0\nvt 0 0\nvt 1 0\nvt 0 1\n\
                f 1/1/1 3/2/1 2/3/1\nf 1/2/2 2/1/2 4/3/2\n";
    let (mesh, exporter) =
        (cooked(&load("a.obj", mesh).unwrap()), Exporter::new().axes(Axes::UNREAL));
    let back =
        Model::from_geometry(&load("b.obj", bytes_of(&exporter, &mesh, Format::Obj)).unwrap())
            .unwrap();
    let part = &back.parts()[0];
    assert_eq!(part.position_arrays()[..3], [[0., 0., 0.], [100., 0., 0.], [0., 0., 400.]]);
    assert_eq!(part.uv_arrays()[..3], [[0., 0.], [0., 1.], [1., 0.]]);
    assert_eq!([part.normals()[0], part.normals()[3]], [Vec3::NEG_Y, Vec3::NEG_Z]);
}

#[test]
fn a_points_box_keeps_its_low_corner_low() {
    let points = Geometry::builder([Vec3::ZERO]).attribute(
        Domain::Point,
        "boundsMin",
        [vec3(-1.0, 0.0, 0.0)],
    );
    let points =
        points.attribute(Domain::Point, "boundsMax", [vec3(2.0, 3.0, 4.0)]).build().unwrap();
    let table = bytes_of(&Exporter::new().axes(Axes::UNITY), &cooked(&points), Format::Csv);
    let back = load("a.csv", table).unwrap();
    assert_eq!(values::<Vec3>(&back, "boundsMin"), [vec3(-2.0, 0.0, 0.0)]);
    assert_eq!(values::<Vec3>(&back, "boundsMax"), [vec3(1.0, 3.0, 4.0)]);
}

#[test]
fn formats_with_axes_of_their_own_warn_or_refuse() {
    let (points, unreal) = (cooked(&posed()), Exporter::new().axes(Axes::UNREAL));
    let codes = |format| {
        Vec::from_iter(unreal.warnings(&points, format).iter().map(|it| it.code().to_owned()))
    };
    assert_eq!([Format::Glb, Format::Usda].map(codes), [["fixed-axes"]; 2]);
    assert!(codes(Format::Csv).is_empty());
    assert_refused(unreal.write(&points, Format::Pcg, Vec::new()), "no other axes");
    assert_refused("x,y,-y".parse::<Axes>(), "each of x, y and z once");
    assert_refused("unrael".parse::<Axes>(), "unreal");
    assert_refused(Axes::default().with_unit(0.0), "a unit must be");
}
