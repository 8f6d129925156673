//! Measures of one closed run of corners.

use glam::DVec2;

/// Each corner with the next, going round.
pub(crate) fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> {
    ring.iter().copied().zip(ring.iter().skip(1).chain(ring.first()).copied())
}

/// The signed area, which is positive for a counter-clockwise ring.
pub(crate) fn area(ring: &[DVec2]) -> f64 {
    // Measured from a corner, it keeps its precision far from the origin.
    let Some(&origin) = ring.first() else { return 0.0 };
    0.5 * sides(ring).map(|(from, to)| (from - origin).perp_dot(to - origin)).sum::<f64>()
}

/// Whether no corner is dented by more than rounding to f32 explains. A ring of no area passes.
pub(crate) fn is_convex(ring: &[DVec2]) -> bool {
    let area = area(ring);
    let rounding = || magnitude(ring) / f64::from(1 << 21);
    let mut slack = None;
    let mut before = ring.last().copied().unwrap_or_default();
    let is_dent = |(corner, after): (DVec2, DVec2)| {
        let (arriving, leaving) = (corner - std::mem::replace(&mut before, corner), after - corner);
        let dent = arriving.perp_dot(leaving) * if area > 0.0 { -1.0 } else { 1.0 };
        dent > 0.0 && {
            let (arriving, leaving) = (arriving.length(), leaving.length());
            let slack = *slack.get_or_insert_with(rounding);
            dent > 1e-6 * arriving * leaving + slack * (arriving + leaving)
        }
    };
    area == 0.0 || !area.is_finite() || !sides(ring).any(is_dent)
}

/// Whether the fan from the first corner visibly overlaps itself. That of a ring that
/// [`is_convex`] can, where a very short edge hides a dent.
pub(crate) fn folds_its_fan(ring: &[DVec2]) -> bool {
    let blades = ring[1..].windows(2).map(|side| (side[0] - ring[0]).perp_dot(side[1] - ring[0]));
    let (net, gross) =
        blades.fold((0.0, 0.0), |(net, gross), blade| (net + blade, gross + blade.abs()));
    gross > f64::abs(net) * (1.0 + 1e-4)
}

/// The largest absolute coordinate.
pub(crate) fn magnitude(corners: &[DVec2]) -> f64 {
    corners.iter().map(|corner| corner.abs().max_element()).fold(0.0, f64::max)
}

/// The least distance among these corners that stands clear of rounding in f64.
pub(super) fn resolution(corners: &[DVec2]) -> f64 {
    (magnitude(corners) / (1_u64 << 44) as f64).max(1e-100)
}

/// Twice the area of a triangle, with its exact sign: positive if `c` is left of the way from `a`
/// to `b`.
#[inline]
pub(crate) fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let coord = |DVec2 { x, y }| robust::Coord { x, y };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// Whether two turns go strictly opposite ways.
#[inline]
pub(super) fn are_opposed(one: f64, other: f64) -> bool {
    (one < 0.0 && other > 0.0) || (one > 0.0 && other < 0.0)
}
