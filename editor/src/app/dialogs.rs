//! The questions that stop everything else until they are answered.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, Grid, Id, Modal, RichText, ScrollArea, TextEdit, Ui};
use pcg_engine::{Graph, Item};

use super::App;
use super::actions::{Action, Next};
use super::bake_form::BakeForm;
use super::path_box::{PathBox, Purpose};
use crate::document::Command;
use crate::document::paths::name_of;
use crate::json;
use crate::ui::theme;
use crate::ui::value::entered;

/// Those that no menu lists.
const CONTROLS: &[(&str, &[[&str; 2]])] = &[
    (
        "The canvas",
        &[
            ["Space, Shift+Space", "Scene, scene with graph, graph"],
            ["Drag from a pin", "Wire it, or on nothing, add a node there"],
            ["Drag a loose node onto a wire", "Insert it"],
            ["Double-click a node", "Go into a wrapper, or preview any other"],
            ["Right-click", "The menu of a node, a pin, a wire or a param's name"],
            ["Hold Ctrl", "Give the pointer to the graph: select, pan and zoom"],
        ],
    ),
    (
        "The 3D view",
        &[
            [
                "Drag, right-drag, wheel",
                "Orbit or look round, pan, and zoom. With Alt, whatever the tool",
            ],
            ["1, 2, 3, 4", "Select, add, draw, paint"],
            ["Delete", "The selected instance or point"],
        ],
    ),
    (
        "A world",
        &[
            [
                "W A S D, Q E",
                "Fly, and sink or rise. Shift is faster, and the wheel then sets the speed",
            ],
            ["Space, G", "With no level open: cruise, and the cell grid"],
        ],
    ),
];

pub enum Dialog {
    Unsaved(Next),
    Path(PathBox),
    /// The text so far, and what is wrong with it.
    Import(String, Option<String>),
    Bake(BakeForm),
    /// The map so far, and what is wrong with it.
    Map(serde_json::Value, Option<String>),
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
                Dialog::Bake(form) => self.bake_form(ui, form),
                Dialog::Map(map, error) => self.map(ui, map, error),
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
        let document = &self.editing.document;
        ui.heading(format!("Save the changes to {}?", document.name()));
        ui.weak(Vec::from_iter(document.unsaved_files().map(|it| name_of(it))).join(", "));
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

    fn map(&mut self, ui: &mut Ui, map: &mut serde_json::Value, error: &mut Option<String>) {
        ui.set_width(420.0);
        ui.heading("Map origin");
        ui.weak("With an origin, tables and images are read as places on the map about it.");
        Grid::new("map").show(ui, |ui| {
            ui.label("east, north");
            let origin =
                Vec::from_iter(json::items(&map["origin"]).iter().map(ToString::to_string));
            if let Some(text) = entered(ui, "Origin", &origin.join(", "), 280.0) {
                let numbers =
                    json::parse(format!("[{text}]").as_bytes()).unwrap_or(text.as_str().into());
                json::put(map, &["origin"], Some(numbers).filter(|_| !text.trim().is_empty()));
            }
            ui.end_row();
            ui.label("system");
            if let Some(text) =
                entered(ui, "Reference system", map["crs"].as_str().unwrap_or_default(), 280.0)
            {
                json::put(
                    map,
                    &["crs"],
                    Some(text.trim().into()).filter(|_| !text.trim().is_empty()),
                );
            }
        });
        error.iter().for_each(|error| _ = ui.colored_label(theme::FAULT, error));
        ui.horizontal(|ui| {
            if ui.button("Set").clicked() {
                let command = Command::SetMap(json::members(map).next().map(|_| map.clone()));
                match self.editing.apply(&command, &mut self.host) {
                    Ok(()) => ui.close(),
                    Err(refusal) => *error = Some(format!("{refusal:#}")),
                }
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    }

    fn models(&mut self, ui: &mut Ui) {
        let items = self.editing.items();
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
                    self.editing.restart(&self.host);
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
            for (heading, controls) in CONTROLS {
                ui.colored_label(theme::ACCENT, *heading);
                ui.end_row();
                for [keys, effect] in *controls {
                    ui.strong(*keys);
                    ui.label(*effect);
                    ui.end_row();
                }
            }
        });
        ui.weak("The menus Edit and View list the other keys.");
        if ui.button("Done").clicked() {
            ui.close();
        }
    }
}
