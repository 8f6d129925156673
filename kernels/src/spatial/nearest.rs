//! The nearest point of one cloud to each point of another.
//!
//! A [`Stencil`] over a grid answers most queries, and a tree those that it leaves open, or a plain
//! scan if the cloud is small.

use std::hash::Hash;

use pcg_scheduler::Workers;

use super::effort::Searches;
use super::grid::{Grid, as_f32};
use super::points::{CROWDED, Layout, fits_f32, point_tree};
use super::stencil::{OPEN, Stencil};
use super::{Aabb, Bvh, OrientedBox, PointIndex, Steps, coherent_order, scan};
use crate::geometry::{Numbers, Type, Vectors};
use crate::isa::{BLOCK, LANES};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, Fault, MORSEL, Result};

/// Stands for an index where nothing was found.
pub const MISS: u32 = u32::MAX;

/// A grid of more points outgrows the cache, and sorting the queries then pays.
const CACHED: usize = 1 << 17;
/// A batch of sorted queries has one for this many sources: enough that it sweeps the grid in order.
const SOURCES_A_QUERY: usize = 10;
/// Fewer pairs than this are measured before another thread could wake.
const SCANNED_PAIRS: usize = 1 << 21;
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
        let stencil = Stencil::new(cells, index.search(), source_len <= scan::SMALL);
        if source_len <= CACHED {
            problem.ask(exec, exec.workers, &stencil, None, &mut found)?;
        } else {
            // Each task sorts its own batch, whose reads and writes then stay in the cache too.
            let alone = &Exec { workers: Workers::inline(), ..*exec };
            exec.workers.chunks(&mut found, source_len / SOURCES_A_QUERY, |start, found| {
                let batch = problem.skipping(start);
                let order = coherent_order(alone, batch.queries, found.len())?;
                let mut answers = alone.buffer(order.len())?;
                batch.ask(exec, alone.workers, &stencil, Some(&order), &mut answers)?;
                found.fill(MISS);
                order
                    .iter()
                    .zip(&*answers)
                    .for_each(|(&query, &best)| found[query as usize] = best);
                Ok::<_, Fault>(())
            })?;
        }
    } else {
        found.fill(OPEN);
    }
    problem.finish(exec, source_len, &mut found)?;
    Ok(found)
}

struct Problem<'a> {
    sources: Vectors<'a>,
    queries: Vectors<'a>,
    limits: Numbers<'a>,
}

