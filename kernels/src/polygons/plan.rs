//! What offsets and roads share: exact work in plan, on positions that are then stored as f32.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::Projection;
use super::arrangement::{Arrangement, Crossings};
use super::strokes::{Stroke, StrokeIndex};
use super::subdivision::Subdivision;
use crate::geometry::Vectors;
use crate::paths::Polyline;
use crate::{Exec, Fault, Result, ensure, math};

/// The most that one step of an arc turns, which keeps it within 0.5% of its radius.
pub(super) const ARC_STEP: f64 = TAU / 32.0;

/// The least distance that survives rounding to f32, at coordinates up to a `magnitude`.
pub(super) fn tolerance(magnitude: f64) -> f64 {
    (magnitude / f64::from(1 << 22)).max(f32::MIN_POSITIVE.into())
}

/// A polyline's point as plan position and height. Refuses one that is not finite.
pub(super) fn flat(positions: &Vectors, line: Polyline, point: u32) -> Result<DVec3> {
    let position = positions.get(point as usize);
    ensure!(
        position.is_finite(),
        "primitive {} has a point that is not finite; filter it out",
        line.primitive
    );
    Ok(Projection::Xz.flatten(position))
}

/// The angle from one direction to another, counter-clockwise and at most half a turn.
pub(super) fn angle(from: DVec2, to: DVec2) -> f64 {
    math::atan2(from.perp_dot(to), from.dot(to))
}

/// The corners within an arc that begins at `centre + arm`, without its ends.
pub(super) fn arc(centre: DVec2, arm: DVec2, angle: f64) -> impl Iterator<Item = DVec2> {
    // A right angle is a whole number of steps, which rounding must not add to.
    let steps = (angle.abs() / ARC_STEP - 1e-3).ceil();
    (1..steps as u32).map(move |step| {
        let (sin, cos) = math::sin_cos(angle * f64::from(step) / steps);
        centre + arm * cos + arm.perp() * sin
    })
}

impl Arrangement {
    /// Adds a ring of corners that has `layers` more on its left.
    pub(super) fn add_outline(
        &mut self,
        corners: impl Iterator<Item = DVec2> + Clone,
        layers: glam::IVec2,
    ) {
        let ring: Vec<u32> = self.vertices.weld_each(corners).collect();
        self.add_ring(&ring, layers);
    }

    /// Resolves and sweeps it.
    pub(super) fn subdivide(&mut self, exec: &Exec, crossings: Crossings) -> Result<Subdivision> {
        let is_resolved = self.resolve(exec, crossings, self.vertices.tolerance)?;
        let subdivision = if is_resolved { Subdivision::of(exec, self)? } else { None };
        subdivision.ok_or_else(|| {
            Fault::Refused("the edges could not be untangled; resample the paths".into())
        })
    }
}

impl Stroke {
    /// How far along its line a point stands, where the segment is from 0 to 1.
    pub(super) fn share(&self, point: DVec2) -> f64 {
        let along = self.to - self.from;
        if along == DVec2::ZERO {
            0.0
        } else {
            (point - self.from).dot(along) / along.length_squared()
        }
    }
}

impl StrokeIndex {
    /// The stroke whose segment is nearest to a point, and the first on a tie. There must be one.
    /// The search widens from a `radius` above 0.
    pub(super) fn nearest(&self, point: DVec2, mut radius: f64) -> usize {
        loop {
            let mut best = (f64::INFINITY, 0);
            self.near(&Stroke { from: point, to: point, radius }, |item| {
                let found = (self.strokes()[item].distance_squared(point), item);
                best = if found < best { found } else { best };
            });
            if best.0 <= radius * radius {
                return best.1;
            }
            radius *= 4.0;
        }
    }
}
