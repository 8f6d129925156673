//! Counting, and averaging over, each point's neighbours in its own cloud.

use glam::DVec3;

use super::points::windows;
use super::{MISS, PointIndex, Search};
use crate::geometry::{Attributes, Column, Numbers, Plane, identity};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// Searches in one task.
const SEARCHES: usize = MORSEL / 4;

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
        let index = PointIndex::new(exec, positions, len, reach)?;
        let finder = Finder { rule: self, search: index.search(), lattice: 1.0 / widest };
        let mut listed = Vec::new();
        finder.search.admit_searches(exec, |slot| match self.most {
            Some(_) => finder.list(slot, &mut listed),
            None => finder.radius(slot),
        })?;
        match identities {
            Some(identities) => finder.ordered(exec, len, &identities, averaged),
            None => {
                let own = |numbers: Numbers| exec.collect(len, |point| numbers.get(point) as f32);
                let means = components(averaged).map(|numbers| own(numbers).map(Plane::from));
                Ok(Gathered {
                    counts: finder.counts(exec, len)?,
                    means: means.collect::<Result<_>>()?,
                })
            }
        }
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

struct Finder<'a> {
    rule: &'a Neighbourhood<'a>,
    search: Search<'a>,
    /// One over the widest finite radius.
    lattice: f64,
}

/// A neighbour's squared distance, its place in the summing order, and its slot.
type Neighbour = (f64, u64, usize);

impl Finder<'_> {
    #[inline(always)]
    fn radius(&self, slot: usize) -> f64 {
        self.rule.radii.get(self.search.points()[slot] as usize)
    }

    /// The exact test. The graph format also drops a pair that rounding puts two cells apart on a
    /// lattice as wide as the widest radius, which only happens on the very boundary.
    #[inline]
    fn reaches(&self, centre: DVec3, radius: f64, other: DVec3) -> bool {
        let squared = (other - centre).length_squared();
        let is_split = || {
            let apart = ((other * self.lattice).floor() - (centre * self.lattice).floor()).abs();
            radius.is_finite() && apart.cmpgt(DVec3::ONE).any()
        };
        squared <= radius * radius && (squared < 0.99 * radius * radius || !is_split())
    }

    fn counts(&self, exec: &Exec, len: usize) -> Result<Plane> {
        let points = self.search.points();
        let mut by_slot = exec.buffer::<u32>(points.len())?;
        let alone = |slot| {
            exec.isa.run(
                #[inline(always)]
                || self.count(slot),
            )
        };
        exec.workers.chunks(&mut by_slot, SEARCHES, |start, part| {
            exec.isa.run(
                #[inline(always)]
                || match self.rule.radii.as_constant().filter(|&radius| radius > 0.0) {
                    Some(radius) => self.search.count_each(start, radius, part, alone),
                    None => part.iter_mut().zip(start..).for_each(|(n, slot)| *n = alone(slot)),
                },
            );
            Ok::<_, Fault>(())
        })?;
        let mut counts = exec.filled(len, 0_u32)?;
        let by_point = &mut *counts;
        for (&point, &count) in points.iter().zip(by_slot.iter()) {
            by_point[point as usize] = count.saturating_sub((!self.rule.include_self).into());
        }
        Ok(counts.into())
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

    /// Lists neighbours among which are all that the rule keeps, and returns the radius that took.
    #[inline(always)]
    fn list(&self, slot: usize, listed: &mut Vec<Neighbour>) -> f64 {
        let (radius, centre) = (self.radius(slot), self.search.position(slot));
        listed.clear();
        if radius.is_nan() || radius <= 0.0 {
            return 0.0;
        }
        // The nearest few are found by a growing search, so a generous radius costs nothing.
        let others = self.search.points().len() - usize::from(!self.rule.include_self);
        let most = self.rule.most.filter(|&most| most < others);
        let mut tried = most.map_or(radius, |_| radius.min(self.spacing(slot)));
        loop {
            self.search.within(centre, tried, |other, squared| {
                let is_wanted = self.rule.include_self || other != slot;
                if is_wanted && self.reaches(centre, radius, self.search.position(other)) {
                    listed.push((squared, 0, other));
                }
            });
            if tried >= radius || Some(listed.len()) >= most {
                return tried;
            }
            listed.clear();
            tried = radius.min(tried * 2.0);
        }
    }

    /// A guess, above 0, at how far apart the points around a slot are.
    fn spacing(&self, slot: usize) -> f64 {
        let (centre, len) = (self.search.position(slot), self.search.points().len());
        let around = slot.saturating_sub(8)..len.min(slot + 9);
        let squares = around.map(|other| (self.search.position(other) - centre).length_squared());
        squares.filter(|&squared| squared > 0.0).reduce(f64::min).map_or(1e-30, f64::sqrt)
    }

    fn ordered(
        &self,
        exec: &Exec,
        len: usize,
        identities: &[u32],
        averaged: Option<&Column>,
    ) -> Result<Gathered> {
        let (points, columns) = (self.search.points(), Vec::from_iter(components(averaged)));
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
        exec.workers.chunks(&mut results, SEARCHES * width, |start, part| {
            let mut listed = Vec::new();
            for (result, slot) in part.chunks_exact_mut(width).zip(start / width..) {
                exec.isa.run(
                    #[inline(always)]
                    || self.list(slot, &mut listed),
                );
                if listed.len() > SEARCHES {
                    exec.check()?;
                }
                self.summarise(&mut listed, ranks, &sorted, result);
            }
            Ok::<_, Fault>(())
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

    fn summarise(
        &self,
        listed: &mut Vec<Neighbour>,
        ranks: &[u64],
        columns: &[&[f64]],
        result: &mut [u32],
    ) {
        listed.iter_mut().for_each(|(_, rank, slot)| *rank = ranks[*slot]);
        if let Some(most) = self.rule.most.filter(|&most| most < listed.len()) {
            listed
                .select_nth_unstable_by_key(most, |&(squared, rank, _)| (squared.to_bits(), rank));
            listed.truncate(most);
        }
        result[0] = listed.len() as u32;
        // Summing in order of identity makes a mean the same however the points arrived.
        listed.sort_unstable_by_key(|&(_, rank, _)| rank);
        for (mean, values) in result[1..].iter_mut().zip(columns) {
            let sum = listed.iter().fold(0.0, |sum, &(_, _, slot)| sum + values[slot]);
            *mean = ((sum / listed.len() as f64) as f32).to_bits();
        }
    }
}