impl<'a> Problem<'a> {
    /// The same problem without its first `count` queries.
    fn skipping(&self, count: usize) -> Self {
        let rest = |numbers: Numbers<'a>| match numbers {
            Numbers::Constant(_) => numbers,
            Numbers::F32(values) => Numbers::F32(&values[count..]),
            Numbers::I32(values) => Numbers::I32(&values[count..]),
            Numbers::U32(values) => Numbers::U32(&values[count..]),
        };
        Self { queries: Vectors(self.queries.0.map(rest)), limits: rest(self.limits), ..*self }
    }

    #[inline(always)]
    fn squared_limit(&self, query: usize) -> f64 {
        let limit = self.limits.get(query);
        if limit > 0.0 { limit * limit } else { f64::INFINITY }
    }

    /// Puts the queries to the stencil: all of them, or those in `order`.
    fn ask(
        &self,
        exec: &Exec,
        workers: Workers,
        stencil: &Stencil,
        order: Option<&[u32]>,
        answers: &mut [u32],
    ) -> Result<()> {
        workers.chunks(answers, MORSEL, |first, part| {
            exec.check()?;
            let (mut spare, mut limits) = ([[0.0; BLOCK]; 3], [self.squared_limit(0); BLOCK]);
            for (block, start) in part.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
                let len = block.len();
                let query = |lane: usize| order.map_or(start + lane, |o| o[start + lane] as usize);
                if self.limits.as_constant().is_none() {
                    (0..len).for_each(|lane| limits[lane] = self.squared_limit(query(lane)));
                }
                let mut axes = [&[][..]; 3];
                for ((axis, spare), numbers) in axes.iter_mut().zip(&mut spare).zip(self.queries.0)
                {
                    *axis = match order {
                        None => as_f32(numbers, start, &mut spare[..len]),
                        Some(order) => {
                            numbers.gather(&order[start..], &mut spare[..len]);
                            &spare[..len]
                        }
                    };
                }
                exec.isa.run(
                    #[inline(always)]
                    || stencil.answer(axes, &limits[..len], block),
                );
            }
            Ok(())
        })
    }

    fn scan(&self, exec: &Exec, source_len: usize, open: &[u32], found: &mut [u32]) -> Result<()> {
        let sources = (0..source_len).map(|point| (self.sources.get(point), point as u32));
        let sources: Vec<_> = sources.filter(|(position, _)| position.is_finite()).collect();
        let mut answers = exec.buffer(open.len())?;
        let morsel = (SCANNED_PAIRS / sources.len().max(1)).next_multiple_of(LANES);
        exec.workers.chunks(&mut answers, morsel, |first, part| {
            for (answers, open) in part.chunks_mut(LANES).zip(open[first..].chunks(LANES)) {
                // No distance is within a negative limit.
                let (mut queries, mut limits) = ([[0.0; LANES]; 3], [-1.0; LANES]);
                for (lane, &query) in open.iter().enumerate() {
                    let centre = self.queries.get(query as usize);
                    (0..3).for_each(|axis| queries[axis][lane] = centre[axis]);
                    if centre.is_finite() {
                        limits[lane] = self.squared_limit(query as usize);
                    }
                }
                answers.copy_from_slice(
                    &scan::nearest(exec.isa, &sources, queries, limits)[..open.len()],
                );
            }
            Ok::<_, Fault>(())
        })?;
        open.iter().zip(&*answers).for_each(|(&query, &answer)| found[query as usize] = answer);
        Ok(())
    }

    /// Answers the queries that are still open.
    fn finish(&self, exec: &Exec, source_len: usize, found: &mut [u32]) -> Result<()> {
        let open = exec.workers.morsels(found.len(), 4 * MORSEL, |range| {
            let any = found[range.clone()].contains(&OPEN);
            let open = range.take_while(|_| any).filter(|&query| found[query] == OPEN);
            Ok::<_, Fault>(open.map(|query| query as u32).collect::<Vec<_>>())
        })?;
        let open = &*exec.concat(&open)?;
        if open.is_empty() {
            return Ok(());
        }
        if source_len <= scan::SMALL {
            return self.scan(exec, source_len, open, found);
        }
        let leaf = if open.len() <= FEW { source_len } else { 8 };
        let tree = point_tree(exec, self.sources, source_len, leaf)?;
        let planes = exec.planes(open.len(), |place| {
            self.queries.get(open[place] as usize).as_vec3().to_array()
        })?;
        let rough = Vectors(planes.each_ref().map(|plane| Numbers::new(Type::F32, plane)));
        let mut order = coherent_order(exec, rough, open.len())?;
        order.iter_mut().for_each(|place| *place = open[*place as usize]);

        let meter = Meter::work(exec, "distances to measure");
        let answers = TreeSearches { problem: self, tree }.answer(exec, &meter, &order)?;
        open.iter().for_each(|&query| found[query as usize] = MISS);
        order.iter().zip(&*answers).for_each(|(&query, &answer)| found[query as usize] = answer);
        Ok(())
    }
}

struct TreeSearches<'a> {
    problem: &'a Problem<'a>,
    tree: Bvh,
}

impl Searches for TreeSearches<'_> {
    type Answer = u32;
    /// From afar, many of the upright boxes along a slanted line or a curve seem nearer than it is.
    type Fitted = Buffer<OrientedBox>;

    fn items(&self) -> usize {
        self.tree.items().len()
    }

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted> {
        let position = |&point: &u32| self.problem.sources.get(point as usize);
        self.tree.summarise(exec, |points| OrientedBox::around(points.iter().map(position)))
    }

    fn key(&self, query: usize) -> impl Hash + Eq {
        let centre = self.problem.queries.get(query);
        centre.extend(self.problem.squared_limit(query)).to_array().map(f64::to_bits)
    }

    #[inline]
    fn find(&self, query: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> u32 {
        let Problem { sources, queries, .. } = self.problem;
        let (centre, limit) = (queries.get(query), self.problem.squared_limit(query));
        let cost = |point: u32| Some((sources.get(point as usize) - centre).length_squared());
        let upright = |_, bounds: &Aabb| Some(bounds.distance_squared(centre));
        let best = match fitted.map(|boxes| &**boxes) {
            None => self.tree.cheapest(limit, steps, upright, cost),
            Some(boxes) => {
                let floor = |node: usize, bounds: &Aabb| {
                    Some(bounds.distance_squared(centre).max(boxes[node].distance_squared(centre)))
                };
                self.tree.cheapest(limit, steps, floor, cost)
            }
        };
        best.map_or(MISS, |(point, _)| point)
    }
}
