//! Sorting points into the cells of a grid.

use std::ops::Range;

use super::Aabb;
use super::cells::Cells;
use super::sieve::ordered;
use crate::geometry::{Numbers, Vectors};
use crate::isa::{BLOCK, Isa};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, split_by};

/// A band of `1 << BAND_BITS` cells is sorted by one task, within the cache.
const BAND_BITS: u32 = 13;

/// Where each cell's points start among the sorted points.
#[derive(Debug)]
pub(super) struct Grid {
    pub cells: Cells,
    /// One entry for each cell, and one for the end.
    pub starts: Buffer<u32>,
    /// How many points share the average point's cell.
    pub crowding: f64,
}

/// A point and its cell.
type Entry = [u32; 2];

impl Grid {
    /// A grid of at most about `budget` cells, and the finite points in its order.
    pub fn sort(
        exec: &Exec,
        positions: Vectors,
        len: usize,
        budget: usize,
        reach: f64,
    ) -> Result<(Self, Buffer<u32>)> {
        let cells = Cells::new(finite_bounds(exec, positions, len)?, budget, reach);
        // Points that are not finite go in one more cell, whose start is then the end of the rest.
        let mut starts = exec.buffer::<u32>(cells.len() + 1)?;
        let bands = starts.len().div_ceil(1 << BAND_BITS);

        // Each morsel groups its own points by band. Then each band gathers its groups.
        let morsel = MORSEL.max(bands * 64);
        let mut entries = exec.buffer::<Entry>(len)?;
        let edges = exec.workers.map(entries.chunks_mut(morsel).enumerate(), |(index, part)| {
            let numbers = number_cells(exec, &cells, positions, index * morsel, part.len());
            Ok::<_, Fault>(group_by_band(&numbers, index * morsel, bands, part))
        })?;
        let entries = &*entries;
        let groups = |band: usize| {
            let parts = entries.chunks(morsel).zip(&edges);
            parts.map(move |(part, edges)| &part[edges[band] as usize..edges[band + 1] as usize])
        };
        let sizes: Vec<usize> = (0..bands).map(|band| groups(band).map(<[_]>::len).sum()).collect();
        let firsts = sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size)));

        let mut points = exec.buffer::<u32>(len)?;
        let parts = split_by(&mut points, sizes.iter().copied());
        let tasks = starts.chunks_mut(1 << BAND_BITS).zip(parts).zip(firsts).enumerate();
        let pairs = exec.workers.map(tasks, |(band, ((starts, points), first))| {
            Ok::<_, Fault>(sort_band(groups(band), first as u32, starts, points))
        })?;
        let finite = starts[cells.len()] as usize;
        points.truncate(finite);
        let pairs = pairs.iter().sum::<u64>() - ((len - finite) as u64).pow(2);
        Ok((Self { cells, starts, crowding: pairs as f64 / finite.max(1) as f64 }, points))
    }
}

/// The rows of cells that a box meets, each as a run of sorted points.
#[derive(Clone)]
pub(super) struct Rows<'a> {
    starts: &'a [u32],
    /// The first cell of the next run.
    cell: usize,
    columns: usize,
    row_stride: usize,
    /// From a layer's last row to the next layer's first.
    layer_stride: usize,
    rows: u32,
    rows_left: u32,
    pub left: usize,
}

impl<'a> Rows<'a> {
    /// The rows from the cell at `low` to the one at `high`, both in the order of the sides.
    #[inline(always)]
    fn between(cells: &Cells, starts: &'a [u32], low: [u32; 3], high: [u32; 3]) -> Self {
        let (rows, layers) = (high[1] + 1 - low[1], high[2] + 1 - low[2]);
        let row_stride = cells.sides[0].cells;
        Self {
            starts,
            cell: cells.number(low) as usize,
            columns: (high[0] + 1 - low[0]) as usize,
            row_stride,
            layer_stride: (cells.sides[1].cells + 1 - rows as usize) * row_stride,
            rows,
            rows_left: rows,
            left: rows as usize * layers as usize,
        }
    }

    /// The rows that hold everything in a box, which must not be empty.
    #[inline(always)]
    pub fn over(cells: &Cells, starts: &'a [u32], bounds: Aabb) -> Self {
        let (low, high) = (cells.places(bounds.min), cells.places(bounds.max));
        Self::between(cells, starts, low, high)
    }
}

impl Iterator for Rows<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        self.left = self.left.checked_sub(1)?;
        let run = self.starts[self.cell] as usize..self.starts[self.cell + self.columns] as usize;
        let last = self.rows_left == 1;
        self.cell += if last { self.layer_stride } else { self.row_stride };
        self.rows_left = if last { self.rows } else { self.rows_left - 1 };
        Some(run)
    }
}

