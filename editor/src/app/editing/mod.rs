//! The workspace for a graph: a document, its cooks, and how they are being looked at.

mod controls;
mod layers;

use std::sync::Arc;

use anyhow::Result;
use eframe::egui::{Panel, Ui};
use pcg_engine::glam::Vec2;
use pcg_engine::{Digest, Item};

use controls::Control;

use super::actions::Action;
use super::host::Host;
use crate::cooking::{Cook, Outcome, Request};
use crate::document::{Command, Document, OnDisk, Pin, Template};
use crate::scene::{Bounds, Camera, Drawing, Shading};
use crate::ui::canvas::{Canvas, NodeStatuses};
use crate::ui::knobs::Knobs;
use crate::ui::palette::Palette;
use crate::ui::spreadsheet::Spreadsheet;
use crate::ui::value::Drafts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Scene,
    Both,
    Graph,
}

pub struct Editing {
    pub document: Document,
    pub preview: Option<Pin>,
    pub outcome: Option<Outcome>,
    /// The last picture that there was, which a cook that fails whole leaves up.
    pub drawing: Option<Arc<Drawing>>,
    /// Whether the file and the document have both changed, and the user has yet to choose.
    pub has_conflict: bool,
    pub mode: Mode,

    cook: Cook,
    /// What was last asked of the cook: the graph's revision, the preview and the colouring.
    asked: Option<(u64, Option<Pin>, Option<String>)>,
    /// For a pasted graph that has yet to cook, the digest of what it replaced.
    replaced: Option<Option<Digest>>,
    bounds: Bounds,
    statuses: NodeStatuses,

    camera: Camera,
    /// Until the user moves them, the camera and the canvas keep to what there is to see.
    frames_itself: bool,
    fitted_to: Option<eframe::egui::Rect>,
    shading: Shading,
    colour_by: Option<String>,
    brightness: f32,
    /// What a menu asked for, to do once the size of the view is known.
    pending: Option<Control>,

    canvas: Canvas,
    palette: Option<Palette>,
    knobs: Knobs,
    drafts: Drafts,
    /// The address of the expression whose diagram is open.
    diagram: Option<String>,
    spreadsheet: Option<Spreadsheet>,
}

impl Editing {
    pub fn new(document: Document, host: &Host) -> Self {
        Self {
            document,
            preview: None,
            outcome: None,
            drawing: None,
            has_conflict: false,
            mode: Mode::Both,
            cook: start_cook(host),
            asked: None,
            replaced: None,
            bounds: Bounds::EMPTY,
            statuses: NodeStatuses::default(),
            camera: Camera::default(),
            frames_itself: true,
            fitted_to: None,
            shading: Shading::Lit,
            colour_by: None,
            brightness: 1.0,
            pending: None,
            canvas: Canvas::default(),
            palette: None,
            knobs: Knobs::default(),
            drafts: Drafts::default(),
            diagram: None,
            spreadsheet: None,
        }
    }

    pub fn restart(&mut self, host: &Host) {
        (self.cook, self.asked) = (start_cook(host), None);
    }

    pub fn is_cooking(&self) -> bool {
        self.cook.is_busy() || self.asked.as_ref() != Some(&self.wanted())
    }

    /// The digest of the graph's outputs as they are now, if that is known.
    pub fn digest(&self) -> Option<Digest> {
        let summary = self.outcome.as_ref()?.summary.as_ref()?;
        (self.preview.is_none() && !self.is_cooking()).then_some(summary.digest)
    }

    /// Says after the next cook whether it gave this digest.
    pub fn compare_with(&mut self, digest: Option<Digest>) {
        self.replaced = Some(digest);
    }

    pub fn items(&self) -> Vec<Item> {
        let outputs = self.outcome.iter().flat_map(|outcome| &outcome.outputs);
        outputs.flat_map(|(_, items)| items.clone()).collect()
    }

