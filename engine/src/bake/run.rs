//! A bake's options, and its course.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashMap;

use super::ahead::Ahead;
use super::block::{Block, place};
use super::earlier::Earlier;
use super::encoder::{CellEncoder, Encoded};
use super::folder::Folder;
use super::forecast::Consent;
use super::header::Header;
use super::layout::Layout;
use super::names::stem;
use super::record::Record;
use super::review::{Reviewer, Standing};
use super::walk::{Visit, Walk};
use super::{Progress, Region, Removal, Report, Shard, disk, lock, stages};
use crate::io::{Exporter, Format, Raster};
use crate::world::{Blueprint, Coord, Level};
use crate::{Cancel, Cooked, Engine, Result, Warning};

/// A region of a world, and how to write it.
#[must_use]
pub struct Bake<'a> {
    pub(super) blueprint: &'a Blueprint,
    pub(super) region: Region,
    pub(super) format: Format,
    pub(super) exporter: Exporter,
    pub(super) rasters: Vec<Raster>,
    pub(super) has_tileset: bool,
    pub(super) skips_empty: bool,
    pub(super) shard: Shard,
    pub(super) only: Option<Region>,
    consent: Option<Box<Consent<'a>>>,
    pub(super) cancel: Cancel,
    denies_warnings: bool,
    progress: Box<dyn Fn(Progress) + Sync + 'a>,
}

impl<'a> Bake<'a> {
    /// All of the region, as GLB, with a placeholder for every asset that its level has no mesh for.
    pub fn new(blueprint: &'a Blueprint, region: Region) -> Self {
        Self {
            blueprint,
            region,
            format: Format::Glb,
            exporter: Exporter::new(),
            rasters: Vec::new(),
            has_tileset: false,
            skips_empty: false,
            shard: Shard::WHOLE,
            only: None,
            consent: None,
            cancel: Cancel::new(),
            denies_warnings: false,
            progress: Box::new(|_| ()),
        }
    }

    /// Writes a file of this format for each cell, or for each table of each cell. With the format of a
    /// raster it writes only [rasters](Self::raster), or else the height of every grid.
    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Takes the models and options of this exporter, all but its origin, table and raster.
    pub fn exporter(self, exporter: Exporter) -> Self {
        Self { exporter, ..self }
    }

    /// Writes this raster of each cell too, as a PNG unless it or the bake has another such format. An
    /// output whose `height` is written so is written in no other way.
    ///
    /// All of its 16-bit tiles have one range. To measure one that was not given, the cells that are
    /// out of date are cooked twice; a shard refuses to.
    pub fn raster(mut self, raster: Raster) -> Self {
        self.rasters.push(raster);
        self
    }

    /// Writes a `tileset.json` of 3D Tiles over the cells, which must be GLB.
    pub fn tileset(self, has_tileset: bool) -> Self {
        Self { has_tileset, ..self }
    }

    /// Writes no file for a cell or a table with nothing in it, unless it is native. A tileset, Godot
    /// scenes, rasters and models that are not embedded all bring this with them.
    pub fn skip_empty(self, skips_empty: bool) -> Self {
        Self { skips_empty, ..self }
    }

    /// Bakes only this shard. [`merge`](super::merge()) finishes the folder once all are done.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Updates only the cells that overlap this part of the region, and leaves the others as they are,
    /// even if they are out of date. The folder must hold a finished bake of the same cells and format.
    pub fn only(self, part: Region) -> Self {
        Self { only: Some(part), ..self }
    }

    /// Asks this before anything is changed, if the folder has cells that the bake would remove. If it
    /// says no, the bake fails. A shard removes nothing, and never asks.
    pub fn confirm_removal(self, consent: impl Fn(Removal) -> bool + Sync + 'a) -> Self {
        Self { consent: Some(Box::new(consent)), ..self }
    }

    /// Stops when this is thrown. The cells that were finished are kept for the next run.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Fails at the first model or cell that raises a warning, and does not write that cell. No warning
    /// is stored, so cells that are up to date are cooked too, though not written again.
    pub fn deny_warnings(self, denies_warnings: bool) -> Self {
        Self { denies_warnings, ..self }
    }

