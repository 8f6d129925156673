//! A world's cells, as drawings. The engine cooks them and a thread here uploads them, so a frame
//! waits for neither.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};

use anyhow::{Error, Result};
use parking_lot::Mutex;
use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::world::{Blueprint, Cell, CellMode, Coord, Event, Failure, Update, View, World};
use pcg_engine::{Cooked, Engine, Item, Warning};

use crate::cooking::Wake;
use crate::gpu::Gpu;
use crate::scene::{Assets, Drawing, Pickable, Uploader};

/// A cell that is ready to draw.
#[derive(Clone)]
pub struct Resident {
    pub level: usize,
    pub coord: Coord,
    pub drawing: Arc<Drawing>,
    pub pickable: Arc<Pickable>,
    /// Where a sector of a path is. A world file does not say where its path runs.
    pub centre: Option<DVec3>,
}

/// A cell's component. It goes when the cell is evicted, and takes the drawing with it.
type Slot = Mutex<Option<Resident>>;

struct Upload {
    slot: Weak<Slot>,
    cell: Cell,
    drawn: Cooked,
    /// All that a sector of a path holds, since one that draws nothing still has a place.
    sector: Option<Cooked>,
}

pub struct Stream {
    world: World,
    uploads: Sender<Upload>,
    uploaded: Receiver<Result<()>>,
    uploading: usize,
    last_update: Option<Update>,
    warnings: Vec<Warning>,
    failures: Vec<Failure>,
    /// Whether it has been reloaded since it last settled.
    is_edited: bool,
}

impl Stream {
    pub fn new(
        engine: &Engine,
        blueprint: Blueprint,
        gpu: Option<Gpu>,
        assets: Assets,
        wake: Wake,
    ) -> Self {
        let ((uploads, inbox), (outbox, uploaded)) = (channel::<Upload>(), channel());
        std::thread::spawn(move || {
            let mut uploader = gpu.map(|gpu| Uploader::new(gpu, assets));
            for upload in inbox {
                _ = outbox.send(upload.run(uploader.as_mut()));
                wake();
            }
        });
        let warnings = blueprint.warnings();
        let world = World::new(engine, blueprint);
        Self {
            world,
            uploads,
            uploaded,
            uploading: 0,
            last_update: None,
            warnings,
            failures: Vec::new(),
            is_edited: false,
        }
    }

    /// Starts what is wanted and collects what has finished. It returns each failure to draw once.
    pub fn poll(&mut self, view: &View) -> Vec<Error> {
        let mut failures = Vec::new();
        let view = view.clone().keep_going();
        self.last_update = self.world.poll(&view).map_err(|it| failures.push(it.into())).ok();
        let news = self.world.take_warnings();
        self.note(news);
        for event in self.world.take_events() {
            match event {
                Event::Ready(cell, cooked) => self.upload(cell, cooked),
                Event::Evicted(cell) => self.failures.retain(|it| !is_of(it, &cell)),
                Event::Failed(failure) => {
                    self.failures
                        .retain(|it| (&it.level, it.coord) != (&failure.level, failure.coord));
                    self.failures.push(failure);
                }
                _ => {}
            }
        }
        for outcome in self.uploaded.try_iter() {
            self.uploading -= 1;
            failures.extend(outcome.err());
        }
        // The world gives a warning once in its life, so those that outlast an edit are looked up.
        if self.is_settled() && std::mem::take(&mut self.is_edited) {
            let mut cells = self.world.entities().query::<&Cooked>();
            let standing = Vec::from_iter(cells.iter().flat_map(Cooked::warnings).cloned());
            drop(cells);
            self.note(standing);
        }
        failures
    }

    fn note(&mut self, warnings: Vec<Warning>) {
        for warning in warnings {
            // What the file gave warning of comes up again with other figures.
            if !self.warnings.iter().any(|known| subject(known) == subject(&warning)) {
                self.warnings.push(warning);
            }
        }
    }

    fn upload(&mut self, cell: Cell, cooked: Cooked) {
        self.failures.retain(|it| !is_of(it, &cell));
        // A cell that is cooked again shows its old drawing until the new one is up.
        let slot = self.world.detach::<Arc<Slot>>(cell.entity()).unwrap_or_default();
        let level = &self.world.blueprint().levels()[cell.level_index()];
        let (entity, drawn) = (cell.entity(), level.to_draw(&cooked));
        let sector = (level.mode() == CellMode::Path).then_some(cooked);
        let upload = Upload { slot: Arc::downgrade(&slot), cell, drawn, sector };
        if self.world.attach(entity, slot).is_ok() && self.uploads.send(upload).is_ok() {
            self.uploading += 1;
        }
    }

