//! The margin that a mesh needs.

use crate::geometry::{Geometry, POLYLINE};
use crate::proximity::queries::Queries;
use crate::spatial::Aabb;
use crate::{Exec, Fault, MORSEL, Result};

/// The steps of each doubling. They stand clear of the sides and diagonals of grids of round sizes,
/// so that rounding cannot give two tiles of one grid different margins.
const STEPS: [f64; 4] = [1.15, 1.45, 1.8, 2.3];

pub(super) fn round_up(length: f64) -> f64 {
    let power = f64::from_bits(length.to_bits() & f64::INFINITY.to_bits());
    STEPS.into_iter().map(|step| step * power).find(|&step| step >= length).unwrap_or(0.0)
}

/// The longest edge in plan that a triangle of the ground's polygons can have, rounded up.
pub(super) fn of(exec: &Exec, ground: &Geometry, points: &Queries) -> Result<f64> {
    let (topology, is_line) = (ground.topology(), ground.kind_test(POLYLINE));
    let longest = |primitive: usize| match *topology.points(primitive) {
        _ if is_line.is_some_and(|is_line| is_line(primitive)) => 0.0,
        [a, b, c] => {
            let [a, b, c] = [a, b, c].map(|point| points.get(point as usize));
            a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a))
        }
        [a, b, c, d] => {
            let [a, b, c, d] = [a, b, c, d].map(|point| points.get(point as usize));
            let pairs = [(a, b), (b, c), (c, d), (d, a), (a, c), (b, d)];
            pairs.into_iter().map(|(from, to)| from.distance_squared(to)).fold(0.0, f64::max)
        }
        [] | [_] | [_, _] => 0.0,
        ref corners => {
            let bounds = Aabb::around(corners.iter().map(|&point| points.get(point as usize)));
            bounds.min.distance_squared(bounds.max)
        }
    };
    let parts = exec.workers.morsels(topology.counts.len(), MORSEL, |primitives| {
        Ok::<_, Fault>(primitives.map(longest).filter(|it| it.is_finite()).fold(0.0, f64::max))
    })?;
    Ok(round_up(parts.into_iter().fold(0.0, f64::max).sqrt()))
}
