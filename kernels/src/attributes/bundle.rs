//! Bounds that stay tight around slanted and thin triangles.
//!
//! They must pass everything that the rounded tests of `triangles` take for a hit. For a ray that
//! all but lies in a triangle's plane, that can be anywhere in the triangle's upright box. Two things
//! hold however the ray runs, and they are all that is relied on: the hit is in the triangle's plane,
//! and the ray's line meets a line that runs through the triangle along an edge of its first corner.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::triangles::{EDGE_TOLERANCE, padded};
use crate::spatial::OrientedBox;

/// Some triangles, none of which is degenerate.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bundle {
    /// Its first axis is along the longest triangle, and its third is that one's normal.
    bounds: OrientedBox,
    /// How far a hit can be from its triangle across the first axis, as their directions differ.
    sway: f64,
    /// The same along the third axis, as their normals differ.
    bulge: f64,
    /// The most that a triangle's thinness magnifies rounding.
    thinness: f64,
}

/// The two edges from a triangle's first corner, the longer first.
fn edges([a, b, c]: [DVec3; 3]) -> [DVec3; 2] {
    let (first, second) = (b - a, c - a);
    if first.length_squared() < second.length_squared() { [second, first] } else { [first, second] }
}

impl Bundle {
    pub fn of(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> Self {
        let longer = |a: &[DVec3; 2], b: &[DVec3; 2]| {
            a[0].length_squared().total_cmp(&b[0].length_squared())
        };
        let [length, width] = triangles.clone().map(edges).max_by(longer).unwrap_or_default();
        let bounds = OrientedBox::along(length, width, triangles.clone().flatten());
        let bounds = bounds.grown(8.0 * EDGE_TOLERANCE * bounds.half_extents.element_sum());
        let [along, _, normal] = bounds.axes;
        triangles.fold(Self { bounds, ..Self::zeroed() }, |bundle, corners| {
            let ([long, short], upright) = (edges(corners), padded(corners));
            let (size, area) = ((upright.max - upright.min).length(), long.cross(short));
            Self {
                bounds,
                sway: bundle.sway.max(size * along.cross(long).length() / long.length()),
                bulge: bundle.bulge.max(size * normal.cross(area).length() / area.length()),
                thinness: bundle.thinness.max(size * size / area.length()),
            }
        })
    }

    /// Whether one of the triangles, which lie in the XY plane, may hold a place.
    #[inline]
    pub fn may_hold(&self, place: DVec3) -> bool {
        let rounding = self.bounds.rounding(place) * self.thinness;
        self.bounds.distance_squared(place) <= rounding * rounding
    }

    /// A distance that no hit of a ray on one of the triangles is below, if there may be one.
    #[inline]
    pub fn entry(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let Self { bounds, sway, bulge, thinness } = self;
        let (offset, rounding) = (origin - bounds.centre, bounds.rounding(origin));
        let [along, _, normal] = bounds.axes;
        let across = direction.cross(along);
        if offset.dot(across).abs() > bounds.reach(across) + sway * direction.length() + rounding {
            return None;
        }
        let (height, climb) = (offset.dot(normal), direction.dot(normal));
        let gap = height.abs() - (bounds.half_extents.z + bulge + rounding * thinness);
        match gap > 0.0 {
            true => (climb * height.signum() < 0.0).then(|| gap / climb.abs()),
            false => Some(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::triangles::{ray_bounds, ray_hit, uv_bounds, uv_weights};
    use super::*;
    use crate::spatial::tests::scatter;

    #[test]
    fn whatever_counts_as_a_hit_is_let_through() {
        let mut hits = 0;
        for case in 0..3000 {
            // Whole numbers, so that a ray can lie in a slanted plane but for its own rounding.
            let whole = |seed, size: f64| ((scatter(seed, case) - 0.5) * size).round();
            let (corner, long, short) = (whole(1, 1e4), whole(2, 2e3), whole(3, 8.0));
            let sliver = |k: f64| {
                [corner + short * k, corner + long + whole(4, 6.0) * k, corner + short * (k + 1.0)]
            };
            let triangles =
                [0.0, 1.0, 2.0].map(sliver).into_iter().filter(|&t| ray_bounds(t).is_some());
            let flat = triangles
                .clone()
                .map(|t| t.map(|p| p.with_z(0.0)))
                .filter(|&t| uv_bounds(t).is_some());
            let (bundle, flat_bundle) = (Bundle::of(triangles.clone()), Bundle::of(flat.clone()));
            for (along, across) in
                [(0.0, 0.0), (1.0, 0.0), (0.5, 0.5), (0.25, 0.0), (0.5, 9.0), (0.0, -3.0)]
            {
                let target = corner + long * along + short * across;
                for heading in [whole(5, 100.0), long + short * 7.0, long, short] {
                    let (origin, direction) = (target - heading * 0.25, heading / heading.length());
                    for (distance, _) in
                        triangles.clone().filter_map(|t| ray_hit(t, origin, direction))
                    {
                        assert!(
                            bundle.entry(origin, direction).is_some_and(|entry| entry <= distance),
                            "{case}"
                        );
                        hits += 1;
                    }
                }
                let place = target.with_z(0.0);
                assert!(
                    flat.clone().all(|t| uv_weights(t, place).is_none())
                        || flat_bundle.may_hold(place)
                );
            }
        }
        assert!(hits > 10_000, "{hits} hits");
    }
}
