//! Editing a world's own file: its params and its levels.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use pcg_engine::Param;
use serde_json::{Value, json};

use super::Edit;
use super::knobs::put_range;
use crate::document::paths::{folder_of, relative};
use crate::document::sheet::text;
use crate::document::storage::empty_graph;
use crate::document::{Content, Place, WorldEdit, fresh_name};
use crate::json::{self, items, items_mut, put};

/// What a node of each type is given by each cell of a level, so that it fills that cell and no more.
const USUAL_BINDS: [(&str, Option<&str>); 5] = [
    ("terrainTile", None),
    ("meshFromField", None),
    ("applyEdits", None),
    ("pointScatterInWorld", Some("levelSeed")),
    ("pointScatterInBounds", Some("seed")),
];

impl Edit<'_> {
    pub(super) fn world_json(&mut self) -> Result<Option<Value>> {
        let present = &mut self.present;
        present.content.is_world().then(|| present.files.json(&present.root)).transpose()
    }

    pub(super) fn write_world(&mut self, world: &Value) -> Result<()> {
        self.present.files.write_json(&self.present.root, world)
    }

    fn world(&mut self, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
        let mut world = self.world_json()?.context("this is a graph, and not a world")?;
        change(&mut world)?;
        self.write_world(&world)
    }

    pub(super) fn edit_world(&mut self, edit: &WorldEdit) -> Result<()> {
        let open = self.present.place.level;
        match edit {
            WorldEdit::Turn { address, value } => self.world(|world| turn(world, address, value)),
            WorldEdit::AddParam(name) => self.add_world_param(
                json!({ "name": name.trim().trim_start_matches('$'), "value": 1 }),
            ),
            WorldEdit::RemoveParam(name) => self.world(|world| {
                let others = items(&world["params"]).iter().filter(|it| it["name"] != **name);
                let others = Vec::from_iter(others.cloned());
                put(world, &["params"], (!others.is_empty()).then(|| others.into()));
                Ok(())
            }),
            WorldEdit::SetRange { param: name, range } => self.world(|world| {
                put_range(param(world, name)?, *range);
                Ok(())
            }),
            WorldEdit::Put { level: place, keys, value } => self.world(|world| {
                put(level(world, *place)?, keys, value.clone());
                Ok(())
            }),
            WorldEdit::AddLevel { name, is_unbounded, graph } => {
                self.add_level(name, *is_unbounded, graph.as_deref())
            }
            WorldEdit::RenameLevel { level, name } => {
                self.world(|world| rename(world, *level, name.trim()))
            }
            &WorldEdit::RaiseLevel(place) => {
                let above = place.checked_sub(1).context("it is the first level")?;
                self.world(|world| {
                    levels(world, place)?.swap(above, place);
                    Ok(())
                })?;
                let swapped = |it| {
                    if it == place {
                        above
                    } else if it == above {
                        place
                    } else {
                        it
                    }
                };
                self.present.place.level = open.map(swapped);
                Ok(())
            }
            &WorldEdit::RemoveLevel(place) => {
                self.world(|world| Ok(_ = levels(world, place)?.remove(place)))?;
                self.present.place.level = open.map(|it| it - usize::from(it > place));
                if open == Some(place) {
                    (self.present.place, self.present.view) = (Place::default(), None);
                }
                Ok(())
            }
            WorldEdit::Reset => {
                let Content::World(opened, _) = self.opened else { return Ok(()) };
                self.world(|world| {
                    for param in opened.params() {
                        // It may have been removed since.
                        _ = turn(world, &format!("${}", param.name()), param.value());
                    }
                    turn(world, "seed", &opened.seed().into())
                })
            }
        }
    }

    pub(super) fn add_world_param(&mut self, param: Value) -> Result<()> {
        self.world(|world| {
            let params = [items(&world["params"]), &[param]].concat();
            if let Some(members) = world.as_object_mut() {
                members.shift_remove("params");
                let place = members.keys().position(|key| key == "levels").unwrap_or(0);
                members.shift_insert(place, "params".to_owned(), params.into());
            }
            Ok(())
        })
    }

    /// Unbounded levels go before the others, and a level of cells is like the last.
    fn add_level(&mut self, name: &str, is_unbounded: bool, graph: Option<&Path>) -> Result<()> {
        let mut world = self.world_json()?.context("this is a graph, and not a world")?;
        let (all, folder) = (levels(&mut world, 0)?, folder_of(&self.present.root).to_owned());
        ensure!(!name.trim().is_empty(), "a level needs a name");
        let name = fresh_name(name.trim(), |name| all.iter().any(|it| it["name"] == name));
        let file = graph
            .map_or_else(|| self.present.files.fresh_path(&folder, &name, "json"), Path::to_owned);
        if graph.is_none() {
            self.present.files.write_json(&file, &empty_graph())?;
        }
        let mut level =
            json!({ "name": name, "graph": relative(&folder, &file)?, "cellSize": "unbounded" });
        let unbounded = all.iter().take_while(|it| it["cellSize"] == "unbounded").count();
        let place = if is_unbounded { unbounded } else { all.len() };
        if !is_unbounded {
            let usual = json!({ "cellSize": 128, "generationRadius": 500 });
            let like = all[unbounded..].last().unwrap_or(&usual);
            let keys = [
                "cellMode",
                "cellSize",
                "space",
                "path",
                "generationRadius",
                "aheadArc",
                "behindArc",
            ];
            keys.into_iter().for_each(|key| put(&mut level, &[key], like.get(key).cloned()));
            put(&mut level, &["halo"], like.get("path").is_none().then(|| 0.into()));
        }
        name_parent(all, place);
        all.insert(place, level);
        self.write_world(&world)?;
        self.present.place = Place { level: Some(place), trail: Vec::new() };
        self.present.look(None)
    }

    /// Binds a new node of a level's graph to each cell, if it is of a type that fills a box.
    pub(super) fn bind_to_cells(&mut self, node: &str) -> Result<()> {
        let view = self.view()?;
        let kind = &view.node(node)?.kind;
        let Some((_, seed)) = USUAL_BINDS.into_iter().find(|it| it.0 == kind) else {
            return Ok(());
        };
        let binds = [("boundsMin", Some("min")), ("boundsMax", Some("max")), ("seed", seed)];
        for place in self.levels_of_sheet()? {
            self.world(|world| {
                let level = level(world, place)?;
                let has_box = has_box(level);
                for (param, from) in binds.into_iter().filter(|it| has_box && it.1.is_some()) {
                    put(
                        level,
                        &["bind", &format!("{node}.{param}")],
                        Some(json!({ "from": from })),
                    );
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Gives a `dataInput` a file beside the sheet's. A cell gets only its own part, so that an edit
    /// to the file leaves the others alone.
    pub(super) fn give_file(&mut self, node: &str, name: &str) -> Result<()> {
        let (places, world) = (self.levels_of_sheet()?, self.world_json()?.unwrap_or_default());
        if places.is_empty() || !places.iter().all(|&it| has_box(&world["levels"][it])) {
            return self.set(&[format!("{node}.path")], &name.into());
        }
        let file = self.folder()?.join(name);
        let file = relative(folder_of(&self.present.root), &file)?;
        self.world(|world| {
            places.into_iter().try_for_each(|place| {
                let level = level(world, place)?;
                let reach = level.get("halo").cloned().unwrap_or(0.into());
                put(level, &["inputs", node], Some(json!({ "file": file, "reach": reach })));
                Ok(())
            })
        })
    }
}

fn has_box(level: &Value) -> bool {
    level["cellSize"].is_number() && level["cellMode"] != "path"
}

/// A world's levels, if one has this place.
fn levels(world: &mut Value, place: usize) -> Result<&mut Vec<Value>> {
    let levels = world["levels"].as_array_mut().filter(|it| place < it.len());
    levels.context("there is no such level")
}

fn level(world: &mut Value, place: usize) -> Result<&mut Value> {
    Ok(&mut levels(world, place)?[place])
}

fn param<'a>(world: &'a mut Value, name: &str) -> Result<&'a mut Value> {
    let param = items_mut(world.get_mut("params")).find(|it| it["name"] == name);
    param.with_context(|| format!("the world has no param ${name}"))
}

fn turn(world: &mut Value, address: &str, value: &Param) -> Result<()> {
    let held = match address.strip_prefix('$') {
        Some(name) => &mut param(world, name)?["value"],
        None => &mut world["seed"],
    };
    *held = json::parse(value.to_json().as_bytes())?;
    Ok(())
}

pub(super) fn binds(level: &mut Value) -> impl Iterator<Item = &mut Value> {
    level.get_mut("bind").and_then(Value::as_object_mut).into_iter().flat_map(|it| it.values_mut())
}

/// Makes a level's binds to the one just above name that level, since another is about to come between.
fn name_parent(levels: &mut [Value], place: usize) {
    if let Some([.., above, level]) = levels.get_mut(..=place) {
        for bind in binds(level).filter(|it| it["from"] == "parent") {
            (bind["from"], bind["level"]) = ("level".into(), above["name"].clone());
        }
    }
}

fn rename(world: &mut Value, place: usize, name: &str) -> Result<()> {
    let old = std::mem::replace(&mut level(world, place)?["name"], name.into());
    for other in items_mut(world.get_mut("levels")) {
        binds(other).filter(|it| it["level"] == old).for_each(|it| it["level"] = name.into());
        if other["replaces"] == text(&old) {
            other["replaces"] = name.into();
        }
    }
    Ok(())
}
