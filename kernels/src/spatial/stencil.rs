//! The nearest point in a grid: a fixed stencil of cells in f32, then a growing box in f64.

use std::hint::select_unpredictable as select;

use glam::DVec3;

use super::cells::{Cells, Side, nearest_between};
use super::grid::Rows;
use super::nearest_points::{OPEN, squared_limit};
use super::sieve::window;
use super::{Aabb, MISS, Search};
use crate::isa::one_group_at_a_time;
use crate::isa::{BLOCK, Isa, LANES};

/// The low bits of a candidate's squared distance give way to its row and lane in the stencil.
const PLACE: u32 = 0xFF;
/// Candidates whose bits differ by more than this are in the same order in f64.
const CLEAR_LEAD: u32 = 2 * (PLACE + 1);
/// Stands for the key of a stencil that has more points than were measured. It leads no other.
const UNKNOWN: u32 = u32::MAX - 1;
/// So many queries' keys are reduced together, while they are in the L1 cache.
const GROUP: usize = 32;
/// The most rows and points that one query may look at in the grid.
const GRID_STEPS: usize = 512;

/// The three cells a side around a query, moved inward at the grid's edges.
pub(super) struct Stencil<'a> {
    cells: Cells,
    search: Search<'a>,
    /// The first cell of each row, counted from the stencil's first. Rows beyond the grid repeat.
    rows: [usize; 9],
    /// All ones for each row that repeats another, which must not count as a rival.
    repeats: [u32; 9],
    columns: usize,
}

impl<'a> Stencil<'a> {
    /// The stencil, if the points are in a grid.
    pub fn new(search: Search<'a>) -> Option<Self> {
        let cells = *search.cells()?;
        let [columns, rows, layers] = cells.sides.map(|side| side.cells.min(3) as u32);
        let places: [_; 9] = std::array::from_fn(|k| {
            let (row, layer) = (k as u32 / 3, k as u32 % 3);
            (row < rows && layer < layers).then(|| cells.number([0, row, layer]) as usize)
        });
        Some(Self {
            cells,
            search,
            rows: places.map(|place| place.unwrap_or(0)),
            repeats: places.map(|place| if place.is_some() { 0 } else { u32::MAX }),
            columns: columns as usize,
        })
    }

    /// Answers up to a block of queries, and returns whether it left none [`OPEN`].
    pub fn answer(&self, isa: Isa, axes: [&[f32]; 3], limits: &[f64], found: &mut [u32]) -> bool {
        isa.run(
            #[inline(always)]
            || {
                match self.cells.sides[1].cells {
                    1 => self.answer_from::<3>(axes, limits, found),
                    _ => self.answer_from::<9>(axes, limits, found),
                }
                !found.contains(&OPEN)
            },
        )
    }

