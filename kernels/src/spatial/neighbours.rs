//! Counting, and averaging over, each point's neighbours in its own cloud.

use std::cell::Cell;

use glam::DVec3;

use super::piles::Piles;
use super::points::{PAIRS, windows};
use super::row_packet::RowPacket;
use super::shortlist::{Shortlist, grid_for};
use super::sieve::set_bits;
use super::{Aabb, Bvh, MISS, PointIndex, Search};
use crate::geometry::{Attributes, Column, Numbers, Plane, identity};
use crate::isa::Isa;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, MORSEL, Result};

/// Searches in one task.
const SEARCHES: usize = MORSEL / 4;
/// Searches that compare more points than this are quicker at counting whole subtrees.
const WIDE: usize = 4096;

/// Which points are a point's neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Neighbourhood<'a> {
    /// How far each point looks, inclusively. It has no neighbours unless this is above 0.
    pub radii: Numbers<'a>,
    /// Keeps only so many of the nearest, by distance, then identity, then index.
    pub most: Option<usize>,
    /// Whether a point is its own neighbour.
    pub include_self: bool,
}

/// What each point found among its neighbours.
#[derive(Debug)]
pub struct Gathered {
    /// How many there are, as u32.
    pub counts: Plane,
    /// Their mean for each component, as f32, or the point's own value where there are none.
    pub means: Vec<Plane>,
}

impl Neighbourhood<'_> {
    /// Counts every point's neighbours, and averages a numeric column of up to 4 components.
    pub fn gather(
        &self,
        exec: &Exec,
        points: &Attributes,
        averaged: Option<&Column>,
    ) -> Result<Gathered> {
        let (positions, len) = (points.require_vector("P")?.vectors(), points.len());
        let (least, widest) = positive_range(self.radii, len);
        // Only a count of all that are in range needs no order among the neighbours.
        let is_ordered = self.most.is_some() || averaged.is_some();
        let identities = match is_ordered && (0..len).any(|point| self.radii.get(point) > 0.0) {
            true => Some(identity::points(exec, points)?),
            false => None,
        };
        let reach = if self.most.is_some() { 0.0 } else { least };
        let wanted = self.most.map(|most| most.saturating_add(usize::from(!self.include_self)));
        let even = wanted.map_or(Ok(None), |wanted| grid_for(exec, positions, len, wanted))?;
        let wanted = wanted.filter(|_| even.is_some());
        let index = even.map_or_else(|| PointIndex::new(exec, positions, len, reach), Ok)?;
        let finder = Finder { rule: self, search: index.search(), lattice: 1.0 / widest };
        if let Some(identities) = identities {
            let shortlist =
                || wanted.map(|it| Shortlist::new(exec.isa, &finder.search, it, widest));
            return finder.ordered(exec, len, &identities, averaged, &shortlist);
        }
        let counts = if finder.search.are_wide(WIDE, |slot| finder.radius(slot))? {
            let index = PointIndex::tree(exec, positions, len)?;
            let finder = Finder { search: index.search(), ..finder };
            finder.counts(exec, len, finder.search.tree())?
        } else {
            finder.counts(exec, len, None)?
        };
        let own = |numbers: Numbers| exec.collect(len, |point| numbers.get(point) as f32);
        let means = components(averaged).map(|numbers| own(numbers).map(Plane::from));
        Ok(Gathered { counts, means: means.collect::<Result<_>>()? })
    }
}

fn components(column: Option<&Column>) -> impl Iterator<Item = Numbers<'_>> {
    column.into_iter().flat_map(|column| (0..column.width()).map(|k| column.numbers(k)))
}

/// The least radius above 0, and the largest finite one.
pub(super) fn positive_range(radii: Numbers, len: usize) -> (f64, f64) {
    let len = if radii.as_constant().is_some() { 1 } else { len };
    let usable = (0..len).map(|point| radii.get(point)).filter(|r| *r > 0.0 && r.is_finite());
    usable.fold((f64::INFINITY, 0.0), |(least, widest), r| (r.min(least), r.max(widest)))
}

#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub rule: &'a Neighbourhood<'a>,
    pub search: Search<'a>,
    /// One over the widest finite radius.
    pub lattice: f64,
}

/// A neighbour's squared distance, its place in the summing order, and its slot.
pub(super) type Neighbour = (f64, u64, usize);

