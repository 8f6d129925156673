//! The samples that a triangle or a disc covers. Work is by rows, so a long thin shape is cheap.

use std::ops::Range;

use glam::{Vec2, Vec3A, Vec3Swizzles, vec2, vec3a};

/// Calls `cover` with each sample's index and the weights of the three corners there.
#[inline]
pub(super) fn triangle(size: [usize; 2], corners: [Vec3A; 3], mut cover: impl FnMut(usize, Vec3A)) {
    let [a, b, c] = corners.map(Vec3A::xy);
    let (min, max) = (a.min(b).min(c), a.max(b).max(c));
    let (rows, area) = (between(min.y, max.y, size[1]), (b - a).perp_dot(c - a));
    if rows.is_empty() || between(min.x, max.x, size[0]).is_empty() || !area.is_normal() {
        return;
    }
    let (toward_b, toward_c) = ((a - c).perp() / area, (b - a).perp() / area);
    let mut sorted = [a, b, c];
    sorted.sort_unstable_by(|p, q| p.y.total_cmp(&q.y));
    let [top, middle, bottom] = sorted;
    // An edge is always followed from its upper end, so triangles that share it leave no crack.
    let edge = |from: Vec2, to: Vec2| (from, (to.x - from.x) / (to.y - from.y));
    let (long, upper, lower) = (edge(top, bottom), edge(top, middle), edge(middle, bottom));
    for row in rows {
        let y = row as f32 + 0.5;
        let crossing = |(from, slope): (Vec2, f32)| from.x + (y - from.y) * slope;
        let (one, other) = (crossing(long), crossing(if y < middle.y { upper } else { lower }));
        for column in between(one.min(other), one.max(other), size[0]) {
            let offset = vec2(column as f32 + 0.5, y) - a;
            let u = offset.dot(toward_b).clamp(0.0, 1.0);
            let v = offset.dot(toward_c).max(0.0).min(1.0 - u);
            cover(row * size[0] + column, vec3a(1.0 - u - v, u, v));
        }
    }
}

/// Calls `cover` with each sample's index and the point of the unit sphere's near side there.
#[inline]
pub(super) fn disc(
    size: [usize; 2],
    centre: Vec2,
    radius: f32,
    mut cover: impl FnMut(usize, Vec3A),
) {
    for row in between(centre.y - radius, centre.y + radius, size[1]) {
        let down = (row as f32 + 0.5 - centre.y) / radius;
        let reach = (1.0 - down * down).max(0.0).sqrt() * radius;
        for column in between(centre.x - reach, centre.x + reach, size[0]) {
            let right = (column as f32 + 0.5 - centre.x) / radius;
            let bulge = (1.0 - right * right - down * down).max(0.0).sqrt();
            cover(row * size[0] + column, vec3a(right, down, -bulge));
        }
    }
}

/// The samples, of `len`, whose centres are from `low` up to `high`.
#[inline]
fn between(low: f32, high: f32, len: usize) -> Range<usize> {
    let first_from = |x: f32| {
        let (x, len) = (x - 0.5, len as u32);
        let whole = (x as u32).min(len);
        (whole + u32::from((whole as f32) < x)).min(len) as usize
    };
    first_from(low)..first_from(high)
}
