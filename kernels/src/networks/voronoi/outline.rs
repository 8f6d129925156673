//! The arithmetic of a cut, and a cell of any size.

use glam::DVec2;

/// The corners that a cell starts from.
#[inline(always)]
pub(super) fn square(radius: f64) -> [DVec2; 4] {
    [[-radius, -radius], [-radius, radius], [radius, radius], [radius, -radius]].map(DVec2::from)
}

/// Whether a site at this squared distance takes part.
#[inline(always)]
pub(super) fn is_neighbour(squared: f64, radius: f64) -> bool {
    0.0 < squared && squared < radius * radius
}

/// Above 0 if a corner is nearer to the neighbour than to the site.
#[inline(always)]
pub(super) fn excess(corner: DVec2, neighbour: DVec2) -> f64 {
    2.0 * corner.dot(neighbour) - neighbour.length_squared()
}

/// Where the [`excess`] along an edge is 0, given that at its ends.
#[inline(always)]
pub(super) fn crossing(from: DVec2, to: DVec2, at_from: f64, at_to: f64) -> DVec2 {
    from + (to - from) * (at_from / (at_from - at_to))
}

/// A cell being cut, relative to its site.
#[derive(Default)]
pub(super) struct Outline {
    pub corners: Vec<DVec2>,
    spare: Vec<DVec2>,
}

impl Outline {
    #[inline]
    pub fn start(&mut self, radius: f64) {
        self.corners.clear();
        self.corners.extend(square(radius));
    }

    /// Whether a neighbour between `low` and `high` may cut the cell, now or after other cuts. Those
    /// only shrink it, but for rounding.
    pub fn may_be_cut(&self, low: DVec2, high: DVec2) -> bool {
        const ROUNDING: f64 = 1e-11;
        /// In a larger cell a cut may overflow, and leave corners that anything cuts.
        const LARGEST: f64 = 1e100;
        let size: f64 = self.corners.iter().map(|corner| corner.abs().element_sum()).sum();
        let furthest = high.max(-low).element_sum();
        let is_safe = |&corner: &DVec2| {
            let worst = corner.max(low).min(high);
            2.0 * corner.dot(worst) - worst.length_squared()
                < -ROUNDING * (size + furthest) * furthest
        };
        furthest > 0.0 && !(size < LARGEST && self.corners.iter().all(is_safe))
    }

    /// Removes what is nearer to the neighbour than to the site.
    #[inline]
    pub fn cut(&mut self, neighbour: DVec2) {
        let excess = |corner: DVec2| excess(corner, neighbour);
        if self.corners.iter().fold(true, |all, &corner| all & (excess(corner) <= 0.0)) {
            return;
        }
        // Both candidates are written, and kept or not without a branch to mispredict.
        self.spare.resize(2 * self.corners.len(), DVec2::ZERO);
        let (mut kept, mut from) = (0, self.corners[0]);
        let mut at_from = excess(from);
        for next in 1..=self.corners.len() {
            let to = self.corners[if next == self.corners.len() { 0 } else { next }];
            let at_to = excess(to);
            self.spare[kept] = from;
            kept += usize::from(at_from <= 0.0);
            self.spare[kept] = crossing(from, to, at_from, at_to);
            kept += usize::from((at_from < 0.0) & (at_to > 0.0) | (at_from > 0.0) & (at_to < 0.0));
            (from, at_from) = (to, at_to);
        }
        self.spare.truncate(kept);
        std::mem::swap(&mut self.corners, &mut self.spare);
    }

    /// Drops corners that would be stored on top of the one before.
    #[inline]
    pub fn merge(&mut self, site: DVec2) {
        let stored = |corner: DVec2| (site + corner).as_vec2();
        self.corners.dedup_by_key(|corner| stored(*corner));
        if matches!(self.corners[..], [first, .., last] if stored(first) == stored(last)) {
            self.corners.pop();
        }
    }

    /// A site beyond the radius has its bisector beyond half of it, so could not cut such a cell.
    #[inline]
    pub fn is_certified(&self, radius: f64) -> bool {
        let is_inside = |corner: &DVec2| corner.length_squared() < radius * radius * 0.25;
        self.corners.len() >= 3 && self.corners.iter().all(is_inside)
    }

    #[inline]
    pub fn area(&self) -> f64 {
        let edges =
            self.corners.iter().zip(self.corners.iter().skip(1).chain(self.corners.first()));
        edges.map(|(from, to)| from.x * to.y - to.x * from.y).sum::<f64>().abs() * 0.5
    }
}
