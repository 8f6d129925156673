//! Cooking any one cell of a level.

use std::hash::BuildHasher;
use std::sync::Arc;

use pcg_kernels::Charge;
use pcg_kernels::edits::Window;
use pcg_kernels::tape::TapeCache;
use pcg_scheduler::{Cancel, FloatMode};
use rustc_hash::FxBuildHasher;
use web_time::Instant;

use super::{Basis, Blueprint, CellContext, CellMode, Coord, Level};
use crate::cook::{Footprint, Pass, Retained, Run};
use crate::gpu::{LevelKey, Log, Mailbox, Offload, Share, at_once};
use crate::lower::Runner;
use crate::named_files::Reads;
use crate::plan::{Plan, Request};
use crate::{Cooked, Engine, Graph, Result, Warning};

/// A cell's entity, its event and its places in an update's lists.
const CELL_BYTES: usize = 1280;
const OUTPUT_BYTES: usize = 128;

/// How many rectangles of an image a footprint may have. More are merged, and so cover more.
const MOST_RECTANGLES: usize = 64;
/// The same for an unbounded level, which has only one footprint to keep.
const MOST_UNBOUNDED_RECTANGLES: usize = 4096;

/// A cell's place in a cohort, and which of its work goes to the device.
pub(crate) type Seat = (Arc<Mailbox>, Share);

/// What all the cells of a level share: one plan, its tapes, and the results that no bind reaches.
/// Any number of threads may cook cells with one at once.
#[derive(Clone)]
pub(crate) struct CellCooker {
    pub(super) engine: Engine,
    pub(super) basis: Arc<Basis>,
    /// The one that was planned. That of a later basis is equal, but its nodes are not the plan's.
    graph: Graph,
    varying_nodes: Vec<usize>,
    plan: Plan,
    /// What the plan alone shows, which every cell repeats.
    warnings: Vec<Warning>,
    pub(super) tapes: Arc<TapeCache>,
    /// With what was read for them. A lone cell that nothing is bound to has none, and cooks it all.
    invariant: Option<Arc<(Retained, Reads)>>,
    leaves_tallies: bool,
}

impl CellCooker {
    /// Plans a level, and cooks its branches that no bind reaches.
    pub fn prepare(
        engine: &Engine,
        blueprint: &Blueprint,
        basis: Arc<Basis>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let _entry = engine.enter()?;
        blueprint.check_map()?;
        let (level, graph, _mode) = (&basis.level, basis.graph()?, FloatMode::standard());
        let mut varying_nodes = level.placed_nodes(graph);
        for (address, _) in level.options.binds.iter().filter(|(_, bind)| bind.varies()) {
            varying_nodes.extend(graph.nodes_reached(address)?);
        }
        let (plan, tapes) = (plan(engine, level, graph, &varying_nodes), TapeCache::default());
        let share = || {
            let files = basis.files().logging();
            let run = Run::new(&plan, graph.seed).with_pass(Pass::Invariant).with_files(&files);
            let runner = engine.runner(cancel, &tapes);
            let retained = run.execute(&runner)?;
            let reads = files.take_reads(most_rectangles(level), &runner.exec)?;
            Ok::<_, crate::Error>(Arc::new((retained, reads)))
        };
        let is_lone = level.mode() == CellMode::Unbounded && varying_nodes.is_empty();
        Ok(Self {
            invariant: (!is_lone).then(share).transpose().map_err(|error| level.blame(error))?,
            engine: engine.clone(),
            graph: graph.clone(),
            varying_nodes,
            warnings: [blueprint.unpassed_params(level), plan.mistakes(false)].concat(),
            plan,
            tapes: Arc::new(tapes),
            leaves_tallies: false,
            basis,
        })
    }

