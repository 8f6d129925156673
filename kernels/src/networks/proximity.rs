//! Edges between near points, thinned by what lies between them.

use std::ops::Range;

use super::Edge;
use super::ranks::RankedCloud;
use super::vetoes::{Neighbour, VetoSearch};
use crate::geometry::{Attributes, Numbers};
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::sort::counting_sort;
use crate::spatial::{Aabb, Bvh};
use crate::{Exec, Fault, Result, split_by};

/// With more neighbours than this, it pays to try the nearest first and each position once.
const MANY_WITNESSES: usize = 64;
/// Searches that compare more points than this are slower than passing over what is vetoed.
const WIDE: usize = 1024;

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
    let tree = if rule != Proximity::Radius && cloud.has_wide_searches(WIDE)? {
        Some(slot_tree(exec, &cloud)?)
    } else {
        cloud.admit_searches(exec)?;
        None
    };
    let vertices = Meter::elements(exec, 2 * size_of::<u32>(), "edge vertices");
    let tests = Meter::work(exec, "tests for a point between two others");
    let bands = Bands::over(points.len());
    let parts = exec.workers.morsels(cloud.ranks.len(), cloud.task_size(), |slots| {
        let found = vertices.run(|vertices| {
            tests.run(|tests| {
                exec.isa.run(
                    #[inline(always)]
                    || find_edges(&cloud, tree.as_ref(), slots, rule, vertices, tests),
                )
            })
        });
        bands.group(exec, &found?)
    })?;
    bands.sort(exec, &parts, &cloud.order)
}

fn slot_tree(exec: &Exec, cloud: &RankedCloud) -> Result<Bvh> {
    let search = cloud.index.search();
    Bvh::new(exec, cloud.ranks.len(), |slot| Some(Aabb::at(search.position(slot))))
}

/// The edges that the points in `slots` answer for, as ranks with the lower first.
///
/// Of two points, the one of larger radius answers for their edge, or else the one of lower rank. So
/// its own search holds every point that could veto the edge. A `tree` over the slots takes the place
/// of that search.
#[inline(always)]
fn find_edges(
    cloud: &RankedCloud,
    tree: Option<&Bvh>,
    slots: Range<usize>,
    rule: Proximity,
    vertices: &mut Tally,
    tests: &mut Tally,
) -> Result<Vec<Edge>> {
    let (search, ranks, radii) = (cloud.index.search(), &*cloud.ranks, cloud.radii());
    let (mut edges, mut near, mut ends, mut witnesses) = (vec![], vec![], vec![], vec![]);
    for slot in slots.filter(|&slot| radii(slot) > 0.0) {
        let (radius, rank, before) = (radii(slot), ranks[slot], edges.len());
        let centre = search.position(slot);
        let vetoes = tree.map(|tree| VetoSearch { tree, search: &search, rule, centre });
        near.clear();
        match &vetoes {
            Some(vetoes) => tests.add(vetoes.candidates(radius, &mut near))?,
            None => _ = search.within(centre, radius, |other, squared| near.push((other, squared))),
        }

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

        if let Some(vetoes) = &vetoes {
            vetoes.drop_vetoed(&mut ends, tests)?;
        } else if rule != Proximity::Radius && !ends.is_empty() {
            let found =
                |&(other, squared): &_| Neighbour { squared, position: search.position(other) };
            witnesses.clear();
            witnesses.extend(near.iter().map(found).filter(|witness| witness.squared != 0.0));
            if witnesses.len() > MANY_WITNESSES {
                witnesses.sort_unstable_by_key(Neighbour::key);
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
        tests.add(1 + near.len() / 16)?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spatial::tests::awkward_clouds;

    #[test]
    fn a_tree_finds_the_edges_that_listing_every_neighbour_does() {
        let exec = Exec::inline();
        let (meter, radii) = (Meter::work(&exec, "steps"), [3e38, 2.0, 0.0, 50.0].repeat(30));
        for (name, points) in awkward_clouds(1, radii.len()) {
            let positions = points.require_vector("P").unwrap().vectors();
            let cloud =
                RankedCloud::new(&exec, &points, positions, Numbers::F32(&radii)).unwrap().unwrap();
            let tree = slot_tree(&exec, &cloud).unwrap();
            for rule in [Proximity::Gabriel, Proximity::RelativeNeighborhood] {
                let [listed, searched] = [None, Some(&tree)].map(|tree| {
                    let slots = 0..cloud.ranks.len();
                    let mut edges = meter
                        .run(|a| meter.run(|b| find_edges(&cloud, tree, slots, rule, a, b)))
                        .unwrap();
                    edges.sort_unstable();
                    edges
                });
                assert_eq!(listed, searched, "{name}, {rule:?}");
            }
        }
    }
}
