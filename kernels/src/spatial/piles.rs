//! The neighbourhoods of many points on one spot, which share one search.

use super::effort::{first_alike, mean_exceeds};
use super::neighbours::{Finder, Neighbour, mean_word, nearness};
use super::points::PAIRS;
use super::{Neighbourhood, Search};
use crate::groups::Groups;
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::sort::sort_by;
use crate::{Exec, Result};

/// More coincident points than this are a pile. Fewer may as well each search for themselves.
const PILE: usize = 64;

/// A slot's count of neighbours, and then its means.
type Summary = [u32; 5];

/// The slots of a cloud, gathered by position.
pub(super) struct Piles {
    spots: Groups,
    /// 1 for each slot that is in a pile.
    is_piled: Buffer<u8>,
}

impl Piles {
    /// The piles of a cloud, if they are large enough to matter.
    pub fn find(exec: &Exec, search: &Search) -> Result<Option<Self>> {
        let len = search.points().len();
        let coincident = |slot| {
            let mut count = 0;
            search.within(search.position(slot), 0.0, |_, _| count += 1);
            Ok(count)
        };
        if !mean_exceeds(len, PILE, coincident)? {
            return Ok(None);
        }
        // Adding zero puts -0 on the same spot as 0.
        let spot = |slot| (search.position(slot) + 0.0).to_array().map(f64::to_bits);
        let firsts = &*first_alike(exec, len, spot)?;
        let spots = Groups::by_key(exec, len, |slot| firsts[slot])?;
        let mut is_piled = exec.filled(len, 0)?;
        piles(&spots).flatten().for_each(|&slot| is_piled[slot as usize] = 1);
        Ok(Some(Self { spots, is_piled }))
    }

    #[inline]
    pub fn holds(&self, slot: usize) -> bool {
        self.is_piled[slot] != 0
    }

    /// Writes the count and the means of each slot that is in a pile among those of all the slots.
    pub fn summarise(
        &self,
        exec: &Exec,
        meter: &Meter,
        finder: &Finder,
        ranks: &[u64],
        columns: &[&[f64]],
        results: &mut [u32],
    ) -> Result<()> {
        // Each member's neighbours are those of the spot, less itself or less the furthest.
        let most = finder.rule.most.map(|most| most.saturating_add(1));
        let rule = Neighbourhood { most, include_self: true, ..*finder.rule };
        let spot =
            Spot { own: finder.rule, finder: Finder { rule: &rule, ..*finder }, ranks, columns };
        let summarised = exec.workers.map(piles(&self.spots), |pile| {
            let mut slots = exec.concat(&[pile])?;
            let radius = |slot: &u32| finder.radius(*slot as usize);
            sort_by(exec, &mut slots, |a, b| radius(b).total_cmp(&radius(a)).then(a.cmp(b)))?;
            meter.run(|tally| Ok((spot.summarise(exec, &slots, tally)?, slots)))
        })?;
        let width = 1 + columns.len();
        for (summaries, slots) in summarised {
            for (summary, &slot) in summaries.iter().zip(slots.iter()) {
                results[slot as usize * width..][..width].copy_from_slice(&summary[..width]);
            }
        }
        Ok(())
    }
}

fn piles(spots: &Groups) -> impl Iterator<Item = &[u32]> {
    (0..spots.len()).map(|spot| spots.members(spot)).filter(|slots| slots.len() > PILE)
}

struct Spot<'a> {
    /// The rule for each member.
    own: &'a Neighbourhood<'a>,
    /// It finds one more neighbour than that, and leaves none out.
    finder: Finder<'a>,
    ranks: &'a [u64],
    columns: &'a [&'a [f64]],
}

/// What a search around a spot found.
struct Found {
    listed: Vec<Neighbour>,
    radius: f64,
    /// A smaller radius finds the same, if its square is at least this.
    least_squared: f64,
    /// The slot that is one too many, if there is one.
    surplus: Option<usize>,
    /// Each column's sum, if no order of adding could round it.
    exact_sums: Vec<Option<f64>>,
}

