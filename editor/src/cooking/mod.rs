//! Cooking a graph off the UI thread. A newer request cancels the one before.

mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use pcg_engine::world::{Blueprint, Coord};
use pcg_engine::{
    Cancel, CookOptions, Cooked, Digest, Engine, ErrorKind, Graph, Item, NodeReport, Session,
};

pub use survey::Survey;

use crate::document::{Pin, View};
use crate::gpu::Gpu;
use crate::scene::{Assets, Bounds, Colouring, Drawing, Pickable, Uploader, attribute_names};

/// Called from another thread when there is something new to show.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub enum Subject {
    Graph(Graph),
    /// With the name of its level.
    Cell(Blueprint, String, Coord),
}

pub struct Request {
    pub subject: Subject,
    /// The sheet to survey afterwards, and the wrappers that lead to it.
    pub sheet: (Arc<View>, Vec<String>),
    /// A pin of that sheet, to cook in place of the outputs.
    pub preview: Option<Pin>,
    pub colour_by: Option<String>,
    /// Without them, nothing is drawn.
    pub assets: Option<Assets>,
}

/// What a request came to. If some outputs fail, it has those that do not.
#[derive(Default)]
pub struct Outcome {
    pub outputs: Vec<(String, Vec<Item>)>,
    pub error: Option<Failure>,
    /// It is `None` unless all the outputs cooked.
    pub summary: Option<Summary>,
    pub nodes: Vec<NodeReport>,
    /// The nodes of each chain that runs as one pass.
    pub fused: Vec<Vec<String>>,
    pub attributes: Vec<String>,
    pub colouring: Option<Colouring>,
    pub drawing: Option<(Arc<Drawing>, Bounds)>,
    pub pickable: Option<Arc<Pickable>>,
}

/// A request is answered by an outcome, and then by a survey.
pub enum Answer {
    Cooked(Box<Outcome>),
    Surveyed(Survey),
}

pub struct Failure {
    pub message: String,
    pub node: Option<String>,
}

pub struct Summary {
    pub digest: Digest,
    pub elapsed: Duration,
    pub cooked: usize,
    pub cached: usize,
    pub points: usize,
    pub instances: usize,
    pub dispatches: u64,
    pub warnings: Vec<pcg_engine::Warning>,
}

/// A thread with a [`Session`], so that only what an edit reaches is cooked again.
pub struct Cook {
    requests: Sender<(Request, Cancel, u64)>,
    answers: Receiver<(Answer, u64)>,
    cancel: Cancel,
    asked: u64,
    /// The last requests that were cooked, and surveyed.
    answered: [u64; 2],
}

struct Worker {
    engine: Engine,
    session: Session,
    uploader: Option<Uploader>,
    /// The last graph that was cooked. Pixels are shared while any graph holds them, so this spares
    /// the next, which an edit has loaded anew, from decoding its images again.
    predecessor: Option<Graph>,
}

impl Cook {
    pub fn new(engine: Engine, gpu: Option<Gpu>, wake: Wake) -> Self {
        let (requests, inbox) = channel::<(Request, Cancel, u64)>();
        let (outbox, answers) = channel();
        std::thread::spawn(move || {
            let uploader = gpu.map(|gpu| Uploader::new(gpu, Assets::default()));
            let session = engine.session(Graph::new(0));
            let mut worker = Worker { engine, session, uploader, predecessor: None };
            while let Ok(oldest) = inbox.recv() {
                let (request, cancel, number) = inbox.try_iter().last().unwrap_or(oldest);
                worker.answer(&request, &cancel, |answer| {
                    _ = outbox.send((answer, number));
                    wake();
                });
            }
        });
        Self { requests, answers, cancel: Cancel::new(), asked: 0, answered: [0; 2] }
    }

    pub fn request(&mut self, request: Request) {
        std::mem::take(&mut self.cancel).cancel();
        self.asked += 1;
        _ = self.requests.send((request, self.cancel.clone(), self.asked));
    }

    /// The next answer that has come. It never waits.
    pub fn take(&mut self) -> Option<Answer> {
        let (answer, number) = self.answers.try_recv().ok()?;
        self.answered[usize::from(matches!(answer, Answer::Surveyed(_)))] = number;
        Some(answer)
    }

    pub fn is_busy(&self) -> bool {
        self.answered[0] != self.asked
    }

    pub fn is_surveying(&self) -> bool {
        self.answered[1] != self.asked
    }
}

impl Drop for Cook {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Worker {
    fn answer(&mut self, request: &Request, cancel: &Cancel, send: impl Fn(Answer)) {
        let graph = match &request.subject {
            Subject::Graph(graph) => Ok(graph.clone()),
            Subject::Cell(world, level, coord) => world.cell_graph(&self.engine, level, *coord),
        };
        let (view, trail) = &request.sheet;
        let shown = graph.clone().and_then(|graph| match &request.preview {
            Some(pin) => probe(&graph, trail, pin),
            None => Ok(graph),
        });
        let outcome = match shown {
            Ok(shown) => self.cook(&shown, request, cancel),
            Err(error) => Some(Outcome { error: Some(Failure::of(&error)), ..Outcome::default() }),
        };
        let Some(outcome) = outcome else { return };
        send(Answer::Cooked(outcome.into()));
        let survey = graph.as_ref().map(|it| survey::of(&self.engine, it, view, trail, cancel));
        if !cancel.is_cancelled() {
            send(Answer::Surveyed(survey.unwrap_or_default()));
        }
        self.predecessor = graph.ok();
    }

