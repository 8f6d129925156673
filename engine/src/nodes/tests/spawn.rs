use glam::{Mat4, Quat, Vec3, Vec4};

use super::{along_x, assert_refused};
use crate::nodes::trial::Trial;
use crate::{Domain, Item};

fn spawn() -> Trial {
    let cloud = along_x(&[0.0, 1.0, 2.0, 3.0]).text_attribute(
        Domain::Point,
        "kind",
        ["oak", "", "oak", "asset"],
    );
    let cloud = ["phase", "10", "9"]
        .into_iter()
        .fold(cloud, |cloud, name| cloud.attribute(Domain::Point, name, [5, 6, 7, 8]));
    let cloud = cloud.attribute(Domain::Point, "tint", [Vec4::new(0.1, 0.2, 0.3, 0.4); 4]);
    Trial::of("spawnInstances").input("in", Item::from(cloud.build().unwrap()).with_tags(["layer"]))
}

#[test]
fn a_transform_is_translation_rotation_scale() {
    let poses = (0..21).map(|i| i as f32).map(|i| {
        (
            Vec3::new(i, -i, 3.0),
            Quat::from_xyzw(1.0, i, -2.0, 4.0).normalize(),
            Vec3::new(2.0, i, -1.0),
        )
    });
    let cloud = crate::Geometry::builder(poses.clone().map(|pose| pose.0)).attribute(
        Domain::Point,
        "rot",
        poses.clone().map(|pose| pose.1),
    );
    let cloud =
        cloud.attribute(Domain::Point, "scale", poses.clone().map(|pose| pose.2)).build().unwrap();
    let outputs = Trial::of("spawnInstances").input("in", cloud).outputs();
    let transforms = outputs[0][0].as_instances().unwrap()[0].transforms();
    assert_eq!(transforms.len(), 21);
    for (found, (position, rotation, scale)) in transforms.iter().zip(poses) {
        assert!(
            found.abs_diff_eq(
                Mat4::from_scale_rotation_translation(scale, rotation, position),
                1e-5
            )
        );
    }
}

#[test]
fn batches_follow_first_use_and_an_empty_name_joins_the_default() {
    let listed = spawn().param("assetAttr", "kind").param("instanceAttrs", ["phase", "10", "9"]);
    let outputs = listed.param("colorAttr", "tint").outputs();
    let batches = outputs[0][0].as_instances().unwrap();
    let phases = batches
        .iter()
        .map(|batch| (batch.asset_id(), batch.channels().iter::<i32>("phase").unwrap().collect()));
    assert_eq!(phases.collect::<Vec<(_, Vec<_>)>>(), [("oak", vec![5, 7]), ("asset", vec![6, 8])]);
    assert_eq!(batches[1].transforms(), [1.0, 3.0].map(|x| Mat4::from_translation(Vec3::X * x)));
    let channels: Vec<_> =
        batches[0].channels().all().map(|channel| (channel.name(), channel.tuple_size())).collect();
    assert_eq!(channels, [("9", 1), ("10", 1), ("phase", 1), ("color", 3)]);
    assert_eq!([outputs[0][0].tags(), outputs[1][0].tags()], [["layer"]; 2]);
}

#[test]
fn no_points_give_no_batches() {
    let outputs = Trial::of("spawnInstances").input("in", along_x(&[]).build().unwrap()).outputs();
    assert_eq!(outputs[0][0].as_instances().unwrap().len(), 0);
}

#[test]
fn unfit_attributes_are_refused() {
    assert_refused(spawn().param("assetAttr", "phase"), "must be a string");
    assert_refused(spawn().param("colorAttr", "phase"), "3 or more");
    for (names, message) in [
        (["", "9"], "empty"),
        (["9", "9"], "repeats"),
        (["9", "color"], "reserved"),
        (["9", "kind"], "numeric"),
    ] {
        assert_refused(spawn().param("instanceAttrs", names), message);
    }
}
