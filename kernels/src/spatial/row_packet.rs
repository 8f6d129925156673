//! Searching around sixteen slots of a grid's row at once, with one in each lane.

use std::hint::black_box;
use std::ops::Range;

use glam::DVec3;

use super::cells::Cells;
use super::grid::Rows;
use super::points::with_slack;
use super::sieve::{Sieve, signs};
use super::{Aabb, Search};
use crate::isa::LANES;
use crate::isa::one_group_at_a_time;

/// Consecutive slots of one row, which share the points that they are compared with.
pub(super) struct RowPacket<'s, 'a> {
    search: &'s Search<'a>,
    cells: &'s Cells,
    /// The lanes beyond these hold other points, whose results mean nothing.
    pub slots: Range<usize>,
}

#[allow(clippy::needless_range_loop)]
impl<'s, 'a> RowPacket<'s, 'a> {
    /// The packet that `slots` start with, if there is one and the index is a grid of f32 points.
    #[inline(always)]
    pub fn first_of(search: &'s Search<'a>, slots: Range<usize>) -> Option<Self> {
        let cells = search.cells().filter(|_| !slots.is_empty())?;
        let [_, row, layer] = cells.places(search.position(slots.start));
        let row_end = search.starts[cells.number([0, row + 1, layer]) as usize] as usize;
        let end = (slots.start + LANES).min(row_end).min(slots.end);
        Some(Self { search, cells, slots: slots.start..end })
    }

    /// Runs of slots that hold every point within `radius` of one of the packet's.
    #[inline(always)]
    pub fn rows(&self, radius: f64) -> Rows<'a> {
        let ([x, y, z], start, len) = (self.search.axes, self.slots.start, self.slots.len());
        let [x, y, z] = [x.extent(start, len), y.extent(start, len), z.extent(start, len)];
        let bounds = Aabb { min: DVec3::new(x.0, y.0, z.0), max: DVec3::new(x.1, y.1, z.1) };
        Rows::over(self.cells, self.search.starts, bounds.grown(with_slack(radius)))
    }

    /// Visits each slot of some rows with its squared distance from each lane, as f32 has it.
    #[inline(always)]
    pub fn measure(&self, rows: Rows, mut visit: impl FnMut(usize, [f32; LANES])) {
        let ([x, y, z], start) = (self.search.axes, self.slots.start);
        let (xs, ys, zs) = (*x.window(start), *y.window(start), *z.window(start));
        let level = self.search.level();
        for run in rows {
            if let Some([across, along]) = level {
                for ((x, z), slot) in across[run.clone()].iter().zip(&along[run.clone()]).zip(run) {
                    let mut squared = [0.0; LANES];
                    for lane in 0..LANES {
                        let (dx, dz) = (xs[lane] - x, zs[lane] - z);
                        squared[lane] = dx * dx + dz * dz;
                    }
                    visit(slot, squared);
                    one_group_at_a_time();
                }
                continue;
            }
            for slot in run {
                let (x, y, z, mut squared) = (x.get(slot), y.get(slot), z.get(slot), [0.0; LANES]);
                for lane in 0..LANES {
                    let (dx, dy, dz) = (xs[lane] - x, ys[lane] - y, zs[lane] - z);
                    squared[lane] = dx * dx + dy * dy + dz * dz;
                }
                visit(slot, squared);
                one_group_at_a_time();
            }
        }
    }

    /// How many points are surely within `radius` of each slot, itself included, and a bit for each
    /// lane in which a point was too near the surface to tell.
    #[inline(always)]
    pub fn count(&self, radius: f64) -> ([u32; LANES], u32) {
        let Sieve { inner, outer, .. } = Sieve::new(DVec3::ZERO, radius, true);
        let (mut sure, mut possible) = ([0; LANES], [0; LANES]);
        self.measure(
            self.rows(radius),
            #[inline(always)]
            |_, squared| {
                for lane in 0..LANES {
                    sure[lane] += u32::from(squared[lane] < inner);
                    possible[lane] += u32::from(squared[lane] <= outer);
                }
            },
        );
        // Stored whole, the lanes stay together in the loop above.
        let (sure, possible) = (black_box(sure), black_box(possible));
        (sure, self.lanes(|lane| sure[lane] != possible[lane]))
    }

    /// A bit for each slot that may have no point of a lower key within `radius`, and one for each
    /// that surely has the only lowest.
    #[inline(always)]
    pub fn lowest(&self, radius: f64, keys: &[u32]) -> (u32, u32) {
        let Sieve { inner, outer, .. } = Sieve::new(DVec3::ZERO, radius, true);
        let (mut own, mut least, mut contenders) = ([0; LANES], [u32::MAX; LANES], [0_u32; LANES]);
        match keys[self.slots.start..].first_chunk() {
            Some(window) => own = *window,
            None => own[..self.slots.len()].copy_from_slice(&keys[self.slots.clone()]),
        }
        self.measure(
            self.rows(radius),
            #[inline(always)]
            |slot, squared| {
                let key = keys[slot];
                for lane in 0..LANES {
                    least[lane] =
                        least[lane].min(if squared[lane] < inner { key } else { u32::MAX });
                    contenders[lane] += u32::from((squared[lane] <= outer) & (key <= own[lane]));
                }
            },
        );
        let (least, contenders) = (black_box(least), black_box(contenders));
        (self.lanes(|lane| own[lane] <= least[lane]), self.lanes(|lane| contenders[lane] == 1))
    }

    /// A bit for each of the packet's lanes that passes a test.
    #[inline(always)]
    fn lanes(&self, passes: impl Fn(usize) -> bool) -> u32 {
        let mut lanes = [0; LANES];
        for lane in 0..LANES {
            lanes[lane] = -i8::from(passes(lane));
        }
        signs(lanes) & ((1 << self.slots.len()) - 1)
    }
}
