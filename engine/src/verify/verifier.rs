//! Running the checks.

use glam::DVec3;
use pcg_scheduler::FloatMode;

use super::compare::same_bytes;
use super::sample::{Sample, cells};
use super::seams::SeamCheck;
use super::{Check, CheckKind, Outcome, detail, reach};
use crate::world::{Blueprint, CellSet, Level};
use crate::{Backend, Engine, Graph, Result};

/// Work is shared out among at least this many threads, however few cores there are.
const FEWEST_THREADS: usize = 4;

/// Checks that graphs and worlds keep the engine's promises.
///
/// A cook that fails is an error. Results that differ are a failed [`Check`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    /// One thread, on the CPU.
    reference: Engine,
    many: Engine,
    gpu: Engine,
    backend: Backend,
    positions: Vec<DVec3>,
}

impl Verifier {
    /// A verifier with this engine's limits and memory budget, and at least as many threads.
    pub fn new(engine: &Engine) -> Self {
        let on = |backend, threads| {
            let builder = Engine::builder().limits(engine.limits()).backend(backend);
            let mut other = builder.threads(threads).build();
            other.budget = engine.budget.clone();
            other
        };
        Self {
            reference: on(Backend::Cpu, 1),
            many: on(Backend::Cpu, engine.threads().max(FEWEST_THREADS)),
            gpu: on(Backend::Gpu, engine.threads()),
            backend: Backend::Auto,
            positions: Vec::new(),
        }
    }

    /// With [`Backend::Cpu`] the GPU is not checked, and with [`Backend::Gpu`] having none is an
    /// error. By default it is checked if there is one.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Checks a world's cells near this position, and any others given, rather than near the origin.
    /// A path level takes X as an arc position.
    pub fn at(mut self, position: impl Into<DVec3>) -> Self {
        self.positions.push(position.into());
        self
    }

    /// Cooks a graph twice afresh, on many threads, on the GPU if there is one, and with another seed.
    pub fn graph(&self, graph: &Graph) -> Result<Vec<Check>> {
        let (expected, mut checks) = (self.reference.cook(graph)?, Vec::new());
        for (kind, other) in self.others()? {
            let outcome = match other {
                OtherEngine::Present(engine, how) => same_bytes(&expected, &engine.cook(graph)?)
                    .map_or_else(Outcome::Failed, |()| Outcome::Passed(how)),
                OtherEngine::Absent(reason) => Outcome::Skipped(reason),
            };
            checks.push(Check::new(None, kind, outcome, [&expected]));
        }
        let mut reseeded = graph.clone();
        reseeded.set_seed(graph.seed().wrapping_add(1));
        let changed = self.many.cook(&reseeded).map(|it| it.digest() != expected.digest());
        let outcome =
            seed_outcome(reseeded.seed(), changed, "nothing in it draws from the graph's seed");
        checks.push(Check::new(None, CheckKind::Seed, outcome, [&expected]));
        Ok(checks)
    }

