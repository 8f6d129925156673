//! The network and sight nodes against brute force, and their reports and refusals.

mod by_index;
mod connect;
mod coverage;
mod crossings;
mod occlusion;
mod voronoi;

use glam::{DQuat, DVec3, Quat, Vec3};
use pcg_kernels::hash::{bits, combine, unit};

use crate::nodes::trial::Trial;
use crate::{Domain, Element, Geometry, GeometryBuilder};

fn values<T: Element>(geometry: &Geometry, domain: Domain, name: &str) -> Vec<T> {
    geometry.attributes(domain).iter(name).unwrap().collect()
}

#[track_caller]
fn assert_refuses(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message}");
}

/// Seeded points in the unit cube.
fn random(seed: u32, len: u32) -> impl Iterator<Item = Vec3> {
    (0..len).map(move |i| [0, 1, 2].map(|axis| unit(combine(&[seed, i, axis])) as f32).into())
}

/// Clouds of the shapes that trouble a spatial index, about 8 across.
fn awkward_clouds() -> Vec<Vec<Vec3>> {
    let spread = |seed, size: Vec3| random(seed, 120).map(move |point| point * size);
    let strays =
        [Vec3::splat(1e30), Vec3::NAN, Vec3::new(1.0, f32::INFINITY, 1.0), Vec3::splat(-1e6)];
    vec![
        spread(1, Vec3::splat(8.0)).collect(),
        spread(2, Vec3::new(8.0, 0.0, 8.0)).collect(),
        spread(3, Vec3::new(8.0, 0.0, 0.0)).collect(),
        spread(4, Vec3::new(7.0, 2.0, 7.0)).map(Vec3::floor).collect(),
        spread(5, Vec3::splat(3.0)).chain(strays).collect(),
        Vec::new(),
    ]
}

/// Mostly small radii, with some at or below 0 and one huge.
fn uneven_radii(len: usize) -> Vec<f32> {
    let radius = |(i, draw): (usize, Vec3)| if i == 9 { 1e7 } else { draw.x * 5.0 - 1.0 };
    random(6, len as u32).enumerate().map(radius).collect()
}

/// The canonical order of points that have no `seed`.
fn canonical_order(points: &[Vec3]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by_key(|&point| {
        let [x, y, z] = points[point].to_array().map(bits);
        [combine(&[x, y, z, 0]), x, y, z]
    });
    order
}

/// A box to test segments against by separating axes, which shares nothing with the nodes' way.
#[derive(Clone, Copy)]
struct Crate {
    centre: Vec3,
    rot: Quat,
    scale: Vec3,
}

impl Crate {
    /// Seeded crates over a square of ground, the first of them very long.
    fn scatter(len: u32, side: f32) -> Vec<Self> {
        let draws = random(7, len).zip(random(8, len)).zip(random(9, len));
        let mut crates: Vec<Self> = draws
            .map(|((place, turn), size)| Self {
                centre: place * Vec3::new(side, 4.0, side),
                rot: Quat::from_vec4((turn * 4.0 - 2.0).extend(1.0)),
                scale: size * 4.0 - 1.5,
            })
            .collect();
        crates[0].scale.x = 500.0;
        crates
    }

    fn cloud(crates: &[Self]) -> GeometryBuilder {
        Geometry::builder(crates.iter().map(|known| known.centre))
            .attribute(Domain::Point, "rot", crates.iter().map(|known| known.rot))
            .attribute(Domain::Point, "scale", crates.iter().map(|known| known.scale))
    }

    fn meets(&self, centre: DVec3, segment: [DVec3; 2]) -> bool {
        let undo: DQuat = self.rot.as_dquat().normalize().conjugate();
        let [from, to] = segment.map(|end| undo * (end - centre));
        let (middle, arm) = ((from + to) / 2.0, (to - from) / 2.0);
        let half = self.scale.abs().as_dvec3() / 2.0;
        let mut axes = DVec3::AXES.into_iter().chain(DVec3::AXES.map(|axis| axis.cross(arm)));
        axes.all(|axis| middle.dot(axis).abs() <= half.dot(axis.abs()) + arm.dot(axis).abs())
    }
}