    /// Each step is a loop of its own, so that the cache misses of many queries overlap.
    #[inline(always)]
    fn answer_from<const ROWS: usize>(&self, axes: [&[f32]; 3], limits: &[f64], found: &mut [u32]) {
        let (len, starts) = (found.len().min(BLOCK), self.search.starts);
        let (mut corners, mut horizons) = ([0; BLOCK], [0; BLOCK]);
        self.place(axes, &mut corners[..len], &mut horizons[..len]);

        let mut runs = [[[0; 2]; ROWS]; BLOCK];
        for (runs, &corner) in runs.iter_mut().zip(&corners[..len]) {
            for (run, row) in runs.iter_mut().zip(self.rows) {
                let cell = corner as usize + row;
                *run = [starts[cell], starts[cell + self.columns] - starts[cell]];
            }
        }
        let (xs, ys, zs, limits) =
            (&axes[0][..len], &axes[1][..len], &axes[2][..len], &limits[..len]);
        let (mut keys, mut leads) = ([0; BLOCK], [0; BLOCK]);
        let (mut lanes, level) = ([Contenders::NONE; GROUP], self.search.level());
        for first in (0..len).step_by(GROUP) {
            let queries = first..len.min(first + GROUP);
            for (lanes, query) in lanes.iter_mut().zip(queries.clone()) {
                let centre = [xs[query], ys[query], zs[query]];
                *lanes = match level {
                    Some(level) if ROWS == 3 => self.contenders(centre, &runs[query], Some(level)),
                    _ => self.contenders(centre, &runs[query], None),
                };
            }
            for (key, lanes) in keys[queries.clone()].iter_mut().zip(&lanes) {
                *key = lanes.least.iter().fold(u32::MAX, |best, &key| best.min(key));
                one_group_at_a_time();
            }
            for (lanes, query) in lanes.iter().zip(queries) {
                leads[query] = lanes.lead_of(keys[query]);
                one_group_at_a_time();
            }
        }
        let (points, found, mut slots) = (self.search.points(), &mut found[..len], [0; BLOCK]);
        for ((slot, key), runs) in slots.iter_mut().zip(&mut keys).zip(&runs[..len]) {
            let (row, lane) = ((*key & PLACE) as usize / LANES, *key % LANES as u32);
            *slot = runs[row.min(ROWS - 1)][0] + lane;
            let is_whole = runs.iter().fold(0, |longest, run| run[1].max(longest)) <= LANES as u32;
            *key = select(is_whole, *key, UNKNOWN);
        }
        for lane in 0..len {
            // A key is just under its distance, so the limit is given the same lead as a rival.
            let (key, horizon) = (keys[lane], horizons[lane]);
            let limit = (squared_limit(limits[lane]) as f32).to_bits();
            let hits =
                (key.saturating_add(CLEAR_LEAD) < horizon.min(limit)) & (leads[lane] >= CLEAR_LEAD);
            let misses = (limit + CLEAR_LEAD < horizon.min(key)) & (key != UNKNOWN);
            found[lane] = select(hits, slots[lane], select(misses, MISS, OPEN));
        }
        for (lane, found) in found.iter_mut().enumerate() {
            *found = match *found {
                OPEN => {
                    let (centre, guess) = ([xs[lane], ys[lane], zs[lane]], slots[lane] as usize);
                    self.exact(centre, guess, squared_limit(limits[lane]))
                }
                slot => {
                    select(slot == MISS, MISS, points[slot.min(points.len() as u32 - 1) as usize])
                }
            };
        }
    }

    /// Each query's first cell, and the bits of a squared distance that no point outside its stencil
    /// is within.
    #[inline(always)]
    fn place(&self, axes: [&[f32]; 3], corners: &mut [u32], horizons: &mut [u32]) {
        let (cells, len) = (self.cells, corners.len());
        let [a, b, c] = cells.sides;
        let (us, vs, ws) = (&axes[a.axis][..len], &axes[b.axis][..len], &axes[c.axis][..len]);
        // A query above a flat cloud is at least its height from every point.
        let (low, high) = (cells.bounds.min[b.axis] as f32, cells.bounds.max[b.axis] as f32);
        let flat = f32::from(b.cells <= 3);
        for lane in 0..len.min(horizons.len()) {
            let (u, v, w) = (us[lane], vs[lane], ws[lane]);
            let ((column, along), (row, across)) = (centred(&a, u), centred(&b, v));
            let (layer, up) = centred(&c, w);
            let gap = along.min(across).min(up);
            let height = (low - v).max(v - high).max(0.0) * flat;
            corners[lane] = cells.number([column, row, layer]);
            horizons[lane] = (gap * gap + height * height).min(f32::MAX).to_bits();
        }
    }