    /// Makes the same checks on some cells of each level. A level with a halo claims to be seamless,
    /// so blocks of its cells, two on each axis, are also compared with one cook of each block,
    /// some of them across the borders of the levels that it reads. So are the sectors of a path level
    /// that only selects by its arc. A level that replaces another must meet it without a crack. One that has a
    /// reach must give the same without it, in cells on and beside its inputs' elements.
    pub fn world(&self, blueprint: &Blueprint) -> Result<Vec<Check>> {
        let _mode = FloatMode::standard();
        let samples = Sample::of(blueprint, &self.positions)?;
        let levels = || blueprint.levels().iter().zip(&samples);
        let sampled = || levels().flat_map(|(level, sample)| cells(level, &sample.blocks));
        let mut expected = CellSet::new(&self.reference, blueprint);
        expected.cook(sampled())?;
        let mut checks = Vec::new();
        let mut add = |level: &Level, kind, outcome| {
            let cells = expected.of(level).values();
            checks.push((level.index(), Check::new(Some(level.name()), kind, outcome, cells)));
        };
        for (kind, other) in self.others()? {
            match other {
                OtherEngine::Present(engine, how) => {
                    let mut found = CellSet::new(engine, blueprint).reversed();
                    found.cook(sampled())?;
                    for level in blueprint.levels() {
                        add(level, kind, same_cells(level, &expected, &found, &how));
                    }
                }
                OtherEngine::Absent(reason) => {
                    let skipped = Outcome::Skipped(reason);
                    blueprint.levels().iter().for_each(|level| add(level, kind, skipped.clone()));
                }
            }
        }
        let seed = blueprint.seed().wrapping_add(1);
        let other_world = blueprint.clone().with_seed(seed);
        let mut reseeded = CellSet::new(&self.many, &other_world);
        let cooks = reseeded.cook(sampled());
        for level in blueprint.levels() {
            let differs =
                |()| matches!(same_cells(level, &expected, &reseeded, ""), Outcome::Failed(_));
            let why_not = "no seed that is bound reaches them, or they are empty there";
            add(level, CheckKind::Seed, seed_outcome(seed, cooks.clone().map(differs), why_not));
        }
        for (level, sample) in levels() {
            let outcome = detail::check(&mut expected, level, sample)?;
            let check = |outcome| Check::new(Some(level.name()), CheckKind::Detail, outcome, []);
            checks.extend(outcome.map(|outcome| (level.index(), check(outcome))));
        }
        for (level, sample) in levels() {
            let outcome = reach::check(&mut expected, level, sample)?;
            let check = |outcome| Check::new(Some(level.name()), CheckKind::Reach, outcome, []);
            checks.extend(outcome.map(|outcome| (level.index(), check(outcome))));
        }
        let mut seams = SeamCheck::new(expected);
        for (level, sample) in levels() {
            let outcome = seams.level(level, sample)?;
            checks.push((
                level.index(),
                Check::new(Some(level.name()), CheckKind::Seams, outcome, []),
            ));
        }
        checks.sort_by_key(|&(level, _)| level);
        Ok(checks.into_iter().map(|(_, check)| check).collect())
    }

    fn others(&self) -> Result<[(CheckKind, OtherEngine<'_>); 3]> {
        let threads = format!("1 and {} threads agree", self.many.threads());
        Ok([
            (
                CheckKind::Repeat,
                OtherEngine::Present(&self.reference, "two fresh cooks agree".into()),
            ),
            (CheckKind::Threads, OtherEngine::Present(&self.many, threads)),
            (CheckKind::Gpu, self.gpu_engine()?),
        ])
    }

    fn gpu_engine(&self) -> Result<OtherEngine<'_>> {
        if self.backend == Backend::Cpu {
            return Ok(OtherEngine::Absent("only the CPU was asked for".into()));
        }
        // An engine that requires a GPU refuses even an empty graph without one.
        match self.gpu.cook(&Graph::new(0)) {
            Ok(_) => Ok(OtherEngine::Present(&self.gpu, "the CPU and the GPU agree".into())),
            Err(error) if self.backend == Backend::Gpu => Err(error),
            Err(error) => Ok(OtherEngine::Absent(error.to_string())),
        }
    }
}

/// An engine that must agree with the reference.
enum OtherEngine<'a> {
    /// With what it means if it does.
    Present(&'a Engine, String),
    /// With the reason.
    Absent(String),
}

fn seed_outcome(seed: u32, changed: Result<bool>, why_not: &str) -> Outcome {
    match changed {
        Ok(true) => Outcome::Passed(format!("seed {seed} gives other outputs")),
        Ok(false) => Outcome::Noted(format!("seed {seed} gives the same outputs: {why_not}")),
        Err(error) => Outcome::Noted(format!("seed {seed} does not cook: {error}")),
    }
}

fn same_cells(level: &Level, expected: &CellSet, found: &CellSet, how: &str) -> Outcome {
    let (expected, found) = (expected.of(level), found.of(level));
    let compared = expected.iter().zip(found.values()).try_for_each(|((coord, a), b)| {
        same_bytes(a, b).map_err(|mismatch| mismatch.located(format_args!("cell {coord}")))
    });
    let cells = match expected.len() {
        1 => "1 cell".to_owned(),
        many => format!("{many} cells"),
    };
    compared.map_or_else(Outcome::Failed, |()| Outcome::Passed(format!("{how} on {cells}")))
}
