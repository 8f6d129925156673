//! Dividing one block.

use glam::DVec2;

use super::allot::Allotment;
use super::cells::{Cell, Cells};
use super::claims::{Claim, Spacing};
use super::rim::Rim;
use super::site::{Site, is_fronted};
use super::streets::{PARTS, Streets};
use super::strips::Strips;
use crate::hash::{bits, chain, combine};
use crate::meter::{Meter, Tally};
use crate::polygons::canonical::Piece;
use crate::polygons::outlines::widened;
use crate::polygons::overlay::bounds;
use crate::polygons::ring::sides;
use crate::polygons::skeleton::Skeleton;
use crate::{Exec, Result};

/// A lot is a sliver if its mean depth is under this share of the width, and of the depth, asked for.
const SLIVER: f64 = 0.25;
/// What a lot costs in all.
const LOT_BYTES: usize = 2000;

/// What becomes of a polygon.
#[derive(Default)]
pub(super) struct Division {
    pub lots: Vec<Piece>,
    /// One for each lot.
    pub sites: Vec<Site>,
    pub rest: Vec<Piece>,
    /// Whether any edge is on a street, even if no lot came of it.
    pub has_frontage: bool,
}

/// How one polygon is divided.
pub(super) struct Plan<'a> {
    /// Its depth is infinite for lots that end in the middle.
    pub spacing: Spacing,
    pub min_area: f64,
    pub streets: Option<&'a Streets>,
    pub rounding: f64,
    pub work: &'a Meter<'a>,
}

