//! Every search against brute force, on clouds chosen to be awkward.

mod bvh;
mod cancellation;
mod effort;
mod nearest;
mod neighbours;
mod prune;

use glam::DVec3;
use pcg_scheduler::{Cancel, Pool, Workers};

use crate::geometry::{Attributes, Column, Domain, Plane, Type};
use crate::isa::Isa;
use crate::{Exec, Limits, hash};

/// A number in `[0, 1)`.
fn draw(seed: u32, element: usize, component: u32) -> f64 {
    hash::unit(hash::combine(&[seed, element as u32, component]))
}

/// A point in the unit cube.
pub(crate) fn scatter(seed: u32, element: usize) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| draw(seed, element, axis)))
}

/// Points with an f32 `P`. An axis with one value is a uniform plane, as a source makes it.
pub(crate) fn cloud(len: usize, place: impl Fn(usize) -> DVec3 + Sync) -> Attributes {
    let planes = Exec::inline().planes(len, |point| place(point).as_vec3().to_array()).unwrap();
    let settle = |plane: Plane| match plane.words().dense() {
        Some([first, rest @ ..]) if rest.iter().all(|word| word == first) => Plane::Uniform(*first),
        _ => plane,
    };
    let mut points = Attributes::new(Domain::Point, len);
    points.set(Column::new("P", Type::F32, planes.map(settle)));
    points
}

/// Named clouds of `len` points, in most of which near points are about a unit apart.
pub(crate) fn awkward_clouds(seed: u32, len: usize) -> Vec<(&'static str, Attributes)> {
    let side = len.isqrt() as f64;
    let flat = |point| scatter(seed, point) * DVec3::new(side, 0.0, side);
    let solid = |point| scatter(seed, point) * libm::cbrt(len as f64);
    let broken = [DVec3::NAN, DVec3::new(1.0, f64::INFINITY, 2.0), DVec3::NEG_INFINITY];
    let mut integers = Attributes::new(Domain::Point, len);
    let beyond_f32 = |point| solid(point).as_ivec3().to_array().map(|x| x + (1 << 27));
    integers.set(Column::from_fn(&Exec::inline(), "P", len, beyond_f32).unwrap());
    vec![
        ("flat", cloud(len, flat)),
        ("solid", cloud(len, solid)),
        ("raised", cloud(len, |p| flat(p) + DVec3::Y * 7.0)),
        ("thin", cloud(len, |p| flat(p) + DVec3::Y * 2.5 * draw(seed, p, 1))),
        ("strip", cloud(len, |p| scatter(seed, p) * DVec3::new(2.0, len as f64 / 2.0, 0.0))),
        ("line", cloud(len, |p| DVec3::X * draw(seed, p, 0) * len as f64)),
        ("diagonal", cloud(len, |p| DVec3::ONE * draw(seed, p, 0) * len as f64)),
        ("lattice", cloud(len, |p| flat(p).floor())),
        ("coincident", cloud(len, |p| DVec3::splat((p % 3) as f64))),
        ("outliers", cloud(len, |p| flat(p) * if p % 97 == 0 { -1e9 } else { 1.0 })),
        ("two clusters", cloud(len, |p| solid(p) + (p % 2) as f64 * 1e6)),
        ("not finite", cloud(len, |p| broken.get(p % 11).copied().unwrap_or_else(|| solid(p)))),
        ("huge", cloud(len, |p| (scatter(seed, p) - 0.5) * 6e38)),
        ("tiny", cloud(len, |p| scatter(seed, p) * 1e-22)),
        ("subnormal", cloud(len, |p| scatter(seed, p) * 1e-43)),
        ("integers", integers),
    ]
}

fn positions(points: &Attributes) -> Vec<DVec3> {
    let vectors = points.get("P").unwrap().vectors();
    (0..points.len()).map(|point| vectors.get(point)).collect()
}

/// Runs a check inline with each instruction set, and on three threads.
fn on_every_machine(mut check: impl FnMut(&Exec)) {
    Isa::available().for_each(|isa| check(&Exec { isa, ..Exec::inline() }));
    on_three_threads(check);
}

pub(crate) fn on_three_threads(mut check: impl FnMut(&Exec)) {
    let (pool, cancel) = (Pool::new(3.try_into().unwrap()), Cancel::default());
    check(&Exec { workers: Workers::new(&pool, &cancel), ..Exec::inline() });
}

/// Limits that allow only so many steps.
fn with_work(steps: u64) -> Exec<'static> {
    Exec { limits: Limits::default().with_work(steps), ..Exec::inline() }
}
