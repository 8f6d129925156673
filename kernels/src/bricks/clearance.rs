//! Where bricks of one height fit on a level, and where they are held.
//!
//! A level is laid in scan order, so its bricks never lie north of a free site. Whether a placement
//! fits thus takes a look at its first row alone, and at what is worked out here before any is laid.

use bytemuck::{Pod, Zeroable};

use super::NONE;
use super::build::{Build, Side};
use super::catalogue::Tier;
use super::sites::joins_west;
use crate::Result;
use crate::memory::Buffer;
use crate::meter::Tally;

/// What lies north of a site, among the sites that a brick of this height can take.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lane {
    /// How many such sites follow each other, itself included.
    pub depth: u32,
    /// How many come before the first grip, or [`NONE`].
    pub to_grip: u32,
    /// No placement with a lower reach can hold the site.
    least_reach: u32,
}

pub(super) struct Clearance<'a> {
    pub tier: &'a Tier,
    /// The level's first site.
    pub first: usize,
    pub lanes: Buffer<Lane>,
    /// Whether every site that a brick of this height can take is a grip.
    pub is_all_grips: bool,
}

impl<'a> Clearance<'a> {
    pub fn new(build: &Build, tier: &'a Tier, tally: &mut Tally) -> Result<Self> {
        const BLOCKED: Lane = Lane { depth: 0, to_grip: NONE, least_reach: NONE };
        let (sites, range) = (build.sites, build.level.sites());
        tally.add(range.len())?;
        let (first, mut buffer) = (range.start, build.exec.buffer(range.len())?);
        let (lanes, mut is_all_grips) = (&mut *buffer, true);
        let lane = |lanes: &[Lane], site: u32| match site {
            NONE => BLOCKED,
            _ => lanes[site as usize - first],
        };
        for site in range.clone().rev() {
            let north = lane(lanes, sites[site].north);
            lanes[site - first] = if !build.is_open(site) || sites[site].rise < tier.height {
                BLOCKED
            } else if build.is_grip(site, tier.height) {
                Lane { depth: north.depth + 1, to_grip: 0, least_reach: 0 }
            } else {
                is_all_grips = false;
                let east = if sites[site].run > 1 { lanes[site + 1 - first] } else { BLOCKED };
                Lane {
                    depth: north.depth + 1,
                    to_grip: north.to_grip.saturating_add(1),
                    least_reach: north.least_reach.min(east.least_reach).saturating_add(1),
                }
            };
        }
        if !is_all_grips {
            for site in range {
                let south = lane(lanes, sites[site].south);
                let west = if joins_west(sites, site) { lanes[site - 1 - first] } else { BLOCKED };
                let (own, through) =
                    (&mut lanes[site - first], south.least_reach.min(west.least_reach));
                if own.depth > 0 {
                    own.least_reach = own.least_reach.min(through.saturating_add(1));
                }
            }
        }
        Ok(Self { tier, first, lanes: buffer, is_all_grips })
    }

    /// Whether a site is known to be in no held placement.
    pub fn is_beyond_hold(&self, site: usize) -> bool {
        self.lanes[site - self.first].least_reach > self.tier.reach
    }

    /// Whether a site is no grip, and may be in a held placement.
    #[inline]
    pub fn may_strand(&self, site: usize) -> bool {
        let lane = self.lanes[site - self.first];
        lane.to_grip > 0 && lane.least_reach <= self.tier.reach
    }

    /// Whether a brick with such a site on its `side` would take away the last held placement that
    /// contains the site.
    pub fn would_strand(
        &mut self,
        build: &Build,
        site: usize,
        side: Side,
        tally: &mut Tally,
    ) -> Result<bool> {
        if self.can_hold(build, site, Some(side), tally)? {
            return Ok(false);
        }
        let is_holdable = self.can_hold(build, site, None, tally)?;
        if !is_holdable {
            // More bricks can only take placements away.
            self.lanes[site - self.first].least_reach = NONE;
        }
        Ok(is_holdable)
    }

    /// Whether a held placement fits and contains a free site. If the site is on some `side` of a
    /// brick that is about to be laid, the placement must keep to that side.
    fn can_hold(
        &self,
        build: &Build,
        site: usize,
        side: Option<Side>,
        tally: &mut Tally,
    ) -> Result<bool> {
        let (sites, lanes, first) = (build.sites, &*self.lanes, self.first);
        let least_reach = lanes[site - first].least_reach;
        tally.add(self.tier.shapes.len())?;
        for shape in self.tier.shapes.iter().filter(|shape| shape.reach() >= least_reach) {
            let (spare, depth) = (shape.width as usize - 1, shape.depth);
            let has_room = |site: usize| lanes[site - first].depth >= depth && build.is_free(site);
            let most_west = if side == Some(Side::East) { 0 } else { spare };
            let most_east = if side == Some(Side::West) { 0 } else { spare };
            // Where the placement's first row passes the site's x.
            let mut middle = site;
            for _ in 0..if side == Some(Side::North) { 1 } else { depth } {
                let (mut west, mut east) = (middle, middle);
                if has_room(middle) {
                    while middle - west < most_west && joins_west(sites, west) && has_room(west - 1)
                    {
                        west -= 1;
                    }
                    while east - middle < most_east && sites[east].run > 1 && has_room(east + 1) {
                        east += 1;
                    }
                    // If the shape fits between the two, it can be slid over any site there.
                    let between = &lanes[west - first..=east - first];
                    if east - west >= spare && between.iter().any(|lane| lane.to_grip < depth) {
                        return Ok(true);
                    }
                }
                tally.add(east - west + 1)?;
                match sites[middle].south as usize {
                    south if south != NONE as usize && build.is_free(south) => middle = south,
                    _ => break,
                }
            }
        }
        Ok(false)
    }
}
