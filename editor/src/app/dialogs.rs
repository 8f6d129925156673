//! The questions that stop everything else until they are answered.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, Grid, Id, Modal, RichText, ScrollArea, TextEdit, Ui};
use pcg_engine::{Graph, Item};

use super::actions::{Action, Next};
use super::path_box::{PathBox, Purpose};
use super::{App, Workspace};
use crate::ui::theme;

const GRAPH_CONTROLS: &[[&str; 2]] = &[
    ["Space, Shift+Space", "Scene, scene with graph, graph"],
    ["Tab", "Add a node at the pointer"],
    ["Drag from a pin", "Wire it"],
    ["Click a wire", "Cut it"],
    ["Delete", "Remove the selected nodes"],
    ["P, or double-click a node", "Preview it, or stop"],
    ["Drag, right-drag, wheel", "Orbit, pan and zoom whichever layer is under the pointer"],
    ["Hold Ctrl", "Give the pointer to the graph: select, pan and zoom"],
    ["F, G, L", "Frame the scene, fit the graph, lay it out"],
    ["Ctrl+0", "The graph at 100%"],
    ["T", "The spreadsheet"],
];

const WORLD_CONTROLS: &[[&str; 2]] = &[
    ["Drag", "Look round"],
    ["W A S D, Q E", "Fly, and sink or rise. Shift is faster"],
    ["Wheel", "Change speed"],
    ["Space", "Cruise, or stop"],
    ["G", "The cell grid"],
    ["F", "Back to the start"],
];

pub enum Dialog {
    Unsaved(Next),
    Path(PathBox),
    /// The text so far, and what is wrong with it.
    Import(String, Option<String>),
    Models,
    Help,
}

impl App {
    pub(super) fn show_dialog(&mut self, context: &egui::Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let id = Id::unique(("dialog", std::mem::discriminant(&dialog)));
        let shown = Modal::new(id).frame(theme::card().fill(theme::BAR)).show(context, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            match &mut dialog {
                Dialog::Unsaved(next) => self.unsaved(ui, next),
                Dialog::Path(path_box) => self.path(ui, path_box),
                Dialog::Import(text, error) => self.import(ui, text, error),
                Dialog::Models => self.models(ui),
                Dialog::Help => self.help(ui),
            }
        });
        // An answer may have opened the next dialog.
        if self.dialog.is_none() && !shown.should_close() {
            self.dialog = Some(dialog);
        }
    }

    fn unsaved(&mut self, ui: &mut Ui, next: &Next) {
        let name = self.editing().map_or("", |editing| editing.document.name());
        ui.heading(format!("Save the changes to {name}?"));
        ui.horizontal(|ui| {
            let [save, discard, cancel] =
                ["Save", "Discard", "Cancel"].map(|it| ui.button(it).clicked());
            if save {
                self.act(ui.ctx(), Action::Save { then: Some(next.clone()) });
            } else if discard {
                let outcome = self.go(ui.ctx(), next.clone());
                self.host.check(outcome);
            }
            if save || discard || cancel {
                ui.close();
            }
        });
    }

    fn path(&mut self, ui: &mut Ui, path_box: &mut PathBox) {
        let Some(path) = path_box.show(ui) else { return };
        match self.use_path(ui.ctx(), path_box.purpose.clone(), &path) {
            Ok(()) => ui.close(),
            Err(error) => path_box.error = Some(format!("{error:#}")),
        }
    }

    fn import(&mut self, ui: &mut Ui, text: &mut String, error: &mut Option<String>) {
        ui.set_width(560.0);
        ui.heading("Paste a graph's JSON");
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            let field = TextEdit::multiline(text).code_editor().desired_rows(16);
            let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Graph JSON");
            if text.is_empty() {
                field.request_focus();
            }
        });
        if let Some(error) = error {
            ui.label(RichText::new(&*error).color(theme::FAULT));
        }
        ui.horizontal(|ui| {
            if ui.button("Import").clicked() {
                *error = Graph::from_json(text).err().map(|error| error.to_string());
                if error.is_none() {
                    self.act(ui.ctx(), Action::Leave(Next::Pasted(text.clone())));
                    ui.close();
                }
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    }

    fn models(&mut self, ui: &mut Ui) {
        let items = match &self.workspace {
            Workspace::Graph(editing) => editing.items(),
            Workspace::World(flying) => flying.items(),
        };
        let batches = items.iter().filter_map(Item::as_instances).flatten();
        let mut ids: BTreeSet<_> = batches.map(|batch| batch.asset_id().to_owned()).collect();
        ids.extend(self.host.settings.assets.keys().cloned());
        ui.set_width(360.0);
        ui.heading("Models for asset ids");
        if ids.is_empty() {
            ui.weak("Nothing that is shown has instances.");
        }
        let rows = |ui: &mut Ui| {
            for id in ids {
                let has_model = self.host.settings.assets.contains_key(&id);
                ui.label(&id);
                ui.weak(if has_model { "a model" } else { "a placeholder" });
                if ui
                    .button("Choose…")
                    .accessible_name(format!("Choose a model for {id}"))
                    .clicked()
                {
                    self.act(ui.ctx(), Action::Ask(Purpose::Model(id.clone())));
                }
                if has_model && ui.button("Clear").clicked() {
                    Arc::make_mut(&mut self.host.settings.assets).remove(&id);
                    self.restart();
                }
                ui.end_row();
            }
        };
        ScrollArea::vertical().max_height(400.0).show(ui, |ui| Grid::new("models").show(ui, rows));
        if ui.button("Done").clicked() {
            ui.close();
        }
    }

    fn help(&mut self, ui: &mut Ui) {
        ui.heading("Controls");
        Grid::new("controls").spacing([20.0, 6.0]).show(ui, |ui| {
            for [keys, effect] in
                if self.editing().is_some() { GRAPH_CONTROLS } else { WORLD_CONTROLS }
            {
                ui.strong(*keys);
                ui.label(*effect);
                ui.end_row();
            }
        });
        if ui.button("Done").clicked() {
            ui.close();
        }
    }
}
