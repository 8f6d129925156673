//! The window: a menu bar, a status line, and the workspace between them.

mod actions;
mod bake_form;
mod dialogs;
mod editing;
mod host;
mod menu;
mod path_box;
mod status;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;
use eframe::egui::{self, CentralPanel, Frame, Panel, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use parking_lot::Mutex;

use actions::{Action, Next};
use dialogs::Dialog;
use editing::Editing;
use host::Host;
pub use host::Settings;

use crate::baking::Baking;
use crate::document::Document;
use crate::examples::Examples;
use crate::ui::theme;

const WATCH_INTERVAL: Duration = Duration::from_millis(500);
/// A few failed frames are usually a resize that raced a cook, which mends itself.
const FAILED_FRAMES_TO_REPORT: u32 = 60;

pub struct App {
    host: Host,
    editing: Editing,
    examples: Examples,
    dialog: Option<Dialog>,
    /// Each gives what to tell the user.
    exports: Vec<JoinHandle<Result<String>>>,
    bake: Option<Baking>,
    /// The bake that was last asked for.
    bake_form: Option<bake_form::BakeForm>,
    files_seen_at: f64,
    title: String,
    is_closing: bool,
    device_error: Arc<Mutex<Option<String>>>,
    failed_frames: u32,
}

impl App {
    /// Without a render state there is no 3D view, and everything else works.
    pub fn new(
        context: &egui::Context,
        state: Option<RenderState>,
        settings: Settings,
        examples: Examples,
        document: Document,
    ) -> Self {
        theme::install(context);
        let device_error = Arc::<Mutex<_>>::default();
        if let Some(state) = &state {
            // wgpu would panic, and take unsaved work with it.
            let (error, context) = (Arc::clone(&device_error), context.clone());
            state.device.on_uncaptured_error(Arc::new(move |cause: wgpu::Error| {
                *error.lock() = Some(cause.to_string());
                context.request_repaint();
            }));
        }
        let host = Host::new(context, state, settings);
        Self {
            editing: Editing::new(document, &host),
            host,
            examples,
            dialog: None,
            exports: Vec::new(),
            bake: None,
            bake_form: None,
            files_seen_at: 0.0,
            title: String::new(),
            is_closing: false,
            device_error,
            failed_frames: 0,
        }
    }

    /// What must go on even while the window is hidden.
    fn tend(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.act(context, Action::Leave(Next::Quit));
            if !self.is_closing {
                context.send_viewport_cmd(ViewportCommand::Minimized(false));
            }
        }
        for export in self.exports.extract_if(.., |export| export.is_finished()) {
            let outcome =
                export.join().unwrap_or_else(|_| Err(anyhow::anyhow!("the export failed")));
            if let Some(message) = self.host.check(outcome) {
                self.host.tell(message);
            }
        }
        if let Some(outcome) = self.bake.take_if(|bake| bake.is_finished()).map(Baking::finish)
            && let Some(message) = self.host.check(outcome)
        {
            self.host.tell(message);
        }
        if context.time() - self.files_seen_at >= WATCH_INTERVAL.as_secs_f64() * 0.9 {
            self.files_seen_at = context.time();
            self.editing.follow_files(&mut self.host);
        }
        context.request_repaint_after(WATCH_INTERVAL);
    }

    fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        let dropped = context.input(|it| Some(it.raw.dropped_files.first()?.path().to_owned()));
        let mut action = dropped.map(|path| Action::Leave(Next::File(path)));
        if self.dialog.is_none() {
            action = action.or_else(|| menu::shortcut(context));
        }
        let bar = Frame::new().fill(theme::BAR).inner_margin([10, 4]);
        let chosen = Panel::top("menu").frame(bar).show(ui, |ui| menu::bar(ui, self)).inner;
        if let Some(action) = action.or(chosen) {
            self.act(context, action);
        }
        Panel::bottom("status").frame(bar).show(ui, |ui| status::line(ui, self));
        let has_keys = self.dialog.is_none();
        let central = CentralPanel::default().frame(Frame::new().fill(theme::CANVAS));
        let asked = central.show(ui, |ui| self.editing.show(ui, &mut self.host, has_keys));
        let answered = status::strip(context, self);
        if let Some(action) = asked.inner.or(answered) {
            self.act(context, action);
        }
        self.show_dialog(context);
        self.name_window(context);
    }

    fn name_window(&mut self, context: &egui::Context) {
        let document = &self.editing.document;
        let mark = if document.has_unsaved_work() { "*" } else { "" };
        let title = format!("{}{mark} - pcg-editor", document.name());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// wgpu cannot resize the window's surface while another thread submits work, as a cook on the
    /// shared device does. Any change of the surface's settings makes eframe try again.
    fn mend_surface(&mut self, frame: &mut eframe::Frame) {
        let Some(error) = self.device_error.lock().take() else {
            if std::mem::take(&mut self.failed_frames) >= FAILED_FRAMES_TO_REPORT {
                self.host.notice = None;
            }
            return;
        };
        self.failed_frames += 1;
        if self.failed_frames == FAILED_FRAMES_TO_REPORT {
            self.host.warn(format!("the graphics device reports: {error}"));
        }
        if let Some(mut config) = frame.wgpu_surface_config() {
            let latency = &mut config.desired_maximum_frame_latency;
            *latency = Some(if *latency == Some(1) { 2 } else { 1 });
            frame.set_wgpu_surface_config(config);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.tend(context);
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.mend_surface(frame);
        self.show(ui);
    }

    fn on_exit(&mut self) {
        self.bake.take().inspect(|bake| bake.cancel()).map(Baking::finish);
        self.exports.drain(..).for_each(|export| drop(export.join()));
    }
}
