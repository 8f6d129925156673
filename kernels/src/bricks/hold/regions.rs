//! The parts of a level that the hold search takes on.

use super::Verdict;
use crate::bricks::NONE;
use crate::bricks::build::{Build, Placement};
use crate::bricks::catalogue::Tier;
use crate::bricks::sites::joins_west;
use crate::memory::Buffer;
use crate::meter::Tally;
use crate::{Charge, Result};

/// A site of a region, with its place in the region's bounding rectangle.
#[derive(Clone, Copy, Debug)]
pub(in crate::bricks) struct Cell {
    pub site: u32,
    pub x: u32,
    pub z: u32,
}

/// Sites of one material that connect side by side, and that no brick from below reaches into.
pub(in crate::bricks) struct Region<'a> {
    /// The shapes that it is to be filled with.
    pub tier: &'a Tier,
    /// In scan order.
    pub cells: Vec<Cell>,
    /// The width and depth of its bounding rectangle.
    pub size: [u32; 2],
    pub has_marks: bool,
    pub verdict: Option<Verdict<'a>>,
    _charge: Charge,
}

/// The regions of one level.
pub(in crate::bricks) struct Regions<'a> {
    all: Vec<Region<'a>>,
    /// The level's first site.
    first: usize,
    /// The region of each of the level's sites, once there is any.
    of_site: Buffer<u32>,
    /// The sites that must get a brick that stands on a grounded piece, ascending.
    marks: Vec<usize>,
}

impl<'a> Regions<'a> {
    pub fn new(build: &Build, marked: &[Placement]) -> Self {
        let mut marks: Vec<_> =
            marked.iter().flat_map(|it| it.rows(build.sites)).flatten().collect();
        marks.sort_unstable();
        Self {
            all: Vec::new(),
            first: build.level.sites().start,
            of_site: Buffer::default(),
            marks,
        }
    }

    pub fn all(&self) -> &[Region<'a>] {
        &self.all
    }

    /// Adds the region around an anchor, unless there is one.
    pub fn start(
        &mut self,
        build: &Build,
        anchor: usize,
        tier: &'a Tier,
        tally: &mut Tally,
    ) -> Result<()> {
        if self.all.is_empty() {
            self.of_site = build.exec.filled(build.level.sites().len(), NONE)?;
        }
        let (sites, first, of_site) = (build.sites, self.first, &mut *self.of_site);
        let is_new = |of_site: &[u32], site: usize| {
            site != NONE as usize && of_site[site - first] == NONE && build.is_open(site)
        };
        if !is_new(of_site, anchor) {
            return Ok(());
        }
        // The first site of each run, its length, and its x and z from the anchor.
        let (mut runs, mut seeds) = (Vec::new(), vec![(anchor, 0_i64, 0_i64)]);
        while let Some((seed, x, z)) = seeds.pop() {
            if !is_new(of_site, seed) {
                continue;
            }
            let (mut west, mut east) = (seed, seed);
            while joins_west(sites, west) && is_new(of_site, west - 1) {
                west -= 1;
            }
            while sites[east].run > 1 && is_new(of_site, east + 1) {
                east += 1;
            }
            let x = x - (seed - west) as i64;
            of_site[west - first..=east - first].fill(self.all.len() as u32);
            runs.push((west, east + 1 - west, x, z));
            for (site, x) in sites[west..=east].iter().zip(x..) {
                let beside = [(site.south as usize, x, z - 1), (site.north as usize, x, z + 1)];
                seeds.extend(beside.into_iter().filter(|seed| is_new(of_site, seed.0)));
            }
            tally.add(east + 1 - west)?;
        }
        runs.sort_unstable();

        let (len, left) =
            runs.iter().fold((0, 0), |(len, left), run| (len + run.1, run.2.min(left)));
        let _charge = build.exec.charge(len * size_of::<Cell>() + size_of::<Region>())?;
        let (mut cells, mut size, mut has_marks) = (Vec::with_capacity(len), [0; 2], false);
        for &(west, len, x, z) in &runs {
            let (x, z) = ((x - left) as u32, (z - runs[0].3) as u32);
            cells.extend((0..len as u32).map(|k| Cell { site: west as u32 + k, x: x + k, z }));
            size = [size[0].max(x + len as u32), z + 1];
            let next_mark = self.marks.get(self.marks.partition_point(|&mark| mark < west));
            has_marks |= next_mark.is_some_and(|&mark| mark < west + len);
        }
        self.all.push(Region { tier, cells, size, has_marks, verdict: None, _charge });
        Ok(())
    }

    /// The verdict on a site's region, if it is in one. `decide` is also given the marked sites.
    #[inline]
    pub fn verdict_at(
        &mut self,
        site: usize,
        decide: impl FnOnce(&Region<'a>, &[usize]) -> Result<Verdict<'a>>,
    ) -> Result<Option<&Verdict<'a>>> {
        if self.all.is_empty() {
            return Ok(None);
        }
        let number = self.of_site[site - self.first] as usize;
        let Some(region) = self.all.get_mut(number) else { return Ok(None) };
        if region.verdict.is_none() {
            region.verdict = Some(decide(region, &self.marks)?);
        }
        Ok(region.verdict.as_ref())
    }
}
