//! Timing one case.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pcg_engine::world::{Blueprint, View, World};
use pcg_engine::{Backend, Batch, Cooked, Engine, Graph, Item, ItemKind, Warning};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Bench;
use super::cases::{Case, Setting};
use crate::cooking::require_outputs;
use crate::exit::misuse;
use crate::{gpu, report, trace};

/// A card idles at a low clock, and takes about this long to leave it.
const GPU_WARM_UP: Duration = Duration::from_millis(600);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    pub name: String,
    pub median_ms: f64,
    pub min_ms: f64,
    pub max_ms: f64,
    /// The interquartile range.
    pub spread_ms: f64,
    pub runs: u32,
    pub threads: usize,
    /// The points or instances of the largest output, summed over a world's cells.
    pub points: usize,
    pub points_per_second: f64,
    /// The process's peak resident memory, where the system tells it.
    #[serde(rename = "peakMiB")]
    pub peak_mib: Option<f64>,
    /// From one more cook, after the timed ones.
    pub jobs: Vec<JobTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<Value>,
    #[serde(default)]
    pub warnings: Vec<serde_json::Value>,
}

/// All the runs of one job in a cook.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobTime {
    pub name: String,
    pub runs: usize,
    pub elapsed_ms: f64,
}

enum Subject {
    Graph(Graph),
    World(Blueprint),
    /// A world whose window is full, and the name of one of its levels.
    Level(Box<World>, String),
}

impl Subject {
    /// Compiles and cooks with an empty cache. Dropping the results is not timed.
    fn cook(&mut self, engine: &Engine) -> Result<(Duration, Vec<Cooked>, Vec<Warning>)> {
        let began = Instant::now();
        match self {
            Self::Graph(graph) => {
                let cooked = engine.cook(graph)?;
                let (elapsed, warnings) = (began.elapsed(), cooked.warnings().to_vec());
                Ok((elapsed, vec![cooked], warnings))
            }
            Self::World(blueprint) => {
                let mut world = World::new(engine, blueprint.clone());
                world.update(&at_origin())?;
                let (elapsed, warnings) = (began.elapsed(), world.take_warnings());
                Ok((
                    elapsed,
                    world.entities().query::<&Cooked>().iter().cloned().collect(),
                    warnings,
                ))
            }
            Self::Level(world, level) => {
                let cells = |world: &World| Ok(Vec::from_iter(world.cells(level)?.map(|it| it.1)));
                let _replaced: Result<_> = cells(world);
                world.invalidate_level(level)?;
                world.take_events();
                let began = Instant::now();
                world.update(&at_origin())?;
                Ok((began.elapsed(), cells(world)?, world.take_warnings()))
            }
        }
    }
}

fn at_origin() -> View {
    View::at([0.0; 3]).along(0.0)
}

impl Bench {
    pub(super) fn measure(&self, case: &Case) -> Result<Measurement> {
        let engine = self.engine_for(case)?;
        let mut subject = self.subject(case, &engine)?;
        let (_, first, warnings) = subject.cook(&engine)?;
        let warnings = self.engine.warnings.heed(&warnings)?;
        let on_gpu = first.into_iter().any(|cooked| cooked.gpu_report().dispatches() > 0);
        let usual = if on_gpu { GPU_WARM_UP } else { Duration::ZERO };
        let (warming, warm_up) = (Instant::now(), self.warm_up.map_or(usual, Duration::from_secs));
        while warming.elapsed() < warm_up {
            subject.cook(&engine)?;
        }
        let milliseconds = |time: Duration| time.as_nanos() as f64 / 1e6;
        let time = |_| Ok(milliseconds(subject.cook(&engine)?.0));
        let mut times = (0..self.runs).map(time).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let quartile = |quarters: usize| times[(times.len() * quarters / 4).min(times.len() - 1)];
        let peak_mib = peak_mib();

        let (cells, jobs) = trace::job_times(|| subject.cook(&engine));
        let (_, cells, _) = cells?;
        let job = |(name, (runs, time))| JobTime { name, runs, elapsed_ms: milliseconds(time) };
        let points = cells.iter().map(largest_output).sum();
        Ok(Measurement {
            name: case.name(),
            median_ms: quartile(2),
            min_ms: quartile(0),
            max_ms: quartile(4),
            spread_ms: quartile(3) - quartile(1),
            runs: self.runs,
            threads: engine.threads(),
            points,
            points_per_second: (points as f64 * 1e3 / quartile(2).max(1e-6)).round(),
            peak_mib,
            jobs: jobs.into_iter().map(job).collect(),
            gpu: cells.first().and_then(|cooked| report::gpu::json(cooked.gpu_report())),
            warnings,
        })
    }

    fn subject(&self, case: &Case, engine: &Engine) -> Result<Subject> {
        let mut addresses = case.settings.iter().filter_map(|setting| match setting {
            Setting::Address(address, value) => Some((address, value)),
            _ => None,
        });
        if Blueprint::is_world_file(&case.path) {
            let sweep = |world: Blueprint, (address, value): (&String, &String)| {
                world.with_setting(address, value).with_context(|| format!("--sweep {address}"))
            };
            let blueprint =
                addresses.try_fold(self.edits.load_world(&case.path, engine)?, sweep)?;
            let Some(level) = self.level.clone() else { return Ok(Subject::World(blueprint)) };
            let mut world = World::new(engine, blueprint);
            world.invalidate_level(&level)?;
            world.update(&at_origin())?;
            return Ok(Subject::Level(world.into(), level));
        }
        if self.level.is_some() {
            return Err(misuse(format!(
                "--level needs a world, but {} is a graph",
                case.path.display()
            )));
        }
        let mut graph = self.edits.load(&case.path, engine)?;
        require_outputs(&graph)?;
        for (address, value) in addresses {
            graph.set_text(address, value).with_context(|| format!("--sweep {address}"))?;
        }
        Ok(Subject::Graph(graph))
    }

    fn engine_for(&self, case: &Case) -> Result<Engine> {
        let (mut builder, mut backend) = (self.engine.builder()?, self.engine.backend);
        for setting in &case.settings {
            match *setting {
                Setting::Threads(threads) => builder = builder.threads(threads),
                Setting::Backend(swept) => backend = swept,
                Setting::Address(..) => {}
            }
        }
        Ok(match (self.resident, backend) {
            (false, _) => builder.backend(backend).build(),
            (true, Backend::Cpu) => {
                return Err(misuse("--resident cannot be used with the cpu back end"));
            }
            (true, _) => gpu::resident(builder.backend(Backend::Gpu))?.build(),
        })
    }
}

fn largest_output(cooked: &Cooked) -> usize {
    let size = |item: &Item| match item.kind() {
        ItemKind::Geometry(geometry) => geometry.points().len(),
        ItemKind::Instances(batches) => batches.iter().map(Batch::len).sum(),
        _ => 0,
    };
    cooked.outputs().map(|(_, items)| items.iter().map(size).sum()).max().unwrap_or(0)
}

/// Only Linux has this file.
fn peak_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<f64>().ok()? / 1024.0)
}
