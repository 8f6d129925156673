//! Whether a segment meets an oriented box.

use glam::DVec3;

use crate::spatial::{Aabb, OrientedBox};

/// A segment that drifts less than this share of its length along an axis counts as level on it.
const LEVEL: f64 = 1e-6;
/// Far more than rounding can move a position, as a share of its coordinates.
const ROUNDING: f64 = 1e-12;

/// Bounds that rule nothing out, for shapes that are not finite.
pub(super) const EVERYWHERE: Aabb = Aabb { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

impl OrientedBox {
    /// Whether the segment from `from` to `from + delta` touches the box. An axis that gives NaN
    /// rules nothing out.
    #[inline]
    pub fn is_hit(&self, from: DVec3, delta: DVec3) -> bool {
        let (offset, level) = (from - self.centre, LEVEL * delta.length());
        let (mut enter, mut leave) = (0.0, 1.0);
        for (axis, half) in self.axes.into_iter().zip(self.half_extents.to_array()) {
            let (start, drift) = (offset.dot(axis), delta.dot(axis));
            if drift.abs() <= level {
                if start < -half || start > half {
                    return false;
                }
                continue;
            }
            let (near, far) = ((-half - start) / drift, (half - start) / drift);
            let (near, far) = if near > far { (far, near) } else { (near, far) };
            enter = if near > enter { near } else { enter };
            leave = if far < leave { far } else { leave };
            if enter > leave {
                return false;
            }
        }
        true
    }

    /// Bounds that overlap the [`segment_bounds`] of any segment that hits the box.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let ([x, y, z], half) = (self.axes.map(DVec3::abs), self.half_extents);
        let reach = x * half.x + y * half.y + z * half.z;
        let magnitude = (self.centre.abs() + reach).element_sum();
        let tight = Aabb { min: self.centre - reach, max: self.centre + reach };
        if magnitude.is_finite() { tight.grown(ROUNDING * magnitude) } else { EVERYWHERE }
    }

    /// The box with a margin. A segment does not hit a box if some padded box around the one
    /// [`is_apart`](Self::is_apart) from some padded box around the other.
    #[inline]
    pub fn padded(self) -> Self {
        let magnitude = (self.centre.abs() + self.half_extents).element_sum();
        self.grown(8.0 * LEVEL * self.half_extents.length() + ROUNDING * magnitude)
    }
}

/// Bounds around any segments between these points, padded by what the test lets pass as level.
#[inline]
pub(super) fn segment_bounds(ends: impl IntoIterator<Item = DVec3>) -> Aabb {
    let (tight, finite) = ends.into_iter().fold((Aabb::EMPTY, true), |(bounds, finite), end| {
        (bounds.union(Aabb::at(end)), finite & end.is_finite())
    });
    let magnitude = tight.min.abs().max(tight.max.abs()).element_sum();
    // A length that overflows makes every axis level, and the margin infinite to match.
    let margin = 4.0 * LEVEL * (tight.max - tight.min).length() + ROUNDING * magnitude;
    if finite { tight.grown(margin) } else { EVERYWHERE }
}
