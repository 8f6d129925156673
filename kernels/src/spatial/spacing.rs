//! Thinning a cloud in a fixed number of rounds, so that a point's fate depends only on what is near.
//!
//! In a round, each undecided point that outranks all its undecided rivals is kept, and those rivals
//! are dropped. Keeping looks one distance further than the drops before it, and dropping one more, so
//! round `k` sees `2k - 1` distances. Every point kept is one that the greedy rule keeps too.

use std::sync::atomic::{AtomicBool, Ordering};

use super::flags::Flags;
use super::maxima::{those, unbeaten_by_rows, unbeaten_by_trees};
use super::neighbours::positive_range;
use super::points::{PAIRS, windows};
use super::prune::{WIDE, rank_keys, surviving_points};
use super::sieve::{set_bits, signs};
use super::{PointIndex, Search};
use crate::geometry::{Attributes, Numbers};
use crate::isa::LANES;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::{Exec, MORSEL, Result};

/// How far apart two points must be, given the distance that each asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairDistance {
    /// Each has its whole distance clear.
    Larger,
    /// Discs with those diameters may touch.
    Mean,
}

impl PairDistance {
    /// It never falls as either rises, which searches rest on.
    #[inline(always)]
    pub(super) fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Larger => a.max(b),
            Self::Mean => a.midpoint(b),
        }
    }
}

/// How to space a cloud.
#[derive(Clone, Copy, Debug)]
pub struct Spacing<'a> {
    /// What each point asks for. None may be NaN or infinite, and less than 0 counts as 0.
    pub distances: Numbers<'a>,
    /// What two points then need.
    pub pairs: PairDistance,
    /// Rank is as in [`prune`](super::prune).
    pub priorities: Numbers<'a>,
    /// The most rounds.
    pub rounds: usize,
}

/// What [`Spacing::apply`] gives.
#[derive(Debug)]
pub struct Spaced {
    /// The points kept, ascending.
    pub survivors: Buffer<u32>,
    /// How many of the others had no survivor in their way when the rounds ran out.
    pub undecided: usize,
}

impl Spacing<'_> {
    /// Plays the rounds. Points that are not finite have no rivals.
    pub fn apply(&self, exec: &Exec, points: &Attributes) -> Result<Spaced> {
        let (positions, len) = (points.require_vector("P")?.vectors(), points.len());
        let widest = positive_range(self.distances, len).1;
        let index = PointIndex::new(exec, positions, len, widest)?;
        let search = index.search();
        let sorted = search.points();
        let keys = {
            let by_point = &*rank_keys(exec, points, self.priorities)?;
            let key = |slot| sorted.get(slot).map_or(0, |&point: &u32| by_point[point as usize]);
            exec.collect(sorted.len() + LANES, key)?
        };
        let meter = Meter::work(exec, PAIRS);
        let contest = Contest { exec, meter, search, spacing: self, keys: &keys, widest };
        let is_wide = search.are_wide(WIDE, |slot| contest.reach(slot))?;

        let (mut kept, mut pending) = (Vec::new(), exec.collect(sorted.len(), |slot| slot as u32)?);
        while kept.len() < self.rounds && !pending.is_empty() {
            let (winners, rest) = if is_wide {
                contest.round_by_trees(&pending)?
            } else if kept.is_empty() && self.distances.as_constant() == Some(widest) {
                let winners = unbeaten_by_rows(exec, &contest.meter, &search, &keys, widest)?;
                contest.round(&pending, winners.as_deref())?
            } else {
                contest.round(&pending, None)?
            };
            kept.push(winners);
            pending = rest;
        }
        let survivors = surviving_points(exec, &search, positions, len, &exec.concat(&kept)?)?;
        Ok(Spaced { survivors, undecided: pending.len() })
    }
}

/// The slots that a round kept, and those that it left undecided.
type Outcome = (Buffer<u32>, Buffer<u32>);

struct Contest<'a> {
    exec: &'a Exec<'a>,
    meter: Meter<'a>,
    search: Search<'a>,
    spacing: &'a Spacing<'a>,
    /// The [`rank_keys`] of the slots, padded to a whole window.
    keys: &'a [u32],
    widest: f64,
}

