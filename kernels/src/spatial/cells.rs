//! How a grid divides space.

use glam::DVec3;

use super::Aabb;

/// Adding this to a small number leaves its nearest integer in the low bits of the sum.
const LOW_BITS: f32 = (3 << 22) as f32;
/// The most cells along one axis, which keeps [`LOW_BITS`] exact.
const MAX_SIDE: f64 = (1 << 22) as f64;

/// A grid's cells along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    /// Which of x, y and z this is.
    pub axis: usize,
    pub cells: usize,
    pub origin: f32,
    /// Cells in a unit of length.
    pub scale: f32,
}

impl Side {
    /// An `extent` from `origin` on, in about so many `cells`, and at least one.
    pub fn dividing(axis: usize, origin: f32, extent: f64, cells: f64) -> Self {
        let cells = if cells > 1.0 { cells.min(MAX_SIDE).floor() } else { 1.0 };
        Self { axis, cells: cells as usize, origin, scale: ((cells / extent) as f32).min(f32::MAX) }
    }

    /// A coordinate in cells, with the middle of cell 0 at 0.
    #[inline(always)]
    pub fn measure(&self, x: f32) -> f32 {
        (x - self.origin) * self.scale - 0.5
    }

    /// The cell of a coordinate, or the nearest one. It never falls as `x` rises, and searches rest
    /// on that alone, so rounding cannot lose a point.
    #[inline(always)]
    pub fn cell(&self, x: f32) -> u32 {
        nearest_between(self.measure(x), 0.0, (self.cells as i32 - 1) as f32)
    }
}

/// The nearest integer in `low..=high`, or `low` for NaN, in steps that vectorise.
#[inline(always)]
pub(super) fn nearest_between(x: f32, low: f32, high: f32) -> u32 {
    let x = if x > low { x } else { low };
    let x = if x < high { x } else { high };
    (x + LOW_BITS).to_bits().wrapping_sub(LOW_BITS.to_bits())
}

/// A grid's cells. They are numbered along a row, then row by row, then layer by layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    /// The cloud's middle, shortest and longest sides. So a flat cloud has one row a layer, and a
    /// range of cells is a slab across the longest side.
    pub sides: [Side; 3],
    /// The box around the points.
    pub bounds: Aabb,
    /// Whether cells are wider than asked for, to keep their number down.
    pub widened: bool,
}

impl Cells {
    /// At most about `budget` cells over `bounds`, none narrower than `reach` across a row.
    pub fn new(bounds: Aabb, budget: usize, reach: f64) -> Self {
        let extents = (bounds.max - bounds.min).to_array().map(|extent| extent.max(0.0));
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| extents[a].total_cmp(&extents[b]));
        let budget = budget.max(1) as f64;
        let along = |axis: usize, width: f64| (extents[axis] / width).ceil().clamp(1.0, MAX_SIDE);
        let count = |width: f64| axes.iter().map(|&axis| along(axis, width)).product::<f64>();

        // A little over the reach, so that a search seldom meets a fourth row.
        let asked = if reach > 1e-37 { (reach * 1.001).min(1e39) } else { 1e-37 };
        let mut width = asked.max(extents[axes[2]] / budget.min(MAX_SIDE));
        while count(width) > budget {
            width *= (count(width) / budget).sqrt().sqrt().max(1.02);
        }
        // Spare cells divide the rows more finely, which shortens runs and adds none.
        let finer = (budget / count(width) / 2.0).floor().clamp(1.0, 4.0);
        let sides = [(axes[1], width / finer), (axes[0], width), (axes[2], width)];
        let sides = sides.map(|(axis, width)| Side {
            axis,
            cells: along(axis, width) as usize,
            origin: bounds.min[axis] as f32,
            scale: (1.0 / width) as f32,
        });
        Self { sides, bounds, widened: width > asked }
    }

    pub fn len(&self) -> usize {
        self.sides.iter().map(|side| side.cells).product()
    }

    /// Where a position's cell is along each of the three sides.
    #[inline(always)]
    pub fn places(&self, position: DVec3) -> [u32; 3] {
        let (position, [a, b, c]) = (position.as_vec3().to_array(), &self.sides);
        [a.cell(position[a.axis]), b.cell(position[b.axis]), c.cell(position[c.axis])]
    }

    /// The number of the cell at these places along the three sides.
    #[inline(always)]
    pub fn number(&self, [column, row, layer]: [u32; 3]) -> u32 {
        let [columns, rows] = [self.sides[0].cells as u32, self.sides[1].cells as u32];
        layer.wrapping_mul(rows).wrapping_add(row).wrapping_mul(columns).wrapping_add(column)
    }
}
