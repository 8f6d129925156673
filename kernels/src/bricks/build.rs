//! The bricks that are laid so far, and what laying another would score.

use std::ops::Range;

use super::NONE;
use super::catalogue::Shape;
use super::pieces::Pieces;
use super::sites::{Level, Site, joins_west, northward};
use crate::meter::Tally;
use crate::{Charge, Exec, Result};

/// The member of [`Build::pieces`] that every brick on level 0 is joined to. Brick `k` is `k + 1`.
const GROUND: u32 = 0;

/// A shape with its lowest corner at a site, its *anchor*.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement<'a> {
    pub anchor: usize,
    pub shape: &'a Shape,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Brick<'a> {
    pub placement: Placement<'a>,
    pub y: u32,
    /// It is on the ground, or there is something directly under or over it.
    pub is_held: bool,
    /// It is in a region that the hold search did not solve.
    pub is_flagged: bool,
}

/// A side of a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    South,
    West,
    East,
    North,
}

/// What a placement loses for each seam that it continues, and gains for each piece that it joins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    pub stagger: f64,
    pub bond: f64,
}

pub(super) struct Build<'a> {
    pub exec: &'a Exec<'a>,
    pub sites: &'a [Site],
    pub bricks: Vec<Brick<'a>>,
    /// The brick in each site, up to the level that is being laid.
    pub filling: &'a mut [u32],
    pub level: Level,
    /// The first brick of that level.
    pub first_brick: usize,
    pieces: Pieces,
    weights: Weights,
    /// Whether the level's free sites stand on more than one piece.
    may_join: bool,
    roots: Vec<u32>,
    charge: Charge,
}

impl<'a> Placement<'a> {
    /// The sites of its bottom layer, row by row.
    #[inline]
    pub fn rows(self, sites: &'a [Site]) -> impl Iterator<Item = Range<usize>> {
        let width = self.shape.width as usize;
        northward(sites, self.anchor, self.shape.depth).map(move |first| first..first + width)
    }

    /// Visits the bricks directly under it, some more than once.
    #[inline]
    pub fn for_each_under(self, sites: &[Site], filling: &[u32], mut visit: impl FnMut(u32)) {
        let mut last = NONE;
        for row in self.rows(sites) {
            for site in &sites[row] {
                if site.below != NONE && filling[site.below as usize] != last {
                    last = filling[site.below as usize];
                    visit(last);
                }
            }
        }
    }
}

impl<'a> Build<'a> {
    pub fn new(
        exec: &'a Exec<'a>,
        sites: &'a [Site],
        filling: &'a mut [u32],
        weights: Weights,
    ) -> Self {
        Self {
            exec,
            sites,
            bricks: Vec::new(),
            filling,
            level: bytemuck::Zeroable::zeroed(),
            first_brick: 0,
            pieces: Pieces::new(1),
            weights,
            may_join: false,
            roots: Vec::new(),
            charge: Charge::default(),
        }
    }

    /// Turns to the level above all anchors so far, into which taller bricks may reach.
    pub fn begin(&mut self, level: Level) {
        (self.level, self.first_brick, self.may_join) = (level, self.bricks.len(), false);
        let (mut last, mut reaches, mut first_piece) = (NONE, false, None);
        for site in level.sites() {
            let under = self.under(site);
            if under != last {
                let top = |brick: &Brick| brick.y + brick.placement.shape.height;
                let top = self.bricks.get(under as usize).map(top);
                (last, reaches) = (under, top > Some(level.y));
                if top == Some(level.y) {
                    let piece = self.piece(under);
                    self.may_join |= *first_piece.get_or_insert(piece) != piece;
                }
            }
            self.filling[site] = if reaches { under } else { NONE };
        }
    }

    /// Lays a brick on this level, where it must fit.
    pub fn lay(&mut self, brick: Brick<'a>) -> Result<()> {
        if self.bricks.len() == self.bricks.capacity() {
            let more = self.bricks.len().max(64);
            self.charge = Charge::default();
            self.charge = self.exec.charge(2 * more * (size_of::<Brick>() + Pieces::BYTES_EACH))?;
            self.bricks.reserve_exact(more);
        }
        let (number, member) = (self.bricks.len() as u32, self.pieces.push());
        if brick.y == 0 {
            self.pieces.join(GROUND, member);
        }
        let join = |under| self.pieces.join(under + 1, member);
        brick.placement.for_each_under(self.sites, self.filling, join);
        brick.placement.rows(self.sites).for_each(|row| self.filling[row].fill(number));
        self.bricks.push(brick);
        Ok(())
    }

