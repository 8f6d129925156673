//! Cooking a graph off the UI thread. A newer request cancels the one before.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use pcg_engine::{
    Cancel, CookOptions, Cooked, Digest, Engine, ErrorKind, Graph, Item, NodeReport, Session,
};

use crate::document::Pin;
use crate::gpu::Gpu;
use crate::scene::{Assets, Bounds, Colouring, Drawing, Uploader, attribute_names};

/// Called from another thread when there is something new to show.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Request {
    pub graph: Graph,
    /// The pin to cook in place of the outputs.
    pub preview: Option<Pin>,
    pub colour_by: Option<String>,
    pub assets: Assets,
}

/// What a request came to. If some outputs fail, it has those that do not.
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
    pub drawing: Option<Arc<Drawing>>,
    pub bounds: Bounds,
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
    outcomes: Receiver<(Outcome, u64)>,
    cancel: Cancel,
    asked: u64,
    answered: u64,
}

struct Worker {
    engine: Engine,
    session: Session,
    uploader: Option<Uploader>,
}

impl Cook {
    pub fn new(engine: Engine, gpu: Option<Gpu>, wake: Wake) -> Self {
        let (requests, inbox) = channel::<(Request, Cancel, u64)>();
        let (outbox, outcomes) = channel();
        std::thread::spawn(move || {
            let uploader = gpu.map(|gpu| Uploader::new(gpu, Assets::default()));
            let mut worker = Worker { session: engine.session(Graph::new(0)), engine, uploader };
            while let Ok(oldest) = inbox.recv() {
                let (request, cancel, number) = inbox.try_iter().last().unwrap_or(oldest);
                if let Some(outcome) = worker.cook(request, &cancel) {
                    _ = outbox.send((outcome, number));
                    wake();
                }
            }
        });
        Self { requests, outcomes, cancel: Cancel::new(), asked: 0, answered: 0 }
    }

    pub fn request(&mut self, request: Request) {
        std::mem::take(&mut self.cancel).cancel();
        self.asked += 1;
        _ = self.requests.send((request, self.cancel.clone(), self.asked));
    }

    /// The newest outcome since the last call. It never waits.
    pub fn take(&mut self) -> Option<Outcome> {
        let (outcome, number) = self.outcomes.try_iter().last()?;
        self.answered = number;
        Some(outcome)
    }

    pub fn is_busy(&self) -> bool {
        self.answered != self.asked
    }
}

impl Drop for Cook {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Worker {
    /// It is `None` if it was cancelled.
    fn cook(&mut self, request: Request, cancel: &Cancel) -> Option<Outcome> {
        let Request { graph, preview, colour_by, assets } = request;
        *self.session.graph_mut() = graph.clone();
        let options = || CookOptions::new().cancel(cancel);
        let whole = self.session.cook_with(&match &preview {
            Some(pin) => options().pin(&pin.node, &pin.name),
            None => options(),
        });
        let (cooked, error) = match whole.and_then(drawable) {
            Ok(cooked) => (Some(cooked), None),
            Err(error) if error.kind() == ErrorKind::Cancelled => return None,
            // A node that is not wired yet should not hide the rest of the picture.
            Err(error) => {
                let names = graph.outputs().filter(|_| preview.is_none()).map(|(name, _)| name);
                let mut cook = |names: &[&str]| {
                    let options = options().outputs(names.iter().copied());
                    self.session.cook_with(&options).and_then(drawable).ok()
                };
                // Together, so that instances get the meshes of the asset outputs among them.
                let sound: Vec<_> = names.filter(|name| cook(&[name]).is_some()).collect();
                let node = error.node().map(str::to_owned);
                (
                    if sound.is_empty() { None } else { cook(&sound) },
                    Some(Failure { message: error.to_string(), node }),
                )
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
            fused: self.fused(&graph),
            attributes: attribute_names(items()),
            colouring: colour_by.and_then(|name| Colouring::new(&name, items())),
            drawing: None,
            bounds: Bounds::EMPTY,
        };
        if let Some(uploader) = self.uploader.as_mut().filter(|_| cooked.is_some()) {
            uploader.set_assets(&assets);
            let drawing = uploader.draw(items(), outcome.colouring.as_ref());
            match drawing.and_then(|it| Ok((uploader.bounds(&it, items())?, it))) {
                Ok((bounds, it)) => (outcome.bounds, outcome.drawing) = (bounds, Some(it.into())),
                Err(error) => {
                    outcome
                        .error
                        .get_or_insert(Failure { message: format!("{error:#}"), node: None });
                }
            }
        }
        Some(outcome)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{GRAPH, digest, until};

    fn request(graph: &Graph) -> Request {
        Request { graph: graph.clone(), preview: None, colour_by: None, assets: Assets::default() }
    }

    fn last_outcome(cook: &mut Cook) -> Outcome {
        let mut last = None;
        until(|| {
            last = cook.take();
            !cook.is_busy()
        });
        last.unwrap()
    }

    fn start() -> (Cook, Graph) {
        (Cook::new(Engine::new(), None, Arc::new(|| ())), Graph::from_json(GRAPH).unwrap())
    }

    #[test]
    fn the_last_outcome_is_that_of_the_newest_request() {
        let (mut cook, mut graph) = start();
        for count in [3_000_000, 2_000_000, 7] {
            graph.set("scatter.count", count).unwrap();
            cook.request(request(&graph));
        }
        assert_eq!(last_outcome(&mut cook).summary.unwrap().digest, digest(&graph));
    }

    #[test]
    fn a_branch_that_an_edit_does_not_reach_is_not_cooked_again() {
        let (mut cook, mut graph) = start();
        graph.add_node("grid", "pointGrid").unwrap();
        graph.add_output("grid", ("grid", "out")).unwrap();
        cook.request(request(&graph));
        assert_eq!(last_outcome(&mut cook).summary.unwrap().cooked, 3);
        graph.set("grid.countX", 3).unwrap();
        cook.request(request(&graph));
        assert_eq!(last_outcome(&mut cook).summary.unwrap().cooked, 1);
    }

    #[test]
    fn instances_keep_their_mesh_when_another_asset_output_is_no_mesh() {
        let (mut cook, mut graph) = start();
        graph.add_node("spawn", "spawnInstances").unwrap();
        graph.set("spawn.assetId", "slab").unwrap();
        graph.connect(("weigh", "out"), ("spawn", "in")).unwrap();
        graph.add_output("slabs", ("spawn", "instances")).unwrap();
        graph.add_node("mesh", "meshPrimitive").unwrap();
        graph.add_output("slab", ("mesh", "out")).unwrap();
        ["points", "slab"].iter().for_each(|name| graph.set_asset_output(name, true).unwrap());
        cook.request(request(&graph));
        let outcome = last_outcome(&mut cook);
        assert!(outcome.error.unwrap().message.contains("no polygon"));
        assert!(outcome.outputs[0].1[0].as_instances().unwrap()[0].mesh().is_some());
    }

    #[test]
    fn a_node_that_fails_is_named_and_the_other_outputs_are_still_shown() {
        let (mut cook, mut graph) = start();
        graph.add_node("loose", "selfPrune").unwrap();
        graph.add_output("loose", ("loose", "out")).unwrap();
        cook.request(request(&graph));
        let outcome = last_outcome(&mut cook);
        assert_eq!(outcome.error.unwrap().node.as_deref(), Some("loose"));
        assert!(outcome.outputs.iter().map(|(name, _)| name).eq(["points"]));
        assert!(outcome.summary.is_none());
    }
}
