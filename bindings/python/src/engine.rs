//! Cooking, once or in a session.

use std::process;

use parking_lot::Mutex;
use pcg_bindings::arguments;
use pcg_engine::{CookOptions, NodeReport};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::graph::Graph;
use crate::results::Cooked;
use crate::waiting::{Cancel, wait};

#[pyclass(frozen)]
pub struct Engine {
    engine: pcg_engine::Engine,
    process: u32,
}

impl Engine {
    /// A forked process has none of the threads, and would wait for them for ever.
    pub fn here(&self) -> Result<&pcg_engine::Engine> {
        let fault = || "this Engine was made before the process forked; make another".to_owned();
        Ok((self.process == process::id()).then_some(&self.engine).ok_or_else(fault)?)
    }
}

/// The outputs, a flag to cancel by, and a progress callback.
type Request = (Option<Vec<String>>, Option<Py<Cancel>>, Option<Py<PyAny>>);

fn cook(
    py: Python,
    (outputs, cancel, progress): Request,
    run: impl FnOnce(&CookOptions) -> Result<pcg_engine::Cooked> + Send,
) -> Result<Cooked> {
    let hear = |py: Python, node: NodeReport| {
        let parts = (node.id(), node.type_name(), node.is_cached(), node.elapsed().as_secs_f64());
        progress.iter().try_for_each(|progress| progress.call1(py, parts).map(drop))
    };
    let cooked = wait(py, cancel.as_ref().map(Py::get), hear, |cancel, tell| {
        let options =
            outputs.into_iter().fold(CookOptions::new().cancel(cancel), CookOptions::outputs);
        run(&if progress.is_some() { options.on_progress(|it| tell(it.clone())) } else { options })
    });
    cooked.map(Cooked)
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        threads: usize,
        backend: &str,
        elements: Option<u64>,
        memory: Option<u64>,
    ) -> Result<Self> {
        let builder = pcg_engine::Engine::builder().threads(threads).backend(backend.parse()?);
        let engine = builder.limits(arguments::limits(elements, memory)).build();
        Ok(Self { engine, process: process::id() })
    }

    fn cook(&self, py: Python, graph: &Graph, request: Request) -> Result<Cooked> {
        let (engine, graph) = (self.here()?, graph.snapshot());
        cook(py, request, |options| Ok(engine.cook_with(&graph, options)?))
    }

    fn release_memory(&self) {
        self.engine.release_memory();
    }
}

#[pyclass(frozen)]
pub struct Session {
    engine: Py<Engine>,
    session: Mutex<pcg_engine::Session>,
}

#[pymethods]
impl Session {
    #[new]
    fn new(engine: Py<Engine>) -> Self {
        let session = engine.get().engine.session(pcg_engine::Graph::new(0)).into();
        Self { engine, session }
    }

    fn cook(&self, py: Python, graph: &Graph, request: Request) -> Result<Cooked> {
        let graph = self.engine.get().here().map(|_| graph.snapshot())?;
        cook(py, request, |options| {
            let busy = || "the session is cooking already; cancel that cook and wait".to_owned();
            let mut session = self.session.try_lock().ok_or_else(busy)?;
            *session.graph_mut() = graph;
            Ok(session.cook_with(options)?)
        })
    }
}