    /// The same cooker on a later basis, if nothing that its cells share has changed.
    pub(super) fn rebased(&self, basis: &Arc<Basis>) -> Option<Self> {
        let (exec, reads) = (self.engine.inline(), self.invariant.as_ref().map(|it| &it.1));
        let holds = basis.level.has_code_of(&self.basis.level)
            && basis.shared() == self.basis.shared()
            && reads.is_none_or(|reads| basis.check_reads(reads, &exec).is_ok());
        let mut cooker = holds.then(|| Self { basis: Arc::clone(basis), ..self.clone() })?;
        // Or they would keep replaced images alive.
        cooker.graph.files = Arc::clone(&basis.level.graph().files);
        cooker.plan.files = Arc::clone(&cooker.graph.files);
        cooker.graph.short_reaches = basis.level.short_reaches();
        Some(cooker)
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

    /// The same cooker, on all of an engine's threads.
    #[cfg(feature = "io")]
    pub fn on_pool_of(&self, engine: &Engine) -> Self {
        Self { engine: engine.clone(), ..self.clone() }
    }

    /// The same cooker, but a cell's warnings include its tallies of edits, to be judged with others'.
    #[cfg(feature = "io")]
    pub fn leaving_tallies(self) -> Self {
        Self { leaves_tallies: true, ..self }
    }

    pub fn context<'a>(&'a self, coord: Coord, sources: &'a [&'a Cooked]) -> CellContext<'a> {
        self.basis.context(coord, sources)
    }

    pub(super) fn cook_in(&self, cell: &CellContext, cancel: &Cancel) -> Result<Cooked> {
        let _entry = self.engine.enter()?;
        cell.contain(|| at_once(self.bind_and_run(cell, cancel, None)))
    }

    /// [`cook`](Self::cook), in a cohort if it has a seat in one. There an error is only a sign to cook
    /// the cell again without.
    pub async fn cook_seated(
        &self,
        coord: Coord,
        sources: &[&Cooked],
        cancel: &Cancel,
        seat: Option<Seat>,
    ) -> Result<Cooked> {
        match seat {
            Some(seat) => {
                self.bind_and_run(&self.context(coord, sources), cancel, Some(&seat)).await
            }
            None => self.cook(coord, sources, cancel),
        }
    }

    /// What the engine knows its level by.
    pub fn key(&self) -> LevelKey {
        let level = &self.basis.level;
        let hash = FxBuildHasher.hash_one((level.name(), level.cell_size().to_bits()));
        LevelKey { hash, nodes: self.plan.tasks.len() }
    }

    async fn bind_and_run(
        &self,
        cell: &CellContext<'_>,
        cancel: &Cancel,
        seat: Option<&Seat>,
    ) -> Result<Cooked> {
        let (began, mut graph) = (Instant::now(), self.graph.clone());
        let inputs = cell.bind(&mut graph, &self.engine.inline())?;
        let replan = || plan(&self.engine, &self.basis.level, &graph, &self.varying_nodes);
        let plan = self.plan.rebind(&graph).unwrap_or_else(replan);
        // A body that refuses its values is not inlined, which renumbers the steps after it.
        let same_steps = plan.tasks.len() == self.plan.tasks.len();
        let invariant = self.invariant.as_deref().filter(|_| same_steps);
        let pass = invariant.map_or(Pass::All, |(retained, _)| Pass::Varying(retained));
        let (files, log) = (self.basis.files().logging(), Log::default());
        let run = Run::new(&plan, graph.seed).with_pass(pass).with_files(&files);
        let runner = self.engine.runner(cancel, &self.tapes).logging(&log);
        let retained = match seat {
            Some((mailbox, share)) => {
                let gpu = Offload { mailbox: Some(mailbox), share: *share, ..runner.gpu };
                run.execute_in_cohort(&Runner { gpu, ..runner }).await?
            }
            // Under `auto`, a level's pace says where its cells go. A lone cell has none.
            None if runner.gpu.share == Share::WhatPays
                && self.basis.level.mode() != CellMode::Unbounded =>
            {
                run.execute(&Runner { gpu: runner.gpu.sharing_nothing(), ..runner })?
            }
            None => run.execute(&runner)?,
        };
        let mut reads = files.take_reads(most_rectangles(&self.basis.level), &runner.exec)?;
        invariant.inspect(|(_, shared)| reads.extend(shared));
        let footprint = self.basis.footprint(cell.coord(), inputs, reads);
        let mut cooked = Cooked {
            _charge: Some(self.charge(&footprint)?),
            footprint: Some(footprint.into()),
            warnings: [self.warnings.clone(), plan.reach_warnings(), run.warnings(&retained)]
                .concat(),
            elapsed: began.elapsed(),
            gpu: log.take(),
            ..Cooked::of(
                self.basis.level.outputs.0.iter().cloned().zip(run.outputs(&retained)).collect(),
            )
        };
        cooked.move_to_origin(&graph, &self.engine.inline())?;
        cooked.join_assets(&graph, &self.engine.inline())?;
        let far = self.basis.level.far_outputs(&self.engine.inline(), &cooked)?;
        cooked.warnings.extend(far);
        cooked.warnings.extend(super::coarse::warning(cell, &cooked));
        cooked.warnings =
            cooked.warnings.into_iter().flat_map(|it| self.placed(it, cell)).flatten().collect();
        Ok(cooked)
    }

    /// Puts on the budget what a cell takes beside its items.
    pub(super) fn charge(&self, footprint: &Footprint) -> Result<Arc<Charge>> {
        let outputs = OUTPUT_BYTES * self.basis.level.outputs.0.len();
        Ok(self.engine.inline().charge(CELL_BYTES + outputs + footprint.bytes())?.into())
    }

    /// A cell answers for the edits in its own box, and not for those in its halo.
    fn placed(&self, mut warning: Warning, cell: &CellContext) -> [Option<Warning>; 2] {
        let mut left = None;
        if warning.is_tally() {
            warning = match self.basis.level.mode() {
                CellMode::Unbounded => warning,
                CellMode::Path => warning.within_box(None),
                _ => warning.within_box(Some(Window { min: cell.min(), max: cell.max() })),
            };
            if self.leaves_tallies {
                // Other cells lack the rows that a reach gave to this one, so it judges those itself.
                if !self.basis.level.crops_edits() {
                    return [Some(warning.in_level(self.basis.level.name())), None];
                }
                left = Some(warning.clone().without_searched());
            }
        }
        let named = warning.verdict().map(|it| it.within(format_args!("cell {}", cell.coord())));
        [left, named].map(|warning| Some(warning?.in_level(self.basis.level.name())))
    }
}

fn most_rectangles(level: &Level) -> usize {
    if level.mode() == CellMode::Unbounded { MOST_UNBOUNDED_RECTANGLES } else { MOST_RECTANGLES }
}

fn plan(engine: &Engine, level: &Level, graph: &Graph, varying_nodes: &[usize]) -> Plan {
    let request = Request { varying_nodes, unfused: engine.unfused, ..Request::default() };
    Plan::compile(graph, &level.outputs.1, &request)
}
