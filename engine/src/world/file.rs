//! The world file. The format is closed: an unknown key is refused. `keys` lists them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use pcg_kernels::hash::wrap;
use smol_str::SmolStr;

use super::bind::Source;
use super::crop::Crop;
use super::keys::{self, MODES, ORIGINS, Origin, SPACES, UNBOUNDED, closed};
use super::settings::Setting;
use super::{Bind, Blueprint, CellMode, Level, LevelBuilder, WorldParam};
use crate::file::FileSource;
use crate::graph::Loader;
use crate::json::{self, Json, Object, Shape};
use crate::named_files::{GeometryReader, NamedFiles};
use crate::param::Bounds;
use crate::{Error, Geometry, Graph, MapOrigin, Meta, Param, Registry, Result};

impl Blueprint {
    /// Reads a world file and the graph files that it names, which are relative to it.
    pub(crate) fn read(
        registry: &Registry,
        path: &Path,
        files: FileSource,
        input: GeometryReader,
        map: Option<&MapOrigin>,
    ) -> Result<Self> {
        let source = Arc::new(json::Source::open(&files, path)?);
        let files = NamedFiles::new(files, input.clone());
        let folder = path.parent().unwrap_or(path);
        let mut reader = Reader { registry, files, input, source: Arc::clone(&source), folder };
        source.read(|json| reader.world(json, map)).map_err(Error::in_world)
    }

    /// Every file that it names: each level's graph and inputs, and [those of the graphs](Graph::files).
    pub fn files(&self) -> Vec<PathBuf> {
        let of_level =
            |level: &Level| [level.options.files.clone(), level.graph().files()].concat();
        self.levels().iter().flat_map(of_level).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Whether a file is meant as a world rather than a graph: it is an object with `levels`.
    pub fn is_world_file(path: impl AsRef<Path>) -> bool {
        // Looking into a pipe would leave nothing for whoever reads it next.
        let (path, has_levels) = (path.as_ref(), |json: &Json| Ok(json.get("levels").is_some()));
        path.is_file() && json::read_file(path, has_levels).unwrap_or(false)
    }
}

struct Reader<'a> {
    registry: &'a Registry,
    files: NamedFiles,
    input: GeometryReader,
    source: Arc<json::Source>,
    /// What paths in the file are relative to.
    folder: &'a Path,
}

impl Reader<'_> {
    /// `map` overrides the file's own.
    fn world(&mut self, json: &Json, map: Option<&MapOrigin>) -> Result<Blueprint> {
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
        let own = document.optional("map", MapOrigin::read)?;
        self.files.set_map(MapOrigin::overriding(map, own.as_ref()));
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
        let mut files = vec![self.folder.join(level.required("graph", Json::name)?)];
        let mut graph = level.required("graph", |_| self.graph(&files[0]))?;
        let members = |key| level.optional(key, Json::members).map(Option::unwrap_or_default);
        let mut binds = IndexMap::new();
        for (node, json) in members("inputs")? {
            let bind = self.input(node, json, &mut graph, &mut files).map_err(|error| {
                error.named_here().at(json.mark).within(format_args!("input {node:?}"))
            })?;
            binds.extend(bind.map(|bind| (format!("{node}.items"), bind)));
        }
        let setting = |(address, json): &(SmolStr, Json)| {
            (address.to_string(), Setting::Given(json.clone(), Arc::clone(&self.source)))
        };
        let mut options = LevelBuilder {
            files,
            binds,
            space: level.optional("space", |it| it.choice("space", &SPACES))?.unwrap_or_default(),
            origin: level.optional("origin", |it| {
                it.numbers()?.try_into().map_err(|_| it.expected("three numbers"))
            })?,
            folder: Some(self.files.source().anchored(&self.folder.join("."))?),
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
            replaces: level.optional("replaces", Json::name)?.cloned(),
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

    /// Binds a file to the graph, or if each cell gets its own part of it, returns the bind for that.
    fn input(
        &self,
        node: &str,
        json: &Json,
        graph: &mut Graph,
        files: &mut Vec<PathBuf>,
    ) -> Result<Option<Bind>> {
        let (file, crop) = match &json.shape {
            Shape::Object(_) => {
                let input = closed(json, keys::INPUT)?;
                (input.optional("file", Json::name)?, crop(input)?)
            }
            _ => (Some(json.name()?), None),
        };
        graph.check_input(node)?;
        let geometry = match (file, graph.get(&format!("{node}.path"))?) {
            (Some(file), _) => {
                let (geometry, others) =
                    self.input.0(files.push_mut(self.folder.join(file)), graph.map_origin())?;
                files.extend(others);
                geometry
            }
            (None, Param::Text(path)) if !path.is_empty() => {
                let fault =
                    format!(r#"it would hide the node's own {path:?}; name that as its "file""#);
                return Err(json.refuse(fault));
            }
            (None, _) => Geometry::slice_builder(&[]).standard_attributes().build()?,
        };
        match crop {
            None => graph.bind_input(node, || Ok(geometry)).map(|()| None),
            crop => Ok(Some(Bind(Source::Items(vec![geometry.into()]), crop))),
        }
    }

    fn graph(&self, path: &Path) -> Result<Graph> {
        // On disk each level notices changes by itself. A callback's files are read once for all.
        let mut files = match self.files.source().is_disk() {
            true => NamedFiles::new(self.files.source().clone(), self.input.clone()),
            false => self.files.clone(),
        };
        files.set_map(self.files.map().cloned());
        Loader::new(self.registry).file(path, files).map_err(Error::named_here)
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

fn crop(object: Object) -> Result<Option<Crop>> {
    let reach = object.optional("reach", Json::number)?;
    let cuts_loops = object.optional("cutLoops", |json| match reach {
        Some(_) => json.bool(),
        None => Err(json.refuse(r#"nothing is cut without a "reach"; add one"#)),
    })?;
    Ok(reach.map(|reach| Crop { reach, cuts_loops: cuts_loops.unwrap_or(false) }))
}

fn bind(json: &Json, earlier: &[Level]) -> Result<Bind> {
    let origin = closed(json, keys::ANY_BIND)?.required("from", |it| it.choice("key", &ORIGINS))?;
    let bind = closed(json, origin.keys())?;
    let source = match origin {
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
    };
    Ok(Bind(source, crop(bind)?))
}
