//! Leaving out rings that lie deep under others, before their crossings are paid for.

use std::ops::Range;

use glam::DVec2;

use super::overlay::{Border, bounds};
use super::ring::{area, resolution, sides, turn};
use crate::memory::Buffer;
use crate::spatial::Aabb;
use crate::{Exec, Result};

/// Fewer rings than this are not worth a grid.
const FEW: usize = 256;
/// Nor are rings that cover their box fewer times than this.
const SHALLOW: f64 = 1.5;
/// The cells across a typical ring.
const CELLS: f64 = 20.0;
/// How far a buried ring must be from the open, in tolerances.
const MARGIN: f64 = 4.0;

/// The `borders` in order, less some that cannot affect the result. `fills` tells whether all
/// within a ring is kept, unless a ring that does not fill is there too.
pub(super) fn unburied<'a>(
    exec: &Exec,
    mut borders: Vec<Border<'a>>,
    snap: f64,
    fills: impl Fn(&Border) -> bool + Sync,
) -> Result<Vec<Border<'a>>> {
    let Some(mut cover) = Cover::for_pile(exec, &borders, snap)? else { return Ok(borders) };
    let is_solid = |border: &Border| fills(border) && is_strictly_convex(border.corners);
    let solid = exec.select(borders.len(), |border| is_solid(&borders[border]))?;
    let (mut is_buried, mut rows) = (vec![false; borders.len()], Vec::new());
    for &border in solid.iter() {
        exec.check()?;
        for row in cover.rows(borders[border as usize].corners, &mut rows) {
            cover.depths[row.within].iter_mut().for_each(|it| *it = it.saturating_add(1));
        }
    }
    let mut solids = solid.iter().peekable();
    for (border, _) in borders.iter().zip(0..).filter(|it| solids.next_if_eq(&&it.1).is_none()) {
        exec.check()?;
        cover.clear(bounds(border.corners));
    }
    for &border in solid.iter() {
        exec.check()?;
        let rows = cover.rows(borders[border as usize].corners, &mut rows);
        let least =
            |cells: Range<usize>| cover.depths[cells].iter().fold(u8::MAX, |a, &b| a.min(b));
        if rows.clone().all(|row| least(row.near) > 0 && least(row.within) > 1) {
            rows.for_each(|row| cover.depths[row.within].iter_mut().for_each(|it| *it -= 1));
            is_buried[border as usize] = true;
        }
    }
    let mut is_buried = is_buried.into_iter();
    borders.retain(|_| is_buried.next() == Some(false));
    Ok(borders)
}

/// A grid over a pile of rings.
struct Cover {
    /// Each cell lies wholly within at least this many rings.
    depths: Buffer<u8>,
    width: usize,
    origin: DVec2,
    per_cell: f64,
    /// In cells.
    margin: f64,
}

/// The cells of one row that are near a ring or in it, and those wholly within it.
struct Row {
    near: Range<usize>,
    within: Range<usize>,
}

/// The least and greatest u of the left side of a convex ring in one row, and of its right side.
type Flanks = [[f64; 2]; 2];

impl Cover {
    /// An empty grid, if the rings are piled deep enough to repay one.
    fn for_pile(exec: &Exec, borders: &[Border], snap: f64) -> Result<Option<Self>> {
        if borders.len() < FEW {
            return Ok(None);
        }
        let (mut whole, mut squares, mut covered, mut tolerance) = (Aabb::EMPTY, 0.0, 0.0, snap);
        for Border { corners, .. } in borders {
            let own = bounds(corners);
            let size = (own.max - own.min).max_element();
            (whole, tolerance) = (whole.union(own), tolerance.max(resolution(corners)));
            (squares, covered) = (squares + size * size, covered + area(corners).abs());
        }
        let cell = (squares / borders.len() as f64).sqrt() / CELLS;
        let (whole, margin) = (whole.grown(2.0 * cell), MARGIN * tolerance / cell);
        let size = ((whole.max - whole.min).truncate() / cell).ceil();
        // The area of a ring that winds many times says nothing of its size.
        let is_deep = covered.min(squares) > SHALLOW * size.element_product() * cell * cell;
        if !is_deep || margin > 1.0 {
            return Ok(None);
        }
        let (width, origin) = (size.x as usize, whole.min.truncate());
        let depths = exec.filled(width * size.y as usize, 0)?;
        Ok(Some(Self { depths, width, origin, per_cell: 1.0 / cell, margin }))
    }

