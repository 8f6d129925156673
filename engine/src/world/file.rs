//! The world file. The format is closed: an unknown key is refused. `keys` lists them.

use std::path::Path;

use pcg_kernels::hash::wrap;

use super::bind::Source;
use super::keys::{self, MODES, ORIGINS, Origin, UNBOUNDED, closed};
use super::{Bind, Blueprint, CellMode, LevelBuilder};
use crate::json::{self, Json, Object, Shape};
use crate::{Error, Geometry, Graph, Meta, Registry, Result};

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
        for (index, level) in document.required("levels", Json::items)?.iter().enumerate() {
            let options =
                self.level(level).map_err(|error| match level.get("name").map(Json::name) {
                    Some(Ok(name)) => error.within(format_args!("level {name:?}")),
                    _ => error.within(format_args!("levels[{index}]")),
                });
            options.and_then(|it| blueprint.push(it)).map_err(|error| error.at(level.mark))?;
        }
        blueprint.finished()
    }

    fn level(&self, json: &Json) -> Result<LevelBuilder> {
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
        Ok(LevelBuilder {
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
            binds: binds(level, &graph)?.into_iter().collect(),
            ..LevelBuilder::new(name, graph, mode, cell_size)
        })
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

fn binds(level: Object, graph: &Graph) -> Result<Vec<(String, Bind)>> {
    let entry = |(address, json): &(smol_str::SmolStr, Json)| {
        let known = graph.get(address).map_err(|error| error.at(json.mark.key()));
        let bind = known.and_then(|_| bind(json));
        let bind = bind.map_err(|error| error.within(format_args!("bind {address:?}")))?;
        Ok((address.to_string(), bind))
    };
    level.optional("bind", Json::members)?.unwrap_or_default().iter().map(entry).collect()
}

fn bind(json: &Json) -> Result<Bind> {
    let origin = closed(json, keys::ANY_BIND)?.required("from", |it| it.choice("key", &ORIGINS))?;
    let bind = closed(json, origin.keys())?;
    Ok(Bind(match origin {
        Origin::Key(key) => Source::Key(key),
        Origin::Seed(scope) => {
            let whole = |salt: &Json| salt.whole(f64::NEG_INFINITY, f64::INFINITY);
            Source::Seed(scope, bind.optional("salt", whole)?.map(wrap))
        }
        Origin::Parent => Source::Parent(bind.required("output", Json::text)?.clone()),
    }))
}
