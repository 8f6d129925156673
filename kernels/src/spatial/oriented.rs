//! Boxes that are turned to fit what they hold.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// Far more than rounding can move a projection, as a share of the coordinates that went into it.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OrientedBox {
    pub centre: DVec3,
    /// Perpendicular unit vectors, unless they hold a NaN.
    pub axes: [DVec3; 3],
    pub half_extents: DVec3,
}

impl OrientedBox {
    /// A box around the points that is long where they are furthest apart, and thin where they are
    /// flat. It rules nothing out if one of them is not finite.
    pub fn around(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        let first = points.clone().next().unwrap_or_default();
        let furthest = |from: DVec3, ignored: DVec3| {
            let offsets =
                points.clone().map(|point| (point - from).reject_from_normalized(ignored));
            let longer =
                |a: DVec3, b: DVec3| if b.length_squared() > a.length_squared() { b } else { a };
            offsets.fold(DVec3::ZERO, longer)
        };
        let end = first + furthest(first, DVec3::ZERO);
        let length = furthest(end, DVec3::ZERO);
        Self::along(length, furthest(end, length.normalize_or_zero()), points.clone())
    }

    /// A box around the points whose first axis is along `length`, and whose third is square to
    /// both that and `width`.
    pub fn along(length: DVec3, width: DVec3, points: impl Iterator<Item = DVec3>) -> Self {
        let is_unit = |axis: &DVec3| (axis.length_squared() - 1.0).abs() < 1e-14;
        let first = length.try_normalize().filter(is_unit).unwrap_or(DVec3::X);
        let second = first.cross(width).cross(first).try_normalize();
        let second = second.filter(|axis| is_unit(axis) && axis.dot(first).abs() < 1e-14);
        let second = second.unwrap_or_else(|| first.any_orthonormal_vector());
        let axes = [first, second, first.cross(second)];

        let mut points = points.peekable();
        let origin = points.peek().copied().unwrap_or_default();
        let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
        for point in points {
            let local = DVec3::from(axes.map(|axis| axis.dot(point - origin)));
            if !local.is_finite() {
                return Self { centre: DVec3::ZERO, axes, half_extents: DVec3::INFINITY };
            }
            (low, high) = (low.min(local), high.max(local));
        }
        let middle = (low + high) * 0.5;
        let centre = origin + axes[0] * middle.x + axes[1] * middle.y + axes[2] * middle.z;
        let tight = Self { centre, axes, half_extents: (high - low) * 0.5 };
        tight.grown(tight.rounding(origin))
    }

    /// The box with every face moved out by `margin`.
    #[must_use]
    pub fn grown(self, margin: f64) -> Self {
        Self { half_extents: self.half_extents + margin, ..self }
    }

    /// A length that covers all the rounding in measuring between a point and anything in the box.
    #[inline]
    pub fn rounding(&self, point: DVec3) -> f64 {
        ROUNDING * (point.abs() + self.centre.abs() + 2.0 * self.half_extents).element_sum()
    }

    /// How far the box reaches from its centre in a direction, times that direction's length.
    #[inline]
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.project(direction).abs().dot(self.half_extents)
    }

    /// A squared distance that is never above the computed one to a point that the box was put around.
    #[inline]
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        let outside = self.project(point - self.centre).abs() - self.half_extents;
        outside.max(DVec3::ZERO).length_squared() * (1.0 - 10.0 * ROUNDING)
    }

    /// Whether the boxes surely share no point. The test is sharpest if this one is long and thin.
    #[inline]
    pub fn is_apart(&self, other: &Self) -> bool {
        let offset = other.centre - self.centre;
        let separates = |way: DVec3| offset.dot(way).abs() > self.reach(way) + other.reach(way);
        let across = other.axes.map(|axis| self.axes[0].cross(axis));
        [self.axes, other.axes, across].into_iter().flatten().any(separates)
    }

    /// The eight corners.
    pub fn corners(self) -> impl Iterator<Item = DVec3> + Clone {
        (0..8).map(move |corner| {
            let side =
                |k: usize| self.half_extents[k] * if corner >> k & 1 == 0 { -1.0 } else { 1.0 };
            self.centre + self.axes[0] * side(0) + self.axes[1] * side(1) + self.axes[2] * side(2)
        })
    }

    #[inline]
    fn project(&self, vector: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(vector)).into()
    }
}
