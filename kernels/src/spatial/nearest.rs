//! The nearest point of one cloud to each point of another.
//!
//! The queries go to the source's [`NearestPoints`] as they come. Those that it leaves open are sorted
//! and go to its tree in packets, and those that are hard even so are searched for one by one.

use std::hash::Hash;
use std::sync::Arc;

use pcg_scheduler::Workers;

use super::effort::Searches;
use super::nearest_points::{BLOCK_STEPS, OPEN, squared_limit};
use super::packets::{PointTree, top};
use super::points::fits_f32;
use super::{Aabb, Bvh, NearestPoints, OrientedBox, QueryBlock, Steps, coherent_order};
use crate::geometry::{Geometry, Numbers, Type, Vectors};
use crate::isa::BLOCK;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, Fault, MORSEL, Result};

/// Stands for an index where nothing was found.
pub const MISS: u32 = u32::MAX;

/// A grid of more points outgrows the cache, and sorting the queries then pays.
const CACHED: usize = 1 << 17;
/// A batch of sorted queries has one for this many sources: enough that it sweeps the grid in order.
const SOURCES_A_QUERY: usize = 10;
/// For so few queries, a tree costs more to build than it saves.
const FEW: usize = 16;
/// A block that takes more steps in the tree would be quicker among sorted queries.
const UNSORTED_STEPS: usize = 32 * BLOCK;

/// For each of `len` queries, the nearest finite point of `source` (the lowest on a tie) or [`MISS`].
/// A query misses if it is not finite, or if its limit is above 0 and no point is within it.
pub fn nearest(
    exec: &Exec,
    source: &Geometry,
    (queries, len): (Vectors, usize),
    limits: Numbers,
) -> Result<Buffer<u32>> {
    let index = &*NearestPoints::of(exec, source)?;
    let (problem, source_len) = (Problem { source, index, queries, limits }, source.points().len());
    let mut found = exec.buffer(len)?;
    if !fits_f32(queries) {
        found.fill(OPEN);
    } else if source_len <= CACHED || !index.has_grid() {
        problem.ask(exec, exec.workers, None, &mut found)?;
    } else {
        // Each task sorts its own batch, whose reads and writes then stay in the cache too.
        let alone = &Exec { workers: Workers::inline(), ..*exec };
        exec.workers.chunks(&mut found, source_len / SOURCES_A_QUERY, |start, found| {
            let batch = problem.skipping(start);
            let order = coherent_order(alone, batch.queries, found.len())?;
            let mut answers = alone.buffer(order.len())?;
            batch.ask(exec, alone.workers, Some(&order), &mut answers)?;
            found.fill(MISS);
            scatter(&order, &answers, found);
            Ok::<_, Fault>(())
        })?;
    }
    problem.finish(exec, &mut found)?;
    Ok(found)
}

fn scatter(queries: &[u32], answers: &[u32], found: &mut [u32]) {
    queries.iter().zip(answers).for_each(|(&query, &answer)| found[query as usize] = answer);
}

/// The places of the answers that are [`OPEN`].
fn open_among(exec: &Exec, answers: &[u32]) -> Result<Buffer<u32>> {
    let open = exec.workers.morsels(answers.len(), 4 * MORSEL, |range| {
        let any = answers[range.clone()].contains(&OPEN);
        let open = range.take_while(|_| any).filter(|&place| answers[place] == OPEN);
        Ok::<_, Fault>(open.map(|place| place as u32).collect::<Vec<_>>())
    })?;
    exec.concat(&open)
}

