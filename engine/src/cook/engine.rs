//! The threads and limits that cooks share.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use pcg_kernels::isa::Isa;
use pcg_kernels::memory::BufferCacheGuard;
use pcg_kernels::tape::TapeCache;
use pcg_kernels::{Budget, Exec, Limits};
use pcg_scheduler::{Cancel, FloatMode, Pool, Workers};
use web_time::Instant;

use super::memo::Memo;
use super::reports::NodeReports;
use super::{CookOptions, Cooked, Run, Session};
use crate::gpu::{self, Accelerator, Log, Offload};
use crate::lower::{Reruns, Runner};
use crate::nodes::no_geometry;
use crate::plan::{Explanation, Plan, Request};
use crate::{Backend, GpuReport, Graph, Result, Warning};

/// Cooks graphs. Keep one for as long as there is work: it holds the threads, and memory to reuse.
///
/// Clones share both, and any number of threads may cook with one at once. No setting changes a
/// result.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) pool: Arc<Pool>,
    limits: Limits,
    pub(crate) budget: Budget,
    reruns: Arc<Reruns>,
    buffer_cache: Arc<BufferCacheGuard>,
    pub(crate) accelerator: Arc<Accelerator>,
    isa: Isa,
    pub(crate) unfused: bool,
}

/// Sets an [`Engine`] up. Start with [`Engine::builder`].
#[derive(Debug, Default)]
#[must_use]
pub struct EngineBuilder {
    pool: Option<Pool>,
    pub(crate) gpu: gpu::Settings,
    limits: Limits,
}

impl EngineBuilder {
    /// Uses this many threads. 0, the default, means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { pool: NonZeroUsize::new(threads).map(Pool::new), ..self }
    }

    /// Runs on the host's own pool.
    pub fn thread_pool(self, pool: Arc<rayon::ThreadPool>) -> Self {
        Self { pool: Some(Pool::shared(pool)), ..self }
    }

    /// Sets how much one node may make, and how much memory the engine may hold.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Chooses where fields and per-point nodes run. The default is [`Backend::Auto`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.gpu.backend = backend;
        self
    }

    /// The engine. Its threads start, and its device opens, when a cook first needs them.
    pub fn build(self) -> Engine {
        Engine {
            pool: Arc::new(self.pool.unwrap_or_default()),
            limits: self.limits,
            budget: Budget::default(),
            reruns: Arc::default(),
            buffer_cache: Arc::new(BufferCacheGuard::start()),
            accelerator: Arc::new(Accelerator::new(self.gpu)),
            isa: Isa::best(),
            unfused: false,
        }
    }
}

impl Engine {
    /// An engine with a thread for each core and the default limits.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts an engine with other settings.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// How many threads a cook may use.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// How much one node may make, and how much memory it may hold.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The bytes that count against [`Limits::memory`] now: what it is working on, and every input and
    /// result of its cooks that is still alive.
    pub fn memory_held(&self) -> u64 {
        self.budget.held()
    }

    /// How often a pipeline has failed and been run again node by node, to name the fault. A cook that
    /// succeeds never adds to it; if one did, it would have lost its fusion unseen.
    #[doc(hidden)]
    pub fn pipeline_reruns(&self) -> u64 {
        self.reruns.by_nodes.load(Ordering::Relaxed)
    }

    /// Cooks every declared output.
    pub fn cook(&self, graph: &Graph) -> Result<Cooked> {
        self.cook_with(graph, &CookOptions::new())
    }

    /// Cooks what `options` asks for.
    pub fn cook_with(&self, graph: &Graph, options: &CookOptions) -> Result<Cooked> {
        self.cook_cached(graph, options, &TapeCache::default(), None, &Log::default())
    }

    /// Takes a graph to edit and cook again and again, recooking only what an edit reaches.
    pub fn session(&self, graph: Graph) -> Session {
        Session::new(self.clone(), graph)
    }

    /// The jobs that [`cook`](Self::cook) would run.
    pub fn explain(&self, graph: &Graph) -> Explanation {
        let _mode = FloatMode::standard();
        let outputs: Vec<_> = graph.outputs.iter().map(|output| output.port).collect();
        Explanation::of(&Plan::compile(graph, &outputs, &Request::default()))
    }

    /// Frees the memory that is being kept for the next cook. Dropping the last engine does too.
    pub fn release_memory(&self) {
        self.buffer_cache.release();
        self.accelerator.release_memory();
    }

    /// Everything that this engine and its clones have asked of the GPU so far.
    pub fn gpu_report(&self) -> GpuReport {
        self.accelerator.report()
    }

    pub(crate) fn runner<'a>(&'a self, cancel: &'a Cancel, tapes: &'a TapeCache) -> Runner<'a> {
        let exec = Exec { workers: Workers::new(&self.pool, cancel), ..self.inline() };
        let gpu = Offload {
            accelerator: &self.accelerator,
            share: self.accelerator.share(),
            mailbox: None,
            log: None,
            nodes: None,
        };
        Runner { exec, tapes, gpu, reruns: &self.reruns, frames: None }
    }

    /// The calling thread, with its limits and budget.
    pub(crate) fn inline(&self) -> Exec<'_> {
        let (limits, budget) = (self.limits, Some(&self.budget));
        Exec { workers: Workers::inline(), limits, budget, isa: self.isa, frame: None }
    }

    pub(crate) fn cook_cached(
        &self,
        graph: &Graph,
        options: &CookOptions,
        tapes: &TapeCache,
        memo: Option<&Memo>,
        log: &Log,
    ) -> Result<Cooked> {
        let (_entry, _span) = (self.enter()?, tracing::debug_span!("cook").entered());
        let (began, _mode) = (Instant::now(), FloatMode::standard());
        graph.files.refresh();
        graph.check_map()?;
        let (names, ports) = options.select(graph)?;
        let request =
            Request { retain_all: memo.is_some(), unfused: self.unfused, ..Request::default() };
        let plan = Plan::compile(graph, &ports, &request);
        if options.checks_connections
            && let Some((step, pin)) = plan.unconnected().next()
        {
            return Err(plan.blame(step, no_geometry(pin).into()));
        }
        let reports = NodeReports::new(&plan, options.progress.as_deref());
        let run = Run { memo, reports: Some(&reports), ..Run::new(&plan, graph.seed) };
        let runner = self.runner(&options.cancel, tapes).logging(log);
        let retained = run.execute(&runner)?;
        let outputs = names.into_iter().zip(run.outputs(&retained)).collect();
        let mut cooked = Cooked {
            warnings: (plan.mistakes(false).into_iter())
                .chain(plan.reach_warnings())
                .chain(run.warnings(&retained).into_iter().filter_map(Warning::verdict))
                .collect(),
            nodes: reports.into_reports(),
            elapsed: began.elapsed(),
            gpu: log.take(),
            ..Cooked::of(outputs)
        };
        cooked.move_to_origin(graph, &runner.exec)?;
        cooked.join_assets(graph, &runner.exec)?;
        cooked.draw_lone_assets();
        Ok(cooked)
    }
}

#[cfg(test)]
impl Engine {
    pub(crate) fn with_isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// How often a pipeline has had to leave its lookups to their kernels.
    pub(crate) fn lookup_reruns(&self) -> u64 {
        self.reruns.by_kernels.load(Ordering::Relaxed)
    }

    pub(crate) fn unfused(self) -> Self {
        Self { unfused: true, ..self }
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}
