//! Sharing a block's cells out among the claims on them.

use std::collections::BTreeMap;

use glam::DVec2;

use super::cells::{Cell, Cells};
use super::claims::Claim;
use super::strips::Strips;
use crate::meter::Tally;
use crate::polygons::ring::sides;
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

/// An edge of a cell that is on a claim's frontage, between two places.
struct Front {
    claim: usize,
    cell: usize,
    span: [f64; 2],
}

fn length([from, to]: [f64; 2]) -> f64 {
    to - from
}

impl Front {
    fn all(
        exec: &Exec,
        cells: &Cells,
        strips: &Strips,
        claims: &[Claim],
        slack: f64,
    ) -> Result<Vec<Self>> {
        let (mut strokes, mut starts) = (Vec::new(), Vec::new());
        for (number, &Claim { strip, span: [mut place, end], .. }) in claims.iter().enumerate() {
            let path: Vec<_> = strips.all[strip].rim.path(place, end).collect();
            for (from, to) in sides(&path).take(path.len() - 1) {
                strokes.push(Stroke { from, to, radius: 0.0 });
                starts.push((number, place));
                place += from.distance(to);
            }
        }
        let index = StrokeIndex::new(exec, strokes)?;
        let front = |&(cell, [from, to]): &(usize, [DVec2; 2])| {
            let (middle, mut nearest) = (0.5 * (from + to), (slack * slack, usize::MAX));
            index.near(&Stroke { from: middle, to: middle, radius: slack }, |segment| {
                let found = (index.strokes()[segment].distance_squared(middle), segment);
                nearest = if found < nearest { found } else { nearest };
            });
            let (claim, start) = *starts.get(nearest.1)?;
            let place = start + index.strokes()[nearest.1].from.distance(middle);
            Some(Self { claim, cell, span: [-0.5, 0.5].map(|it| place + it * from.distance(to)) })
        };
        Ok(cells.border.iter().filter_map(front).collect())
    }
}

/// Which claim has each cell. Every step keeps a claim's cells joined to its frontage.
pub(super) struct Allotment<'a> {
    cells: &'a [Cell],
    pub owners: Vec<Option<usize>>,
    /// The cells of each claim.
    holdings: Vec<Vec<usize>>,
}

impl<'a> Allotment<'a> {
    /// Gives each claim the cells on its frontage, to within `slack`. Where two share a cell, the
    /// loser's span shrinks to its longest unbroken part, and it has nothing if that is under half.
    pub fn at_frontage(
        exec: &Exec,
        cells: &'a Cells,
        strips: &Strips,
        claims: &mut [Claim],
        slack: f64,
    ) -> Result<Self> {
        let (owners, holdings) = (vec![None; cells.all.len()], vec![Vec::new(); claims.len()]);
        let mut allotment = Self { cells: &cells.all, owners, holdings };
        let mut fronts = Front::all(exec, cells, strips, claims, slack)?;
        fronts.sort_by(|a, b| length(b.span).total_cmp(&length(a.span)));
        for &Front { claim, cell, span } in &fronts {
            if allotment.owners[cell].is_none() && length(span) > slack {
                allotment.give(&[cell], claim);
            }
        }
        fronts.retain(|front| allotment.owners[front.cell] == Some(front.claim));
        fronts.sort_by(|a, b| a.claim.cmp(&b.claim).then(a.span[0].total_cmp(&b.span[0])));
        let mut held = vec![[0.0; 2]; claims.len()];
        for run in
            fronts.chunk_by(|a, b| a.claim == b.claim && b.span[0] - a.span[1] <= 2.0 * slack)
        {
            let (span, longest) =
                ([run[0].span[0], run[run.len() - 1].span[1]], &mut held[run[0].claim]);
            *longest = if length(span) > length(*longest) { span } else { *longest };
        }
        for (number, (claim, held)) in claims.iter_mut().zip(held).enumerate() {
            if length(held) < 0.5 * length(claim.span) {
                allotment.release(number);
            } else if length(held) < length(claim.span) - 2.0 * slack {
                let is_kept = |end: usize| (held[end] - claim.span[end]).abs() <= slack;
                claim.span =
                    [0, 1].map(|end| if is_kept(end) { claim.span[end] } else { held[end] });
            }
        }
        Ok(allotment)
    }

    pub fn area(&self, claim: usize) -> f64 {
        self.area_of(&self.holdings[claim])
    }

    fn area_of(&self, cells: &[usize]) -> f64 {
        cells.iter().map(|&cell| self.cells[cell].area).sum()
    }

    pub fn give(&mut self, cells: &[usize], claim: usize) {
        cells.iter().for_each(|&cell| self.owners[cell] = Some(claim));
        self.holdings[claim].extend(cells);
    }

    /// Takes all of a claim's cells from it.
    pub fn release(&mut self, claim: usize) -> Vec<usize> {
        let cells = std::mem::take(&mut self.holdings[claim]);
        cells.iter().for_each(|&cell| self.owners[cell] = None);
        cells
    }

    /// Spreads a claim over the free cells that it `wants`.
    pub fn grow(
        &mut self,
        claim: usize,
        wants: impl Fn(&Cell) -> bool,
        work: &mut Tally,
    ) -> Result<()> {
        let (cells, mut next) = (self.cells, 0);
        while let Some(&cell) = self.holdings[claim].get(next) {
            for &(other, _) in &cells[cell].neighbours {
                if self.owners[other].is_none() && wants(&cells[other]) {
                    self.give(&[other], claim);
                }
            }
            work.add(cells[cell].neighbours.len())?;
            next += 1;
        }
        Ok(())
    }

    /// Gives each patch of free cells that `is_scrap` to the claim that it has most border with,
    /// of those that `may_take` it, unless it is more than twice as large as that.
    pub fn absorb(
        &mut self,
        is_scrap: impl Fn(&Cell) -> bool,
        may_take: impl Fn(usize, &Cell) -> bool,
    ) {
        let cells = self.cells;
        let mut is_left: Vec<_> = cells
            .iter()
            .zip(&self.owners)
            .map(|(cell, owner)| owner.is_none() && is_scrap(cell))
            .collect();
        let areas: Vec<_> = (0..self.holdings.len()).map(|claim| self.area(claim)).collect();
        for first in 0..cells.len() {
            if !std::mem::take(&mut is_left[first]) {
                continue;
            }
            let (mut patch, mut next, mut borders) = (vec![first], 0, BTreeMap::new());
            while let Some(&cell) = patch.get(next) {
                for &(other, length) in &cells[cell].neighbours {
                    patch.extend(std::mem::take(&mut is_left[other]).then_some(other));
                    if let Some(claim) = self.owners[other].filter(|&it| may_take(it, &cells[cell]))
                    {
                        *borders.entry(claim).or_insert(0.0) += length;
                    }
                }
                next += 1;
            }
            let longest = borders.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((claim, _)) = longest.filter(|it| self.area_of(&patch) <= 2.0 * areas[it.0])
            {
                self.give(&patch, claim);
            }
        }
    }
}
