//! The world file. The format is closed: an unknown key is refused. `keys` lists them.

use std::path::Path;

use pcg_kernels::hash::wrap;
use smol_str::SmolStr;

use super::bind::Source;
use super::keys::{self, MODES, ORIGINS, Origin, UNBOUNDED, closed};
use super::settings::Setting;
use super::{Bind, Blueprint, CellMode, Level, LevelBuilder, WorldParam};
use crate::json::{self, Json, Shape};
use crate::param::Bounds;
use crate::{Error, Geometry, Graph, Meta, Param, Registry, Result};

impl Blueprint {
    /// Reads a world file and the graph files that it names, which are relative to it.
    pub(crate) fn read(registry: &Registry, path: &Path, input: &ReadInput) -> Result<Self> {
        let reader = Reader { registry, input, folder: path.parent().unwrap_or(path) };
        json::read_file(path, |json| reader.world(json)).map_err(Error::in_world)
    }

    /// Whether a file is meant as a world rather than a graph: it is an object with `levels`.
    pub fn is_world_file(path: impl AsRef<Path>) -> bool {
        // Looking into a pipe would leave nothing for whoever reads it next.
        let (path, has_levels) = (path.as_ref(), |json: &Json| Ok(json.get("levels").is_some()));
        path.is_file() && json::read_file(path, has_levels).unwrap_or(false)
    }
}

/// Reads a file that a level's `inputs` names.
type ReadInput<'a> = dyn Fn(&Path) -> Result<Geometry> + 'a;

struct Reader<'a> {
    registry: &'a Registry,
    input: &'a ReadInput<'a>,
    /// What paths in the file are relative to.
    folder: &'a Path,
}

impl Reader<'_> {
    fn world(&self, json: &Json) -> Result<Blueprint> {
        if json.get("nodes").is_some() && json.get("levels").is_none() {
            return Err(
                json.refuse(r#"this is a graph; a world file has "levels" that name graphs"#)
            );
        }
        let document = closed(json, keys::WORLD)?;
        document.optional("$schema", Json::text)?;
        document.required("formatVersion", |version| match version.number() {
            Ok(1.0) => Ok(()),
            _ => Err(version.expected("1, the only version there is")),
        })?;
        let mut blueprint = Blueprint::empty(wrap(document.required("seed", Json::number)?));
        blueprint.meta = document.optional("meta", Meta::read)?;
        if let Some(most) =
            document.optional("maxCellsPerLevel", |it| it.whole(1.0, f64::INFINITY))?
        {
            blueprint = blueprint.with_max_cells_per_level(most as usize)?;
        }
        document.each("params", |json| blueprint.declare(param(json)?))?;
        let levels = document.required("levels", Json::items)?;
        for (index, level) in levels.iter().enumerate() {
            let options = self.level(level, &blueprint).map_err(|error| {
                match level.get("name").map(Json::name) {
                    Some(Ok(name)) => error.within(format_args!("level {name:?}")),
                    _ => error.within(format_args!("levels[{index}]")),
                }
            });
            options.and_then(|it| blueprint.push(it)).map_err(|error| error.at(level.mark))?;
        }
        blueprint.finished(|index, error| error.at(levels[index].mark))
    }

    /// `world` has the params, and the levels before this one.
    fn level(&self, json: &Json, world: &Blueprint) -> Result<LevelBuilder> {
        let level = closed(json, keys::LEVEL)?;
        let number = |key| level.optional(key, Json::number);
        let mode = level.optional("cellMode", |mode| mode.choice("cell mode", &MODES))?;
        let (mode, cell_size) = level.required("cellSize", |size| match &size.shape {
            Shape::Text(text) if text == UNBOUNDED => Ok((CellMode::Unbounded, f64::INFINITY)),
            Shape::Number(size) => Ok((mode.unwrap_or(CellMode::Xz), *size)),
            _ => Err(size.expected(r#"a length or "unbounded""#)),
        })?;
        let name = level.required("name", Json::name)?;
        let mut graph = level.required("graph", |path| self.graph(path))?;
        for (node, path) in level.optional("inputs", Json::members)?.unwrap_or_default() {
            let bound = path
                .name()
                .and_then(|path| graph.bind_input(node, || (self.input)(&self.folder.join(path))));
            bound.map_err(|error| {
                named_here(error).at(path.mark).within(format_args!("input {node:?}"))
            })?;
        }
        let members = |key| level.optional(key, Json::members).map(Option::unwrap_or_default);
        let setting =
            |(address, json): &(SmolStr, Json)| (address.to_string(), Setting::Given(json.clone()));
        let mut options = LevelBuilder {
            note: level.optional("note", Json::text)?.cloned(),
            path: level.optional("path", |path| {
                let path = closed(path, keys::PATH)?;
                Ok((path.required("length", Json::number)?, path.required("closed", Json::bool)?))
            })?,
            generation_radius: number("generationRadius")?,
            retain_radius: number("retainRadius")?,
            arcs: [number("aheadArc")?, number("behindArc")?],
            retain_arcs: [number("retainAheadArc")?, number("retainBehindArc")?],
            halo: number("halo")?,
            cook_outputs: level.optional("cookOutputs", Json::texts)?,
            bake_outputs: level.optional("bakeOutputs", Json::texts)?,
            settings: members("set")?.iter().map(setting).collect(),
            ..LevelBuilder::new(name, graph, mode, cell_size)
        };
        let blame = |address: &str, error: Error| error.within(format_args!("bind {address:?}"));
        for (address, json) in members("bind")? {
            let bind = bind(json, world.levels()).map_err(|error| blame(address, error))?;
            options.binds.insert(address.to_string(), bind);
        }
        // A bind may name what only a world param or a setting puts into the graph.
        let graph = options.resolve(world.params())?;
        for (address, json) in members("bind")? {
            graph.get(address).map_err(|error| blame(address, error.at(json.mark.key())))?;
        }
        Ok(options)
    }

    fn graph(&self, path: &Json) -> Result<Graph> {
        self.registry.load(self.folder.join(path.name()?)).map_err(named_here)
    }
}

/// An error that has no place in its own file gets the place that named the file.
fn named_here(error: Error) -> Error {
    match (error.file(), error.line()) {
        (Some(_), None) => Error::new(error.kind(), error.to_string()),
        _ => error,
    }
}

fn param(json: &Json) -> Result<WorldParam> {
    let param = closed(json, keys::PARAM)?;
    Ok(WorldParam {
        name: param.required("name", Json::name)?.clone(),
        value: param.required("value", Param::literal)?,
        bounds: Bounds::read(param)?,
        description: param.optional("description", Json::text)?.cloned(),
        note: param.optional("note", Json::text)?.cloned(),
    })
}

fn bind(json: &Json, earlier: &[Level]) -> Result<Bind> {
    let origin = closed(json, keys::ANY_BIND)?.required("from", |it| it.choice("key", &ORIGINS))?;
    let bind = closed(json, origin.keys())?;
    Ok(Bind(match origin {
        Origin::Key(key) => Source::Key(key),
        Origin::Seed(scope) => {
            let whole = |salt: &Json| salt.whole(f64::NEG_INFINITY, f64::INFINITY);
            Source::Seed(scope, bind.optional("salt", whole)?.map(wrap))
        }
        Origin::Parent => Source::Parent(bind.required("output", Json::text)?.clone()),
        Origin::Level => {
            let level = bind.required("level", |name| Level::named(earlier, name.name()?))?;
            let output = bind.required("output", |name| {
                name.text().and_then(|name| level.check_output(name).map(|()| name))
            })?;
            Source::Level(level.name().into(), output.clone())
        }
    }))
}
