//! The card beside a world: its knobs, how the viewer travels, its levels and some counters.

use eframe::egui::{Checkbox, Grid as Table, Key, RichText, Slider, TextEdit, Ui};
use pcg_engine::world::Level;

use super::flying::Flying;
use crate::app::host::Host;
use crate::document::{Command, Document, Place, WorldEdit};
use crate::flight::Pilot;
use crate::scene::DrawCounts;
use crate::ui::knobs::{self, Knobs};
use crate::ui::text::{duration, grouped};
use crate::ui::{Choice, Request, minimap, theme, value};

const COLUMN_WIDTH: f32 = 150.0;

impl Flying {
    pub(super) fn card(
        &mut self,
        ui: &mut Ui,
        (document, knobs): (&mut Document, &mut Knobs),
        host: &mut Host,
        requests: &mut Vec<Request>,
    ) {
        let meta = self.blueprint().meta().cloned().unwrap_or_default();
        ui.label(RichText::new(meta.title.unwrap_or_else(|| document.name())).heading().strong());
        let open = document.place().level;
        meta.description.filter(|_| open.is_none()).inspect(|description| _ = ui.weak(description));
        self.levels(ui, open, requests);
        ui.separator();
        let turn = |seed: u32| WorldEdit::Turn { address: "seed".to_owned(), value: seed.into() };
        let mut edit = knobs::seed(ui, self.blueprint().seed()).map(turn);
        knobs.of_world(ui, document, requests);
        if host.check(knobs::footer(ui, &document.world_card())) == Some(true) {
            edit = Some(WorldEdit::Reset);
        }
        requests.extend(edit.map(|it| Command::World(it).into()));
        ui.separator();
        self.travel(ui);
        self.go_to(ui, host);
        ui.collapsing("Counters", |ui| {
            Table::new("counters")
                .min_col_width(COLUMN_WIDTH)
                .show(ui, |ui| self.counters(ui, host));
        });
        if self.shows_grid {
            let reach = self.widest_reach().unwrap_or(self.pilot.reach * 2.0) * 1.3;
            minimap::plan(ui, self.blueprint().levels(), &self.cells, &self.pilot.camera, reach);
        }
    }

    fn travel(&mut self, ui: &mut Ui) {
        let length = Pilot::path(self.blueprint()).and_then(Level::path_length);
        let pilot = &mut self.pilot;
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
                "Units a second. In flight, the wheel changes it.",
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

    fn levels(&mut self, ui: &mut Ui, open: Option<usize>, requests: &mut Vec<Request>) {
        let world = self.stream.world();
        for level in world.blueprint().levels() {
            let (index, name, is_drawn) =
                (level.index(), level.name(), level.baked_outputs().next().is_some());
            let mut is_shown = is_drawn && !self.hidden_levels.iter().any(|it| it == name);
            Table::new(("level", index)).min_col_width(0.0).show(ui, |ui| {
                let tick = ui.add_enabled(is_drawn, Checkbox::without_text(&mut is_shown));
                let tick =
                    tick.on_hover_text("Draw it").on_disabled_hover_text("It has nothing to draw");
                if tick.accessible_name(format!("Draw {name}")).changed() {
                    self.hidden_levels.retain(|hidden| hidden != name);
                    self.hidden_levels.extend((!is_shown).then(|| name.to_owned()));
                }
                let text = RichText::new(name).color(theme::linear(theme::level(index)));
                let button =
                    eframe::egui::Button::new(text).selected(open == Some(index)).truncate();
                let button = ui
                    .add_sized([COLUMN_WIDTH, 18.0], button)
                    .on_hover_text("Open its graph, or close it");
                if button.accessible_name(format!("Open {name}")).clicked() {
                    let level = Some(index).filter(|_| open != Some(index));
                    requests.push(Request::GoTo(Place { level, trail: Vec::new() }));
                }
                ui.label(format!("{} live", grouped(world.cells(name).map_or(0, |it| it.len()))));
            });
            level.note().inspect(|note| value::note(ui, note));
        }
        ui.menu_button("Add a level", |ui| {
            for (kind, name, is_unbounded) in
                [("Cut into cells", "layer", false), ("One for the whole world", "plan", true)]
            {
                if ui.button(kind).clicked() {
                    let edit =
                        WorldEdit::AddLevel { name: name.to_owned(), is_unbounded, graph: None };
                    requests.push(Command::World(edit).into());
                }
                if ui.button(format!("{kind}, from a graph file…")).clicked() {
                    requests.push(Request::Choose(Choice::Level(is_unbounded)));
                }
            }
        });
    }

    fn counters(&self, ui: &mut Ui, host: &Host) {
        let world = self.stream.world();
        let counts: DrawCounts = self.shown.iter().map(|cell| cell.drawing.counts).sum();
        let eye = self.pilot.camera.eye;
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
