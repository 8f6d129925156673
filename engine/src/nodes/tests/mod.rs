//! The values and refusals of the per-point nodes, the primitive filters and the spawner.

mod copies;
mod empty;
mod filters;
mod moves;
mod point_list;
mod repeat_points;
mod set_attribute;
mod sources;
mod spawn;

use glam::Vec3;

use crate::{Element, Geometry, GeometryBuilder};

/// Points at these places along X.
fn along_x(xs: &[f32]) -> GeometryBuilder {
    Geometry::builder(xs.iter().map(|&x| Vec3::X * x))
}

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    geometry.points().iter(name).unwrap().collect()
}

fn xs(geometry: &Geometry) -> Vec<f32> {
    values::<Vec3>(geometry, "P").into_iter().map(|position| position.x).collect()
}

fn names(geometry: &Geometry) -> Vec<&str> {
    geometry.points().all().map(|attribute| attribute.name()).collect()
}

#[track_caller]
fn assert_refused(trial: super::trial::Trial, message: &str) {
    let refusal = trial.refusal();
    assert!(refusal.contains(message), "{refusal}");
}
