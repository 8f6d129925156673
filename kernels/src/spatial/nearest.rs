//! The nearest point of one cloud to each point of another.
//!
//! Three searches give one answer, each taking the queries that the last left open: a fixed stencil
//! of cells in f32, the cells within the stencil's best distance in f64, and a tree.

use std::cell::Cell;

use glam::DVec3;

use super::cells::{Cells, Side, nearest_between};
use super::grid::{Grid, Rows, as_f32};
use super::points::{CROWDED, Layout, fits_f32, point_tree};
use super::{Meter, PointIndex, Search, coherent_order};
use crate::geometry::{Numbers, Type, Vectors};
use crate::isa::{BLOCK, LANES};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// Stands for an index where nothing was found.
pub const MISS: u32 = u32::MAX;
/// A query that is left to the tree.
const OPEN: u32 = u32::MAX - 1;

/// The low bits of a candidate's squared distance give way to its row and lane in the stencil.
const PLACE: u32 = 0xFF;
/// Candidates whose bits differ by more than this are in the same order in f64.
const CLEAR_LEAD: u32 = 2 * (PLACE + 1);
/// The most rows and points that one query may look at in the grid.
const GRID_STEPS: usize = 512;
/// For so few queries, a tree costs more to sort than it saves.
const FEW: usize = 16;

/// For each of `len` queries, the nearest finite source point (the lowest on a tie) or [`MISS`]. A
/// query misses if it is not finite, or if its limit is above 0 and no source is within it.
pub fn nearest(
    exec: &Exec,
    (sources, source_len): (Vectors, usize),
    (queries, len): (Vectors, usize),
    limits: Numbers,
) -> Result<Buffer<u32>> {
    let problem = Problem { sources, queries, limits };
    let mut found = exec.buffer(len)?;
    let budget = source_len / 2;
    let (grid, points) = Grid::sort(exec, sources, source_len, budget, 0.0)?;
    if points.is_empty() {
        found.fill(MISS);
        return Ok(found);
    }
    let bounds = grid.cells.bounds;
    let suits_f32 =
        fits_f32(sources) && fits_f32(queries) && (bounds.max - bounds.min).length() < 1e18;
    if suits_f32 && grid.crowding <= CROWDED {
        let cells = grid.cells;
        let index = PointIndex::of(exec, sources, Layout::Grid(grid, points))?;
        let stencil = Stencil::new(cells, index.search());
        exec.workers.chunks(&mut found, MORSEL, |start, part| {
            exec.isa.run(
                #[inline(always)]
                || match cells.sides[1].cells {
                    1 => stencil.answer::<3>(&problem, start, part),
                    _ => stencil.answer::<9>(&problem, start, part),
                },
            );
            Ok::<_, Fault>(())
        })?;
    } else {
        found.fill(OPEN);
    }
    problem.finish_by_tree(exec, source_len, &mut found)?;
    Ok(found)
}

struct Problem<'a> {
    sources: Vectors<'a>,
    queries: Vectors<'a>,
    limits: Numbers<'a>,
}

impl Problem<'_> {
    #[inline(always)]
    fn squared_limit(&self, query: usize) -> f64 {
        let limit = self.limits.get(query);
        if limit > 0.0 { limit * limit } else { f64::INFINITY }
    }

    fn finish_by_tree(&self, exec: &Exec, source_len: usize, found: &mut [u32]) -> Result<()> {
        let open = exec.workers.morsels(found.len(), 4 * MORSEL, |range| {
            let any = found[range.clone()].contains(&OPEN);
            let open = range.take_while(|_| any).filter(|&query| found[query] == OPEN);
            Ok::<_, Fault>(open.map(|query| query as u32).collect::<Vec<_>>())
        })?;
        let open = &*exec.concat(&open)?;
        if open.is_empty() {
            return Ok(());
        }
        let leaf = if open.len() <= FEW { source_len } else { 8 };
        let tree = point_tree(exec, self.sources, source_len, leaf)?;
        let planes = exec.planes(open.len(), |place| {
            self.queries.get(open[place] as usize).as_vec3().to_array()
        })?;
        let rough = Vectors(planes.each_ref().map(|plane| Numbers::new(Type::F32, plane)));
        let order = &*coherent_order(exec, rough, open.len())?;

        let meter = Meter::new(exec, "distances to measure");
        let answers = exec.workers.morsels(order.len(), MORSEL / 16, |range| {
            let (mut tally, steps) = (meter.tally(), Cell::new(0));
            let mut answers = Vec::with_capacity(range.len());
            for &place in &order[range] {
                let query = open[place as usize] as usize;
                let centre = self.queries.get(query);
                let best = tree.cheapest(
                    self.squared_limit(query),
                    |bounds| Some(bounds.distance_squared(centre)),
                    |point| {
                        steps.set(steps.get() + 1);
                        Some((self.sources.get(point as usize) - centre).length_squared())
                    },
                );
                answers.push(best.map_or(MISS, |(point, _)| point));
                tally.add(steps.take())?;
            }
            tally.settle().map(|()| answers)
        })?;
        open.iter().for_each(|&query| found[query as usize] = MISS);
        for (&place, &answer) in order.iter().zip(answers.iter().flatten()) {
            found[open[place as usize] as usize] = answer;
        }
        Ok(())
    }
}

