//! A world's cells, as drawings. The engine cooks them and a thread here uploads them, so a frame
//! waits for neither.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};

use anyhow::{Error, Result};
use parking_lot::Mutex;
use pcg_engine::glam::{DVec3, Vec3};
use pcg_engine::world::{Blueprint, Cell, CellMode, Coord, Event, Update, View, World};
use pcg_engine::{Cooked, Engine, Item, Param, Warning};

use crate::cooking::Wake;
use crate::gpu::Gpu;
use crate::scene::{Assets, Drawing, Uploader};

/// A cell that is ready to draw.
#[derive(Clone)]
pub struct Resident {
    pub level: usize,
    pub coord: Coord,
    pub drawing: Arc<Drawing>,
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
                _ = outbox.send(uploader.as_mut().map_or(Ok(()), |uploader| upload.run(uploader)));
                wake();
            }
        });
        let warnings = blueprint.warnings();
        let world = World::new(engine, blueprint);
        Self { world, uploads, uploaded, uploading: 0, last_update: None, warnings }
    }

    /// Starts what is wanted and collects what has finished. It returns each failure once.
    pub fn poll(&mut self, view: &View) -> Vec<Error> {
        let mut failures = Vec::new();
        self.last_update = self.world.poll(view).map_err(|it| failures.push(it.into())).ok();
        for warning in self.world.take_warnings() {
            // What the file gave warning of comes up again with other figures.
            if !self.warnings.iter().any(|known| subject(known) == subject(&warning)) {
                self.warnings.push(warning);
            }
        }
        for event in self.world.take_events() {
            if let Event::Ready(cell, cooked) = event {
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
        }
        for outcome in self.uploaded.try_iter() {
            self.uploading -= 1;
            failures.extend(outcome.err());
        }
        failures
    }

    /// Cooks again the cells that the param reaches. Each keeps its drawing until then.
    pub fn set_param(&mut self, name: &str, value: Param) -> Result<()> {
        self.world.set_param(name, value)?;
        self.last_update = None;
        Ok(())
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

    /// The wanted cells that cannot be drawn yet.
    pub fn pending(&self) -> usize {
        self.uploading + self.last_update.as_ref().map_or(0, |update| update.pending)
    }

    pub fn is_settled(&self) -> bool {
        self.uploading == 0 && self.last_update.as_ref().is_some_and(|update| update.settled)
    }
}

impl Upload {
    fn run(self, uploader: &mut Uploader) -> Result<()> {
        let Some(slot) = self.slot.upgrade() else { return Ok(()) };
        let items = self.drawn.scene()?.flat_map(|(_, items)| items);
        let origin = DVec3::from(self.drawn.origin());
        let centre_of = |sector: &Cooked| {
            let offset = sector.scene().ok()?.flat_map(|(_, items)| items).find_map(centre)?;
            Some(origin + offset.as_dvec3())
        };
        let mut drawing = uploader.draw(items, None)?;
        drawing.origin = origin;
        let resident = Resident {
            level: self.cell.level_index(),
            coord: self.cell.coord(),
            drawing: Arc::new(drawing),
            centre: self.sector.as_ref().and_then(centre_of),
        };
        *slot.lock() = Some(resident);
        Ok(())
    }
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
