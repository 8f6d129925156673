//! From a cell to the bytes of its files.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3Swizzles};
use parking_lot::Mutex;

use super::layout::{Files, Layout};
use super::names::cell_prefix;
use super::record::{Content, Record, Span, Stored};
use super::walk::{Visit, Walk};
use super::warnings::{CellWarnings, Tallies};
use crate::ceilings::deeper;
use crate::gpu::{Leg, Pausing};
use crate::io::SharedFile;
use crate::world::{Basis, Blueprint, CellContext, CellCooker, CellMode};
use crate::{Cancel, Cooked, Engine, Error, Result, Warning};

/// With this many cells for each thread, every thread has its own, and splitting one only costs.
const CELLS_TO_FILL_A_THREAD: usize = 4;

/// A cell's record, and the bytes of each of its files.
pub(super) struct Encoded {
    pub record: Record,
    pub contents: Vec<Vec<u8>>,
    pub shared: Vec<Arc<SharedFile>>,
}

/// Cooks cells, and whichever others they read.
///
/// A thread may wait here for another's cook, so the pool's threads, which steal work, never call it.
pub(super) struct CellEncoder<'a> {
    pub engine: &'a Engine,
    pub blueprint: &'a Blueprint,
    walk: &'a Walk<'a>,
    cancel: &'a Cancel,
    denies_warnings: bool,
    /// What its cells are, or would be, written as.
    layout: &'a Layout,
    bases: Vec<Arc<Basis>>,
    cookers: Vec<OnceLock<Result<CellCooker>>>,
    warnings: CellWarnings,
    tallies: Mutex<Tallies>,
}

impl<'a> CellEncoder<'a> {
    pub fn new(
        engine: &'a Engine,
        blueprint: &'a Blueprint,
        walk: &'a Walk,
        cancel: &'a Cancel,
        denies_warnings: bool,
        layout: &'a Layout,
    ) -> Self {
        let cookers = blueprint.levels().iter().map(|_| OnceLock::new()).collect();
        Self {
            engine,
            blueprint,
            walk,
            cancel,
            denies_warnings,
            layout,
            bases: (0..blueprint.levels().len())
                .map(|it| Basis::new(blueprint, it).into())
                .collect(),
            cookers,
            warnings: CellWarnings::default(),
            tallies: Mutex::default(),
        }
    }

    /// Notes that a cell of this level is left out, and so perhaps are the bounded cells that it reads.
    pub fn skip_cell(&self, level: usize) {
        let levels = self.blueprint.levels();
        if self.tallies.lock().skip_cell(level) {
            let bounded =
                levels[level].sources().filter(|&it| levels[it].mode() != CellMode::Unbounded);
            bounded.for_each(|source| deeper(|| self.skip_cell(source)));
        }
    }

    /// Those of every cell that it has cooked, and then the edits and options that none of them matched.
    pub fn into_warnings(self) -> Result<Vec<Warning>> {
        let tallies = self.tallies.into_inner();
        let absences = if tallies.are_whole() { self.layout.absences() } else { Vec::new() };
        let unmatched = [tallies.verdicts(), absences].concat();
        Warning::deny(unmatched.iter().filter(|_| self.denies_warnings))?;
        Ok([self.warnings.into_vec(), unmatched].concat())
    }

