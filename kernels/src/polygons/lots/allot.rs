//! Sharing a block's cells out among the claims on them.

use std::collections::BTreeMap;

use super::cells::{Cell, Cells};
use super::claims::Claim;
use super::strips::Strips;
use crate::meter::Tally;
use crate::polygons::ring::sides;
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

/// Which claim has each cell. Every step keeps a claim's cells joined to its frontage.
pub(super) struct Allotment<'a> {
    cells: &'a [Cell],
    pub owners: Vec<Option<usize>>,
    /// The cells of each claim.
    holdings: Vec<Vec<usize>>,
}

impl<'a> Allotment<'a> {
    /// Gives each claim the cells on its frontage, to within `slack`, unless it can have less than
    /// half of that.
    pub fn at_frontage(
        exec: &Exec,
        cells: &'a Cells,
        strips: &Strips,
        claims: &[Claim],
        slack: f64,
    ) -> Result<Self> {
        let (mut strokes, mut fronted) = (Vec::new(), Vec::new());
        for (number, &Claim { strip, span: [from, to], .. }) in claims.iter().enumerate() {
            let path: Vec<_> = strips.all[strip].rim.path(from, to).collect();
            let segments = sides(&path).take(path.len() - 1);
            strokes.extend(segments.map(|(from, to)| Stroke { from, to, radius: 0.0 }));
            fronted.resize(strokes.len(), number);
        }
        let index = StrokeIndex::new(exec, strokes)?;
        let mut frontages = BTreeMap::new();
        for &(cell, [from, to]) in &cells.border {
            let (middle, mut nearest) = (0.5 * (from + to), (slack * slack, usize::MAX));
            index.near(&Stroke { from: middle, to: middle, radius: slack }, |segment| {
                let found = (index.strokes()[segment].distance_squared(middle), segment);
                nearest = if found < nearest { found } else { nearest };
            });
            if let Some(&claim) = fronted.get(nearest.1) {
                *frontages.entry((cell, claim)).or_insert(0.0) += from.distance(to);
            }
        }
        let mut frontages: Vec<_> = frontages.into_iter().collect();
        frontages.sort_by(|a, b| b.1.total_cmp(&a.1));

        let (owners, holdings) = (vec![None; cells.all.len()], vec![Vec::new(); claims.len()]);
        let (mut allotment, mut held) =
            (Self { cells: &cells.all, owners, holdings }, vec![0.0; claims.len()]);
        for ((cell, claim), length) in frontages {
            if allotment.owners[cell].is_none() && length > slack {
                allotment.give(&[cell], claim);
                held[claim] += length;
            }
        }
        for (claim, Claim { span: [from, to], .. }) in claims.iter().enumerate() {
            if held[claim] < 0.5 * (to - from) {
                allotment.release(claim);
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
    /// unless it is more than twice as large as that.
    pub fn absorb(&mut self, is_scrap: impl Fn(&Cell) -> bool) {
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
                    if let Some(claim) = self.owners[other] {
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
