//! A grid over rectangles in a plane, which lists those that touch each cell.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::memory::{Buffer, prefetch};
use crate::spatial::Side;
use crate::{Exec, Fault, MORSEL, Result, split_by};

/// About how many cells the average shadow may be listed in.
const ENTRIES_EACH: f64 = 4.0;
/// A grid may have this many cells, and four times as many entries, however few the shadows are.
const SPARE_CELLS: f64 = 256.0;
/// No grid is finer than this many cells across the average shadow.
const FINEST: f64 = 8.0;
/// The most tasks that fill a grid, each of which takes a band of its rows.
const MOST_BANDS: usize = 64;

/// A rectangle whose edges count as inside.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shadow {
    pub low: [f32; 2],
    pub high: [f32; 2],
}

impl Shadow {
    pub const NONE: Self = Self { low: [f32::INFINITY; 2], high: [f32::NEG_INFINITY; 2] };

    #[inline(always)]
    pub fn covers(&self, [u, v]: [f32; 2]) -> bool {
        (self.low[0] <= u) & (u <= self.high[0]) & (self.low[1] <= v) & (v <= self.high[1])
    }

    #[inline]
    fn exists(&self) -> bool {
        self.low[0] <= self.high[0]
    }

    #[inline]
    fn size(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.high[axis]) - f64::from(self.low[axis]))
    }
}

/// What some shadows come to.
#[derive(Clone, Copy)]
struct Survey {
    bounds: Shadow,
    /// The sums of 1, their widths, their heights and their areas.
    sums: [f64; 4],
}

impl Survey {
    const NONE: Self = Self { bounds: Shadow::NONE, sums: [0.0; 4] };

    #[inline]
    fn of(&bounds: &Shadow) -> Self {
        let [width, height] = bounds.size();
        Self { bounds, sums: [1.0, width, height, width * height] }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        let (own, more) = (self.bounds, other.bounds);
        let low = [0, 1].map(|k| if more.low[k] < own.low[k] { more.low[k] } else { own.low[k] });
        let high =
            [0, 1].map(|k| if more.high[k] > own.high[k] { more.high[k] } else { own.high[k] });
        Self {
            bounds: Shadow { low, high },
            sums: [0, 1, 2, 3].map(|k| self.sums[k] + other.sums[k]),
        }
    }

    /// The finest grid that is not too large, with cells that are shaped like the average shadow.
    fn sides(&self) -> [Side; 2] {
        let ([count, widths, heights, areas], extents) = (self.sums, self.bounds.size());
        let mut fineness = FINEST;
        loop {
            let sides = [(0, widths), (1, heights)].map(|(axis, sum)| {
                let cells =
                    (extents[axis] / sum * count).clamp(0.0, count + SPARE_CELLS) * fineness;
                Side::dividing(axis, self.bounds.low[axis], extents[axis], cells)
            });
            let [across, up] =
                sides.map(|side| if side.cells > 1 { side.scale.into() } else { 0.0 });
            let entries = count + widths * across + heights * up + areas * across * up;
            let cells = sides[0].cells as f64 * sides[1].cells as f64;
            // Rounding to whole cells can make the entries a few times as many, and they must fit u32.
            let most = (ENTRIES_EACH * (count + SPARE_CELLS)).min(f64::from(u32::MAX / 16));
            if cells == 1.0 || cells <= count + SPARE_CELLS && entries <= most {
                return sides;
            }
            fineness *= 0.8;
        }
    }
}

#[derive(Debug)]
pub(super) struct ShadowGrid {
    shadows: Buffer<Shadow>,
    bounds: Shadow,
    sides: [Side; 2],
    /// Where each cell's entries start, row by row, and where the last one's end.
    starts: Buffer<u32>,
    entries: Buffer<u32>,
}

