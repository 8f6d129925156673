//! The footprints of a baked cell and of all the cells that it reads, however indirectly.
//!
//! With those, a rerun can tell that a cell still reads the same things without cooking its sources,
//! which may have no record of their own. It cooks a source only if that could see an edit.

use std::collections::BTreeMap;

use pcg_kernels::raster::simplified;
use serde::{Deserialize, Serialize};

use super::encoder::CellEncoder;
use super::walk::Visit;
use crate::ceilings::deeper;
use crate::cook::Footprint;
use crate::world::{Bind, Change, Coord, Level};
use crate::{Cooked, Result};

/// What a record keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lineage {
    /// See [`Header::seal`](super::header::Header::seal).
    pub seal: String,
    cell: Footprint,
    /// In the order of their [`Ancestry`]. Every reader repeats them, so each has one rectangle for
    /// an image. There is none for a cell that the host's code has made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<Option<Footprint>>,
}

/// A cell, after all those that it reads however indirectly, by level and coordinate.
pub(super) struct Ancestry<'a> {
    encoder: &'a CellEncoder<'a>,
    cells: Vec<&'a Visit>,
    /// For each, the places among these of its own sources.
    sources: Vec<Vec<usize>>,
}

/// One comparison of a stored lineage with the world as it is.
struct Comparison<'a> {
    ancestry: &'a Ancestry<'a>,
    stored: &'a Lineage,
    may_cook: &'a dyn Fn(&Level) -> bool,
    /// Whether each source's stored footprint holds, once that is known.
    holds: Vec<Option<bool>>,
}

impl<'a> Ancestry<'a> {
    pub fn of(encoder: &'a CellEncoder<'a>, visit: &'a Visit) -> Self {
        let name = |visit: &Visit| -> (usize, Coord) { (visit.level, visit.coord) };
        let (mut found, mut waiting) = (BTreeMap::new(), vec![visit]);
        while let Some(next) = waiting.pop() {
            if found.insert(name(next), next).is_none() {
                waiting.extend(next.sources.iter().map(|source| &**source));
            }
        }
        let cells = Vec::from_iter(found.into_values());
        let place = |source: &Visit| cells.partition_point(|it| name(it) < name(source));
        let sources = cells.iter().map(|cell| cell.sources.iter().map(|it| place(it)).collect());
        Self { encoder, sources: sources.collect(), cells }
    }

    /// What a seal covers beside the record: who reads whom, and which outputs are written.
    pub fn shape(&self) -> String {
        let baked = Vec::from_iter(self.level(self.own()).baked_outputs());
        format!("{:?} {baked:?}", self.sources)
    }

    /// The cell's lineage, unsealed, for which it is cooked if need be. No footprint covers the host's code.
    pub fn trace(&self) -> Result<Option<Lineage>> {
        if self.level(self.own()).runs_host_code {
            return Ok(None);
        }
        let sources = (0..self.own()).map(|place| self.outline(place)).collect::<Result<_>>()?;
        let cell = self.encoder.cook(self.cells[self.own()])?.footprint.as_deref().cloned();
        Ok(cell.map(|cell| Lineage { seal: String::new(), cell, sources }))
    }

    /// What [`trace`](Self::trace) would give, if the cell's stored footprint holds, or else what has
    /// changed. A source that has to be cooked to tell, and may not be, counts as changed.
    pub fn renew(
        &self,
        stored: &Lineage,
        may_cook: &dyn Fn(&Level) -> bool,
    ) -> Result<Result<Lineage, Change>> {
        let holds = vec![None; self.own()];
        let mut comparison = Comparison { ancestry: self, stored, may_cook, holds };
        if let Err(change) = comparison.check(self.own(), &stored.cell)? {
            return Ok(Err(change));
        }
        let source = |(place, holds): (usize, &Option<bool>)| match holds {
            Some(true) => Ok(stored.sources[place].clone()),
            _ => self.outline(place),
        };
        let sources = comparison.holds.iter().enumerate().map(source).collect::<Result<_>>()?;
        Ok(Ok(Lineage { seal: String::new(), cell: stored.cell.clone(), sources }))
    }

    fn own(&self) -> usize {
        self.cells.len() - 1
    }

    fn level(&self, place: usize) -> &'a Level {
        &self.encoder.blueprint.levels()[self.cells[place].level]
    }

    /// A source's footprint, with one rectangle around the pixels that it read of each image.
    fn outline(&self, place: usize) -> Result<Option<Footprint>> {
        let visit = self.cells[place];
        let footprint = self.encoder.cook(visit)?.footprint.as_deref();
        let Some(footprint) = footprint.filter(|_| !self.level(place).runs_host_code) else {
            return Ok(None);
        };
        let (mut outline, exec) = (footprint.clone(), self.encoder.engine.inline());
        for read in outline.reads.images.iter_mut().filter(|read| read.part.pixels.len() > 1) {
            read.part.pixels = simplified(std::mem::take(&mut read.part.pixels), 1);
            read.key = self.encoder.basis(visit.level).pixel_key(&read.part, &exec)?;
        }
        Ok(Some(outline))
    }
}

impl Comparison<'_> {
    /// It looks first at what needs no cook.
    fn check(&mut self, place: usize, footprint: &Footprint) -> Result<Result<(), Change>> {
        let Ancestry { encoder, cells, sources } = self.ancestry;
        let (visit, level) = (cells[place], self.ancestry.level(place));
        let (basis, exec) = (encoder.basis(visit.level), encoder.engine.inline());
        let is_own = |bind: &Bind| bind.source(level).is_none();
        if let Err(change) = basis.check(footprint, &basis.context(visit.coord, &[]), is_own, &exec)
        {
            return Ok(Err(change));
        }
        let (nothing, mut read, mut doubted) = (Cooked::of(Vec::new()), Vec::new(), Vec::new());
        for &source in &sources[place] {
            let holds = deeper(|| self.holds(source))?;
            doubted.extend((!holds).then_some(cells[source].level));
            // A bind of an output that is not there counts as changed.
            let is_cooked = !holds && (self.may_cook)(self.ancestry.level(source));
            read.push(if is_cooked { encoder.cook(cells[source])? } else { &nothing });
        }
        let is_doubted =
            |_: &str, it: &Bind| it.source(level).is_some_and(|it| doubted.contains(&it));
        Ok(basis.check_inputs(footprint, &basis.context(visit.coord, &read), is_doubted, &exec))
    }

    fn holds(&mut self, source: usize) -> Result<bool> {
        if let Some(holds) = self.holds[source] {
            return Ok(holds);
        }
        let holds = match self.stored.sources.get(source) {
            Some(Some(footprint)) => self.check(source, footprint)?.is_ok(),
            _ => false,
        };
        Ok(*self.holds[source].insert(holds))
    }
}
