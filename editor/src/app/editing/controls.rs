//! The keys, menu entries and toolbar that belong to a graph.

use eframe::egui::{
    self, Button, ComboBox, FocusDirection, Key, KeyboardShortcut, Modifiers, Popup, Rect, Slider,
    Ui,
};

use super::{Editing, Mode};
use crate::app::host::Host;
use crate::document::Command;
use crate::ui::palette::Palette;
use crate::ui::spreadsheet::Spreadsheet;
use crate::ui::viewport;

const MODES: [(Mode, &str); 3] =
    [(Mode::Scene, "Scene"), (Mode::Both, "Both"), (Mode::Graph, "Graph")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    PreviousMode,
    NextMode,
    AddNode,
    Delete,
    Preview,
    Deselect,
    FrameScene,
    FitGraph,
    LayOut,
    ActualSize,
    Spreadsheet,
}

/// A key also matches with Shift held, so the one that needs Shift comes first.
const KEYS: [(Control, Modifiers, Key); 12] = [
    (Control::PreviousMode, Modifiers::SHIFT, Key::Space),
    (Control::NextMode, Modifiers::NONE, Key::Space),
    (Control::AddNode, Modifiers::NONE, Key::Tab),
    (Control::Delete, Modifiers::NONE, Key::Delete),
    (Control::Delete, Modifiers::NONE, Key::Backspace),
    (Control::Preview, Modifiers::NONE, Key::P),
    (Control::Deselect, Modifiers::NONE, Key::Escape),
    (Control::FrameScene, Modifiers::NONE, Key::F),
    (Control::FitGraph, Modifiers::NONE, Key::G),
    (Control::LayOut, Modifiers::NONE, Key::L),
    (Control::ActualSize, Modifiers::COMMAND, Key::Num0),
    (Control::Spreadsheet, Modifiers::NONE, Key::T),
];

impl Editing {
    /// Bare keys yield to text boxes, menus and the palette.
    pub(super) fn pressed(&self, context: &egui::Context) -> Option<Control> {
        if context.text_edit_focused() || Popup::is_any_open(context) || self.palette.is_some() {
            return None;
        }
        let is_pressed =
            |&(_, modifiers, key): &_| context.input_mut(|it| it.consume_key(modifiers, key));
        KEYS.into_iter().find(is_pressed).map(|(control, ..)| control)
    }

    pub(super) fn control(&mut self, control: Control, ui: &Ui, area: Rect, host: &mut Host) {
        let selection = &self.canvas.selection;
        match control {
            Control::PreviousMode => self.mode = MODES[(self.mode as usize + 2) % 3].0,
            Control::NextMode => self.mode = MODES[(self.mode as usize + 1) % 3].0,
            Control::AddNode => {
                ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
                let pointer = ui.ctx().pointer_latest_pos().filter(|&at| area.contains(at));
                let at = pointer.unwrap_or(area.center());
                self.palette = Some(Palette::new(self.document.graph().registry(), at));
                if self.mode == Mode::Scene {
                    self.mode = Mode::Both;
                }
            }
            // What cannot be seen is not deleted.
            Control::Delete if selection.is_empty() || self.mode == Mode::Scene => {}
            Control::Delete => {
                self.apply(&Command::Remove(selection.iter().cloned().collect()), host)
            }
            Control::Preview => {
                let node = selection.first().and_then(|id| self.document.graph().node(id).ok());
                match node.and_then(|node| Some((node.id(), node.outputs().first()?.name()).into()))
                {
                    Some(pin) => self.toggle_preview(pin),
                    None => self.preview = None,
                }
            }
            Control::Deselect => self.canvas.selection.clear(),
            Control::FrameScene => self.frames_itself = true,
            Control::FitGraph => self.fitted_to = None,
            Control::LayOut => {
                self.apply(&Command::Arrange, host);
                self.fitted_to = None;
            }
            Control::ActualSize => self.canvas.zoom_to(1.0, self.graph_room(area).center()),
            Control::Spreadsheet => {
                self.spreadsheet = self.spreadsheet.is_none().then(Spreadsheet::default);
            }
        }
        ui.ctx().request_repaint();
    }

    fn entry(&mut self, ui: &mut Ui, name: &str, control: Control) {
        let keys = KEYS.iter().find(|(known, ..)| *known == control);
        let keys = keys.map(|&(_, modifiers, key)| KeyboardShortcut::new(modifiers, key));
        let keys = keys.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        if ui.add(Button::new(name).shortcut_text(keys)).accessible_name(name).clicked() {
            self.pending = Some(control);
        }
    }

    pub fn edit_menu(&mut self, ui: &mut Ui) {
        self.entry(ui, "Add a node…", Control::AddNode);
        self.entry(ui, "Delete", Control::Delete);
        self.entry(ui, "Lay out", Control::LayOut);
    }

    pub fn view_menu(&mut self, ui: &mut Ui) {
        self.entry(ui, "Frame the scene", Control::FrameScene);
        self.entry(ui, "Fit the graph", Control::FitGraph);
        self.entry(ui, "Graph at 100%", Control::ActualSize);
        self.entry(ui, "Preview the node", Control::Preview);
        self.entry(ui, "Spreadsheet", Control::Spreadsheet);
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        for (mode, name) in MODES {
            ui.selectable_value(&mut self.mode, mode, name);
        }
        ui.spacing_mut().slider_width = 64.0;
        let dimmer = Slider::new(&mut self.brightness, 0.1..=1.0).show_value(false);
        let dimmer = ui.add_enabled(self.mode == Mode::Both, dimmer).accessible_name("Brightness");
        dimmer.on_hover_text("Dims the scene under the graph");
        ui.separator();
        viewport::choose_shading(ui, &mut self.shading);
        ui.separator();
        ui.weak("colour by");
        let menu = ComboBox::from_id_salt("colour by").height(420.0);
        let menu =
            menu.selected_text(self.colour_by.as_deref().unwrap_or("nothing")).show_ui(ui, |ui| {
                ui.selectable_value(&mut self.colour_by, None, "nothing");
                for name in self.outcome.iter().flat_map(|outcome| &outcome.attributes) {
                    ui.selectable_value(&mut self.colour_by, Some(name.clone()), name);
                }
            });
        menu.response.accessible_name("Colour by");
        if let Some(pin) = &self.preview {
            let stop = ui.selectable_label(true, format!("previewing {pin}  ×"));
            self.preview.take_if(|_| stop.clicked());
        }
    }
}