    /// The keys of the first window of some runs, each a start and a length. `level` is the cloud's.
    #[inline(always)]
    fn contenders<const ROWS: usize>(
        &self,
        [x, y, z]: [f32; 3],
        runs: &[[u32; 2]; ROWS],
        level: Option<[&[f32]; 2]>,
    ) -> Contenders {
        let Contenders { mut least, mut second } = Contenders::NONE;
        let [across, up, along] = self.search.axes;
        for (row, &[start, len]) in runs.iter().enumerate() {
            let (start, tag) = (start as usize, (row * LANES) as u32 | self.repeats[row]);
            let (xs, ys, zs) = match level {
                Some([xs, zs]) => (*window(xs, start), *up.window(0), *window(zs, start)),
                None => (*across.window(start), *up.window(start), *along.window(start)),
            };
            for lane in 0..LANES {
                let (dx, dy, dz) = (xs[lane] - x, ys[lane] - y, zs[lane] - z);
                let key = (dx * dx + dy * dy + dz * dz).to_bits() & !PLACE | tag | lane as u32;
                let key = select((lane as u32) < len, key, u32::MAX);
                second[lane] = second[lane].min(least[lane].max(key));
                least[lane] = least[lane].min(key);
            }
        }
        Contenders { least, second }
    }

    /// Measures every point that could beat the one in slot `guess`, unless they are too many.
    #[inline(never)]
    fn exact(&self, centre: [f32; 3], guess: usize, limit: f64) -> u32 {
        let (search, centre) = (&self.search, DVec3::from_array(centre.map(f64::from)));
        if !centre.is_finite() {
            return MISS;
        }
        let points = search.points();
        let rate = |slot: usize| ((search.position(slot) - centre).length_squared(), points[slot]);
        let better = |best, rated| if rated < best { rated } else { best };
        let mut best = better((limit, MISS), rate(guess.min(points.len() - 1)));

        // What a query outside the cloud spends on reaching it along two axes, the third cannot have.
        let bounds = self.cells.bounds;
        let outside = (bounds.min - centre).max(centre - bounds.max).max(DVec3::ZERO);
        let reach = |squared: f64| {
            let left = squared * (1.0 + 1e-12) - outside.length_squared() + outside * outside;
            left.max(DVec3::ZERO).map(f64::sqrt)
        };
        // An empty stencil gives a poor guess, so the box grows only as far as it must.
        let (mut margin, mut steps) = (2.0 / f64::from(self.cells.sides[2].scale), 0);
        loop {
            let scanned = reach(best.0).min(outside + margin);
            let rows = Rows::over(
                &self.cells,
                search.starts,
                Aabb { min: centre - scanned, max: centre + scanned },
            );
            steps += rows.left;
            for run in rows {
                steps += run.len();
                if steps > GRID_STEPS {
                    return OPEN;
                }
                best = run.map(rate).fold(best, better);
            }
            if reach(best.0).cmple(scanned).all() {
                return best.1;
            }
            margin *= 2.0;
        }
    }
}

/// The two least keys in each lane of a stencil's rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Contenders {
    least: [u32; LANES],
    second: [u32; LANES],
}

impl Contenders {
    const NONE: Self = Self { least: [u32::MAX; LANES], second: [u32::MAX; LANES] };

    /// How many numbers lie between the least key and the next. Its own gap wraps round.
    #[inline(always)]
    fn lead_of(&self, best: u32) -> u32 {
        let gap = |key: u32| key.wrapping_sub(best.wrapping_add(1));
        let lanes = self.least.iter().zip(&self.second);
        lanes.fold(u32::MAX, |lead, (&least, &second)| lead.min(gap(least).min(gap(second))))
    }
}

/// The first of the three cells around a coordinate, and a distance that no other cell is within.
#[inline(always)]
fn centred(side: &Side, x: f32) -> (u32, f32) {
    let (measured, last) = (side.measure(x) - 1.0, (side.cells as i32 - 3).max(0) as f32);
    let first = nearest_between(measured, 0.0, last);
    let (offset, place) = (measured - first as i32 as f32, first as i32 as f32);
    let below = if place > 0.0 { 1.5 + offset } else { f32::INFINITY };
    let above = if place < last { 1.5 - offset } else { f32::INFINITY };
    // Both the query and a point are measured with an error that grows with their distance in cells.
    let error = (measured.abs() + 4.0) * (8.0 * f32::EPSILON);
    (first, (below.min(above) - error).max(0.0) / side.scale)
}
