//! The flags of every command that cooks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Backend, Engine, EngineBuilder, Graph, Limits, MapOrigin, Registry};

use crate::exit::misuse;
use crate::number::{Number, UNBOUNDED, whole};
use crate::warnings::WarningFlags;

/// What to change in a graph or a world before it cooks.
#[derive(Args)]
pub struct GraphFlags {
    /// Replace the graph's or the world's seed.
    #[arg(long, value_name = "N")]
    seed: Option<Number>,
    #[command(flatten)]
    pub changes: ChangeFlags,
}

/// The values and files to put into a graph or a world.
#[derive(Args)]
pub struct ChangeFlags {
    /// Set `node.param`, `$name` or `node.param.name` to JSON or to field text. In a world,
    /// `LEVEL:` before it picks one level. May be repeated.
    #[arg(long = "set", value_name = "ADDRESS=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
    /// Bind a .glb, .gltf, .obj, .csv, .parquet or .geojson file to a dataInput node. May be repeated.
    #[arg(long = "input", value_name = "NODE=FILE", value_parser = named_file)]
    pub files: Vec<(String, PathBuf)>,
    /// Read inputs as map coordinates, with this place as the origin: east is +X, north is -Z.
    /// For inputs in degrees it is a longitude and a latitude, unless --map-crs names a grid.
    #[arg(long, value_name = "EASTING,NORTHING", value_parser = map_origin, allow_hyphen_values = true)]
    map_origin: Option<MapOrigin>,
    /// The reference system of the origin, such as EPSG:32633. Inputs in degrees are projected into it.
    #[arg(long, value_name = "CRS")]
    map_crs: Option<String>,
    /// Let a model name buffers, textures and materials outside its own folder.
    #[arg(long)]
    allow_outside_files: bool,
}

/// What to cook with. None of it changes a result.
#[derive(Args)]
pub struct EngineFlags {
    /// How many threads to use [default: one for each core].
    #[arg(long, value_name = "N", value_parser = whole::<u16>(1..=1024))]
    threads: Option<u16>,
    /// Where fields and per-point nodes run: cpu, gpu, or auto for the GPU only where it pays.
    #[arg(long, value_name = "NAME", default_value_t)]
    pub backend: Backend,
    /// The most points, instances or iterations that one node may make.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().elements())]
    max_elements: u64,
    /// The most bytes that one node's result may take.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().bytes())]
    max_bytes: u64,
    /// The most steps, such as pairs of points compared, that one node may take.
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED), default_value_t = Limits::default().work())]
    max_work: u64,
    /// The most bytes to hold at once [default: three quarters of the machine's memory].
    #[arg(long, value_name = "N", value_parser = whole::<u64>(0..=UNBOUNDED))]
    max_memory: Option<u64>,
    #[command(flatten)]
    pub warnings: WarningFlags,
    /// Write a timeline of each thread's jobs, for Perfetto to open.
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Accepted for scripts written for pcg-ts. It has no effect.
    #[arg(long, value_name = "MS")]
    budget: Option<Number>,
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (address, value) = text.split_once('=').context("expected ADDRESS=VALUE")?;
    Ok((address.to_owned(), value.to_owned()))
}

fn map_origin(text: &str) -> Result<MapOrigin> {
    let numbers = text.split(',').map(|part| Ok(part.trim().parse::<Number>()?.0));
    match numbers.collect::<Result<Vec<_>>>()?[..] {
        [easting, northing] => Ok(MapOrigin::new(easting, northing)?),
        _ => bail!("expected EASTING,NORTHING, or LONGITUDE,LATITUDE"),
    }
}

/// The origin in a file's `map`. Any fault is left for its loader to name.
fn written_origin(path: &Path) -> Option<MapOrigin> {
    let text = std::fs::read_to_string(path.is_file().then_some(path)?).ok()?;
    let json: serde_json::Value = text.trim_start_matches('\u{feff}').parse().ok()?;
    let origin = &json["map"]["origin"];
    MapOrigin::new(origin[0].as_f64()?, origin[1].as_f64()?).ok()
}

/// `NAME=FILE`.
pub fn named_file(text: &str) -> Result<(String, PathBuf)> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let (name, file) = parts.context("expected a name, an equals sign and a file")?;
    Ok((name.to_owned(), file.into()))
}

impl ChangeFlags {
    /// Reads files within this engine's limits.
    pub fn importer(&self, engine: &Engine) -> Importer {
        engine.importer().outside_files(self.allow_outside_files)
    }

    /// The same, for what goes into a graph or a world that has its `own` origin, or none.
    fn input_importer(&self, engine: &Engine, own: Option<&MapOrigin>) -> Result<Importer> {
        let Some(crs) = &self.map_crs else { return Ok(self.importer_at_flag(engine)) };
        let Some(origin) = self.map_origin.as_ref().or(own) else {
            return Err(misuse("--map-crs needs --map-origin, or a \"map\" in the file"));
        };
        let origin = origin.clone().with_crs(crs);
        Ok(self
            .importer(engine)
            .map_origin(origin.map_err(|it| misuse(format!("--map-crs: {it}")))?))
    }