    /// It is `None` if it was cancelled.
    fn cook(&mut self, graph: &Graph, request: &Request, cancel: &Cancel) -> Option<Outcome> {
        *self.session.graph_mut() = graph.clone();
        let options = || CookOptions::new().cancel(cancel);
        let (cooked, error) = match self.session.cook_with(&options()).and_then(drawable) {
            Ok(cooked) => (Some(cooked), None),
            Err(error) if error.kind() == ErrorKind::Cancelled => return None,
            // A node that is not wired yet should not hide the rest of the picture.
            Err(error) => {
                let names = graph.outputs().map(|(name, _)| name);
                let mut cook = |names: &[&str]| {
                    let options = options().outputs(names.iter().copied());
                    self.session.cook_with(&options).and_then(drawable).ok()
                };
                // Together, so that instances get the meshes of the asset outputs among them.
                let sound: Vec<_> = names.filter(|name| cook(&[name]).is_some()).collect();
                (if sound.is_empty() { None } else { cook(&sound) }, Some(Failure::of(&error)))
            }
        };
        if error.is_some() && cancel.is_cancelled() {
            return None;
        }
        let outputs = cooked.iter().flat_map(Cooked::outputs);
        let scene: Vec<_> = cooked.iter().flat_map(Cooked::scene).flatten().collect();
        let items = || scene.iter().flat_map(|&(_, items)| items);
        let mut outcome = Outcome {
            outputs: outputs.map(|(name, it)| (name.to_owned(), it.to_vec())).collect(),
            summary: cooked.as_ref().filter(|_| error.is_none()).map(Summary::of),
            error,
            nodes: cooked.iter().flat_map(Cooked::nodes).cloned().collect(),
            fused: self.fused(graph),
            attributes: attribute_names(items()),
            colouring: request.colour_by.as_ref().and_then(|name| Colouring::new(name, items())),
            drawing: None,
            pickable: cooked.clone().map(|cooked| Pickable::new(cooked, None).into()),
        };
        if let Some((assets, cooked)) = request.assets.as_ref().zip(cooked.as_ref()) {
            match self.draw(assets, items(), outcome.colouring.as_ref()) {
                Ok((mut drawing, bounds)) => {
                    drawing.origin = cooked.origin().into();
                    outcome.drawing = Some((drawing.into(), bounds));
                }
                Err(error) => {
                    outcome
                        .error
                        .get_or_insert(Failure { message: format!("{error:#}"), node: None });
                }
            }
        }
        Some(outcome)
    }

    /// With no device it only finds the bounds, for the camera.
    fn draw<'a>(
        &mut self,
        assets: &Assets,
        items: impl Iterator<Item = &'a Item> + Clone,
        colouring: Option<&Colouring>,
    ) -> anyhow::Result<(Drawing, Bounds)> {
        let Some(uploader) = &mut self.uploader else {
            let corners = items.filter_map(|item| item.as_geometry()?.bounds()).flatten();
            return Ok((Drawing::EMPTY, Bounds::of(corners.map(Into::into))));
        };
        uploader.set_assets(assets);
        let drawing = uploader.draw(items.clone(), colouring)?;
        uploader.bounds(&drawing, items).map(|bounds| (drawing, bounds))
    }

    fn fused(&self, graph: &Graph) -> Vec<Vec<String>> {
        let plan = self.engine.explain(graph);
        let chains = plan.jobs().iter().filter(|job| job.is_pipeline()).map(|job| {
            let mut nodes: Vec<_> = job.nodes().filter_map(|path| path.first().cloned()).collect();
            nodes.dedup();
            nodes
        });
        chains.filter(|nodes| nodes.len() > 1).collect()
    }
}

/// A graph whose one output is a pin of the sheet that some wrappers lead to.
pub fn probe(graph: &Graph, trail: &[String], pin: &Pin) -> pcg_engine::Result<Graph> {
    graph.probe(&[trail, std::slice::from_ref(&pin.node)].concat().join("/"), Some(&pin.name))
}

impl Failure {
    fn of(error: &pcg_engine::Error) -> Self {
        Self { message: error.to_string(), node: error.node().map(str::to_owned) }
    }
}

/// Refuses a cook with an asset output that is no mesh.
fn drawable(cooked: Cooked) -> pcg_engine::Result<Cooked> {
    cooked.scene().map(drop)?;
    Ok(cooked)
}

impl Summary {
    fn of(cooked: &Cooked) -> Self {
        let items = || cooked.outputs().flat_map(|(_, items)| items);
        Self {
            digest: cooked.digest(),
            elapsed: cooked.elapsed(),
            cooked: cooked.nodes_cooked(),
            cached: cooked.nodes_cached(),
            points: items().filter_map(Item::as_geometry).map(|it| it.points().len()).sum(),
            instances: items().filter_map(Item::as_instances).flatten().map(|it| it.len()).sum(),
            dispatches: cooked.gpu_report().dispatches(),
            warnings: cooked.warnings().to_vec(),
        }
    }
}
