//! The values that the attribute nodes write, and what they refuse.

mod folds;
mod nearby;
mod quota;
mod transfers;

use glam::Vec3;

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

/// Points along the X axis.
fn row(xs: impl IntoIterator<Item = f32>) -> GeometryBuilder {
    Geometry::builder(xs.into_iter().map(|x| Vec3::new(x, 0.0, 0.0)))
}

/// Points one apart, with these values in the attribute `v`.
fn valued<T: Element, const N: usize>(values: [T; N]) -> GeometryBuilder {
    row((0..N).map(|x| x as f32)).attribute(Domain::Point, "v", values)
}

/// A node with one input.
fn trial(type_name: &str, input: GeometryBuilder) -> Trial {
    Trial::of(type_name).input("in", input.build().unwrap())
}

/// An attribute's values, which must be of this type.
#[track_caller]
fn read<T: Element>(geometry: &Geometry, domain: Domain, name: &str) -> Vec<T> {
    geometry.attributes(domain).iter(name).unwrap().collect()
}

#[track_caller]
fn points<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    read(geometry, Domain::Point, name)
}

#[track_caller]
fn texts<'a>(geometry: &'a Geometry, domain: Domain, name: &str) -> Vec<&'a str> {
    let attribute = geometry.attributes(domain).get(name).unwrap();
    (0..attribute.len()).filter_map(|element| attribute.text(element, 0)).collect()
}

fn point_names(geometry: &Geometry) -> Vec<&str> {
    geometry.points().all().map(|attribute| attribute.name()).collect()
}

#[track_caller]
fn assert_refused(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}
