//! The best brick for one anchor, whatever it leaves for later.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::NONE;
use super::build::{Brick, Build, Placement, Side};
use super::catalogue::{Tier, tiers_up_to};
use super::clearance::Clearance;
use crate::Result;
use crate::meter::Tally;

pub(super) struct Greedy<'a> {
    tiers: &'a [Tier],
    /// For this laying of the level, by height.
    clearances: FxHashMap<u32, Clearance<'a>>,
    /// For each width, the most depth that fits at the anchor, and the most that is not held.
    depths: Vec<[u32; 2]>,
    rim: Vec<(usize, Side)>,
    /// Whether a brick at this anchor strands a site on one of its sides, which no size changes.
    strands: FxHashMap<(usize, Side), bool>,
}

/// What is wrong with a placement. The first field counts for more than the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flaws {
    /// The sites that it leaves with no way to be held, and 1 more if it is not held itself.
    loose: usize,
    is_unheld: bool,
}

impl<'a> Greedy<'a> {
    pub fn new(tiers: &'a [Tier]) -> Self {
        let (clearances, strands) = Default::default();
        Self { tiers, clearances, depths: Vec::new(), rim: Vec::new(), strands }
    }

    /// Forgets the level, before it or another is laid.
    pub fn reset(&mut self) {
        self.clearances.clear();
    }

    pub fn clearance(
        &mut self,
        build: &Build,
        tier: &'a Tier,
        tally: &mut Tally,
    ) -> Result<&mut Clearance<'a>> {
        clearance(&mut self.clearances, build, tier, tally)
    }

    /// The brick for the first free site, if any fits: of the tallest that do, the one with the
    /// least flaws, then the highest score, then the first.
    pub fn choose(
        &mut self,
        build: &mut Build,
        anchor: usize,
        tally: &mut Tally,
    ) -> Result<Option<Brick<'a>>> {
        for tier in tiers_up_to(self.tiers, build.sites[anchor].rise) {
            if let Some(brick) = self.choose_in(tier, build, anchor, tally)? {
                return Ok(Some(brick));
            }
        }
        Ok(None)
    }

    fn choose_in(
        &mut self,
        tier: &'a Tier,
        build: &mut Build,
        anchor: usize,
        tally: &mut Tally,
    ) -> Result<Option<Brick<'a>>> {
        let Self { clearances, depths, rim, strands, .. } = self;
        let clearance = clearance(clearances, build, tier, tally)?;
        let (run, mut best) = (build.sites[anchor].run, None);
        let (mut best_flaws, mut best_score) = (Flaws { loose: usize::MAX, is_unheld: true }, 0.0);
        strands.clear();
        depths.clear();
        depths.push([NONE; 2]);
        for shape in tier.shapes.iter().filter(|shape| shape.width <= run) {
            let mut last = depths[depths.len() - 1];
            while depths.len() <= shape.width as usize && last[0] >= shape.depth {
                let site = anchor + depths.len() - 1;
                let lane = clearance.lanes[site - clearance.first];
                let depth = if build.is_free(site) { lane.depth } else { 0 };
                last = [last[0].min(depth), last[1].min(lane.to_grip)];
                depths.push(last);
            }
            let is_unheld = match depths.get(shape.width as usize) {
                Some(&[fitting, unheld]) if shape.depth <= fitting => shape.depth <= unheld,
                _ => continue,
            };

            // The dear parts are worked out only while the placement can still win.
            let placement = Placement { anchor, shape };
            let (mut flaws, mut score) = (Flaws { loose: is_unheld.into(), is_unheld }, None);
            if flaws == best_flaws {
                if build.best_score(shape) <= best_score {
                    continue;
                }
                score = Some(build.score(placement, tally)?);
            }
            if flaws > best_flaws || score.is_some_and(|score| score <= best_score) {
                continue;
            }
            if !clearance.is_all_grips {
                rim.clear();
                build.for_each_on_rim(placement, |site, side, _| {
                    rim.extend(clearance.may_strand(site).then_some((site, side)));
                });
                tally.add(shape.reach() as usize)?;
                while let Some((site, side)) = rim.pop().filter(|_| flaws <= best_flaws) {
                    flaws.loose += usize::from(match strands.entry((site, side)) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(new) => {
                            *new.insert(clearance.would_strand(build, site, side, tally)?)
                        }
                    });
                }
            }
            if flaws > best_flaws {
                continue;
            }
            let score = score.map_or_else(|| build.score(placement, tally), Ok)?;
            if flaws < best_flaws || score > best_score {
                (best, best_flaws, best_score) = (Some(placement), flaws, score);
            }
        }
        tally.add(tier.shapes.len() + depths.len())?;
        let (y, is_held) = (build.level.y, !best_flaws.is_unheld);
        Ok(best.map(|placement| Brick { placement, y, is_held, is_flagged: false }))
    }
}

fn clearance<'a, 'b>(
    known: &'b mut FxHashMap<u32, Clearance<'a>>,
    build: &Build,
    tier: &'a Tier,
    tally: &mut Tally,
) -> Result<&'b mut Clearance<'a>> {
    Ok(match known.entry(tier.height) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(Clearance::new(build, tier, tally)?),
    })
}