/// The values from `start` on, rounded to f32. `spare` holds them unless they are stored so.
#[inline(always)]
pub(super) fn as_f32<'a>(numbers: Numbers<'a>, start: usize, spare: &'a mut [f32]) -> &'a [f32] {
    match numbers {
        Numbers::F32(values) => return &values[start..start + spare.len()],
        Numbers::Constant(value) => spare.fill(value as f32),
        _ => spare.iter_mut().zip(start..).for_each(|(x, point)| *x = numbers.get(point) as f32),
    }
    spare
}

/// The box around every finite coordinate.
pub(crate) fn finite_bounds(exec: &Exec, positions: Vectors, len: usize) -> Result<Aabb> {
    let parts = exec.workers.morsels(len, 4 * MORSEL, |range| {
        Ok::<_, Fault>(Aabb::spanning(positions.0.map(|numbers| {
            let range = if numbers.as_constant().is_some() { 0..1 } else { range.clone() };
            finite_range(exec.isa, numbers, range)
        })))
    })?;
    Ok(parts.into_iter().fold(Aabb::EMPTY, Aabb::union))
}

/// The least and greatest finite value in a range. With none, the least is the greater.
pub(crate) fn finite_range(isa: Isa, numbers: Numbers, range: Range<usize>) -> [f32; 2] {
    let mut ends = [f32::MAX, f32::MIN].map(|end| ordered(end.to_bits() as i32));
    let mut include = |values: &[f32]| {
        ends = isa.run(
            #[inline(always)]
            || {
                let [mut low, mut high] = ends;
                for &x in values {
                    let key = ordered(x.to_bits() as i32);
                    low = low.min(if x.is_finite() { key } else { i32::MAX });
                    high = high.max(if x.is_finite() { key } else { i32::MIN });
                }
                [low, high]
            },
        );
    };
    if let Numbers::F32(values) = numbers {
        include(&values[range]);
    } else {
        let mut spare = [0.0; BLOCK];
        for start in range.clone().step_by(BLOCK) {
            include(as_f32(numbers, start, &mut spare[..BLOCK.min(range.end - start)]));
        }
    }
    ends.map(|key| f32::from_bits(ordered(key) as u32))
}

/// The cells of the `len` points from `first` on.
fn number_cells(
    exec: &Exec,
    cells: &Cells,
    positions: Vectors,
    first: usize,
    len: usize,
) -> Vec<u32> {
    let (mut numbers, cells, outside) = (vec![0; len], *cells, cells.len() as u32);
    exec.isa.run(
        #[inline(always)]
        || {
            let ([a, b, c], [mut us, mut vs, mut ws]) = (cells.sides, [[0.0; BLOCK]; 3]);
            for (block, start) in numbers.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
                let us = as_f32(positions.0[a.axis], start, &mut us[..block.len()]);
                let vs = as_f32(positions.0[b.axis], start, &mut vs[..block.len()]);
                let ws = as_f32(positions.0[c.axis], start, &mut ws[..block.len()]);
                for (((number, &u), &v), &w) in block.iter_mut().zip(us).zip(vs).zip(ws) {
                    let cell = cells.number([a.cell(u), b.cell(v), c.cell(w)]);
                    let finite = u.is_finite() & v.is_finite() & w.is_finite();
                    *number = if finite { cell } else { outside };
                }
            }
        },
    );
    numbers
}

/// Fills `entries` band by band, and returns where each band starts and the last one ends.
fn group_by_band(cells: &[u32], first: usize, bands: usize, entries: &mut [Entry]) -> Vec<u32> {
    let points = cells.iter().zip(first as u32..);
    if bands == 1 {
        entries.iter_mut().zip(points).for_each(|(entry, (&cell, point))| *entry = [point, cell]);
        return vec![0, cells.len() as u32];
    }
    let mut edges = vec![0; bands + 1];
    let cursors = &mut edges[1..];
    cells.iter().for_each(|&cell| cursors[(cell >> BAND_BITS) as usize] += 1);
    cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for (&cell, point) in points {
        let cursor = &mut cursors[(cell >> BAND_BITS) as usize];
        entries[*cursor as usize] = [point, cell];
        *cursor += 1;
    }
    edges
}

/// Counting-sorts one band, whose points start at `first`. Returns the sum of its squared counts.
fn sort_band<'a>(
    groups: impl Iterator<Item = &'a [Entry]> + Clone,
    first: u32,
    starts: &mut [u32],
    points: &mut [u32],
) -> u64 {
    let place = |cell: u32| (cell % (1 << BAND_BITS)) as usize;
    let (mut cursors, mut next, mut pairs) = ([0_u32; 1 << BAND_BITS], 0, 0);
    groups.clone().flatten().for_each(|&[_, cell]| cursors[place(cell)] += 1);
    for (start, cursor) in starts.iter_mut().zip(&mut cursors) {
        let count = std::mem::replace(cursor, next);
        *start = first + next;
        next += count;
        pairs += u64::from(count).pow(2);
    }
    groups.flatten().for_each(|&[point, cell]| {
        points[cursors[place(cell)] as usize] = point;
        cursors[place(cell)] += 1;
    });
    pairs
}