impl Contest<'_> {
    #[inline(always)]
    fn rank(&self, slot: usize) -> u64 {
        u64::from(self.keys[slot]) << 32 | u64::from(self.search.points()[slot])
    }

    #[inline(always)]
    fn distance(&self, slot: usize) -> f64 {
        self.spacing.distances.get(self.search.points()[slot] as usize).max(0.0)
    }

    /// No rival of a slot is this far from it.
    #[inline(always)]
    fn reach(&self, slot: usize) -> f64 {
        self.spacing.pairs.of(self.distance(slot), self.widest)
    }

    /// Whether any of a slot's rivals `passes`, and the steps taken to find out. It looks only at the
    /// lanes that `among` gives for the window that starts at a slot. A slot may be its own rival.
    #[inline(always)]
    fn any_rival(
        &self,
        slot: usize,
        among: impl Fn(usize) -> u32,
        mut passes: impl FnMut(usize) -> bool,
    ) -> (bool, usize) {
        let (probe, mut steps) = (self.search.probe(slot, self.reach(slot)), 0);
        let (centre, own) = (self.search.position(slot), self.distance(slot));
        let is_uniform = self.spacing.distances.as_constant().is_some();
        for run in probe.runs() {
            steps += run.len().max(1);
            for (start, lanes) in windows(run) {
                for other in
                    set_bits(probe.closer(start, lanes & among(start))).map(|it| start + it)
                {
                    let conflicts = is_uniform || {
                        let needed = self.spacing.pairs.of(own, self.distance(other));
                        (self.search.position(other) - centre).length_squared() < needed * needed
                    };
                    if conflicts && passes(other) {
                        return (true, steps);
                    }
                }
            }
        }
        (false, steps)
    }

    /// A bit for each slot of a window that may outrank `slot`.
    #[inline(always)]
    fn contenders(&self, slot: usize, start: usize) -> u32 {
        let (own, mut lanes) = (self.keys[slot], [0; LANES]);
        for (lane, &key) in lanes.iter_mut().zip(&self.keys[start..][..LANES]) {
            *lane = -i8::from(key <= own);
        }
        signs(lanes)
    }

    /// Plays a round, whose winners may be `known` already.
    fn round(&self, pending: &[u32], known: Option<&[u32]>) -> Result<Outcome> {
        let (exec, len) = (self.exec, self.search.points().len());
        let mut is_pending = Flags::new(exec, len)?;
        pending.iter().for_each(|&slot| is_pending.insert(slot as usize));
        exec.admit_bytes(len as f64)?;
        // Only the next round reads these, so the order of the threads cannot matter.
        let is_decided: Vec<_> = (0..len).map(|_| AtomicBool::new(false)).collect();
        let decide = |slot: usize| {
            is_decided[slot].store(true, Ordering::Relaxed);
            false
        };
        let entrants = known.unwrap_or(pending);
        let winners = exec.workers.morsels(entrants.len(), MORSEL / 4, |places| {
            self.meter.run(|tally| {
                exec.isa.run(
                    #[inline(always)]
                    || {
                        let mut winners = Vec::new();
                        for slot in entrants[places].iter().map(|&slot| slot as usize) {
                            let (is_beaten, steps) = if known.is_some() {
                                (false, 0)
                            } else {
                                self.any_rival(
                                    slot,
                                    #[inline(always)]
                                    |start| is_pending.window(start) & self.contenders(slot, start),
                                    |other| self.rank(other) < self.rank(slot),
                                )
                            };
                            tally.add(steps)?;
                            if !is_beaten {
                                winners.push(slot as u32);
                                decide(slot);
                                let among = |start| is_pending.window(start);
                                tally.add(self.any_rival(slot, among, decide).1)?;
                            }
                        }
                        Ok(winners)
                    },
                )
            })
        })?;
        let is_left = |place: usize| !is_decided[pending[place] as usize].load(Ordering::Relaxed);
        Ok((exec.concat(&winners)?, those(exec, pending, is_left)?))
    }

    /// A winner outranks all its undecided rivals, so those that no winner beats are not its rivals.
    fn round_by_trees(&self, pending: &[u32]) -> Result<Outcome> {
        let Self { exec, meter, search, spacing, .. } = self;
        let (distance, rank) = (|slot| self.distance(slot), |slot| self.rank(slot));
        let unbeaten = |entrants: &[u32], rivals: &[u32]| {
            unbeaten_by_trees(
                exec,
                meter,
                search,
                [entrants, rivals],
                spacing.pairs,
                distance,
                rank,
            )
        };
        let winners = unbeaten(pending, pending)?;
        let won = &*winners;
        let losers = those(exec, pending, |place| won.binary_search(&pending[place]).is_err())?;
        let rest = unbeaten(&losers, won)?;
        Ok((winners, rest))
    }
}