impl ShadowGrid {
    /// Each shadow is finite or [`Shadow::NONE`].
    pub fn new(exec: &Exec, shadows: Buffer<Shadow>) -> Result<Self> {
        let all = &*shadows;
        let surveys = exec.workers.morsels(all.len(), MORSEL, |range| {
            let each = all[range].iter().filter(|shadow| shadow.exists()).map(Survey::of);
            Ok::<_, Fault>(each.fold(Survey::NONE, Survey::union))
        })?;
        let whole = surveys.iter().copied().fold(Survey::NONE, Survey::union);
        let sides = whole.sides();
        let (columns, rows) = (sides[0].cells, sides[1].cells);

        // A band reads the morsels that reach it, which are few unless the mesh is in no order.
        let bands = exec.workers.threads().min(MOST_BANDS).min(surveys.len()).max(1);
        let band_rows = rows.div_ceil(bands);
        let band = |index: usize| Band {
            sides,
            first: index * band_rows,
            rows: band_rows,
            all,
            surveys: &surveys,
        };
        let mut starts = exec.filled(columns * rows + 1, 0_u32)?;
        let totals = exec.workers.map(
            starts[1..].chunks_mut(band_rows * columns).enumerate(),
            |(index, counts)| {
                band(index).each_entry(exec, |cell, _| counts[cell] += 1)?;
                Ok::<_, Fault>(
                    counts
                        .iter_mut()
                        .fold(0, |start, count| start + std::mem::replace(count, start)),
                )
            },
        )?;
        let mut entries = exec.buffer(totals.iter().map(|&total| total as usize).sum())?;
        let parts = split_by(&mut entries, totals.iter().map(|&total| total as usize));
        let tasks = starts[1..].chunks_mut(band_rows * columns).zip(parts).enumerate();
        exec.workers.map(tasks, |(index, (cursors, entries))| {
            band(index).each_entry(exec, |cell, shadow| {
                entries[cursors[cell] as usize] = shadow;
                cursors[cell] += 1;
            })?;
            let first: u32 = totals[..index].iter().sum();
            cursors.iter_mut().for_each(|end| *end += first);
            Ok::<_, Fault>(())
        })?;
        Ok(Self { shadows, bounds: whole.bounds, sides, starts, entries })
    }

    pub fn shadows(&self) -> &[Shadow] {
        &self.shadows
    }

    /// Whether a rectangle may meet a shadow.
    pub fn touches(&self, Shadow { low, high }: Shadow) -> bool {
        (0..2).all(|k| low[k] <= self.bounds.high[k] && self.bounds.low[k] <= high[k])
    }

    /// For each place, a list that has every shadow that covers it.
    pub fn look_up<'a>(&'a self, places: &[[f32; 2]], lists: &mut [&'a [u32]]) {
        let ([across, up], starts, entries) = (self.sides, &*self.starts, &*self.entries);
        for (list, &place) in lists.iter_mut().zip(places) {
            if self.bounds.covers(place) {
                let cell =
                    up.cell(place[1]) as usize * across.cells + across.cell(place[0]) as usize;
                *list = &entries[starts[cell] as usize..starts[cell + 1] as usize];
                list.first().inspect(|&first| prefetch(first));
            }
        }
    }
}

/// Some rows of a grid that is being filled.
struct Band<'a> {
    sides: [Side; 2],
    first: usize,
    rows: usize,
    all: &'a [Shadow],
    /// One for each morsel of the shadows.
    surveys: &'a [Survey],
}

impl Band<'_> {
    #[inline]
    fn rows_under(&self, shadow: &Shadow) -> RangeInclusive<usize> {
        let [low, high] = [shadow.low[1], shadow.high[1]].map(|v| self.sides[1].cell(v) as usize);
        low.max(self.first)..=high.min(self.first + self.rows - 1)
    }

    /// Visits each of the band's cells, counted from its first, with each shadow that touches it.
    fn each_entry(&self, exec: &Exec, mut visit: impl FnMut(usize, u32)) -> Result<()> {
        let (across, morsels) = (self.sides[0], self.all.chunks(MORSEL).zip(self.surveys));
        for ((shadows, survey), first) in morsels.zip((0_u32..).step_by(MORSEL)) {
            exec.check()?;
            if self.rows_under(&survey.bounds).is_empty() {
                continue;
            }
            for (shadow, index) in shadows.iter().zip(first..).filter(|it| it.0.exists()) {
                let [low, high] = [shadow.low[0], shadow.high[0]].map(|u| across.cell(u) as usize);
                for row in self.rows_under(shadow) {
                    let start = (row - self.first) * across.cells;
                    (start + low..start + high + 1).for_each(|cell| visit(cell, index));
                }
            }
        }
        Ok(())
    }
}
