//! Edges between near points, thinned by what lies between them.

use std::ops::Range;

use glam::DVec3;

use super::Edge;
use super::ranks::RankedCloud;
use crate::geometry::{Attributes, Numbers};
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::sort::counting_sort;
use crate::{Exec, Fault, Result, split_by};

/// With more neighbours than this, it pays to try the nearest first and each position once.
const MANY_WITNESSES: usize = 64;

/// Which near pairs get an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proximity {
    /// All of them.
    Radius,
    /// Those with no third point nearer to both than they are to each other.
    RelativeNeighborhood,
    /// Those with no third point in or on the sphere whose diameter they are.
    Gabriel,
}

/// A point found around another, with the squared distance between them.
#[derive(Clone, Copy, PartialEq)]
struct Neighbour {
    squared: f64,
    position: DVec3,
}

impl Proximity {
    /// Whether `witness` rules out the edge to `end` from the point that both were found around.
    #[inline(always)]
    fn vetoes(self, witness: &Neighbour, end: &Neighbour) -> bool {
        let beyond = (witness.position - end.position).length_squared();
        match self {
            Self::Radius => false,
            Self::RelativeNeighborhood => (witness.squared < end.squared) & (beyond < end.squared),
            Self::Gabriel => (beyond != 0.0) & (witness.squared + beyond <= end.squared),
        }
    }
}

/// The edges between points that are closer than the larger of their radii, in canonical order.
pub fn connect(
    exec: &Exec,
    points: &Attributes,
    radius: Numbers,
    rule: Proximity,
) -> Result<Buffer<Edge>> {
    let positions = points.require_vector("P")?.vectors();
    let Some(cloud) = RankedCloud::new(exec, points, positions, radius)? else {
        return Ok(Buffer::default());
    };
    let vertices = Meter::elements(exec, 2 * size_of::<u32>(), "edge vertices");
    let tests = Meter::work(exec, "tests for a point between two others");
    let bands = Bands::over(points.len());
    let parts = exec.workers.morsels(cloud.ranks.len(), cloud.task_size(), |slots| {
        let found = vertices.run(|vertices| {
            tests.run(|tests| {
                exec.isa.run(
                    #[inline(always)]
                    || find_edges(&cloud, slots, rule, vertices, tests),
                )
            })
        });
        bands.group(exec, &found?)
    })?;
    bands.sort(exec, &parts, &cloud.order)
}

/// The edges that the points in `slots` answer for, as ranks with the lower first.
///
/// Of two points, the one of larger radius answers for their edge, or else the one of lower rank. So
/// its own search holds every point that could veto the edge.
#[inline(always)]
fn find_edges(
    cloud: &RankedCloud,
    slots: Range<usize>,
    rule: Proximity,
    vertices: &mut Tally,
    tests: &mut Tally,
) -> Result<Vec<Edge>> {
    let (search, ranks, radii) = (cloud.index.search(), &*cloud.ranks, cloud.radii());
    let (mut edges, mut near, mut ends, mut witnesses) = (vec![], vec![], vec![], vec![]);
    for slot in slots.filter(|&slot| radii(slot) > 0.0) {
        let (radius, rank, before) = (radii(slot), ranks[slot], edges.len());
        near.clear();
        search.within(search.position(slot), radius, |other, squared| near.push((other, squared)));

        // Half the neighbours pass at random, so they are kept without a branch.
        let (reach, mut kept) = (radius * radius, 0);
        ends.resize(near.len(), (0, 0.0));
        for &(other, squared) in &near {
            let is_senior =
                (radii(other) < radius) | (radii(other) == radius) & (rank < ranks[other]);
            ends[kept] = (other, squared);
            kept += usize::from(is_senior & (squared < reach));
        }
        ends.truncate(kept);

        if rule != Proximity::Radius && !ends.is_empty() {
            let found =
                |&(other, squared): &_| Neighbour { squared, position: search.position(other) };
            witnesses.clear();
            witnesses.extend(near.iter().map(found).filter(|witness| witness.squared != 0.0));
            if witnesses.len() > MANY_WITNESSES {
                let key =
                    |w: &Neighbour| (w.squared.to_bits(), w.position.to_array().map(f64::to_bits));
                witnesses.sort_unstable_by_key(key);
                witnesses.dedup();
            }
            let mut kept = 0;
            for place in 0..ends.len() {
                let end = found(&ends[place]);
                let veto = witnesses.chunks(4).position(|four| {
                    four.iter().fold(false, |any, witness| any | rule.vetoes(witness, &end))
                });
                tests.add(veto.map_or(witnesses.len(), |passed| 4 * passed + 4))?;
                ends[kept] = ends[place];
                kept += usize::from(veto.is_none());
            }
            ends.truncate(kept);
        }
        edges.extend(
            ends.iter().map(|&(other, _)| [rank.min(ranks[other]), rank.max(ranks[other])]),
        );
        vertices.add(2 * (edges.len() - before))?;
    }
    Ok(edges)
}

/// Runs of first ranks, each of whose edges one task sorts within the cache.
#[derive(Clone, Copy)]
struct Bands {
    bits: u32,
    count: usize,
    ranks: usize,
}

/// One task's edges band by band, and where each band starts and the last one ends.
type Grouped = (Buffer<Edge>, Vec<usize>);

impl Bands {
    fn over(ranks: usize) -> Self {
        let bits = ranks.next_power_of_two().ilog2().saturating_sub(8).max(12);
        Self { bits, count: ranks.div_ceil(1 << bits), ranks }
    }

    fn group(self, exec: &Exec, edges: &[Edge]) -> Result<Grouped> {
        let mut grouped = exec.buffer(edges.len())?;
        let band = |&[first, _]: &Edge| (first >> self.bits) as usize;
        let bounds = counting_sort([edges].into_iter(), self.count, band, &mut grouped);
        Ok((grouped, bounds))
    }

    /// All the edges by ascending ranks, as the points that `order` gives for those.
    fn sort(self, exec: &Exec, parts: &[Grouped], order: &[u32]) -> Result<Buffer<Edge>> {
        let groups = |band: usize| {
            parts.iter().map(move |(edges, bounds)| &edges[bounds[band]..bounds[band + 1]])
        };
        let sizes: Vec<usize> = (0..self.count).map(|b| groups(b).map(<[_]>::len).sum()).collect();
        let mut sorted = exec.buffer(sizes.iter().sum())?;
        exec.workers.map(split_by(&mut sorted, sizes).enumerate(), |(band, edges)| {
            let place = |&[first, _]: &Edge| first as usize - (band << self.bits);
            let bounds = counting_sort(groups(band), self.ranks.min(1 << self.bits), place, edges);
            for run in bounds.windows(2) {
                edges[run[0]..run[1]].sort_unstable_by_key(|&[_, second]| second);
            }
            edges.as_flattened_mut().iter_mut().for_each(|end| *end = order[*end as usize]);
            Ok::<_, Fault>(())
        })?;
        Ok(sorted)
    }
}
