//! Dividing one block.

use glam::DVec2;

use super::allot::Allotment;
use super::cells::{Cell, Cells};
use super::claims::{Claim, Spacing};
use super::rim::Rim;
use super::streets::Streets;
use super::strips::{Strip, Strips};
use crate::hash::{bits, chain, combine};
use crate::meter::Meter;
use crate::polygons::canonical::Piece;
use crate::polygons::outlines::widened;
use crate::polygons::overlay::bounds;
use crate::polygons::ring::{area, sides};
use crate::polygons::skeleton::Skeleton;
use crate::{Exec, Result};

/// A lot is a sliver if its mean depth is under this share of the width, and of the depth, asked for.
const SLIVER: f64 = 0.25;
/// The share of a lot's frontage that the rectangle which measures its depth takes.
const HOUSE: f64 = 0.8;
/// What a lot costs in all.
const LOT_BYTES: usize = 2000;

/// Where a lot meets its street.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: DVec2,
    pub facing: DVec2,
    pub frontage: f64,
    pub area: f64,
    pub depth: f64,
    pub seed: u32,
}

/// What becomes of a polygon.
#[derive(Default)]
pub(super) struct Division {
    pub lots: Vec<Piece>,
    /// One for each lot.
    pub sites: Vec<Site>,
    pub rest: Vec<Piece>,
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
    pub fn divide(&self, exec: &Exec, block: Piece, division: &mut Division) -> Result<bool> {
        let Spacing { width, depth, seed, .. } = self.spacing;
        let rings: Vec<_> = block.rings().map(widened).collect();
        let length: f64 =
            rings.iter().flat_map(|ring| sides(ring)).map(|(a, b)| a.distance(b)).sum();
        let _charge =
            exec.charge(exec.admit((length / width).ceil(), LOT_BYTES, "lots")? * LOT_BYTES)?;
        let rim = |(number, ring): (usize, &Vec<DVec2>)| {
            let marked = match self.streets {
                Some(streets) => {
                    self.work.run(|work| streets.mark(ring, width / 8.0, self.rounding, work))?
                }
                None => ring.iter().map(|&corner| (corner, number == 0)).collect(),
            };
            Ok(Rim::with_sides(marked, width))
        };
        let rims = rings.iter().enumerate().map(rim).collect::<Result<Vec<_>>>()?;
        if !rims.iter().flat_map(|(_, sides)| sides).any(|side| side.is_frontage) {
            division.rest.push(block);
            return Ok(true);
        }
        let corners: Vec<_> = rims.iter().map(|(rim, _)| rim.corners.clone()).collect();
        let Some(skeleton) = Skeleton::of(exec, &corners, self.rounding, self.work)? else {
            return Ok(false);
        };
        let strips = Strips::of(&rims, &skeleton, depth);

        let seed = combine(&[seed, chain(block.outline.as_flattened().iter().map(|&it| bits(it)))]);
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
        let mut allotment = self.allot(exec, &cells, &strips, &claims)?;
        self.merge_small(&mut allotment, &mut claims);

        let owners = allotment.owners;
        let pieces = cells.pieces(exec, &owners)?.into_iter();
        let mut pieces: Vec<_> =
            pieces.map(|(owner, piece)| (owner, net_area(&piece), piece)).collect();
        pieces.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let (mut last, mut rest) = (None, Vec::new());
        for (owner, area, piece) in pieces {
            // Where snapping has pinched a lot apart, it keeps the largest part.
            match owner
                .filter(|_| std::mem::replace(&mut last, owner) != owner && area >= self.min_area)
            {
                Some(claim) => {
                    let claim = &claims[claim];
                    division.sites.push(self.site(&strips.all[claim.strip], claim, &piece));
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
        claims: &[Claim],
    ) -> Result<Allotment<'c>> {
        let mut allotment =
            Allotment::at_frontage(exec, cells, strips, claims, 8.0 * self.rounding)?;
        let mut ranked: Vec<_> = claims.iter().enumerate().collect();
        ranked.sort_by(|a, b| strips.all[b.1.strip].rank.total_cmp(&strips.all[a.1.strip].rank));
        let has_depth = self.spacing.depth.is_finite();
        self.work.run(|work| {
            for anywhere in [false].into_iter().chain(has_depth.then_some(true)) {
                for &(number, claim) in &ranked {
                    let wants = |cell: &Cell| {
                        (anywhere || cell.strip == claim.strip) && claim.holds(cell.spot)
                    };
                    allotment.grow(number, wants, work)?;
                }
            }
            Ok(())
        })?;
        let is_fronted =
            |cell: &Cell| strips.all.get(cell.strip).is_none_or(|it| it.side.is_frontage);
        allotment.absorb(|cell| cell.is_corner || (!has_depth && is_fronted(cell)));
        Ok(allotment)
    }

    /// Joins each small lot to the next along its street, and the last to the one before. What is
    /// alone, or still a sliver at twice the width, is given up.
    fn merge_small(&self, allotment: &mut Allotment, claims: &mut [Claim]) {
        let Spacing { width, depth, .. } = self.spacing;
        for lot in 0..claims.len() {
            let (Claim { strip, span, .. }, area) = (claims[lot], allotment.area(lot));
            let frontage = span[1] - span[0];
            let is_sliver = area < SLIVER * width.min(depth) * frontage;
            if !is_sliver && area >= self.min_area {
                continue;
            }
            let cells = allotment.release(lot);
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
    }

    fn site(&self, strip: &Strip, claim: &Claim, lot: &Piece) -> Site {
        let [from, to] = claim.span;
        let (position, along) =
            (strip.rim.at(0.5 * (from + to)), strip.heading(claim.span, self.spacing.width));
        let half = 0.5 * HOUSE * (strip.rim.at(to) - strip.rim.at(from)).dot(along).abs();
        let local = |corner: DVec2| {
            DVec2::new(along.dot(corner - position), along.perp_dot(corner - position))
        };
        let mut depth = f64::INFINITY;
        for ring in lot.rings().map(widened) {
            // The edges that close the lot from behind run against the street.
            for (a, b) in sides(&ring).map(|(a, b)| (local(a), local(b))) {
                if a.x > b.x && a.x > -half && b.x < half {
                    let back = |x: f64| a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x));
                    let (one, other) = (back(a.x.min(half)), back(b.x.max(-half)));
                    depth = if one.max(other) > 0.0 { depth.min(one.min(other)) } else { depth };
                }
            }
        }
        let depth = if depth.is_finite() { depth.max(0.0) } else { 0.0 };
        Site {
            position,
            facing: -along.perp(),
            frontage: to - from,
            area: net_area(lot),
            depth,
            seed: claim.seed,
        }
    }
}

fn net_area(piece: &Piece) -> f64 {
    piece.rings().map(|ring| area(&widened(ring))).sum()
}