    /// Takes off the last bricks, until `len` are left.
    pub fn truncate(&mut self, len: usize) {
        for brick in self.bricks.drain(len..) {
            brick.placement.rows(self.sites).for_each(|row| self.filling[row].fill(NONE));
            self.pieces.pop();
        }
    }

    #[inline]
    pub fn is_free(&self, site: usize) -> bool {
        self.filling[site] == NONE
    }

    /// Whether no brick from a lower level reaches into a site.
    #[inline]
    pub fn is_open(&self, site: usize) -> bool {
        self.filling[site] as usize >= self.first_brick
    }

    /// Whether a brick of this height would be held by lying on this site.
    #[inline]
    pub fn is_grip(&self, site: usize, height: u32) -> bool {
        self.level.y == 0 || self.sites[site].below != NONE || self.sites[site].stack > height
    }

    /// The brick directly under a site, or [`NONE`].
    #[inline]
    pub fn under(&self, site: usize) -> u32 {
        let below = self.sites[site].below;
        if below == NONE { NONE } else { self.filling[below as usize] }
    }

    /// A number for a brick's piece, which all grounded pieces share.
    pub fn piece(&self, brick: u32) -> u32 {
        self.pieces.root(brick + 1)
    }

    pub fn is_grounded(&self, brick: u32) -> bool {
        self.piece(brick) == self.pieces.root(GROUND)
    }

    /// How many pieces are not grounded, and how many bricks they have.
    pub fn floating(&self) -> [usize; 2] {
        [self.pieces.count() - 1, self.bricks.len() + 1 - self.pieces.size(GROUND)]
    }

    /// Visits each free site of a placement's material that is beside it, with the side and the
    /// placement's own site there.
    #[inline]
    pub fn for_each_on_rim(&self, placement: Placement, mut visit: impl FnMut(usize, Side, usize)) {
        let (sites, width) = (self.sites, placement.shape.width as usize);
        let mut offer = |outer: usize, side, inner| {
            if outer != NONE as usize && self.is_free(outer) {
                visit(outer, side, inner);
            }
        };
        let mut last = 0..0;
        for row in placement.rows(sites) {
            if joins_west(sites, row.start) {
                offer(row.start - 1, Side::West, row.start);
            }
            if sites[row.start].run as usize > width {
                offer(row.end, Side::East, row.end - 1);
            }
            last = row;
        }
        for (first, last) in (placement.anchor..).zip(last) {
            offer(sites[first].south as usize, Side::South, first);
            offer(sites[last].north as usize, Side::North, last);
        }
    }

    /// A number that the [`score`](Self::score) of this shape is never above, on this level.
    pub fn best_score(&self, shape: &Shape) -> f64 {
        if self.may_join { f64::INFINITY } else { shape.area() as f64 }
    }

    /// Its area, less for each seam below that it would continue, and more for each piece that it
    /// would join to another.
    pub fn score(&mut self, placement: Placement, tally: &mut Tally) -> Result<f64> {
        let (shape, mut seams) = (placement.shape, 0_u32);
        tally.add(shape.reach() as usize + 2)?;
        self.for_each_on_rim(placement, |outer, _, inner| {
            let (one, other) = (self.under(outer), self.under(inner));
            seams += u32::from(one != other && one != NONE && other != NONE);
        });
        self.roots.clear();
        if self.may_join {
            tally.add(shape.area() as usize)?;
            placement.for_each_under(self.sites, self.filling, |under| {
                self.roots.push(self.pieces.root(under + 1));
            });
            self.roots.sort_unstable();
            self.roots.dedup();
        }
        let (Weights { stagger, bond }, joins) = (self.weights, self.roots.len().saturating_sub(1));
        let score = shape.area() as f64 - stagger * f64::from(seams) + bond * joins as f64;
        // Weights that overflow both ways give a NaN, which could not be ordered.
        Ok(score.max(f64::NEG_INFINITY))
    }
}