struct Problem<'a> {
    source: &'a Geometry,
    index: &'a NearestPoints,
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

    /// Puts the queries to the index: all of them, or those in `order`.
    fn ask(
        &self,
        exec: &Exec,
        workers: Workers,
        order: Option<&[u32]>,
        answers: &mut [u32],
    ) -> Result<()> {
        // Whether a grid has a tree beside it depends on earlier searches, and a refusal must not.
        let allowed = if self.index.has_grid() { 0 } else { UNSORTED_STEPS };
        workers.chunks(answers, MORSEL, |first, part| {
            exec.check()?;
            let (mut block, mut is_easy) = (QueryBlock::new(self.queries, self.limits), true);
            for (found, start) in part.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
                if !is_easy {
                    found.fill(OPEN);
                    continue;
                }
                let (queries, limits) = block.read(order, start..start + found.len());
                is_easy = self.index.attempt(exec.isa, allowed, queries, limits, found)
                    || self.index.has_grid();
            }
            Ok(())
        })
    }

    /// Answers the queries that are still open.
    fn finish(&self, exec: &Exec, found: &mut [u32]) -> Result<()> {
        let open = &*open_among(exec, found)?;
        if open.is_empty() {
            return Ok(());
        }
        if open.len() <= FEW && !self.index.has_tree() {
            let scanned = exec.workers.map(open, |&query| self.scan(query as usize))?;
            scatter(open, &scanned, found);
            return Ok(());
        }
        let planes = exec.planes(open.len(), |place| {
            self.queries.get(open[place] as usize).as_vec3().to_array()
        })?;
        let rough = Vectors(planes.each_ref().map(|plane| Numbers::new(Type::F32, plane)));
        let order = &mut *coherent_order(exec, rough, open.len())?;
        order.iter_mut().for_each(|place| *place = open[*place as usize]);
        open.iter().for_each(|&query| found[query as usize] = MISS);

        let tree = self.index.tree(exec, self.source)?;
        let answers = self.by_packets(exec, tree, order)?;
        scatter(order, &answers, found);
        let hard = &mut *open_among(exec, &answers)?;
        hard.iter_mut().for_each(|place| *place = order[*place as usize]);

        let sources = self.source.points().require_vector("P")?.vectors();
        let searches = TreeSearches { problem: self, sources, tree: &tree.bvh };
        let meter = Meter::work(exec, "distances to measure");
        scatter(hard, &searches.answer(exec, &meter, hard)?, found);
        Ok(())
    }

    /// Answers a query by measuring every point.
    fn scan(&self, query: usize) -> Result<u32> {
        let (points, centre) = (self.source.points(), self.queries.get(query));
        let sources = points.require_vector("P")?.vectors();
        let rated =
            (0..points.len()).map(|it| ((sources.get(it) - centre).length_squared(), it as u32));
        let start = (squared_limit(self.limits.get(query)).min(f64::MAX), MISS);
        Ok(rated.fold(start, |best, rated| if rated < best { rated } else { best }).1)
    }

    /// The answers to the queries in `order`. A task leaves the rest open once a block is too hard.
    fn by_packets(&self, exec: &Exec, tree: &PointTree, order: &[u32]) -> Result<Buffer<u32>> {
        let mut answers = exec.filled(order.len(), OPEN)?;
        exec.workers.chunks(&mut answers, MORSEL / 4, |first, part| {
            let ([x, y, z], mut planes) = (self.queries.0, [[0.0; BLOCK]; 4]);
            for (found, order) in part.chunks_mut(BLOCK).zip(order[first..].chunks(BLOCK)) {
                for (plane, numbers) in planes.iter_mut().zip([x, y, z, self.limits]) {
                    let values = order.iter().map(|&query| numbers.get(query as usize));
                    plane.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
                }
                let [xs, ys, zs, limits] = planes.each_ref().map(|plane| &plane[..found.len()]);
                if !tree.settle(exec.isa, (&top(), BLOCK_STEPS), ([xs, ys, zs], limits), found) {
                    break;
                }
            }
            Ok::<_, Fault>(())
        })?;
        Ok(answers)
    }
}

struct TreeSearches<'a> {
    problem: &'a Problem<'a>,
    sources: Vectors<'a>,
    tree: &'a Bvh,
}

/// From afar, many of the upright boxes along a slanted line or a curve seem nearer than it is.
struct FittedBoxes(Buffer<OrientedBox>);

impl Searches for TreeSearches<'_> {
    type Answer = u32;
    type Fitted = Arc<FittedBoxes>;

    fn items(&self) -> usize {
        self.tree.items().len()
    }

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted> {
        let position = |&point: &u32| self.sources.get(point as usize);
        let around = |points: &[u32]| OrientedBox::around(points.iter().map(position));
        self.problem.source.derived().get((), || self.tree.summarise(exec, around).map(FittedBoxes))
    }

    fn key(&self, query: usize) -> impl Hash + Eq {
        let Problem { queries, limits, .. } = self.problem;
        queries.get(query).extend(squared_limit(limits.get(query))).to_array().map(f64::to_bits)
    }

    #[inline]
    fn find(&self, query: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> u32 {
        let Problem { queries, limits, .. } = self.problem;
        let (centre, limit) = (queries.get(query), squared_limit(limits.get(query)));
        let cost = |point: u32| Some((self.sources.get(point as usize) - centre).length_squared());
        let upright = |_, bounds: &Aabb| Some(bounds.distance_squared(centre));
        let best = match fitted.map(|boxes| &*boxes.0) {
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