    /// Cooks again the cells that could see a difference. Each keeps its drawing until then.
    pub fn reload(&mut self, blueprint: Blueprint) {
        let drawn = |world: &Blueprint, level: usize| {
            Some(Vec::from_iter(world.levels().get(level)?.baked_outputs().map(str::to_owned)))
        };
        let levels = 0..blueprint.levels().len();
        let redrawn =
            levels.filter(|&it| drawn(self.world.blueprint(), it) != drawn(&blueprint, it));
        let redrawn = Vec::from_iter(redrawn.map(|it| blueprint.levels()[it].name().to_owned()));
        // A cell that failed is tried again, so that its failure is known to stand.
        let failed = self.failures.drain(..).map(|it| (it.level, it.coord));
        self.warnings = blueprint.warnings();
        self.world.reload(blueprint);
        for (level, coord) in failed {
            // Its level may be gone.
            _ = match coord {
                Some(coord) => self.world.invalidate_cell(&level, coord),
                None => self.world.invalidate_level(&level),
            };
        }
        // Which outputs are drawn is no reason to cook a cell again.
        for level in redrawn {
            let cells = Vec::from_iter(self.world.cells(&level).into_iter().flatten());
            cells.into_iter().for_each(|(cell, cooked)| self.upload(cell, cooked));
        }
        (self.last_update, self.is_edited) = (None, true);
    }

    /// Those of the cells that are wanted and could not be cooked.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// Those of the world's file, and then those that have come up as it ran.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn residents(&self) -> Vec<Resident> {
        let mut slots = self.world.entities().query::<&Arc<Slot>>();
        slots.iter().filter_map(|slot| slot.lock().clone()).collect()
    }

    /// Those of some cells that no finer ones replace.
    pub fn to_draw<'a>(&self, cells: impl Iterator<Item = &'a Resident> + Clone) -> Vec<Resident> {
        let place = |cell: &Resident| (cell.level, cell.coord);
        let drawn: HashSet<_> =
            self.world.blueprint().cells_to_draw(cells.clone().map(place)).collect();
        cells.filter(|cell| drawn.contains(&place(cell))).cloned().collect()
    }

    /// The wanted cells that cannot be drawn yet.
    pub fn pending(&self) -> usize {
        self.uploading + self.last_update.as_ref().map_or(0, |update| update.pending)
    }

    pub fn is_settled(&self) -> bool {
        self.uploading == 0 && self.last_update.as_ref().is_some_and(|update| update.settled)
    }
}

impl Upload {
    fn run(self, uploader: Option<&mut Uploader>) -> Result<()> {
        let Some(slot) = self.slot.upgrade() else { return Ok(()) };
        let items = self.drawn.scene()?.flat_map(|(_, items)| items);
        let origin = DVec3::from(self.drawn.origin());
        let centre_of = |sector: &Cooked| {
            let offset = sector.scene().ok()?.flat_map(|(_, items)| items).find_map(centre)?;
            Some(origin + offset.as_dvec3())
        };
        let mut drawing = uploader.map_or(Ok(Drawing::EMPTY), |it| it.draw(items, None))?;
        drawing.origin = origin;
        let resident = Resident {
            level: self.cell.level_index(),
            coord: self.cell.coord(),
            drawing: Arc::new(drawing),
            pickable: Pickable::new(self.drawn.clone(), Some(self.cell.level_index())).into(),
            centre: self.sector.as_ref().and_then(centre_of),
        };
        *slot.lock() = Some(resident);
        Ok(())
    }
}

fn is_of(failure: &Failure, cell: &Cell) -> bool {
    failure.level == cell.level() && failure.coord.is_none_or(|it| it == cell.coord())
}

fn subject(warning: &Warning) -> impl PartialEq {
    (warning.code(), warning.level(), warning.node(), warning.file(), warning.fix())
}

/// The mean of an item's points, or of its first batch's.
fn centre(item: &Item) -> Option<Vec3> {
    let points = item.as_geometry().map(|geometry| geometry.points());
    let points = points.or_else(|| Some(item.as_instances()?.first()?.pose()))?;
    let mean = points.iter::<Vec3>("P").ok()?.sum::<Vec3>() / points.len() as f32;
    mean.is_finite().then_some(mean)
}
