//! Thinning a cloud until no two points are too close.
//!
//! The greedy rule is sequential, but a point's fate hangs only on a short chain of neighbours that
//! outrank it. So each stripe of the sorted cloud is played out alone, setting aside the points that
//! another stripe could sway. Stripes cut elsewhere settle nearly all of those, and one last pass
//! over the whole cloud the rest. The answer is exactly the sequential one.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering};

use super::agenda::Agenda;
use super::flags::Flags;
use super::maxima::{unbeaten_by_rows, unbeaten_by_trees};
use super::neighbours::positive_range;
use super::points::{PAIRS, windows};
use super::sieve::set_bits;
use super::{PairDistance, PointIndex, Search};
use crate::geometry::{Attributes, Numbers, Vectors, identity};
use crate::isa::LANES;
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::sort::sort_by;
use crate::{Exec, MORSEL, Result};

/// The slots of a stripe, unless the cloud is so large that a stripe would be mostly edge.
const STRIPE: usize = 1 << 15;
/// About how many points are checked for elimination together, before the rest of them are sorted.
const BATCH: usize = 64;
/// A stripe gives up once it has scanned this many windows a slot around points set aside.
const PATIENCE: usize = 8;
/// Radii within this factor of each other are cheap enough to search all at the widest.
const SIMILAR: f64 = 5.0;
/// Among so few survivors, measuring each can be quicker than searching a large radius for one.
const FEW_SURVIVORS: usize = 4096;
/// Searches that compare more points than this are slower than asking a tree for one rival.
pub(super) const WIDE: usize = 1024;

/// Which of the points in conflict survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PruneRule {
    /// From the highest rank down, each that conflicts with no survivor so far.
    Greedy,
    /// Each that outranks all the points that it conflicts with.
    LocalMaximum,
}

/// The survivors, ascending. Two points conflict when they are closer than the larger of their
/// `radii`. Rank is by higher priority, then lower identity, then lower index.
pub fn prune(
    exec: &Exec,
    points: &Attributes,
    radii: Numbers,
    priorities: Numbers,
    rule: PruneRule,
) -> Result<Buffer<u32>> {
    let (positions, len) = (points.require_vector("P")?.vectors(), points.len());
    let keys = rank_keys(exec, points, priorities)?;
    if radii.as_constant().is_some_and(|radius| !(radius > 0.0 && radius * radius > 0.0)) {
        return exec.collect(len, |point| point as u32);
    }
    let index = PointIndex::new(exec, positions, len, positive_range(radii, len).0)?;
    let (search, by_point) = (index.search(), &*keys);
    let sorted = search.points();
    let by_slot = exec.collect(sorted.len(), |slot| by_point[sorted[slot] as usize])?;
    drop(keys);

    let ranked = RankedSlots { exec, search, keys: &by_slot };
    let winners = match (radii.as_constant(), rule) {
        (Some(radius), PruneRule::Greedy) => ranked.greedy(radius, None)?,
        (Some(radius), PruneRule::LocalMaximum) => ranked.maxima(radius)?,
        (None, PruneRule::Greedy) => ranked.greedy_with(radii)?,
        (None, PruneRule::LocalMaximum) => ranked.maxima_with(radii)?,
    };
    surviving_points(exec, &search, positions, len, &winners)
}

/// The points in the `winners`' slots, and those that are not finite and so have none, ascending.
pub(super) fn surviving_points(
    exec: &Exec,
    search: &Search,
    positions: Vectors,
    len: usize,
    winners: &[u32],
) -> Result<Buffer<u32>> {
    let (sorted, mut survives) = (search.points(), Flags::new(exec, len)?);
    let points = exec.collect(winners.len(), |place| sorted[winners[place] as usize])?;
    points.iter().for_each(|&point| survives.insert(point as usize));
    if sorted.len() < len {
        let unplaced = (0..len).filter(|&point| !positions.get(point).is_finite());
        unplaced.for_each(|point| survives.insert(point));
    }
    survives.list(exec)
}

/// A key for each point, spread over all of u32. Rank is by lower key, then lower index.
pub(super) fn rank_keys(
    exec: &Exec,
    points: &Attributes,
    priorities: Numbers,
) -> Result<Buffer<u32>> {
    let mut identities = identity::points(exec, points)?;
    if priorities.as_constant().is_some() || points.is_empty() {
        return Ok(identities);
    }
    let keys = &mut *identities;
    let mut order = exec.collect(keys.len(), |point| {
        let priority = priorities.get(point).max(f64::NEG_INFINITY) + 0.0;
        let bits = priority.to_bits();
        let descending = if priority < 0.0 { bits } else { i64::MAX as u64 - bits };
        [descending, u64::from(keys[point]) << 32 | point as u64]
    })?;
    sort_by(exec, &mut order, Ord::cmp)?;
    let step = u32::MAX / keys.len() as u32;
    order.iter().zip(0..).for_each(|(entry, rank)| keys[entry[1] as u32 as usize] = rank * step);
    Ok(identities)
}

