//! Cooking any one cell of a level.

use std::time::Instant;

use pcg_kernels::edits::Window;
use pcg_kernels::tape::TapeCache;
use pcg_scheduler::{Cancel, FloatMode};

use super::{Blueprint, CellContext, CellMode, Coord, Level};
use crate::cook::{Pass, Retained, Run};
use crate::gpu::Log;
use crate::plan::{Plan, Request};
use crate::{Cooked, Engine, Graph, Result, Warning};

/// A cell's entity, its event and its places in an update's lists.
const CELL_BYTES: usize = 1280;
const OUTPUT_BYTES: usize = 128;

/// What all the cells of a level share: one plan, its tapes, and the results that no bind reaches.
/// Any number of threads may cook cells with one at once.
pub(crate) struct CellCooker {
    engine: Engine,
    world_seed: u32,
    level: Level,
    above: Option<Level>,
    /// With the binds that are the same in every cell.
    graph: Graph,
    varying_nodes: Vec<usize>,
    plan: Plan,
    /// What the plan alone shows, which every cell repeats.
    warnings: Vec<Warning>,
    pub(super) tapes: TapeCache,
    invariant: Retained,
    leaves_tallies: bool,
}

impl CellCooker {
    /// Plans the level at `index`, and cooks its branches that no bind reaches.
    pub fn prepare(
        engine: &Engine,
        blueprint: &Blueprint,
        index: usize,
        cancel: &Cancel,
    ) -> Result<Self> {
        let _entry = engine.enter()?;
        let (level, _mode) = (&blueprint.levels()[index], FloatMode::standard());
        let graph = blueprint.sample_graph(level).map_err(|error| level.blame(error))?;
        let mut varying_nodes = Vec::new();
        for (address, _) in level.options.binds.iter().filter(|(_, bind)| bind.varies()) {
            varying_nodes.extend(graph.nodes_reached(address)?);
        }
        let (plan, tapes) = (plan(engine, level, &graph, &varying_nodes), TapeCache::default());
        let run = Run::new(&plan, graph.seed).with_pass(Pass::Invariant);
        let invariant = run.execute(&engine.runner(cancel, &tapes));
        Ok(Self {
            invariant: invariant.map_err(|error| level.blame(error))?,
            engine: engine.clone(),
            world_seed: blueprint.seed(),
            level: level.clone(),
            above: blueprint.above(index).cloned(),
            graph,
            varying_nodes,
            warnings: [blueprint.unpassed_params(level), plan.mistakes(false)].concat(),
            plan,
            tapes,
            leaves_tallies: false,
        })
    }

    /// Cooks a cell, given the outputs of those that [`Blueprint::source_cells`] names. An error names
    /// the level and the cell, and a panic becomes one.
    pub fn cook(&self, coord: Coord, sources: &[&Cooked], cancel: &Cancel) -> Result<Cooked> {
        self.cook_in(&self.context(coord, sources), cancel)
    }

    /// The same cooker, but each cell stays on the thread that asks for it.
    #[cfg(feature = "io")]
    pub fn on_calling_threads(mut self) -> Self {
        self.engine.pool = self.engine.pool.on_calling_threads().into();
        self
    }

    /// The same cooker, but a cell's warnings include its tallies of edits, to be judged with others'.
    #[cfg(feature = "io")]
    pub fn leaving_tallies(self) -> Self {
        Self { leaves_tallies: true, ..self }
    }

    pub fn context<'a>(&'a self, coord: Coord, sources: &'a [&'a Cooked]) -> CellContext<'a> {
        CellContext::new(self.world_seed, &self.level, coord, None)
            .reading(self.above.as_ref(), sources)
    }

    pub(super) fn cook_in(&self, cell: &CellContext, cancel: &Cancel) -> Result<Cooked> {
        let _entry = self.engine.enter()?;
        cell.contain(|| self.bind_and_run(cell, cancel))
    }

    fn bind_and_run(&self, cell: &CellContext, cancel: &Cancel) -> Result<Cooked> {
        let (began, mut graph) = (Instant::now(), self.graph.clone());
        cell.bind(&mut graph, &self.engine.inline())?;
        let replan = || plan(&self.engine, &self.level, &graph, &self.varying_nodes);
        let plan = self.plan.rebind(&graph).unwrap_or_else(replan);
        // A body that refuses its values is not inlined, which renumbers the steps after it.
        let same_steps = plan.tasks.len() == self.plan.tasks.len();
        let pass = if same_steps { Pass::Varying(&self.invariant) } else { Pass::All };
        let run = Run::new(&plan, graph.seed).with_pass(pass);
        let log = Log::default();
        let retained = run.execute(&self.engine.runner(cancel, &self.tapes).logging(&log))?;
        let charge =
            self.engine.inline().charge(CELL_BYTES + OUTPUT_BYTES * self.level.outputs.0.len())?;
        let mut cooked = Cooked {
            _charge: Some(charge.into()),
            warnings: [self.warnings.clone(), run.warnings(&retained)].concat(),
            elapsed: began.elapsed(),
            gpu: log.report(),
            ..Cooked::of(self.level.outputs.0.iter().cloned().zip(run.outputs(&retained)).collect())
        };
        cooked.join_assets(&graph, &self.engine.inline())?;
        cooked.warnings =
            cooked.warnings.into_iter().filter_map(|it| self.placed(it, cell)).collect();
        Ok(cooked)
    }

    /// A cell answers for the edits in its own box, and not for those in its halo.
    fn placed(&self, mut warning: Warning, cell: &CellContext) -> Option<Warning> {
        if warning.is_tally() {
            warning = match self.level.mode() {
                CellMode::Unbounded => warning,
                CellMode::Path => warning.within_box(None),
                _ => warning.within_box(Some(Window { min: cell.min(), max: cell.max() })),
            };
            if self.leaves_tallies {
                return Some(warning.in_level(self.level.name()));
            }
        }
        let named = warning.verdict()?.within(format_args!("cell {}", cell.coord()));
        Some(named.in_level(self.level.name()))
    }
}

fn plan(engine: &Engine, level: &Level, graph: &Graph, varying_nodes: &[usize]) -> Plan {
    let request = Request { varying_nodes, unfused: engine.unfused, ..Request::default() };
    Plan::compile(graph, &level.outputs.1, &request)
}
