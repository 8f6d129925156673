//! What outlives a document: the device, the engine, the models, and messages to the user.

use std::sync::Arc;

use anyhow::Result;
use eframe::egui;
use eframe::egui_wgpu::RenderState;
use pcg_engine::{Backend, Engine};

use crate::cooking::Wake;
use crate::gpu::{self, Gpu};
use crate::scene::Assets;
use crate::ui::viewport::Viewport;

#[derive(Default)]
pub struct Settings {
    pub assets: Assets,
    pub backend: Backend,
    /// 0 means one for each core.
    pub threads: usize,
}

pub struct Host {
    pub settings: Settings,
    pub gpu: Option<Gpu>,
    pub engine: Engine,
    pub viewport: Option<Viewport>,
    pub wake: Wake,
    pub notice: Option<Notice>,
}

pub struct Notice {
    pub text: String,
    /// A fault stays until it is dismissed or replaced, and anything else fades.
    pub is_fault: bool,
    pub first_shown: Option<f64>,
}

impl Host {
    pub fn new(context: &egui::Context, state: Option<RenderState>, settings: Settings) -> Self {
        let gpu =
            state.as_ref().map(|it| Gpu { device: it.device.clone(), queue: it.queue.clone() });
        let context = context.clone();
        Self {
            engine: gpu::engine(gpu.as_ref(), settings.backend, settings.threads),
            viewport: state.zip(gpu.clone()).map(|(state, gpu)| Viewport::new(state, gpu)),
            wake: Arc::new(move || context.request_repaint()),
            notice: None,
            settings,
            gpu,
        }
    }

    pub fn switch_backend(&mut self, backend: Backend) {
        self.settings.backend = backend;
        self.engine = gpu::engine(self.gpu.as_ref(), backend, self.settings.threads);
    }

    pub fn tell(&mut self, text: String) {
        self.notice = Some(Notice { text, is_fault: false, first_shown: None });
        (self.wake)();
    }

    pub fn warn(&mut self, text: String) {
        self.notice =
            Some(Notice { text: crate::advice::of_text(&text), is_fault: true, first_shown: None });
        (self.wake)();
    }

    pub fn report_edit<T>(&mut self, outcome: Result<T>) -> Option<T> {
        // A refusal is out of date once the next thing has been done.
        self.notice.take_if(|notice| notice.is_fault);
        (self.wake)();
        self.check(outcome)
    }

    /// Shows an error, if there is one.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(format!("{error:#}"))).ok()
    }
}
