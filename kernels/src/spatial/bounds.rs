//! Axis-aligned boxes.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// An axis-aligned box whose faces count as inside.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    /// The low corner.
    pub min: DVec3,
    /// The high corner.
    pub max: DVec3,
}

impl Aabb {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box of one point.
    #[inline]
    pub fn at(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    /// The least box around the points, which must not hold a NaN.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(Self::at).fold(Self::EMPTY, Self::union)
    }

    /// The box with these least and greatest coordinates on each axis.
    #[inline]
    pub(crate) fn spanning(ranges: [[f32; 2]; 3]) -> Self {
        let corner = |end: usize| DVec3::from_array(ranges.map(|range| range[end].into()));
        Self { min: corner(0), max: corner(1) }
    }

    /// The least box around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with every face moved out by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether the point is inside.
    #[inline]
    pub fn contains(&self, point: DVec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The squared distance to the box. Rounding is monotonic, so it is never above the computed
    /// squared distance to a point inside.
    #[inline]
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length_squared()
    }

    /// The squared distance between two boxes, which is never above the computed one between a point
    /// of each.
    #[inline]
    pub(crate) fn gap_squared(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length_squared()
    }

    /// The squared distance to the furthest corner, which is never below the computed squared
    /// distance to a point inside.
    #[inline]
    pub fn furthest_squared(&self, point: DVec3) -> f64 {
        (self.max - point).max(point - self.min).length_squared()
    }

    /// A `t` no later than the first in `0..=limit` at which `origin + direction * t` is inside, if
    /// there may be one. Rounding errs toward a hit, and an axis that gives NaN rules nothing out.
    #[inline]
    pub fn entry(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<f64> {
        const SLACK: f64 = 16.0 * f64::EPSILON;
        let (mut enter, mut leave) = (0.0, limit);
        for axis in 0..3 {
            let (low, high, from) = (self.min[axis], self.max[axis], origin[axis]);
            let slack = (low.abs() + high.abs() + from.abs()) * SLACK + f64::MIN_POSITIVE;
            let rate = 1.0 / direction[axis];
            let (near, far) = ((low - from - slack) * rate, (high - from + slack) * rate);
            let (near, far) = if rate < 0.0 { (far, near) } else { (near, far) };
            enter = if near > enter { near } else { enter };
            leave = if far < leave { far } else { leave };
        }
        (enter <= leave && enter < f64::INFINITY).then_some(enter)
    }
}