/// The three cells a side around a query, moved inward at the grid's edges.
struct Stencil<'a> {
    cells: Cells,
    search: Search<'a>,
    /// The first cell of each row, counted from the stencil's first. Rows beyond the grid repeat.
    rows: [usize; 9],
    /// All ones for each row that repeats another, which must not count as a rival.
    repeats: [u32; 9],
    columns: usize,
}

impl<'a> Stencil<'a> {
    fn new(cells: Cells, search: Search<'a>) -> Self {
        let [columns, rows, layers] = cells.sides.map(|side| side.cells.min(3) as u32);
        let places: [_; 9] = std::array::from_fn(|k| {
            let (row, layer) = (k as u32 / 3, k as u32 % 3);
            (row < rows && layer < layers).then(|| cells.number([0, row, layer]) as usize)
        });
        Self {
            cells,
            search,
            rows: places.map(|place| place.unwrap_or(0)),
            repeats: places.map(|place| if place.is_some() { 0 } else { u32::MAX }),
            columns: columns as usize,
        }
    }

    /// Answers the queries from `first` on, or leaves them [`OPEN`].
    #[inline(always)]
    fn answer<const ROWS: usize>(&self, problem: &Problem, first: usize, found: &mut [u32]) {
        let [mut xs, mut ys, mut zs] = [[0.0; BLOCK]; 3];
        let (mut corners, mut horizons) = ([0; BLOCK], [0; BLOCK]);
        let (points, [x, y, z]) = (self.search.points(), problem.queries.0);
        for (block, start) in found.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
            let len = block.len();
            let axes = [
                as_f32(x, start, &mut xs[..len]),
                as_f32(y, start, &mut ys[..len]),
                as_f32(z, start, &mut zs[..len]),
            ];
            self.place(axes, &mut corners[..len], &mut horizons[..len]);
            for (lane, answer) in block.iter_mut().enumerate() {
                let centre = [axes[0][lane], axes[1][lane], axes[2][lane]];
                let (slot, key, is_clear) = self.best::<ROWS>(centre, corners[lane] as usize);
                let limit = problem.squared_limit(start + lane);
                // The key is just under the distance, so the limit gets the same lead.
                let ceiling = horizons[lane].min((limit as f32).to_bits());
                *answer = match is_clear && key.saturating_add(CLEAR_LEAD) < ceiling {
                    true => points[slot],
                    false => self.exact(centre, slot, limit),
                };
            }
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

    /// The best slot in the stencil, its key, and whether it surely beats every other point there.
    #[inline(always)]
    fn best<const ROWS: usize>(&self, [x, y, z]: [f32; 3], corner: usize) -> (usize, u32, bool) {
        let Search { starts, axes, .. } = self.search;
        let (mut firsts, mut longest) = ([0; 16], 0);
        let (mut least, mut second) = ([u32::MAX; LANES], [u32::MAX; LANES]);
        for row in 0..ROWS {
            let cell = corner + self.rows[row];
            let (first, end) = (starts[cell], starts[cell + self.columns]);
            (firsts[row], longest) = (first, longest.max(end - first));
            let (start, tag) = (first as usize, (row * LANES) as u32 | self.repeats[row]);
            let (xs, ys, zs) =
                (axes[0].window(start), axes[1].window(start), axes[2].window(start));
            for lane in 0..LANES {
                let (dx, dy, dz) = (xs[lane] - x, ys[lane] - y, zs[lane] - z);
                let key = (dx * dx + dy * dy + dz * dz).to_bits() & !PLACE | tag | lane as u32;
                let key = if (lane as u32) < end - first { key } else { u32::MAX };
                second[lane] = second[lane].min(key.max(least[lane]));
                least[lane] = least[lane].min(key);
            }
        }
        let key = least.iter().fold(u32::MAX, |least, &key| least.min(key));
        let mut rival = u32::MAX;
        for lane in 0..LANES {
            rival = rival.min(if least[lane] == key { second[lane] } else { least[lane] });
        }
        let place = (key & PLACE) as usize;
        let slot = firsts[place / LANES] as usize + place % LANES;
        (slot, key, (longest as usize <= LANES) & (rival - key > CLEAR_LEAD))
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
            let rows = Rows::around(&self.cells, search.starts, centre, scanned);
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
