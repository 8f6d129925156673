//! Finding bricks for a region that are all held, or showing that there are none.
//!
//! That is an exact cover, which is hard in general. Several stages have a try, each up to a limit
//! on its counted work, and all stages of a kind draw on one account. The counts decide which regions
//! get a verdict, so they are part of the result, and do not follow the steps really taken.

mod cuts;
mod options;
mod parity;
mod probes;
mod regions;
mod search;

use super::build::{Build, Placement};
use super::clearance::Clearance;
use crate::Result;
use crate::meter::Tally;
use options::Options;
use regions::Region;
pub(super) use regions::Regions;
use search::{Pick, search};

#[derive(Debug)]
pub(super) enum Verdict<'a> {
    /// The region's bricks, in scan order.
    Solved(Vec<Placement<'a>>),
    Impossible,
    Open,
}

/// The counted work of a stage, and how much it may take.
#[derive(Clone, Copy)]
struct Cost {
    spent: u64,
    limit: u64,
}

impl Cost {
    #[inline]
    fn is_over(&self) -> bool {
        self.spent > self.limit
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Search(Pick),
    Parity,
    Probes,
    Cuts,
}

/// Each stage in turn, with its own limit.
const STAGES: [(Stage, u64); 5] = [
    (Stage::Search(Pick::First), 1 << 19),
    (Stage::Parity, 1 << 22),
    (Stage::Probes, 1 << 20),
    (Stage::Search(Pick::FewestOptions), 1 << 21),
    (Stage::Cuts, 1 << 20),
];

/// The counted work that is left for all regions to come.
pub(super) struct Accounts {
    searches: u64,
    parity_and_cuts: u64,
    probes: u64,
    /// The cost at the end of each stage so far.
    pub stage_costs: Vec<u64>,
}

impl Default for Accounts {
    fn default() -> Self {
        Self {
            searches: 1 << 23,
            parity_and_cuts: 1 << 24,
            probes: 1 << 23,
            stage_costs: Vec::new(),
        }
    }
}

impl Accounts {
    /// Decides a region in which nothing is laid yet, and leaves the build as it was.
    pub fn decide<'a>(
        &mut self,
        build: &mut Build<'a>,
        region: &Region<'a>,
        clearance: &Clearance,
        marks: &[usize],
        tally: &mut Tally,
    ) -> Result<Verdict<'a>> {
        let (tier, mut sites) = (region.tier, region.cells.iter().map(|cell| cell.site as usize));
        let has_one_height =
            |site: usize| (tier.height..tier.next_height).contains(&build.sites[site].rise);
        let has_unit = tier.shapes.last().is_some_and(|shape| shape.area() == 1);
        if !has_unit || !sites.clone().all(has_one_height) {
            return Ok(Verdict::Open);
        }
        let mut searched = region.cells.len() as u64 * tier.count as u64;
        let options = match sites.any(|site| clearance.is_beyond_hold(site)) {
            true => None,
            false => Options::new(build, region, clearance, marks, tally)?,
        };
        let verdict = match options {
            Some(options) => self.run_stages(build, &options, &mut searched, tally)?,
            None => Verdict::Impossible,
        };
        self.searches = self.searches.saturating_sub(searched);
        Ok(verdict)
    }

    /// `searched` is the running cost that the two searches share.
    fn run_stages<'a>(
        &mut self,
        build: &mut Build<'a>,
        options: &Options<'a, '_>,
        searched: &mut u64,
        tally: &mut Tally,
    ) -> Result<Verdict<'a>> {
        for (stage, most) in STAGES {
            let (account, spent) = match stage {
                Stage::Search(_) => (&mut self.searches, *searched),
                Stage::Parity | Stage::Cuts => (&mut self.parity_and_cuts, 0),
                Stage::Probes => (&mut self.probes, 0),
            };
            let mut cost = Cost { spent, limit: most.min(*account) };
            if cost.limit == 0 {
                continue;
            }
            let impossible_if = |is_so| if is_so { Verdict::Impossible } else { Verdict::Open };
            let verdict = match stage {
                Stage::Search(pick) => search(build, options, pick, &mut cost, tally)?,
                Stage::Parity => impossible_if(parity::refutes(options, &mut cost, tally)?),
                Stage::Probes => impossible_if(probes::refute(options, &mut cost, tally)?),
                Stage::Cuts => cuts::tile(options, &mut cost, tally)?,
            };
            match stage {
                Stage::Search(_) => *searched = cost.spent,
                _ => *account = account.saturating_sub(cost.spent),
            }
            self.stage_costs.push(cost.spent);
            if !matches!(verdict, Verdict::Open) {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Open)
    }
}