impl Finder<'_> {
    #[inline(always)]
    pub fn radius(&self, slot: usize) -> f64 {
        self.rule.radii.get(self.search.points()[slot] as usize)
    }

    /// The exact test. The graph format also drops a pair that rounding puts two cells apart on a
    /// lattice as wide as the widest radius, which only happens on the very boundary.
    #[inline]
    fn reaches(&self, centre: DVec3, radius: f64, other: DVec3) -> bool {
        let squared = (other - centre).length_squared();
        let is_split = || radius.is_finite() && self.is_split(centre, other);
        squared <= radius * radius && (squared < 0.99 * radius * radius || !is_split())
    }

    /// Whether two points are more than one cell apart on that lattice.
    #[inline]
    pub fn is_split(&self, centre: DVec3, other: DVec3) -> bool {
        let apart = ((other * self.lattice).floor() - (centre * self.lattice).floor()).abs();
        apart.cmpgt(DVec3::ONE).any()
    }

    /// Counts by whole subtrees of the index's `tree`, if that is given.
    fn counts(&self, exec: &Exec, len: usize, tree: Option<&Bvh>) -> Result<Plane> {
        self.search.admit_searches(exec, |slot| match tree {
            Some(tree) => self.count_subtrees(tree, slot).1,
            None => self.search.steps(slot, self.radius(slot)),
        })?;
        let (points, meter) = (self.search.points(), Meter::work(exec, PAIRS));
        let mut by_slot = exec.buffer::<u32>(points.len())?;
        let alone = |slot| {
            exec.isa.run(
                #[inline(always)]
                || self.count(slot),
            )
        };
        let shared = self.rule.radii.as_constant().filter(|&radius| radius > 0.0 && tree.is_none());
        exec.workers.chunks(&mut by_slot, SEARCHES, |start, part| {
            meter.run(|tally| {
                if let Some(radius) = shared {
                    self.count_each(exec.isa, start, radius, part, &alone);
                    return tally.add(part.iter().map(|&count| count as usize).sum());
                }
                part.iter_mut().zip(start..).try_for_each(|(count, slot)| {
                    let steps;
                    (*count, steps) = match tree {
                        Some(tree) => self.count_subtrees(tree, slot),
                        None => {
                            let found = alone(slot);
                            (found, found as usize)
                        }
                    };
                    tally.add(steps)
                })
            })
        })?;
        let mut counts = exec.filled(len, 0_u32)?;
        let by_point = &mut *counts;
        for (&point, &count) in points.iter().zip(by_slot.iter()) {
            by_point[point as usize] = count.saturating_sub((!self.rule.include_self).into());
        }
        Ok(counts.into())
    }

    /// Counts the points within one `radius` of each slot from `first` on, or leaves that to `alone`.
    fn count_each(
        &self,
        isa: Isa,
        first: usize,
        radius: f64,
        counts: &mut [u32],
        alone: &dyn Fn(usize) -> u32,
    ) {
        let (mut next, end) = (first, first + counts.len());
        isa.run(
            #[inline(always)]
            || {
                while let Some(packet) = RowPacket::first_of(&self.search, next..end) {
                    let ((found, doubts), rest) =
                        (packet.count(radius), &mut counts[next - first..]);
                    match rest.first_chunk_mut() {
                        Some(window) => *window = found,
                        None => rest.copy_from_slice(&found[..end - next]),
                    }
                    set_bits(doubts).for_each(|lane| rest[lane] = alone(next + lane));
                    next = packet.slots.end;
                }
            },
        );
        (next..end).for_each(|slot| counts[slot - first] = alone(slot));
    }

    /// The neighbours of a slot, and the slot itself if it has a radius.
    #[inline(always)]
    fn count(&self, slot: usize) -> u32 {
        let radius = self.radius(slot);
        if radius.is_nan() || radius <= 0.0 {
            return 0;
        }
        let (probe, mut count) = (self.search.probe(slot, radius), 0);
        for run in probe.runs() {
            for (start, lanes) in windows(run) {
                count += probe.inside(start, lanes, |a, b| self.reaches(a, radius, b)).count_ones();
            }
        }
        count
    }

    /// [`count`](Self::count), without looking into a subtree that is wholly in reach, and the steps
    /// that it took.
    fn count_subtrees(&self, tree: &Bvh, slot: usize) -> (u32, usize) {
        let (radius, centre) = (self.radius(slot), self.search.position(slot));
        if radius.is_nan() || radius <= 0.0 {
            return (0, 0);
        }
        let (probe, mut walk, is_whole) =
            (self.search.probe(slot, radius), tree.walk(), Cell::new(false));
        let (mut count, mut nodes, mut compared) = (0, 0, 0);
        let mut enters = |_, bounds: &Aabb| {
            let is_cut = || [bounds.min, bounds.max].iter().any(|&end| self.is_split(centre, end));
            is_whole.set(
                bounds.furthest_squared(centre) <= radius * radius
                    && !(radius.is_finite() && is_cut()),
            );
            nodes += 1;
            bounds.distance_squared(centre) <= radius * radius
        };
        while let Some(run) = walk.next(&mut enters, |_| is_whole.get()) {
            if is_whole.get() {
                count += run.len() as u32;
                continue;
            }
            compared += run.len();
            for (start, lanes) in windows(run) {
                count += probe.inside(start, lanes, |a, b| self.reaches(a, radius, b)).count_ones();
            }
        }
        (count, nodes + compared)
    }

    /// Lists neighbours among which are all that the rule keeps, and returns how many points the
    /// search that found them compared.
    #[inline(always)]
    pub fn list(&self, slot: usize, listed: &mut Vec<Neighbour>) -> usize {
        let (radius, centre) = (self.radius(slot), self.search.position(slot));
        listed.clear();
        if radius.is_nan() || radius <= 0.0 {
            return 0;
        }
        // The nearest few are found by a growing search, so a generous radius costs nothing.
        let others = self.search.points().len() - usize::from(!self.rule.include_self);
        let most = self.rule.most.filter(|&most| most < others);
        let mut tried = most.map_or(radius, |_| radius.min(self.spacing(slot)));
        loop {
            let compared = self.search.within(centre, tried, |other, squared| {
                let is_wanted = self.rule.include_self || other != slot;
                if is_wanted && self.reaches(centre, radius, self.search.position(other)) {
                    listed.push((squared, 0, other));
                }
            });
            if tried >= radius || Some(listed.len()) >= most {
                return compared;
            }
            listed.clear();
            tried = radius.min(tried * 2.0);
        }
    }

    /// Lists just the neighbours that the rule keeps, without their distances, if a shortlist can tell
    /// which they are. Returns how many.
    #[inline]
    fn list_from(
        &self,
        shortlist: &mut Shortlist,
        slot: usize,
        listed: &mut Vec<Neighbour>,
    ) -> Option<usize> {
        let nearest = shortlist.around(slot, Some(self.radius(slot)).filter(|&it| it > 0.0)?)?;
        listed.clear();
        let others = nearest.filter(|&other| self.rule.include_self || other != slot);
        others.for_each(|other| listed.push((0.0, 0, other)));
        Some(listed.len())
    }

    /// A guess, above 0, at how far apart the points around a slot are.
    fn spacing(&self, slot: usize) -> f64 {
        let (centre, len) = (self.search.position(slot), self.search.points().len());
        let around = slot.saturating_sub(8)..len.min(slot + 9);
        let squares = around.map(|other| (self.search.position(other) - centre).length_squared());
        squares.filter(|&squared| squared > 0.0).reduce(f64::min).map_or(1e-30, f64::sqrt)
    }

    fn ordered<'s>(
        &'s self,
        exec: &Exec,
        len: usize,
        identities: &[u32],
        averaged: Option<&Column>,
        shortlist: &(dyn Fn() -> Option<Shortlist<'s, 's>> + Sync),
    ) -> Result<Gathered> {
        let (points, columns) = (self.search.points(), Vec::from_iter(components(averaged)));
        let (piles, mut listed) = (Piles::find(exec, &self.search)?, Vec::new());
        let is_piled = |slot| piles.as_ref().is_some_and(|piles| piles.holds(slot));
        self.search.admit_searches(exec, |slot| match self.rule.most {
            _ if is_piled(slot) => 0,
            Some(_) => self.list(slot, &mut listed),
            None => self.search.steps(slot, self.radius(slot)),
        })?;
        let ranks = &*exec.collect(points.len(), |slot| {
            u64::from(identities[points[slot] as usize]) << 32 | u64::from(points[slot])
        })?;
        let sorted =
            |values: &Numbers| exec.collect(points.len(), |s| values.get(points[s] as usize));
        let sorted: Vec<Buffer<f64>> = columns.iter().map(sorted).collect::<Result<_>>()?;
        let sorted: Vec<&[f64]> = sorted.iter().map(|values| &**values).collect();

        // Each slot's count, then its means.
        let width = 1 + columns.len();
        let mut results = exec.buffer::<u32>(points.len() * width)?;
        let meter = Meter::work(exec, PAIRS);
        if let Some(piles) = &piles {
            piles.summarise(exec, &meter, self, ranks, &sorted, &mut results)?;
        }
        exec.workers.chunks(&mut results, SEARCHES * width, |start, part| {
            let (mut listed, slots) =
                (Vec::new(), part.chunks_exact_mut(width).zip(start / width..));
            let mut shortlist = shortlist();
            meter.run(|tally| {
                for (result, slot) in slots.filter(|&(_, slot)| !is_piled(slot)) {
                    let shortlisted =
                        shortlist.as_mut().and_then(|it| self.list_from(it, slot, &mut listed));
                    tally.add(shortlisted.unwrap_or_else(|| {
                        exec.isa.run(
                            #[inline(always)]
                            || self.list(slot, &mut listed),
                        )
                    }))?;
                    self.choose(&mut listed, ranks);
                    result[0] = listed.len() as u32;
                    for (word, values) in result[1..].iter_mut().zip(&sorted) {
                        let sum = listed.iter().fold(0.0, |sum, &(_, _, slot)| sum + values[slot]);
                        *word = mean_word(sum, listed.len());
                    }
                }
                Ok(())
            })
        })?;

        let mut slots = exec.filled(len, MISS)?;
        let (slots, results) = (&mut *slots, &*results);
        points.iter().zip(0..).for_each(|(&point, slot)| slots[point as usize] = slot);
        let found = |point: usize| {
            let slot = Some(slots[point]).filter(|&slot| slot != MISS)? as usize;
            Some(&results[slot * width..]).filter(|result| result[0] > 0)
        };
        let mean = |(own, k): (&Numbers, usize)| {
            let word =
                |point| found(point).map_or_else(|| (own.get(point) as f32).to_bits(), |r| r[k]);
            exec.collect(len, word).map(Plane::from)
        };
        Ok(Gathered {
            counts: exec.collect(len, |point| found(point).map_or(0, |result| result[0]))?.into(),
            means: columns.iter().zip(1..).map(mean).collect::<Result<_>>()?,
        })
    }

    /// Leaves those of the [`list`](Self::list)ed that the rule keeps, in the order of their sum.
    #[inline]
    pub fn choose(&self, listed: &mut Vec<Neighbour>, ranks: &[u64]) {
        listed.iter_mut().for_each(|(_, rank, slot)| *rank = ranks[*slot]);
        if let Some(most) = self.rule.most.filter(|&most| most < listed.len()) {
            listed.select_nth_unstable_by_key(most, nearness);
            listed.truncate(most);
        }
        // Summing in order of identity makes a mean the same however the points arrived.
        sort_by_rank(listed);
    }
}

/// A few neighbours are placed by counting those of lower rank, which takes no branches.
#[inline]
fn sort_by_rank(listed: &mut [Neighbour]) {
    const FEW: usize = 8;
    if listed.len() > FEW {
        return listed.sort_unstable_by_key(|&(_, rank, _)| rank);
    }
    let (mut unsorted, len) = ([(0.0, u64::MAX, 0); FEW], listed.len());
    unsorted.iter_mut().zip(&*listed).for_each(|(copy, &neighbour)| *copy = neighbour);
    for neighbour in &unsorted[..len] {
        listed[unsorted.iter().filter(|other| other.1 < neighbour.1).count()] = *neighbour;
    }
}

/// Of too many neighbours, those for which this is least are kept.
#[inline(always)]
pub(super) fn nearness(&(squared, rank, _): &Neighbour) -> (u64, u64) {
    (squared.to_bits(), rank)
}

/// A mean as it is stored.
#[inline(always)]
pub(super) fn mean_word(sum: f64, count: usize) -> u32 {
    ((sum / count as f64) as f32).to_bits()
}