    #[inline]
    fn place(&self, position: DVec2) -> DVec2 {
        (position - self.origin) * self.per_cell
    }

    /// The rows or columns that come near a span of places.
    #[inline]
    fn near(margin: f64, low: f64, high: f64) -> Range<usize> {
        (low - margin) as u32 as usize..(high + margin) as u32 as usize + 1
    }

    /// Counts nothing as covered near a box.
    fn clear(&mut self, bounds: Aabb) {
        let [low, high] = [bounds.min, bounds.max].map(|corner| self.place(corner.truncate()));
        for row in Self::near(self.margin, low.y, high.y) {
            self.depths[row * self.width..][Self::near(self.margin, low.x, high.x)].fill(0);
        }
    }

    /// The rows of a convex ring.
    fn rows<'a>(
        &self,
        corners: &[DVec2],
        flanks: &'a mut Vec<Flanks>,
    ) -> impl Iterator<Item = Row> + Clone + use<'a> {
        let (width, margin, own) = (self.width, self.margin, bounds(corners));
        let [bottom, top] = [own.min, own.max].map(|corner| self.place(corner.truncate()).y);
        let (rows, is_clockwise) = (Self::near(margin, bottom, top), area(corners) < 0.0);
        flanks.clear();
        flanks.resize(rows.len(), [[f64::INFINITY, f64::NEG_INFINITY]; 2]);
        let places = sides(corners).map(|(from, to)| (self.place(from), self.place(to)));
        for (from, to) in places.filter(|(from, to)| from.y != to.y) {
            let (low, high) = if from.y < to.y { (from, to) } else { (to, from) };
            let slope = (high.x - low.x) / (high.y - low.y);
            let u_at = |v: f64| low.x + (v.clamp(low.y, high.y) - low.y) * slope;
            let flank = usize::from((from.y < to.y) != is_clockwise);
            for row in Self::near(margin, low.y, high.y) {
                let [one, other] = [-margin, 1.0 + margin].map(|by| u_at(row as f64 + by));
                let [least, most] = &mut flanks[row - rows.start][flank];
                (*least, *most) = (least.min(one.min(other)), most.max(one.max(other)));
            }
        }
        rows.zip(flanks.iter()).map(move |(row, &[left, right])| {
            // Rounding can flatten a sliver, so that it has no flanks.
            let (start, near) = (row * width, Self::near(margin, left[0], right[1]));
            let near = if near.is_empty() { 0..width } else { near };
            let is_spanned = bottom <= row as f64 && (row + 1) as f64 <= top;
            let first = left[1] as usize + 1;
            let end = if is_spanned { first.max(right[0] as usize) } else { first };
            Row { near: start + near.start..start + near.end, within: start + first..start + end }
        })
    }
}

/// Whether every corner turns the same way, and the ring goes round once.
fn is_strictly_convex(corners: &[DVec2]) -> bool {
    let (mut before, mut lefts, mut rights, mut peaks) = (corners[corners.len() - 1], 0, 0, 0);
    for (corner, after) in sides(corners) {
        let bend = turn(before, corner, after);
        (lefts, rights) = (lefts + usize::from(bend > 0.0), rights + usize::from(bend < 0.0));
        peaks += usize::from(before.y < corner.y && after.y <= corner.y);
        before = corner;
    }
    lefts.max(rights) == corners.len() && peaks == 1
}
