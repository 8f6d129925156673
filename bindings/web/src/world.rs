//! A world file, and one worker's share of the running world.

use std::time::Duration;

use js_sys::Object;
use pcg_bindings::{arguments, report};
use pcg_engine::world::{Cell, Coord, Event};
use pcg_engine::{Id, Registry};
use wasm_bindgen::prelude::*;

use crate::cook::Engine;
use crate::errors::Result;
use crate::graph::names;
use crate::inputs::{Image, Items, Pack, param};
use crate::results::{self, Extras, list, object, parsed};

#[wasm_bindgen]
pub struct Blueprint(pcg_engine::world::Blueprint);

#[wasm_bindgen]
impl Blueprint {
    pub fn load(pack: &Pack, path: &str) -> Result<Self> {
        Ok(Self(pack.importer().world(&Registry::builtin(), path)?))
    }

    pub fn files(&self) -> Vec<String> {
        names(self.0.files())
    }

    pub fn describe(&self) -> String {
        report::world(&self.0).to_string()
    }

    pub fn warnings(&self) -> String {
        report::warnings(&self.0.warnings()).to_string()
    }

    pub fn set(&mut self, address: &str, value: &JsValue) -> Result<()> {
        self.0 = self.0.clone().with_value(address, param(value)?)?;
        Ok(())
    }

    /// Takes and gives cells by their keys.
    #[wasm_bindgen(js_name = cellsToDraw)]
    pub fn cells_to_draw(&self, keys: Vec<String>) -> Vec<String> {
        let cell = |key: &String| {
            let numbers: Vec<i64> =
                key.split(',').map(|it| it.parse().ok()).collect::<Option<_>>()?;
            let (&level, coord) = numbers.split_first()?;
            Some((level.try_into().ok()?, arguments::coord(coord).ok()?))
        };
        let drawn = self.0.cells_to_draw(keys.iter().filter_map(cell));
        drawn.map(|(level, coord)| key(level, coord)).collect()
    }
}

fn key(level: usize, coord: Coord) -> String {
    coord.iter().fold(level.to_string(), |key, place| format!("{key},{place}"))
}

#[wasm_bindgen]
pub struct World {
    world: pcg_engine::world::World,
    extras: Extras,
}

#[wasm_bindgen]
impl World {
    #[wasm_bindgen(constructor)]
    pub fn new(
        engine: &Engine,
        blueprint: Blueprint,
        index: u32,
        count: u32,
        meshes: bool,
        digest: bool,
    ) -> Result<Self> {
        let world =
            pcg_engine::world::World::new(&engine.0, blueprint.0).with_share(index, count)?;
        Ok(Self { world, extras: Extras { meshes, digest } })
    }

    /// Cooks for about this long. A viewer is x, y, z and its place on the paths, which may be NaN.
    pub fn update(&mut self, viewers: &[f64], milliseconds: u32) -> Result<Object> {
        let viewer = |&[x, y, z, arc]: &[f64; 4]| ([x, y, z], (!arc.is_nan()).then_some(arc));
        let view = arguments::view(arguments::tuples("viewers", viewers)?.iter().map(viewer))?;
        let update = self.world.update(&view.budget(Duration::from_millis(milliseconds.into())))?;
        let events = self.world.take_events();
        Ok(object([
            ("settled", update.settled.into()),
            ("pending", update.pending.into()),
            ("events", list(events.iter().filter_map(|it| self.event(it)))),
            ("warnings", parsed(report::warnings(&self.world.take_warnings()))),
        ]))
    }

    #[wasm_bindgen(js_name = setParam)]
    pub fn set_param(&mut self, name: &str, value: &JsValue) -> Result<()> {
        Ok(self.world.set_param(name, param(value)?)?)
    }

    pub fn set(&mut self, level: &str, address: &str, value: &JsValue) -> Result<()> {
        let value = param(value)?;
        Ok(self.world.edit(level, |graph| graph.set(address, value))?)
    }

    #[wasm_bindgen(js_name = setInput)]
    pub fn set_input(&mut self, level: &str, node: &str, items: Items) -> Result<()> {
        Ok(self.world.set_input(level, node, items.0)?)
    }

    #[wasm_bindgen(js_name = setImage)]
    pub fn set_image(&mut self, path: &str, image: Image) -> Result<()> {
        Ok(self.world.set_image(path, image.0)?)
    }

    #[wasm_bindgen(js_name = patchImage)]
    pub fn patch_image(&mut self, path: &str, x: usize, y: usize, patch: Image) -> Result<()> {
        Ok(self.world.patch_image(path, [x, y], &patch.0)?)
    }

    #[wasm_bindgen(js_name = removeInstances)]
    pub fn remove_instances(&mut self, ids: &[u64]) -> Result<bool> {
        Ok(self.world.remove_instances(ids.iter().copied().map(Id::from))?)
    }
}

impl World {
    fn event(&self, event: &Event) -> Option<Object> {
        let failed = |level: &str, coord: Option<Coord>, error: JsValue| {
            let coord = coord.map_or(JsValue::UNDEFINED, places);
            object([
                ("kind", "failed".into()),
                ("level", level.into()),
                ("coord", coord),
                ("error", error),
            ])
        };
        match event {
            Event::Ready(cell, cooked) if self.world.owns(cell) => {
                let drawn = self.world.blueprint().levels()[cell.level_index()].to_draw(cooked);
                Some(match results::cooked(&drawn, self.extras) {
                    Ok(cooked) => object([
                        ("kind", "ready".into()),
                        ("cell", place(cell)),
                        ("cooked", cooked.into()),
                    ]),
                    Err(thrown) => failed(cell.level(), Some(cell.coord()), thrown.into()),
                })
            }
            Event::Evicted(cell) if self.world.owns(cell) => {
                Some(object([("kind", "evicted".into()), ("cell", place(cell))]))
            }
            Event::Failed(failure) => {
                let error = crate::errors::Thrown::from(failure.error.clone());
                Some(failed(&failure.level, failure.coord, error.into()))
            }
            _ => None,
        }
    }
}

fn places(coord: Coord) -> JsValue {
    list(coord.iter().map(|&place| place as f64))
}

fn place(cell: &Cell) -> JsValue {
    object([
        ("key", key(cell.level_index(), cell.coord()).into()),
        ("level", cell.level().into()),
        ("coord", places(cell.coord())),
        ("origin", list(cell.origin())),
    ])
    .into()
}
