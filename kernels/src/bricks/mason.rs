//! Laying a level: greedily, and then again with a plan for each region where a brick was not held.

use super::build::{Brick, Build, Placement};
use super::catalogue::{Tier, tiers_up_to};
use super::greedy::Greedy;
use super::hold::{Accounts, Regions, Verdict};
use crate::meter::Tally;
use crate::{Fault, Result};

/// How often a level is laid again, at most.
const ROUNDS: usize = 3;

pub(super) struct Mason<'a> {
    pub build: Build<'a>,
    pub accounts: Accounts,
    tiers: &'a [Tier],
    greedy: Greedy<'a>,
    /// The refusal for a site where nothing fits.
    unfillable: &'a dyn Fn(usize) -> Fault,
}

/// How the hold search of one level ended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// How many regions without marked sites were solved, impossible and open.
    pub verdicts: [u32; 3],
    /// Whether a region with marked sites was not solved.
    pub failed_marks: bool,
}

impl<'a> Mason<'a> {
    pub fn new(
        build: Build<'a>,
        tiers: &'a [Tier],
        unfillable: &'a dyn Fn(usize) -> Fault,
    ) -> Self {
        Self { build, accounts: Accounts::default(), tiers, greedy: Greedy::new(tiers), unfillable }
    }

    /// Lays the level that the build has begun. Where the `marked` placements lay, it looks for
    /// bricks that stand on a grounded piece.
    pub fn lay_level(&mut self, marked: &[Placement], tally: &mut Tally) -> Result<Outcome> {
        let mut regions = Regions::new(&self.build, marked);
        self.scan(&mut regions, tally)?;
        for _ in 0..ROUNDS {
            let (build, known) = (&self.build, regions.all().len());
            let unheld = build.bricks[build.first_brick..].iter().filter(|brick| !brick.is_held);
            for placement in unheld.map(|brick| &brick.placement).chain(marked) {
                let tier = &tiers_up_to(self.tiers, placement.shape.height)[0];
                regions.start(build, placement.anchor, tier, tally)?;
            }
            if regions.all().len() == known {
                break;
            }
            self.build.truncate(self.build.first_brick);
            self.scan(&mut regions, tally)?;
        }
        let mut outcome = Outcome::default();
        for region in regions.all() {
            let kind = match region.verdict {
                Some(Verdict::Solved(_)) => 0,
                Some(Verdict::Impossible) => 1,
                Some(Verdict::Open) | None => 2,
            };
            outcome.verdicts[kind] += u32::from(!region.has_marks);
            outcome.failed_marks |= region.has_marks && kind != 0;
        }
        Ok(outcome)
    }

    /// Anchors a brick at each site that is still free when the scan reaches it.
    fn scan(&mut self, regions: &mut Regions<'a>, tally: &mut Tally) -> Result<()> {
        let Self { build, accounts, greedy, unfillable, .. } = self;
        greedy.reset();
        tally.add(build.level.sites().len())?;
        for anchor in build.level.sites() {
            if !build.is_free(anchor) {
                continue;
            }
            let verdict = regions.verdict_at(anchor, |region, marks| {
                let clearance = greedy.clearance(build, region.tier, tally)?;
                accounts.decide(build, region, clearance, marks, tally)
            })?;
            let brick = match verdict {
                Some(Verdict::Solved(plan)) => {
                    let placement = plan[plan.partition_point(|it| it.anchor < anchor)];
                    Brick { placement, y: build.level.y, is_held: true, is_flagged: false }
                }
                _ => {
                    let brick = greedy.choose(build, anchor, tally)?;
                    Brick {
                        is_flagged: verdict.is_some(),
                        ..brick.ok_or_else(|| unfillable(anchor))?
                    }
                }
            };
            build.lay(brick)?;
        }
        Ok(())
    }
}
