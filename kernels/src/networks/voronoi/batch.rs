//! Cutting many cells by turns.
//!
//! One cut must wait for the last cut of its cell, but the cuts of different cells overlap. Each
//! site sifts a window of nearby sites in f32 for the few that may cut its cell, and then the sites
//! take turns to make those cuts in f64.

use glam::Vec3Swizzles;

use super::nearby::{Nearby, Patch, Window};
use super::ring::{Excesses, Ring, cut_each};
use super::turns::{Site, Turns};
use crate::isa::{Isa, LANES};
use crate::meter::Tally;
use crate::networks::ranks::RankedCloud;
use crate::{Exec, Result};

/// The most sites in a batch.
pub(super) const SITES: usize = 64;
/// How many sites share a list of windows.
const SHARING: usize = 16;
/// Fewer sites than this gain nothing from sharing a search, and are left to be cut alone.
const FEWEST: usize = 6;
/// Sites at positions that f32 holds, and their cells.
#[derive(Default)]
pub(super) struct Batch {
    sites: Vec<Site>,
    rings: Vec<Ring>,
    nearby: Nearby,
    windows: Vec<Window>,
    /// The most windows that a site has.
    longest: usize,
    excesses: Vec<Excesses>,
}

impl Batch {
    /// Cuts the cells of up to [`SITES`] slots. It is quickest if each is near the one before.
    pub fn cut(
        &mut self,
        exec: &Exec,
        cloud: &RankedCloud,
        slots: impl Iterator<Item = usize>,
        tests: &mut Tally,
    ) -> Result<()> {
        let (search, radii) = (cloud.index.search(), cloud.radii());
        self.sites.clear();
        let site = |slot| Site::new(slot, search.position(slot).xz().as_vec2(), radii(slot));
        self.sites.extend(slots.filter_map(site));
        exec.isa.run(
            #[inline(always)]
            || self.list_windows(cloud, tests),
        )?;
        self.sites.retain(|site| !site.windows.is_empty());
        if self.sites.is_empty() {
            return Ok(());
        }
        self.excesses.resize(self.sites.len(), Excesses::default());
        self.rings.resize(self.sites.len(), Ring::GIVEN_UP);
        self.rings.iter_mut().zip(&self.sites).for_each(|(ring, site)| ring.start(site.radius));
        exec.isa.run(
            #[inline(always)]
            || self.take_turns(exec.isa, tests),
        )
    }

    /// The slots and their cells, without those that must be cut alone.
    pub fn rings(&self) -> impl Iterator<Item = (usize, &Ring)> {
        self.sites.iter().map(|site| site.slot).zip(&self.rings).filter(|(_, ring)| ring.len > 0)
    }

    #[inline(always)]
    fn list_windows(&mut self, cloud: &RankedCloud, tests: &mut Tally) -> Result<()> {
        self.windows.clear();
        self.longest = 0;
        let mut rest = &mut self.sites[..];
        while !rest.is_empty() {
            let (patch, len) = compact_start(rest);
            let (group, after) = rest.split_at_mut(len);
            rest = after;
            if len < FEWEST {
                continue;
            }
            tests.add(self.nearby.search(cloud, patch) / LANES)?;
            for sharing in group.chunks_mut(SHARING) {
                let part = sharing.iter().fold(Patch::EMPTY, |part, site| site.added_to(part));
                let windows = self.nearby.narrow(part, &mut self.windows);
                self.longest = self.longest.max(windows.len());
                sharing.iter_mut().for_each(|site| site.windows = windows.clone());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take_turns(&mut self, isa: Isa, tests: &mut Tally) -> Result<()> {
        let (sites, windows) = (&self.sites[..], &self.windows[..]);
        let (rings, mut turns) = (&mut self.rings[..sites.len()], Turns::new());
        for step in 0..self.longest {
            tests.add(turns.sift(sites, rings, windows, step))?;
            while turns.waiting > 0 {
                let cuts = turns.next_cuts(sites, windows);
                cut_each(isa, rings, cuts, &mut self.excesses);
            }
        }
        Ok(())
    }
}

/// The patch of as many of the first sites as can share a search, and how many that is.
fn compact_start(sites: &[Site]) -> (Patch, usize) {
    let mut patch = Patch::EMPTY;
    for (len, site) in sites.iter().enumerate() {
        let grown = site.added_to(patch);
        if !grown.is_compact() {
            return (patch, len);
        }
        patch = grown;
    }
    (patch, sites.len())
}