    pub fn follow_files(&mut self, host: &mut Host) {
        match host.check(self.document.follow_files()) {
            Some(OnDisk::Conflict) => self.has_conflict = true,
            Some(OnDisk::Followed) => {
                self.asked = None;
                host.tell("Loaded the changes on disk.".to_owned());
            }
            Some(OnDisk::Same) | None => {}
        }
    }

    pub fn finds_new_conflict(&mut self, host: &mut Host) -> bool {
        let had_conflict = self.has_conflict;
        self.follow_files(host);
        self.has_conflict && !had_conflict
    }

    /// `has_keys` is false while a dialog is up.
    pub fn show(&mut self, ui: &mut Ui, host: &mut Host, has_keys: bool) -> Option<Action> {
        if let Some(outcome) = self.cook.take() {
            self.receive(outcome, host);
            // The status line has already been drawn.
            ui.ctx().request_repaint();
        }
        if let Some(spreadsheet) = &mut self.spreadsheet {
            let outputs = self.outcome.as_ref().map_or(&[][..], |outcome| &outcome.outputs);
            let panel = Panel::bottom("spreadsheet").resizable(true).default_size(230.0);
            panel.min_size(80.0).show(ui, |ui| spreadsheet.show(ui, outputs));
        }
        let action = self.layers(ui, host, has_keys);

        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.document.end_gesture();
        }
        let warnings = self.document.take_warnings();
        if !warnings.is_empty() {
            host.warn(warnings.join("\n"));
        }
        self.ask(host);
        action
    }

    /// Adds a node, and selects it.
    pub fn add(&mut self, template: Template, at: Vec2) -> Result<()> {
        self.document.apply(&Command::Add { template, at })?;
        let added = self.document.graph().nodes().last();
        self.canvas.selection = added.map(|node| node.id().to_owned()).into_iter().collect();
        Ok(())
    }

    fn apply(&mut self, command: &Command, host: &mut Host) {
        host.report_edit(self.document.apply(command));
    }

    fn toggle_preview(&mut self, pin: Pin) {
        self.preview = Some(pin).filter(|pin| self.preview.as_ref() != Some(pin));
    }

    fn wanted(&self) -> (u64, Option<Pin>, Option<String>) {
        (self.document.graph_revision(), self.preview.clone(), self.colour_by.clone())
    }

    fn ask(&mut self, host: &Host) {
        let graph = self.document.graph();
        self.preview.take_if(|pin| graph.node(&pin.node).is_err());
        if self.asked.as_ref() != Some(&self.wanted()) {
            self.asked = Some(self.wanted());
            self.cook.request(Request {
                graph: graph.clone(),
                preview: self.preview.clone(),
                colour_by: self.colour_by.clone(),
                assets: Arc::clone(&host.settings.assets),
            });
        }
    }

    fn receive(&mut self, outcome: Outcome, host: &mut Host) {
        for node in &outcome.nodes {
            let (time, is_cached) = self.statuses.times.entry(node.id().to_owned()).or_default();
            *is_cached = node.is_cached();
            if !node.is_cached() {
                *time = node.elapsed();
            }
        }
        self.statuses.fused.clone_from(&outcome.fused);
        self.statuses.at_fault = outcome.error.as_ref().and_then(|error| error.node.clone());
        if outcome.drawing.is_some() {
            (self.drawing, self.bounds) = (outcome.drawing.clone(), outcome.bounds);
        }
        if let Some((before, summary)) = self.replaced.take().zip(outcome.summary.as_ref()) {
            let verdict = match before {
                Some(before) if before == summary.digest => ", the same as before",
                Some(_) => ", which differs from the cook before",
                None => "",
            };
            host.tell(format!("The pasted graph cooks to {}{verdict}.", summary.digest));
        }
        self.outcome = Some(outcome);
    }
}

fn start_cook(host: &Host) -> Cook {
    Cook::new(host.engine.clone(), host.gpu.clone(), Arc::clone(&host.wake))
}
