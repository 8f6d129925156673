//! The card beside a world: its knobs, how the viewer travels, its levels and some counters.

use eframe::egui::{Checkbox, Grid as Table, Key, RichText, Slider, TextEdit, Ui};
use pcg_engine::world::Level;

use super::Flying;
use crate::app::host::Host;
use crate::document::Knob;
use crate::flight::Pilot;
use crate::ui::text::{duration, grouped};
use crate::ui::value::{self, Values};
use crate::ui::{knobs, minimap, theme};

const COLUMN_WIDTH: f32 = 150.0;

impl Flying {
    pub(super) fn card(&mut self, ui: &mut Ui, host: &mut Host) {
        ui.label(RichText::new(self.title()).heading().strong());
        if let Some(description) = self.file.blueprint.meta().and_then(|it| it.description.as_ref())
        {
            ui.weak(description);
        }
        ui.separator();
        if let Some(seed) = knobs::seed(ui, self.stream.world().blueprint().seed()) {
            self.seed = Some(seed);
            self.restart(host);
        }
        self.turn_knobs(ui, host);
        ui.separator();
        self.travel(ui);
        self.go_to(ui, host);
        ui.separator();
        self.levels(ui);
        Table::new("counters").min_col_width(COLUMN_WIDTH).show(ui, |ui| self.counters(ui, host));
        if self.shows_grid {
            let reach = self.widest_reach().unwrap_or(self.pilot.reach * 2.0) * 1.3;
            minimap::plan(ui, self.file.blueprint.levels(), &self.cells, &self.pilot.camera, reach);
        }
        ui.label(
            RichText::new("Drag to look. W A S D to fly, Q E to sink and rise.").small().weak(),
        );
    }

    fn turn_knobs(&mut self, ui: &mut Ui, host: &mut Host) {
        self.knobs.sections(ui, &mut self.stream, &self.card);
        let is_shown =
            |knob: &Knob| self.stream.get(&knob.address.key).as_ref() == Some(&knob.address.value);
        if !self.card.sections.iter().flat_map(|(_, knobs)| knobs).all(is_shown) {
            self.describe();
        }
        if host.check(knobs::footer(ui, &self.card)) == Some(true) {
            (self.seed, self.card) = Default::default();
            self.restart(host);
        }
    }

    fn travel(&mut self, ui: &mut Ui) {
        let pilot = &mut self.pilot;
        let length = Pilot::path(&self.file.blueprint).and_then(Level::path_length);
        if let Some(length) = length {
            ui.horizontal(|ui| {
                value::label(ui, "arc", "Where on the path its sectors are wanted.");
                ui.spacing_mut().slider_width = 120.0;
                let slider = Slider::new(&mut pilot.arc, 0.0..=length)
                    .custom_formatter(|it, _| format!("{it:.0}"));
                ui.add(slider).accessible_name("Arc position");
            });
        }
        ui.horizontal(|ui| {
            value::label(
                ui,
                &format!("speed {:.0}", pilot.speed),
                "Units a second. The wheel changes it.",
            );
            ui.checkbox(&mut pilot.is_cruising, "Cruise");
            if length.is_some() {
                ui.checkbox(&mut pilot.rides_path, "Ride the path");
            }
        });
    }

    fn go_to(&mut self, ui: &mut Ui, host: &mut Host) {
        ui.horizontal(|ui| {
            value::label(ui, "go to", "Type a place, and press Enter.");
            let edit = TextEdit::singleline(&mut self.destination).hint_text("X, Z or X, Y, Z");
            let response = ui.add(edit.desired_width(COLUMN_WIDTH)).accessible_name("Destination");
            if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                host.check(self.pilot.go_to(&self.destination));
                ui.ctx().request_repaint();
            }
        });
    }

    fn levels(&mut self, ui: &mut Ui) {
        let world = self.stream.world();
        for level in world.blueprint().levels() {
            let (index, is_drawn) = (level.index(), level.baked_outputs().next().is_some());
            let mut is_shown = is_drawn && !self.hidden_levels.contains(&index);
            let name = RichText::new(level.name()).color(theme::linear(theme::level(index)));
            Table::new(("level", index)).min_col_width(COLUMN_WIDTH).show(ui, |ui| {
                let tick = ui.add_enabled(is_drawn, Checkbox::new(&mut is_shown, name));
                if tick.on_disabled_hover_text("It only hands outputs down").changed() {
                    self.hidden_levels.retain(|&hidden| hidden != index);
                    self.hidden_levels.extend((!is_shown).then_some(index));
                }
                let live = world.cells(level.name()).map_or(0, |it| it.len());
                ui.label(format!("{} live", grouped(live)));
            });
            if let Some(note) = level.note() {
                value::note(ui, note);
            }
        }
    }

    fn counters(&self, ui: &mut Ui, host: &Host) {
        let world = self.stream.world();
        let (counts, eye) = (self.counts(), self.pilot.camera.eye);
        let memory = host.gpu.as_ref().map_or(0, |gpu| gpu.buffer_bytes());
        let totals = [world.total_cooked(), world.total_evicted()].map(|it| grouped(it as usize));
        let rows = [
            ("cells pending", grouped(self.stream.pending())),
            ("cooked, evicted", totals.join(" / ")),
            ("instances", grouped(counts.instances)),
            ("from the engine's buffers", grouped(counts.resident)),
            ("device buffers", format!("{:.1} MiB", memory as f64 / f64::from(1 << 20))),
            ("streaming, this frame", duration(self.poll_time)),
            ("position", format!("{:.0}, {:.0}, {:.0}", eye.x, eye.y, eye.z)),
        ];
        for (name, value) in rows {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    }
}
