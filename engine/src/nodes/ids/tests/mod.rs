//! Ids through the other nodes, and edits against a model.

mod edits;
mod exports;
mod identity;
mod model;

use glam::Vec3;

use crate::nodes::trial::Trial;
use crate::{Geometry, Id};

/// Standard points at these places along X.
fn along_x(xs: &[f32]) -> Geometry {
    Geometry::builder(xs.iter().map(|&x| Vec3::X * x)).standard_attributes().build().unwrap()
}

fn identified(points: Geometry) -> Geometry {
    Trial::of("assignId").input("in", points).geometry()
}

#[track_caller]
fn ids(points: &Geometry) -> Vec<Id> {
    points.points().ids().expect("they have ids").collect()
}

fn positions(points: &Geometry) -> Vec<Vec3> {
    points.points().iter("P").unwrap().collect()
}

fn texts<'a>(points: &'a Geometry, name: &str) -> Vec<&'a str> {
    let attribute = points.points().get(name).unwrap();
    (0..attribute.len()).map(|point| attribute.text(point, 0).unwrap()).collect()
}