    pub fn cook<'v>(&self, visit: &'v Visit) -> Result<&'v Cooked> {
        let cook = || {
            let (sources, early) = (self.sources(visit)?, visit.early.lock().take());
            let cook = || self.cooker(visit.level)?.cook(visit.coord, &sources, self.cancel);
            self.admit(visit, early.map_or_else(cook, Ok)?)
        };
        visit.cooked.get_or_init(cook).as_ref().map_err(Error::clone)
    }

    fn sources<'v>(&self, visit: &'v Visit) -> Result<Vec<&'v Cooked>> {
        visit.sources.iter().map(|source| deeper(|| self.cook(source))).collect()
    }

    /// Cooks cells of one level in cohorts, ahead of their turns. Whatever fails is left for its turn.
    pub fn cook_ahead(&self, leg: &Leg, visits: &[&Visit]) {
        let Some(Ok(cooker)) = visits.first().map(|it| self.cooker(it.level)) else { return };
        let ready = visits.iter().filter_map(|&it| Some((it, self.sources(it).ok()?)));
        let (ready, cooker) = (&Vec::from_iter(ready), &cooker.on_pool_of(self.engine));
        let cook = |place: usize, seat| -> Pausing<_> {
            Box::pin(cooker.cook_seated(ready[place].0.coord, &ready[place].1, self.cancel, seat))
        };
        let may_start = |_| !self.cancel.is_cancelled();
        let made =
            cooker.cook_in_cohorts(&leg.part(cooker.key(), ready.len()), false, may_start, cook);
        for ((visit, _), cooked) in ready.iter().zip(made) {
            *visit.early.lock() = cooked.ok();
        }
    }

    /// Gathers a cell's warnings, and refuses one that cannot be written.
    fn admit(&self, visit: &Visit, mut cooked: Cooked) -> Result<Cooked> {
        self.tallies.lock().take(visit.level, &mut cooked.warnings);
        cooked.scene().map(drop).map_err(|error| self.blame(visit, error))?;
        cooked.warnings.extend(self.export_warnings(visit, &cooked)?);
        if self.denies_warnings {
            Warning::deny(cooked.warnings())?;
        }
        self.warnings.add(visit, cooked.warnings());
        Ok(cooked)
    }

    /// What its files would get wrong of a cell.
    fn export_warnings(&self, visit: &Visit, cooked: &Cooked) -> Result<Vec<Warning>> {
        let level = &self.blueprint.levels()[visit.level];
        if !level.is_baked() || self.walk.wanted[visit.level].is_empty() {
            return Ok(Vec::new());
        }
        let cell = self.cooker(visit.level)?.context(visit.coord, &[]);
        let bounds =
            matches!(level.mode(), CellMode::Xz | CellMode::Xyz).then(|| [cell.min(), cell.max()]);
        let warnings = self.layout.warnings(&level.to_draw(cooked), bounds);
        let warnings = warnings.map_err(|error| self.blame(visit, error))?;
        let place =
            |it: Warning| it.within(format_args!("cell {}", visit.coord)).in_level(level.name());
        Ok(warnings.into_iter().map(place).collect())
    }

    fn blame(&self, visit: &Visit, error: Error) -> Error {
        self.blueprint.levels()[visit.level]
            .blame(error.within(format_args!("cell {}", visit.coord)))
    }

    /// What is written of a cell.
    pub fn baked(&self, visit: &Visit) -> Result<Cooked> {
        Ok(self.blueprint.levels()[visit.level].to_draw(self.cook(visit)?))
    }

    pub fn basis(&self, level: usize) -> &Basis {
        &self.bases[level]
    }

    /// Its record has no key or footprint yet.
    pub fn encode(&self, visit: &Visit) -> Result<Encoded> {
        let (cooked, cell) =
            (&self.baked(visit)?, self.cooker(visit.level)?.context(visit.coord, &[]));
        let (level, prefix) = (cell.level(), cell_prefix(cell.level().name(), &visit.coord));
        let origin = DVec3::select(cell.min().is_finite_mask(), cell.min(), DVec3::ZERO);
        let made = self.layout.files(level, [cooked, self.cook(visit)?], origin);
        let Files { own, shared, drawn } = made.map_err(|error| self.blame(visit, error))?;
        let stored = |(name, bytes, raster): (String, Vec<u8>, _)| {
            (Stored { raster, ..Stored::of(format!("{prefix}{name}"), &bytes) }, bytes)
        };
        let (files, contents) = own.into_iter().map(stored).unzip();
        let record = Record {
            level: level.name().to_owned(),
            coord: visit.coord.to_vec(),
            bounds: bounds(&cell),
            content: Content::of(cooked),
            drawn: drawn.map(|[min, max]| Span { min: min.into(), max: max.into() }),
            files,
            shared: shared.iter().map(|file| Stored::of_shared(file)).collect(),
            key: String::new(),
            outdated: false,
            footprint: None,
        };
        Ok(Encoded { record, contents, shared })
    }

    fn cooker(&self, level: usize) -> Result<&CellCooker> {
        let prepare = || {
            let basis = Arc::clone(&self.bases[level]);
            let cooker = CellCooker::prepare(self.engine, self.blueprint, basis, self.cancel)?
                .leaving_tallies();
            let cells: usize = self.walk.wanted[level].iter().map(|block| block.len()).sum();
            let is_awaited = self.blueprint.readers(level).next().is_some();
            let fills_threads = cells >= CELLS_TO_FILL_A_THREAD * self.engine.threads();
            Ok(if fills_threads && !is_awaited { cooker.on_calling_threads() } else { cooker })
        };
        self.cookers[level].get_or_init(prepare).as_ref().map_err(Error::clone)
    }
}

fn bounds(cell: &CellContext) -> Option<Span<Vec<f64>>> {
    let corners = [cell.min(), cell.max()];
    let [min, max] = match cell.level().mode() {
        CellMode::Xz => corners.map(|corner| corner.xz().to_array().to_vec()),
        CellMode::Xyz => corners.map(|corner| corner.to_array().to_vec()),
        CellMode::Path | CellMode::Unbounded => {
            cell.arc().map(|it| [vec![it.start], vec![it.end]])?
        }
    };
    Some(Span { min, max })
}