impl Plan<'_> {
    /// Adds the lots and the rest of a block. Returns false if it is too intricate to divide.
    pub fn divide(&self, exec: &Exec, block: &Piece, division: &mut Division) -> Result<bool> {
        // Whether a near tie is resolved turns on how the corners were rounded, and so on where they are.
        for factor in [1.0, 2.0, 4.0, 16.0, 64.0] {
            let plan = Self { rounding: self.rounding * factor, ..*self };
            if plan.attempt(exec, block, division)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// It adds no piece unless it returns true.
    fn attempt(&self, exec: &Exec, block: &Piece, division: &mut Division) -> Result<bool> {
        let Spacing { width, depth, seed, .. } = self.spacing;
        let rings: Vec<_> = block.rings().map(widened).collect();
        let length: f64 =
            rings.iter().flat_map(|ring| sides(ring)).map(|(a, b)| a.distance(b)).sum();
        let _charge =
            exec.charge(exec.admit((length / width).ceil(), LOT_BYTES, "lots")? * LOT_BYTES)?;
        let rim = |(number, ring): (usize, &Vec<DVec2>)| {
            let marked = match self.streets {
                Some(streets) => {
                    self.work.run(|work| streets.mark(ring, width / PARTS, self.rounding, work))?
                }
                None => ring.iter().map(|&corner| (corner, number == 0)).collect(),
            };
            Ok(Rim::with_sides(marked, width))
        };
        let rims = rings.iter().enumerate().map(rim).collect::<Result<Vec<_>>>()?;
        if !rims.iter().flat_map(|(_, sides)| sides).any(|side| side.is_frontage) {
            division.rest.push(block.clone());
            return Ok(true);
        }
        division.has_frontage = true;
        let corners: Vec<_> = rims.iter().map(|(rim, _)| rim.corners.clone()).collect();
        let Some(skeleton) = Skeleton::of(exec, &corners, self.rounding, self.work)? else {
            return Ok(false);
        };
        let strips = Strips::of(&rims, &skeleton, depth);

        let keys = |&[x, north]: &[f32; 2]| match exec.frame.filter(|it| it.keys_by_grid(0)) {
            Some(frame) => [frame.key(0, x.into()), frame.key(2, (-north).into())],
            None => [bits(x), bits(north)],
        };
        let keys: Vec<_> = block.outline.iter().flat_map(keys).collect();
        let seed = combine(&[seed, chain(keys.into_iter())]);
        let bounds = bounds(&rings[0]);
        let mut claims = Vec::new();
        for (number, strip) in strips.all.iter().enumerate().filter(|it| it.1.side.is_frontage) {
            let depth = if depth.is_finite() { depth } else { 2.0 * strip.depth };
            let depth = depth.min(1.5 * bounds.min.distance(bounds.max));
            claims.extend(strip.claims(number, Spacing { depth, seed, ..self.spacing }));
        }
        let Some(cells) = Cells::of(exec, &skeleton, &strips, &claims, 2.0 * self.rounding)? else {
            return Ok(false);
        };
        let mut allotment = self.allot(exec, &cells, &strips, &mut claims)?;
        self.work.run(|work| self.merge_small(&mut allotment, &mut claims, work))?;

        let owners = allotment.owners;
        let mut pieces = cells.pieces(exec, &owners)?;
        pieces.sort_by_key(|&(owner, _)| owner);
        let (mut last, mut rest) = (None, Vec::new());
        for (owner, piece) in pieces {
            // Where a claim's land is pinched apart, its lot is the part with the frontage.
            let claim = owner.filter(|_| owner != last).map(|claim| &claims[claim]);
            let claim = claim
                .filter(|it| is_fronted(&strips.all[it.strip], it, &piece, 2.0 * self.slack()));
            let site = claim.map(|claim| Site::of(&strips.all[claim.strip], claim, &piece, width));
            match site.filter(|site| site.area >= self.min_area) {
                Some(site) => {
                    last = owner;
                    division.sites.push(site);
                    division.lots.push(piece);
                }
                None => rest.push(piece),
            }
        }
        Piece::sort(&mut rest);
        division.rest.extend(rest);
        Ok(true)
    }

    /// Each claim takes what is its own strip's, and then, if it has a depth to reach, whatever is
    /// still free. Scraps of corners go to a neighbour, as do all scraps when lots end in the middle.
    fn allot<'c>(
        &self,
        exec: &Exec,
        cells: &'c Cells,
        strips: &Strips,
        claims: &mut [Claim],
    ) -> Result<Allotment<'c>> {
        let mut allotment = Allotment::at_frontage(exec, cells, strips, claims, self.slack())?;
        let mut ranked: Vec<_> = claims.iter().enumerate().collect();
        ranked.sort_by(|a, b| strips.all[b.1.strip].rank.total_cmp(&strips.all[a.1.strip].rank));
        let has_depth = self.spacing.depth.is_finite();
        self.work.run(|work| {
            for anywhere in [false].into_iter().chain(has_depth.then_some(true)) {
                for &(number, claim) in &ranked {
                    let wants =
                        |cell: &Cell| (anywhere || cell.strip == claim.strip) && claim.holds(cell);
                    allotment.grow(number, wants, work)?;
                }
            }
            Ok(())
        })?;
        let has_street =
            |cell: &Cell| strips.all.get(cell.strip).is_none_or(|it| it.side.is_frontage);
        // What is left of a sharp corner lies behind the lots that took it, and beside the others.
        let may_take = |claim: usize, cell: &Cell| !has_depth || claims[claim].strip != cell.strip;
        allotment
            .absorb(|cell| if has_depth { cell.is_corner } else { has_street(cell) }, may_take);
        Ok(allotment)
    }

    /// Joins each small lot to the next along its street, and the last to the one before. What is
    /// alone, or still a sliver at twice the width, is given up.
    fn merge_small(
        &self,
        allotment: &mut Allotment,
        claims: &mut [Claim],
        work: &mut Tally,
    ) -> Result<()> {
        let Spacing { width, depth, .. } = self.spacing;
        for lot in 0..claims.len() {
            let (Claim { strip, span, .. }, area) = (claims[lot], allotment.area(lot));
            let frontage = span[1] - span[0];
            let is_sliver = area < SLIVER * width.min(depth) * frontage;
            if !is_sliver && area >= self.min_area {
                continue;
            }
            let cells = allotment.release(lot);
            work.add(cells.len())?;
            let is_beside = |&other: &usize| {
                let adjoins = |it: &Claim| {
                    it.strip == strip && (it.span[0] == span[1] || it.span[1] == span[0])
                };
                claims.get(other).is_some_and(adjoins) && allotment.area(other) > 0.0
            };
            let earlier = (0..lot)
                .rev()
                .find(|&other| claims[other].span[0] < span[0] || claims[other].strip != strip);
            let other = [lot + 1].into_iter().chain(earlier).find(is_beside);
            if let Some(other) =
                other.filter(|_| area > 0.0 && !(is_sliver && frontage > 2.0 * width))
            {
                allotment.give(&cells, other);
                let [from, to] = claims[other].span;
                claims[other].span = [from.min(span[0]), to.max(span[1])];
            }
        }
        Ok(())
    }

    /// How far snapping may have moved a lot's border.
    fn slack(&self) -> f64 {
        8.0 * self.rounding
    }
}