    /// Calls this at the start and after each cell, from any thread, but one at a time.
    pub fn progress(self, progress: impl Fn(Progress) + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Brings `folder` up to date, and creates it if need be.
    ///
    /// It cooks as many cells at once as the engine has threads, on threads of its own. No key can
    /// cover code, so a level with the host's own binds or node types is cooked on every run.
    pub fn run(&self, engine: &Engine, folder: impl AsRef<Path>) -> Result<Report> {
        let (root, _mode) = (folder.as_ref(), FloatMode::standard());
        let (walk, layout) = (Walk::new(self.blueprint, &self.region)?, Layout::of(self)?);
        let mut warnings = self.option_warnings(&layout)?;
        // Whatever a header refuses is refused before the folder is made.
        let header = Header::new(self.blueprint, &walk.wanted, &layout)?;
        let folder = self.open(root, &walk)?;
        let (layout, header) =
            self.settle(engine, &walk, (layout, header), (folder.earlier(), root))?;
        let is_updated =
            self.part(&walk, &header, folder.earlier()).map_err(|it| it.in_file(root))?;
        if let Some(consent) = self.consent.as_deref().filter(|_| self.shard == Shard::WHOLE) {
            Removal::ask(folder.earlier(), &header, consent).map_err(|it| it.in_file(root))?;
        }
        let (encoder, count_cell) = (self.encoder(engine, &walk, &layout), self.counter(&walk));
        let reviewer = self.reviewer(&encoder, &header, folder.earlier(), root);
        let traced = AtomicUsize::new(0);
        let make = |visit: Arc<Visit>| {
            if self.denies_warnings && is_updated(&visit) {
                encoder.cook(&visit)?;
            }
            let record = match reviewer.review_if(is_updated(&visit), &visit)? {
                Standing::Current(record) => record,
                Standing::Untraced(record) => {
                    traced.fetch_add(1, Ordering::Relaxed);
                    reviewer.traced(&visit, record)?
                }
                Standing::Due(_) => {
                    let encoded = encoder.encode(&visit)?;
                    let record = reviewer.traced(&visit, encoded.record)?;
                    return Ok(Some(Encoded { record, ..encoded }));
                }
            };
            if !self.denies_warnings || !is_updated(&visit) {
                encoder.skip_cell(visit.level);
            }
            folder.keep(&record).map(|()| count_cell()).map(|()| None)
        };
        let write = |encoded| folder.store(&encoded).map(|()| count_cell());
        let is_new = |visit: &Visit| reviewer.is_new(visit);
        let cells = self.cells_ahead(&encoder, &walk, self.format.extension(), is_new);
        stages::run(engine, &self.cancel, cells, make, write)?;
        warnings.extend(encoder.into_warnings()?);
        let mut report = folder.finish(&header)?;
        Warning::deny(report.warnings.iter().filter(|_| self.denies_warnings))?;
        warnings.append(&mut report.warnings);
        (report.warnings, report.traced) = (warnings, traced.into_inner());
        Ok(report)
    }

    pub(super) fn reviewer<'r>(
        &self,
        encoder: &'r CellEncoder<'r>,
        header: &'r Header,
        earlier: &'r Earlier,
        root: &'r Path,
    ) -> Reviewer<'r> {
        Reviewer { encoder, header, earlier, root, keyed: self.blueprint.keyed_levels() }
    }

    /// Cooks the same cells and writes nothing. It returns the warnings that a first run would report.
    pub fn check(&self, engine: &Engine) -> Result<Vec<Warning>> {
        let layout = Layout::of(self)?;
        Ok([self.option_warnings(&layout)?, self.cook_each(engine, &layout, |_, _, _| Ok(()))?]
            .concat())
    }

    /// Cooks the same cells, and passes [what would be written](Level::to_draw) of each to `each`,
    /// from any thread.
    pub fn for_each_cell(
        &self,
        engine: &Engine,
        each: impl Fn(&Level, Coord, &Cooked) -> Result<()> + Sync,
    ) -> Result<()> {
        self.cook_each(engine, &Layout::of(self)?, each).map(drop)
    }

    fn cook_each(
        &self,
        engine: &Engine,
        layout: &Layout,
        each: impl Fn(&Level, Coord, &Cooked) -> Result<()> + Sync,
    ) -> Result<Vec<Warning>> {
        let (levels, _mode) = (self.blueprint.levels(), FloatMode::standard());
        let walk = Walk::new(self.blueprint, &self.region)?;
        let encoder = self.encoder(engine, &walk, layout);
        let count_cell = self.counter(&walk);
        let make = |visit: Arc<Visit>| {
            each(&levels[visit.level], visit.coord, &encoder.baked(&visit)?)?;
            count_cell();
            Ok(None)
        };
        stages::run(
            engine,
            &self.cancel,
            self.cells_ahead(&encoder, &walk, "", |_| true),
            make,
            Ok,
        )?;
        encoder.into_warnings()
    }

    pub(super) fn encoder<'e>(
        &'e self,
        engine: &'e Engine,
        walk: &'e Walk,
        layout: &'e Layout,
    ) -> CellEncoder<'e> {
        let encoder = CellEncoder::new(
            engine,
            self.blueprint,
            walk,
            &self.cancel,
            self.denies_warnings,
            layout,
        );
        if self.shard != Shard::WHOLE {
            (0..self.blueprint.levels().len()).for_each(|level| encoder.skip_cell(level));
        }
        encoder
    }

    fn option_warnings(&self, layout: &Layout) -> Result<Vec<Warning>> {
        let mut warnings = self.exporter.cell_warnings(self.format);
        if self.has_tileset {
            warnings.extend(
                layout.exporter.site.as_ref().and_then(|site| site.off_earth("the tileset")),
            );
        }
        Warning::deny(warnings.iter().filter(|_| self.denies_warnings)).map(|()| warnings)
    }

    pub(super) fn cells<'w>(
        &self,
        walk: &'w Walk<'w>,
    ) -> impl Iterator<Item = Arc<Visit>> + Send + use<'w> {
        let share = self.shard.share(walk.len());
        walk.cells().skip(share.start).take(share.len())
    }

    /// [`cells`](Self::cells), of which a device may cook those that are sure to be due.
    fn cells_ahead<'w>(
        &self,
        encoder: &'w CellEncoder<'w>,
        walk: &'w Walk<'w>,
        purpose: &str,
        is_due: impl Fn(&Visit) -> bool + Send + 'w,
    ) -> Box<dyn Iterator<Item = Arc<Visit>> + Send + 'w> {
        let cells = (self.cells(walk), self.shard.share(walk.len()).len());
        Box::new(Ahead::new(encoder, cells, purpose, is_due))
    }

    /// Reports the start, and returns what to call after each cell.
    pub(super) fn counter(&self, walk: &Walk) -> impl Fn() + Sync + use<'_, 'a> {
        let start =
            Progress { done: 0, total: self.shard.share(walk.len()).len(), is_waiting: false };
        (self.progress)(start);
        let progress = Mutex::new(start);
        move || {
            let mut progress = progress.lock();
            progress.done += 1;
            (self.progress)(*progress);
        }
    }

    /// A scheduler may start a shard again while its first run lives on, so a taken lock is awaited.
    fn open(&self, root: &Path, walk: &Walk) -> Result<Folder> {
        let concerns = self.concerns(walk);
        disk::create_folder(root)?;
        lock::wait(&self.cancel, || {
            let folder = Folder::open(root, self.shard, &concerns, &self.cancel)?;
            if folder.is_none() {
                let total = self.shard.share(walk.len()).len();
                (self.progress)(Progress { done: 0, total, is_waiting: true });
            }
            Ok(folder)
        })
    }

    /// Whether a record is of a cell near this shard's.
    pub(super) fn concerns(&self, walk: &Walk) -> impl Fn(&Record) -> bool + use<> {
        let hulls = (self.shard != Shard::WHOLE).then(|| self.hulls(walk));
        move |record| {
            hulls.as_ref().is_none_or(|hulls| {
                hulls.get(&stem(&record.level)).is_some_and(|it| it.contains(place(&record.coord)))
            })
        }
    }

    /// For each level's folder, the block around this shard's cells.
    fn hulls(&self, walk: &Walk) -> FxHashMap<String, Block> {
        let mut hulls = FxHashMap::<usize, Block>::default();
        for visit in self.cells(walk) {
            let cell = Block::at(place(&visit.coord));
            hulls.entry(visit.level).and_modify(|hull| *hull = hull.union(cell)).or_insert(cell);
        }
        let folder = |level: usize| stem(self.blueprint.levels()[level].name());
        hulls.into_iter().map(|(level, hull)| (folder(level), hull)).collect()
    }
}

impl fmt::Debug for Bake<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bake = f.debug_struct("Bake");
        bake.field("region", &self.region)
            .field("format", &self.format)
            .field("shard", &self.shard);
        bake.finish_non_exhaustive()
    }
}