/// A cloud in slots, and the [`rank_keys`] of the slots. Each rule returns the winning slots.
struct RankedSlots<'a> {
    exec: &'a Exec<'a>,
    search: Search<'a>,
    keys: &'a [u32],
}

/// The slots that a stripe kept, and those that it set aside.
#[derive(Default)]
struct Outcome {
    kept: Vec<u32>,
    undecided: Vec<u32>,
}

/// The slots kept so far.
struct Survivors {
    flags: Flags,
    /// The same slots, for as long as they are [`FEW_SURVIVORS`].
    first: Vec<usize>,
}

impl RankedSlots<'_> {
    #[inline(always)]
    fn rank(&self, slot: usize) -> (u32, u32) {
        (self.keys[slot], self.search.points()[slot])
    }

    /// `radius` is every slot's, or the widest of their own `radii`.
    fn greedy(&self, radius: f64, radii: Option<&[f64]>) -> Result<Buffer<u32>> {
        let (exec, len) = (self.exec, self.keys.len());
        let width = STRIPE.max(len.isqrt() * 64);
        let (mut kept, mut pending) = (Vec::new(), exec.collect(len, |slot| slot as u32)?);
        let meter = Meter::work(exec, PAIRS);
        for first_cut in [width, width / 2, len] {
            let cuts: Vec<_> = [0].into_iter().chain((first_cut..len).step_by(width)).collect();
            let ends = cuts.iter().skip(1).chain([&len]);
            let waiting = &*pending;
            let outcomes = exec.workers.map(cuts.iter().zip(ends), |(&start, &end)| {
                let place = |edge| waiting.partition_point(|&slot| (slot as usize) < edge);
                let entrants = &waiting[place(start)..place(end)];
                meter.run(|tally| {
                    exec.isa.run(
                        #[inline(always)]
                        || self.play(entrants, start..end, radius, radii, tally),
                    )
                })
            })?;
            let undecided: Vec<_> = outcomes.iter().map(|outcome| &outcome.undecided[..]).collect();
            pending = exec.concat(&undecided)?;
            kept.extend(outcomes.into_iter().map(|outcome| outcome.kept));
            if pending.is_empty() {
                break;
            }
        }
        exec.concat(&kept)
    }

    /// Plays out the `entrants` of a stripe. One that nothing has eliminated by its turn is kept,
    /// unless it reaches outside the stripe or a point that was set aside has reached it.
    #[inline(always)]
    fn play(
        &self,
        entrants: &[u32],
        stripe: Range<usize>,
        radius: f64,
        radii: Option<&[f64]>,
        tally: &mut Tally,
    ) -> Result<Outcome> {
        let (exec, first) = (self.exec, stripe.start);
        let (queue, ends) = self.batches(entrants)?;
        let mut eliminated = Flags::new(exec, stripe.len())?;
        let mut swayed = Flags::new(exec, stripe.len())?;
        let is_whole = entrants.len() == stripe.len();
        if is_whole {
            self.search.warm(stripe.clone());
        }
        let (mut kept, mut turns, mut agenda) = (Vec::new(), Vec::new(), Agenda::default());
        let (mut batch_start, mut scanned) = (0, 0);
        'batches: for &end in &ends {
            let entries = &queue[std::mem::replace(&mut batch_start, end as usize)..end as usize];
            tally.add(entries.len())?;
            self.line_up(entries, &mut turns, |slot| !eliminated.get(slot - first));
            let mut waiting = turns.iter().map(|&entry| entry as u32 as usize);
            while agenda.draw_up(
                &self.search,
                waiting.by_ref().filter(|slot| !eliminated.get(slot - first)),
                radius,
            ) {
                for (slot, runs) in agenda.searches() {
                    if eliminated.get(slot - first) {
                        continue;
                    }
                    // Points set aside eliminate nothing, so a dense cluster would cost its square.
                    if scanned > PATIENCE * stripe.len() {
                        break 'batches;
                    }
                    let probe = self.search.probe(slot, radius);
                    let mut is_sure = !swayed.get(slot - first);
                    let mut compared = 0;
                    for run in runs {
                        compared += run.end - run.start;
                        is_sure &= (run.start >= first) & (run.end <= stripe.end) | run.is_empty();
                    }
                    tally.add(if is_sure { compared } else { 0 })?;
                    let marks = if is_sure { &mut eliminated } else { &mut swayed };
                    for run in runs {
                        let run = run.start.max(first)..run.end.min(stripe.end);
                        scanned += if is_sure { 0 } else { 1 + run.len() / LANES };
                        for (start, lanes) in windows(run) {
                            let mut near = probe.closer(start, lanes);
                            if let Some(radii) = radii {
                                let unmarked = near & !marks.window(start - first);
                                near = self.conflicts(slot, radii, start, unmarked);
                            }
                            marks.set(start - first, near);
                        }
                    }
                    if is_sure {
                        kept.push(slot as u32);
                    }
                }
            }
        }
        // A kept point is its own neighbour, and so is flagged as eliminated too.
        let is_left = |&slot: &u32| !eliminated.get(slot as usize - first);
        let undecided = match is_whole {
            true => eliminated.unset_below(stripe.len()).map(|it| (first + it) as u32).collect(),
            false => entrants.iter().copied().filter(is_left).collect(),
        };
        Ok(Outcome { kept, undecided })
    }

    /// Which of a window's `lanes` are closer to a slot than the larger of their two radii.
    #[inline(always)]
    fn conflicts(&self, slot: usize, radii: &[f64], start: usize, lanes: u32) -> u32 {
        let centre = self.search.position(slot);
        set_bits(lanes).fold(0, |found, lane| {
            let radius = radii[slot].max(radii[start + lane]);
            let squared = (self.search.position(start + lane) - centre).length_squared();
            found | u32::from(squared < radius * radius) << lane
        })
    }

    /// Each entrant's key and slot, grouped into batches of ascending keys, and where each batch ends.
    fn batches(&self, entrants: &[u32]) -> Result<(Buffer<u64>, Vec<u32>)> {
        let count = entrants.len() / BATCH + 1;
        let batch = |key: u32| ((u64::from(key) * count as u64) >> 32) as usize;
        let (mut queue, mut cursors) = (self.exec.buffer(entrants.len())?, vec![0_u32; count]);
        entrants.iter().for_each(|&slot| cursors[batch(self.keys[slot as usize])] += 1);
        cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let entries = &mut *queue;
        for &slot in entrants {
            let key = self.keys[slot as usize];
            let cursor = &mut cursors[batch(key)];
            entries[*cursor as usize] = u64::from(key) << 32 | u64::from(slot);
            *cursor += 1;
        }
        Ok((queue, cursors))
    }

    /// Puts the entries of a batch whose slots `remain` in order of rank. Most are gone by then.
    #[inline(always)]
    fn line_up(&self, entries: &[u64], turns: &mut Vec<u64>, remains: impl Fn(usize) -> bool) {
        turns.resize(entries.len(), 0);
        let mut count = 0;
        for &entry in entries {
            turns[count] = entry;
            count += usize::from(remains(entry as u32 as usize));
        }
        turns.truncate(count);
        turns.sort_unstable();
        if turns.windows(2).any(|pair| pair[0] >> 32 == pair[1] >> 32) {
            turns.sort_unstable_by_key(|&entry| self.rank(entry as u32 as usize));
        }
    }

    /// A sparse cloud is swept. Otherwise the candidates are the survivors of the greedy rule: every
    /// local maximum is one, and they are so far apart that looking around all of them is cheap.
    fn maxima(&self, radius: f64) -> Result<Buffer<u32>> {
        let meter = Meter::work(self.exec, PAIRS);
        if let Some(winners) = unbeaten_by_rows(self.exec, &meter, &self.search, self.keys, radius)?
        {
            return Ok(winners);
        }
        let candidates = &*self.greedy(radius, None)?;
        let places = self.exec.select(candidates.len(), |place| {
            let (slot, mut is_best) = (candidates[place] as usize, true);
            self.each_conflict(slot, radius, |other| {
                is_best &= self.rank(slot) <= self.rank(other)
            });
            is_best
        })?;
        let places = &*places;
        self.exec.collect(places.len(), |i| candidates[places[i] as usize])
    }

    /// Visits the slots strictly within `radius` of one, itself included.
    #[inline(always)]
    fn each_conflict(&self, slot: usize, radius: f64, mut visit: impl FnMut(usize)) {
        let probe = self.search.probe(slot, radius);
        for run in probe.runs() {
            for (start, lanes) in windows(run) {
                set_bits(probe.closer(start, lanes)).for_each(|lane| visit(start + lane));
            }
        }
    }

    /// Similar radii are all searched at the widest, in stripes. Otherwise each point in turn searches
    /// its own radius alone: for a survivor, and then to eliminate the rest.
    fn greedy_with(&self, radii: Numbers) -> Result<Buffer<u32>> {
        let (exec, len) = (self.exec, self.keys.len());
        let points = self.search.points();
        let radii = &*exec.collect(len, |slot| radii.get(points[slot] as usize))?;
        let widest = radii.iter().fold(0.0, |widest, &radius| radius.max(widest));
        if widest > 0.0 && radii.iter().all(|&radius| radius * SIMILAR >= widest) {
            return self.greedy(widest, Some(radii));
        }
        let (queue, ends) = self.batches(&exec.collect(len, |slot| slot as u32)?)?;
        let mut kept = Survivors { flags: Flags::new(exec, len)?, first: Vec::new() };
        let mut eliminated = Flags::new(exec, len)?;
        let (mut turns, mut batch_start) = (Vec::new(), 0);
        Meter::work(exec, PAIRS).run(|tally| {
            for end in ends {
                let entries =
                    &queue[std::mem::replace(&mut batch_start, end as usize)..end as usize];
                self.line_up(entries, &mut turns, |slot| !eliminated.get(slot));
                for slot in turns.iter().map(|&entry| entry as u32 as usize) {
                    if !eliminated.get(slot) {
                        tally.add(exec.isa.run(
                            #[inline(always)]
                            || self.claim(slot, radii[slot], &mut kept, &mut eliminated),
                        ))?;
                    }
                }
            }
            Ok(())
        })?;
        kept.flags.list(exec)
    }

    /// Keeps a slot unless a survivor is within its radius. Returns the points passed over.
    #[inline(always)]
    fn claim(
        &self,
        slot: usize,
        radius: f64,
        kept: &mut Survivors,
        eliminated: &mut Flags,
    ) -> usize {
        let mut steps = 0;
        if radius > 0.0 {
            let probe = self.search.probe(slot, radius);
            let patience = match kept.first.len() {
                FEW_SURVIVORS => usize::MAX,
                few => LANES * (LANES + few),
            };
            'runs: for run in probe.runs() {
                steps += 1;
                for (start, lanes) in windows(run) {
                    if steps > patience {
                        steps += kept.first.len();
                        if kept.first.iter().any(|&rival| probe.closer(rival, 1) != 0) {
                            return steps;
                        }
                        break 'runs;
                    }
                    let rivals = kept.flags.window(start) & lanes;
                    steps += LANES;
                    if rivals != 0 && probe.closer(start, rivals) != 0 {
                        return steps;
                    }
                }
            }
            for run in probe.runs() {
                for (start, lanes) in windows(run) {
                    eliminated.set(start, probe.closer(start, lanes));
                }
            }
        }
        kept.flags.insert(slot);
        kept.first.extend((kept.first.len() < FEW_SURVIVORS).then_some(slot));
        steps
    }

    /// Each point searches its own radius alone, and marks the loser of every pair that it finds.
    fn maxima_with(&self, radii: Numbers) -> Result<Buffer<u32>> {
        let (exec, points) = (self.exec, self.search.points());
        let radius = |slot: usize| radii.get(points[slot] as usize);
        if self.search.are_wide(WIDE, radius)? {
            let rank = |slot: usize| u64::from(self.keys[slot]) << 32 | u64::from(points[slot]);
            let all = &*exec.collect(points.len(), |slot| slot as u32)?;
            let (meter, pairs) = (Meter::work(exec, PAIRS), PairDistance::Larger);
            return unbeaten_by_trees(exec, &meter, &self.search, [all, all], pairs, radius, rank);
        }
        self.search.admit_searches(exec, |slot| self.search.steps(slot, radius(slot)))?;
        exec.admit_bytes(points.len() as f64)?;
        let lost: Vec<_> = points.iter().map(|_| AtomicU8::new(0)).collect();
        let meter = Meter::work(exec, PAIRS);
        exec.workers.morsels(points.len(), MORSEL / 4, |slots| {
            meter.run(|tally| {
                exec.isa.run(
                    #[inline(always)]
                    || {
                        for slot in slots.filter(|&slot| radius(slot) > 0.0) {
                            let mut pairs = 0;
                            self.each_conflict(slot, radius(slot), |other| {
                                pairs += 1;
                                let loser =
                                    if self.rank(other) < self.rank(slot) { slot } else { other };
                                if other != slot {
                                    lost[loser].store(1, Ordering::Relaxed);
                                }
                            });
                            tally.add(pairs)?;
                        }
                        Ok(())
                    },
                )
            })
        })?;
        exec.select(points.len(), |slot| lost[slot].load(Ordering::Relaxed) == 0)
    }
}
