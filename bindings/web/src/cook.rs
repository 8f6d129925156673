//! Cooking a graph on the calling thread.

use std::cell::RefCell;

use js_sys::{Function, Object};
use pcg_bindings::arguments;
use pcg_engine::{Cancel, CookOptions, Cooked, NodeReport};
use wasm_bindgen::prelude::*;

use crate::errors::{Result, Thrown};
use crate::graph::Graph;
use crate::results::{self, Extras};

#[wasm_bindgen]
pub struct Engine(pub(crate) pcg_engine::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(elements: Option<f64>, memory: Option<f64>) -> Self {
        let limits = arguments::limits(elements.map(|it| it as u64), memory.map(|it| it as u64));
        Self(pcg_engine::Engine::builder().threads(1).limits(limits).build())
    }

    pub fn cook(&self, graph: &Graph, request: Request) -> Result<Object> {
        request.run(|options| self.0.cook_with(&graph.0, options))
    }
}

#[wasm_bindgen]
pub struct Session(pcg_engine::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine) -> Self {
        Self(engine.0.session(pcg_engine::Graph::new(0)))
    }

    pub fn cook(&mut self, graph: &Graph, request: Request) -> Result<Object> {
        *self.0.graph_mut() = graph.0.clone();
        request.run(|options| self.0.cook_with(options))
    }
}

/// What one cook is asked for.
#[wasm_bindgen]
pub struct Request {
    outputs: Option<Vec<String>>,
    extras: Extras,
    progress: Option<Function>,
}

/// A progress callback, and what it has thrown.
type Listener = (Function, Option<JsValue>);

thread_local! {
    /// The engine's callbacks must be `Send`, which no JavaScript value is. A callback may cook too.
    static LISTENERS: RefCell<Vec<Listener>> = const { RefCell::new(Vec::new()) };
}

#[wasm_bindgen]
impl Request {
    /// If `progress` throws, the cook stops, and throws the same.
    #[wasm_bindgen(constructor)]
    pub fn new(
        outputs: Option<Vec<String>>,
        meshes: bool,
        digest: bool,
        progress: Option<Function>,
    ) -> Self {
        Self { outputs, extras: Extras { meshes, digest }, progress }
    }
}

impl Request {
    fn run(self, cook: impl FnOnce(&CookOptions) -> pcg_engine::Result<Cooked>) -> Result<Object> {
        let options = self.outputs.into_iter().fold(CookOptions::new(), CookOptions::outputs);
        let Some(progress) = self.progress else {
            return results::cooked(&cook(&options)?, self.extras);
        };
        let cancel = Cancel::new();
        LISTENERS.with_borrow_mut(|all| all.push((progress, None)));
        let outcome = cook(&options.cancel(&cancel).on_progress(|node| tell(node, &cancel)));
        match LISTENERS.with_borrow_mut(Vec::pop) {
            Some((_, Some(thrown))) => Err(Thrown(thrown)),
            _ => results::cooked(&outcome?, self.extras),
        }
    }
}

fn tell(node: &NodeReport, cancel: &Cancel) {
    let Some((progress, None)) = LISTENERS.with_borrow(|all| all.last().cloned()) else { return };
    if let Err(thrown) = progress.call1(&JsValue::UNDEFINED, &results::node(node)) {
        cancel.cancel();
        LISTENERS.with_borrow_mut(|all| all.last_mut().map(|last| last.1 = Some(thrown)));
    }
}