    fn importer_at_flag(&self, engine: &Engine) -> Importer {
        self.map_origin.iter().cloned().fold(self.importer(engine), Importer::map_origin)
    }

    /// A world's inputs are read as it loads, and may need `--map-crs`. So the origin that goes with
    /// that is taken from its text, and it is loaded for one only if that has none.
    fn world_importer(&self, path: &Path, engine: &Engine) -> Result<Importer> {
        if self.map_origin.is_some() || self.map_crs.is_none() {
            return self.input_importer(engine, None);
        }
        let own = match written_origin(path) {
            None => self.importer(engine).world(&Registry::builtin(), path)?.map_origin().cloned(),
            written => written,
        };
        self.input_importer(engine, own.as_ref())
    }

    /// Refuses a node that is named twice, as one of its files would be lost.
    fn inputs(&self) -> Result<&[(String, PathBuf)]> {
        for (place, (node, _)) in self.files.iter().enumerate() {
            if self.files[..place].iter().any(|(earlier, _)| earlier == node) {
                return Err(misuse(format!("--input names {node:?} twice; a node takes one file")));
            }
        }
        Ok(&self.files)
    }

    /// For a command that does not cook, and so would miss inputs that do not lie on one map.
    pub fn load(&self, path: &Path, engine: &Engine) -> Result<Graph> {
        let graph = self.apply(self.read(path, engine)?, engine)?;
        graph.check_map()?;
        Ok(graph)
    }

    fn read(&self, path: &Path, engine: &Engine) -> Result<Graph> {
        Ok(self.importer_at_flag(engine).load_graph(&Registry::builtin(), path)?)
    }

    pub fn apply(&self, graph: Graph, engine: &Engine) -> Result<Graph> {
        let importer = self.input_importer(engine, graph.map_origin())?;
        let mut graph = importer.graph(graph);
        for (address, value) in &self.settings {
            graph.set_text(address, value).with_context(|| format!("--set {address}"))?;
        }
        for (node, file) in self.inputs()? {
            importer
                .bind_file(&mut graph, node, file)
                .with_context(|| format!("--input {node}"))?;
        }
        Ok(graph)
    }

    /// [`load`](Self::load), for a world.
    pub fn load_world(&self, path: &Path, engine: &Engine) -> Result<Blueprint> {
        let world = self.read_world(path, engine)?;
        world.check_map()?;
        Ok(world)
    }

    fn read_world(&self, path: &Path, engine: &Engine) -> Result<Blueprint> {
        let importer = self.world_importer(path, engine)?;
        let mut world = importer.world(&Registry::builtin(), path)?;
        for (address, value) in &self.settings {
            world =
                world.with_setting(address, value).with_context(|| format!("--set {address}"))?;
        }
        for (node, file) in self.inputs()? {
            world = importer
                .with_input(world, node, file)
                .with_context(|| format!("--input {node}"))?;
        }
        Ok(world)
    }
}

impl GraphFlags {
    pub fn is_empty(&self) -> bool {
        let ChangeFlags { settings, files, map_origin, map_crs, .. } = &self.changes;
        let has_map = map_origin.is_some() || map_crs.is_some();
        self.seed.is_none() && settings.is_empty() && files.is_empty() && !has_map
    }

    pub fn load(&self, path: &Path, engine: &Engine) -> Result<Graph> {
        self.apply(self.changes.read(path, engine)?, engine)
    }

    pub fn apply(&self, graph: Graph, engine: &Engine) -> Result<Graph> {
        let (seed, mut graph) = (self.seed()?, self.changes.apply(graph, engine)?);
        graph.set_seed(seed.unwrap_or(graph.seed()));
        Ok(graph)
    }

    /// Loads a world, with `--seed` as the world's seed.
    pub fn load_world(&self, path: &Path, engine: &Engine) -> Result<Blueprint> {
        let world = self.changes.read_world(path, engine)?;
        let seed = self.seed()?.unwrap_or(world.seed());
        Ok(world.with_seed(seed))
    }

    pub fn seed(&self) -> Result<Option<u32>> {
        self.seed.map(|seed| seed.whole("--seed", 0..=u32::MAX.into())).transpose()
    }
}

impl EngineFlags {
    pub fn engine(&self) -> Result<Engine> {
        Ok(self.builder()?.build())
    }

    pub fn builder(&self) -> Result<EngineBuilder> {
        if let Some(budget) = self.budget {
            budget.such_that("--budget", "at least 0", |ms| ms >= 0.0)?;
        }
        self.trace.as_deref().map(crate::trace::start).transpose()?;
        let limits = Limits::default()
            .with_elements(self.max_elements)
            .with_bytes(self.max_bytes)
            .with_work(self.max_work);
        Ok(Engine::builder()
            .threads(self.threads.map_or(0, usize::from))
            .limits(self.max_memory.map_or(limits, |bytes| limits.with_memory(bytes)))
            .backend(self.backend))
    }
}

pub fn require_outputs(graph: &Graph) -> Result<()> {
    ensure!(
        graph.outputs().len() > 0,
        "the graph declares no outputs; add one to \"outputs\", or read a node with `pcg inspect --node`"
    );
    Ok(())
}
