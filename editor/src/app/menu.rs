//! The menu bar, and the shortcuts that it lists.

use eframe::egui::{self, Button, Key, KeyboardShortcut, MenuBar, Modifiers, ScrollArea, Ui};
use pcg_engine::Backend;
use pcg_engine::io::Format;

use super::App;
use super::actions::{Action, Next};
use super::path_box::Purpose;
use crate::examples::Examples;
use crate::ui::Control;

const CONTROL: Modifiers = Modifiers::COMMAND;
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

struct Entry(&'static str, Modifiers, Key, Action);

const NEW: Entry = Entry("New graph", CONTROL, Key::N, Action::Leave(Next::Empty));
const NEW_WORLD: Entry = Entry("New world", SHIFTED, Key::N, Action::Leave(Next::EmptyWorld));
const BAKE: Entry = Entry("Bake…", CONTROL, Key::B, Action::Bake);
const OPEN: Entry = Entry("Open…", CONTROL, Key::O, Action::Ask(Purpose::Open));
const SAVE: Entry = Entry("Save", CONTROL, Key::S, Action::Save { then: None });
const SAVE_AS: Entry =
    Entry("Save as…", SHIFTED, Key::S, Action::Ask(Purpose::Save { then: None }));
const QUIT: Entry = Entry("Quit", CONTROL, Key::Q, Action::Leave(Next::Quit));
const UNDO: Entry = Entry("Undo", CONTROL, Key::Z, Action::Undo);
const REDO: Entry = Entry("Redo", SHIFTED, Key::Z, Action::Redo);
const REDO_TOO: Entry = Entry("Redo", CONTROL, Key::Y, Action::Redo);
const HELP: Entry = Entry("Controls", Modifiers::NONE, Key::F1, Action::Help);

/// Typing is part of the document's history, so undo is the document's even in a text box.
pub fn shortcut(context: &egui::Context) -> Option<Action> {
    // A shortcut also matches with Shift held, so those that need Shift come first.
    let entries = [SAVE_AS, REDO, NEW_WORLD, BAKE, NEW, OPEN, SAVE, QUIT, UNDO, REDO_TOO, HELP];
    let is_pressed = |entry: &Entry| context.input_mut(|input| input.consume_key(entry.1, entry.2));
    entries.into_iter().find(is_pressed).map(|entry| entry.3)
}

/// Gathers the one action that a frame's clicks ask for.
#[derive(Default)]
struct Chosen(Option<Action>);

impl Chosen {
    fn entry(&mut self, ui: &mut Ui, Entry(name, modifiers, key, action): Entry, is_enabled: bool) {
        let keys = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
        let button = ui.add_enabled(is_enabled, Button::new(name).shortcut_text(keys));
        self.when(button.accessible_name(name).clicked(), action);
    }

    fn when(&mut self, is_clicked: bool, action: Action) {
        if is_clicked {
            self.0 = Some(action);
        }
    }

    fn file(&mut self, ui: &mut Ui, is_graph: bool) {
        self.entry(ui, NEW, true);
        self.entry(ui, NEW_WORLD, true);
        self.entry(ui, OPEN, true);
        self.entry(ui, SAVE, true);
        self.entry(ui, SAVE_AS, true);
        ui.separator();
        self.when(ui.button("Paste JSON…").clicked(), Action::Import);
        self.when(ui.add_enabled(is_graph, Button::new("Copy JSON")).clicked(), Action::CopyJson);
        if is_graph {
            ui.menu_button("Export", |ui| {
                for &format in Format::ALL.iter().chain(Format::RASTERS) {
                    let button = ui.button(format!(".{}…", format.extension()));
                    self.when(button.clicked(), Action::Ask(Purpose::Export(format)));
                }
                ui.separator();
                let button = ui
                    .button("Portable graph…")
                    .on_hover_text("The graph itself, as pcg-ts reads it");
                self.when(button.clicked(), Action::Ask(Purpose::Portable));
            });
        }
        self.entry(ui, BAKE, !is_graph);
        self.when(ui.button("Map origin…").clicked(), Action::Map);
        self.when(ui.button("Models…").clicked(), Action::Models);
        ui.separator();
        self.entry(ui, QUIT, true);
    }

    fn examples(&mut self, ui: &mut Ui, examples: &Examples) {
        for (heading, is_world) in [("Worlds", true), ("Graphs", false)] {
            ui.weak(heading);
            for example in examples.all.iter().filter(|it| it.is_world == is_world) {
                let button = ui.button(&example.title).on_hover_text(&example.description);
                self.when(button.clicked(), Action::Leave(Next::Example(example.path)));
            }
        }
    }
}

pub fn bar(ui: &mut Ui, app: &mut App) -> Option<Action> {
    let mut chosen = Chosen::default();
    MenuBar::new().ui(ui, |ui| {
        let editing = &mut app.editing;
        ui.menu_button("File", |ui| chosen.file(ui, !editing.document.content().is_world()));
        ui.menu_button("Edit", |ui| {
            chosen.entry(ui, UNDO, editing.document.can_undo());
            chosen.entry(ui, REDO, editing.document.can_redo());
            for groups in [Control::OF_CANVAS, Control::OF_NODES] {
                ui.separator();
                Control::menu(ui, groups, &mut editing.requests);
            }
        });
        ui.menu_button("View", |ui| Control::menu(ui, Control::OF_VIEW, &mut editing.requests));
        ui.menu_button("Examples", |ui| {
            let list =
                ScrollArea::vertical().min_scrolled_height(ui.ctx().content_rect().height() - 80.0);
            list.show(ui, |ui| chosen.examples(ui, &app.examples));
        });
        ui.menu_button("Help", |ui| chosen.entry(ui, HELP, true));
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            app.editing.toolbar(ui);
            ui.separator();
            ui.weak("cook on");
            for (backend, name) in
                [(Backend::Auto, "Auto"), (Backend::Cpu, "CPU"), (Backend::Gpu, "GPU")]
            {
                let is_current = app.host.settings.backend == backend;
                let is_clicked = ui.selectable_label(is_current, name).clicked();
                chosen.when(is_clicked && !is_current, Action::Backend(backend));
            }
        });
    });
    chosen.0
}
