//! A world file, and the running world.

use std::path::PathBuf;

use parking_lot::Mutex;
use pcg_bindings::{arguments, report};
use pcg_engine::world::{Cell, Event};
use pcg_engine::{Id, Param, Registry};
use pyo3::prelude::*;

use crate::engine::Engine;
use crate::errors::Result;
use crate::inputs::{Files, Image, Value, importer, items};
use crate::results::{Cooked, Item};
use crate::waiting::{Cancel, wait};

#[pyclass(frozen)]
pub struct Blueprint(pub pcg_engine::world::Blueprint);

#[pymethods]
impl Blueprint {
    #[staticmethod]
    fn load(py: Python, path: PathBuf, files: Files) -> Result<Self> {
        Ok(Self(py.detach(|| importer(files).world(&Registry::builtin(), path))?))
    }

    fn with_value(&self, address: &str, value: Value) -> Result<Self> {
        Ok(Self(self.0.clone().with_value(address, Param::from(value))?))
    }

    fn describe(&self) -> String {
        report::world(&self.0).to_string()
    }

    fn warnings(&self) -> String {
        report::warnings(&self.0.warnings()).to_string()
    }
}

/// A level's name and a coordinate, which is empty for a whole level.
type Place = (String, Vec<i64>);
/// A ready cell has its outputs, a failed one has its error, and an evicted one has neither.
type Happening = (Place, Option<Cooked>, Option<String>);
type Viewers = Vec<([f64; 3], Option<f64>)>;

fn place(cell: &Cell) -> Place {
    (cell.level().to_owned(), cell.coord().to_vec())
}

#[pyclass(frozen)]
pub struct World {
    engine: Py<Engine>,
    world: Mutex<pcg_engine::world::World>,
    /// Those of an update that was cancelled wait here for the next.
    events: Mutex<Vec<Happening>>,
}

impl World {
    /// The lock is taken without the GIL, which whoever holds it may need.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut pcg_engine::world::World) -> pcg_engine::Result<T> + Send,
    ) -> Result<T> {
        self.engine.get().here()?;
        Ok(py.detach(|| work(&mut self.world.lock()))?)
    }

    fn keep_events(&self, world: &mut pcg_engine::world::World) {
        let events = world.take_events().into_iter().filter_map(|event| match event {
            Event::Ready(cell, cooked) => {
                let drawn = world.blueprint().levels()[cell.level_index()].to_draw(&cooked);
                Some((place(&cell), Some(Cooked(drawn)), None))
            }
            Event::Evicted(cell) => Some((place(&cell), None, None)),
            Event::Failed(it) => {
                let coord = it.coord.map_or(Vec::new(), |coord| coord.to_vec());
                Some(((it.level, coord), None, Some(report::error(&it.error).to_string())))
            }
            _ => None,
        });
        self.events.lock().extend(events);
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(engine: Py<Engine>, blueprint: &Blueprint) -> Result<Self> {
        let world = pcg_engine::world::World::new(engine.get().here()?, blueprint.0.clone());
        Ok(Self { engine, world: world.into(), events: Mutex::default() })
    }

    /// Both return how many cells are pending, and whether the world has settled.
    fn poll(&self, py: Python, viewers: Viewers) -> Result<(usize, bool)> {
        let view = arguments::view(viewers)?;
        self.with(py, |world| {
            let update = world.poll(&view);
            self.keep_events(world);
            update.map(|it| (it.pending, it.settled))
        })
    }

    fn update(
        &self,
        py: Python,
        viewers: Viewers,
        cancel: Option<&Cancel>,
    ) -> Result<(usize, bool)> {
        let view = self.engine.get().here().and(arguments::view(viewers).map_err(Into::into))?;
        wait(
            py,
            cancel,
            |_, ()| Ok(()),
            |cancel, _| {
                let world = &mut self.world.lock();
                let update = world.update(&view.cancel(cancel));
                self.keep_events(world);
                Ok(update.map(|it| (it.pending, it.settled))?)
            },
        )
    }

    fn take_events(&self) -> Vec<Happening> {
        std::mem::take(&mut self.events.lock())
    }

    fn take_warnings(&self, py: Python) -> Result<String> {
        self.with(py, |world| Ok(report::warnings(&world.take_warnings()).to_string()))
    }

    fn cell(&self, py: Python, level: &str, coord: Vec<i64>) -> Result<Option<Cooked>> {
        let coord = arguments::coord(&coord)?;
        self.with(py, |world| Ok(world.cell(level, coord)?.map(|(_, cooked)| Cooked(cooked))))
    }

    fn cells_to_draw(&self, py: Python) -> Result<Vec<Place>> {
        self.with(py, |world| Ok(pcg_bindings::cells_to_draw(world).iter().map(place).collect()))
    }

    fn set_param(&self, py: Python, name: &str, value: Value) -> Result<()> {
        let value = Param::from(value);
        self.with(py, |world| world.set_param(name, value))
    }

    fn set(&self, py: Python, level: &str, address: &str, value: Value) -> Result<()> {
        let value = Param::from(value);
        self.with(py, |world| world.edit(level, |graph| graph.set(address, value)))
    }

    fn set_input(&self, py: Python, level: &str, node: &str, given: Vec<Py<Item>>) -> Result<()> {
        self.with(py, |world| world.set_input(level, node, items(&given)))
    }

    fn set_image(&self, py: Python, path: &str, image: &Image) -> Result<()> {
        self.with(py, |world| world.set_image(path, image.0.clone()))
    }

    fn patch_image(&self, py: Python, path: &str, corner: [usize; 2], patch: &Image) -> Result<()> {
        self.with(py, |world| world.patch_image(path, corner, &patch.0))
    }

    fn remove_instances(&self, py: Python, ids: Vec<u64>) -> Result<bool> {
        self.with(py, |world| world.remove_instances(ids.into_iter().map(Id::from)))
    }

    fn set_budget(&self, py: Python, size: Option<usize>) -> Result<()> {
        self.with(py, |world| {
            world.set_budget(size);
            Ok(())
        })
    }

    fn stream_from(&self, py: Python, folder: PathBuf) -> Result<()> {
        self.with(py, |world| world.stream_from(folder))
    }
}
