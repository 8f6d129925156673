//! The closed low-poly solids that placeholders are made of.

use std::f64::consts::TAU;

use glam::{Vec3A, vec3a};
use pcg_kernels::hash::combine;
use pcg_kernels::math::sin_cos;

/// Triangles that wind counter-clockwise, seen from outside.
pub(super) type Solid = Vec<[Vec3A; 3]>;

/// Turns a profile of radii and heights, given from the bottom up, about Y.
pub(super) fn lathe(sides: u32, profile: &[[f32; 2]]) -> Solid {
    let ring = |[radius, height]: [f32; 2]| {
        let corner = move |side| {
            let (sin, cos) = sin_cos(TAU * f64::from(side) / f64::from(sides));
            vec3a(sin as f32 * radius, height, cos as f32 * radius) + 0.0
        };
        (0..sides).map(corner).collect()
    };
    loft(&profile.iter().copied().map(ring).collect::<Vec<_>>())
}

/// A ball that stands on the origin.
pub(super) fn ball(sides: u32, radius: f32, height: f32) -> Solid {
    let profile = [[0.0, 0.0], [0.72, 0.14], [1.0, 0.5], [0.72, 0.86], [0.0, 1.0]];
    lathe(sides, &profile.map(|[out, up]| [out * radius, up * height]))
}

/// Joins rectangles about Y, each given as its width, its depth and its height, from the bottom up.
pub(super) fn block(levels: &[[f32; 3]]) -> Solid {
    let ring = |&[width, depth, height]: &[f32; 3]| {
        let corners = [[0.5, 0.5], [0.5, -0.5], [-0.5, -0.5], [-0.5, 0.5]];
        corners.map(|[x, z]| vec3a(x * width, height, z * depth)).to_vec()
    };
    loft(&levels.iter().map(ring).collect::<Vec<_>>())
}

/// Applies `change` to every corner.
pub(super) fn warped(solid: Solid, change: impl Fn(Vec3A) -> Vec3A) -> Solid {
    solid.into_iter().map(|triangle| triangle.map(&change)).collect()
}

/// Nudges each corner by where it is, so that faces stay joined, and never below the ground.
pub(super) fn roughened(solid: Solid, amount: f32) -> Solid {
    warped(solid, |corner| {
        let [x, y, z] = corner.to_array().map(f32::to_bits);
        let nudge = [0, 1, 2].map(|axis| combine(&[x, y, z, axis]) as f32 / u32::MAX as f32 - 0.5);
        corner + Vec3A::from(nudge) * amount * vec3a(1.0, corner.y.min(0.6), 1.0)
    })
}

/// Skins convex rings of equal length, and caps both ends.
fn loft(rings: &[Vec<Vec3A>]) -> Solid {
    let mut solid = Solid::new();
    for (below, above) in rings.iter().zip(&rings[1..]) {
        for side in 0..below.len() {
            let next = (side + 1) % below.len();
            solid.push([below[side], below[next], above[next]]);
            solid.push([below[side], above[next], above[side]]);
        }
    }
    let (bottom, top) = (&rings[0], &rings[rings.len() - 1]);
    for last in 2..top.len() {
        solid.push([bottom[0], bottom[last], bottom[last - 1]]);
        solid.push([top[0], top[last - 1], top[last]]);
    }
    solid.retain(|[a, b, c]| a != b && b != c && a != c);
    solid
}
