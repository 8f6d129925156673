//! The workspace's part of the menu bar, and its own bar: the way to the sheet, and the tools.

use eframe::egui::{ComboBox, DragValue, Frame, Panel, RichText, Slider, Ui};
use pcg_engine::world::{CellMode, Coord};

use super::{Editing, Mode};
use crate::document::Place;
use crate::document::paths::name_of;
use crate::ui::{Request, theme, viewport};

impl Editing {
    pub fn toolbar(&mut self, ui: &mut Ui) {
        if self.document.view().is_some() {
            for (mode, name) in
                [(Mode::Scene, "Scene"), (Mode::Both, "Both"), (Mode::Graph, "Graph")]
            {
                ui.selectable_value(&mut self.mode, mode, name);
            }
            ui.spacing_mut().slider_width = 64.0;
            let dimmer = Slider::new(&mut self.brightness, 0.1..=1.0).show_value(false);
            let dimmer =
                ui.add_enabled(self.mode == Mode::Both, dimmer).accessible_name("Brightness");
            dimmer.on_hover_text("Dims the scene under the graph");
            ui.separator();
        }
        viewport::choose_shading(ui, &mut self.shading);
        ui.separator();
        ui.toggle_value(&mut self.shows_ground, "Ground grid");
        self.flying.iter_mut().for_each(|flying| flying.toolbar(ui, &self.place));
        let Some(outcome) = &self.outcome else { return };
        ui.separator();
        ui.weak("colour by");
        let menu = ComboBox::from_id_salt("colour by").height(420.0);
        let menu =
            menu.selected_text(self.colour_by.as_deref().unwrap_or("nothing")).show_ui(ui, |ui| {
                ui.selectable_value(&mut self.colour_by, None, "nothing");
                for name in &outcome.attributes {
                    ui.selectable_value(&mut self.colour_by, Some(name.clone()), name);
                }
            });
        menu.response.accessible_name("Colour by");
    }

    pub(super) fn header(&mut self, ui: &mut Ui) {
        let frame = Frame::new().fill(theme::BAR).inner_margin([10, 4]);
        Panel::top("header").frame(frame).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                self.breadcrumbs(ui);
                self.choose_cell(ui);
                if let Some(pin) = &self.preview {
                    let stop = ui.selectable_label(true, format!("previewing {pin}  ×"));
                    self.preview.take_if(|_| stop.clicked());
                }
                if self.mode() != Mode::Graph {
                    ui.separator();
                    self.tools.bar(ui, &mut self.document, &mut self.requests);
                }
            });
        });
    }

    fn breadcrumbs(&mut self, ui: &mut Ui) {
        let Place { level, trail } = self.document.place();
        let mut crumbs = vec![(self.document.name(), Place::default())];
        let open = self
            .flying
            .as_ref()
            .zip(*level)
            .and_then(|(it, level)| it.blueprint().levels().get(level));
        crumbs.extend(
            open.map(|it| (it.name().to_owned(), Place { level: *level, trail: Vec::new() })),
        );
        crumbs.extend((1..).zip(trail).map(|(depth, id)| {
            (id.clone(), Place { level: *level, trail: trail[..depth].to_vec() })
        }));
        for (depth, (name, place)) in crumbs.into_iter().enumerate() {
            if depth > 0 {
                ui.weak("›");
            }
            let text = if place == *self.document.place() {
                RichText::new(&name).strong()
            } else {
                RichText::new(&name)
            };
            if ui.selectable_label(false, text).accessible_name(format!("Go to {name}")).clicked() {
                self.requests.push(Request::GoTo(place));
            }
        }
        match self.document.view().filter(|_| level.is_some() || !trail.is_empty()) {
            Some(view) if view.is_primitive => {
                _ = ui.weak("a primitive: an edit gives this node its own copy")
            }
            Some(view) if !view.sheet.is_body => _ = ui.weak(name_of(&view.source.file)),
            _ => {}
        }
    }

    fn choose_cell(&mut self, ui: &mut Ui) {
        let level = self
            .flying
            .as_ref()
            .zip(self.place.level)
            .and_then(|(it, level)| it.blueprint().levels().get(level));
        let Some(cell) =
            self.cell.filter(|_| level.is_some_and(|it| it.mode() != CellMode::Unbounded))
        else {
            return;
        };
        ui.weak("cell").on_hover_text("The cell that the nodes and the spreadsheet tell of. A click on the ground chooses it.");
        let mut numbers = cell.to_vec();
        for (axis, number) in numbers.iter_mut().enumerate() {
            ui.add(DragValue::new(number).speed(0.05).update_while_editing(false))
                .accessible_name(format!("Cell {axis}"));
        }
        self.cell = match numbers[..] {
            [sector] => Some(Coord::from([sector])),
            [x, z] => Some([x, z].into()),
            [x, y, z] => Some([x, y, z].into()),
            _ => None,
        };
    }
}