impl Spot<'_> {
    /// The summary of each of a pile's `slots`, whose radii descend.
    fn summarise(&self, exec: &Exec, slots: &[u32], tally: &mut Tally) -> Result<Buffer<Summary>> {
        let mut summaries = exec.filled(slots.len(), Summary::default())?;
        let (mut latest, mut previous) = (None::<Found>, None);
        for (place, (summary, &slot)) in summaries.iter_mut().zip(slots).enumerate() {
            let (slot, radius) = (slot as usize, self.finder.radius(slot as usize));
            if radius.is_nan() || radius <= 0.0 {
                continue;
            }
            let serves =
                |found: &Found| radius == found.radius || radius * radius >= found.least_squared;
            let found = match latest.take().filter(serves) {
                Some(found) => latest.insert(found),
                None => {
                    previous = None;
                    let found = latest.insert(self.search(slot, tally)?);
                    if !self.own.include_self && found.exact_sums.contains(&None) {
                        let alike = |&&other: &&u32| self.finder.radius(other as usize) == radius;
                        let sums =
                            slots[place..].iter().take_while(alike).count().min(found.listed.len());
                        exec.admit_work(sums as f64 * found.listed.len() as f64, PAIRS)?;
                    }
                    found
                }
            };
            let is_listed =
                || found.listed.binary_search_by_key(&self.ranks[slot], |n| n.1).is_ok();
            let left_out =
                if !self.own.include_self && is_listed() { Some(slot) } else { found.surplus };
            *summary = match previous.filter(|&(other, _)| other == left_out) {
                Some((_, same)) => same,
                None => self.without(found, left_out, tally)?,
            };
            previous = Some((left_out, *summary));
            tally.add(1)?;
        }
        Ok(summaries)
    }

    fn search(&self, slot: usize, tally: &mut Tally) -> Result<Found> {
        let (finder, mut listed) = (&self.finder, Vec::new());
        tally.add(finder.list(slot, &mut listed))?;
        finder.choose(&mut listed, self.ranks);
        let (centre, furthest) =
            (finder.search.position(slot), listed.iter().copied().max_by_key(nearness));
        let is_split =
            |&(_, _, other): &Neighbour| finder.is_split(centre, finder.search.position(other));
        let least_squared = match furthest {
            Some((squared, _, _)) if !listed.iter().any(is_split) => squared,
            _ => f64::NAN,
        };
        let is_over = self.own.most.is_some_and(|most| listed.len() > most);
        let sum = |values: &&[f64]| exact_sum(listed.iter().map(|&(_, _, other)| values[other]));
        Ok(Found {
            radius: finder.radius(slot),
            least_squared,
            surplus: furthest.filter(|_| is_over).map(|(_, _, other)| other),
            exact_sums: self.columns.iter().map(sum).collect(),
            listed,
        })
    }

    fn without(
        &self,
        found: &Found,
        left_out: Option<usize>,
        tally: &mut Tally,
    ) -> Result<Summary> {
        let count = found.listed.len() - usize::from(left_out.is_some());
        let mut summary = [count as u32, 0, 0, 0, 0];
        for ((word, values), exact) in
            summary[1..].iter_mut().zip(self.columns).zip(&found.exact_sums)
        {
            let sum = match exact {
                Some(total) => total - left_out.map_or(0.0, |slot| values[slot]),
                None => {
                    let kept = found.listed.iter().filter(|&&(_, _, slot)| Some(slot) != left_out);
                    kept.fold(0.0, |sum, &(_, _, slot)| sum + values[slot])
                }
            };
            *word = mean_word(sum, count);
        }
        tally.add(if found.exact_sums.contains(&None) { count } else { 0 })?;
        Ok(summary)
    }
}

/// The sum, if f64 holds that of every subset: all are multiples of one power of two, and together
/// make fewer than 2^52 of it.
fn exact_sum(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (mut sum, mut magnitude, mut grain) = (0.0, 0.0, f64::MAX);
    for value in values.filter(|&value| value != 0.0) {
        let zeros = value.to_bits().trailing_zeros().min(f64::MANTISSA_DIGITS - 1);
        let last_place = value.abs().next_up() - value.abs();
        (sum, magnitude) = (sum + value, magnitude + value.abs());
        grain = grain.min(last_place * (1_u64 << zeros) as f64);
    }
    (magnitude * f64::EPSILON < grain).then_some(sum)
}
