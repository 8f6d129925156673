//! The workspace for a world: a fly-through, with its cells streaming in.

mod card;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{Align2, Id, Key, Modifiers, Response, Sense, Ui};
use pcg_engine::glam::vec3;
use pcg_engine::world::{Blueprint, Cell, CellMode, Level};
use pcg_engine::{Cooked, Item, Warning};

use super::host::Host;
use crate::document::Card;
use crate::flight::{self, Pilot, Resident, Stream, WorldFile, drawn_levels};
use crate::scene::{DrawCounts, Grid, Lens, RenderSettings, Shading, Sky};
use crate::ui::knobs::Knobs;
use crate::ui::viewport::{choose_shading, pixels, vector, wheel_zoom};
use crate::ui::{minimap, theme};

/// The tangent of half the view's height.
const SPREAD: f32 = 0.5;
/// A frame that took longer moves the viewer no farther.
const LONGEST_STEP: f32 = 0.5;

pub struct Flying {
    file: WorldFile,
    seed: Option<u32>,
    stream: Stream,
    card: Card,
    knobs: Knobs,
    pub pilot: Pilot,
    cells: Vec<Resident>,
    poll_time: Duration,
    shading: Shading,
    shows_grid: bool,
    /// Unless the user says, points and lines show only where there is nothing solid, since they
    /// are mostly what one level hands to the next.
    shows_strokes: Option<bool>,
    hidden_levels: Vec<usize>,
    /// What is typed in the box that takes the viewer somewhere.
    destination: String,
}

impl Flying {
    pub fn new(file: WorldFile, host: &Host) -> Self {
        let pilot = Pilot::new(&file.blueprint);
        Self {
            stream: start_stream(file.blueprint.clone(), host),
            shading: if pilot.is_space { Shading::Glow } else { Shading::Lit },
            card: flight::card(&file.blueprint, &file.blueprint),
            knobs: Knobs::default(),
            pilot,
            file,
            seed: None,
            cells: Vec::new(),
            poll_time: Duration::ZERO,
            shows_grid: false,
            shows_strokes: None,
            hidden_levels: Vec::new(),
            destination: String::new(),
        }
    }

    pub fn restart(&mut self, host: &Host) {
        let seed = self.seed.unwrap_or(self.file.blueprint.seed());
        self.stream = start_stream(self.file.blueprint.clone().with_seed(seed), host);
        self.cells.clear();
        for (address, value) in &self.card.changes {
            if let Some(name) = address.strip_prefix('$') {
                // A value that the file no longer takes gives way to the file's own.
                _ = self.stream.set_param(name, value.clone());
            }
        }
        self.describe();
    }

    fn describe(&mut self) {
        self.card = flight::card(&self.file.blueprint, self.stream.world().blueprint());
    }

    pub fn warnings(&self) -> &[Warning] {
        self.stream.warnings()
    }

    pub fn follow_files(&mut self, host: &mut Host) {
        if host.check(self.file.follow_files()) == Some(true) {
            self.restart(host);
            host.tell("Loaded the changes on disk.".to_owned());
        }
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn title(&self) -> String {
        let title = self.file.blueprint.meta().and_then(|meta| meta.title.clone());
        title.unwrap_or_else(|| self.path().file_stem().unwrap_or_default().display().to_string())
    }

    pub fn is_streaming(&self) -> bool {
        !self.stream.is_settled()
    }

    pub fn counts(&self) -> DrawCounts {
        self.shown().map(|cell| cell.drawing.counts).sum()
    }

    pub fn items(&self) -> Vec<Item> {
        let (world, mut items) = (self.stream.world(), Vec::new());
        for (cell, cooked) in world.entities().query::<(&Cell, &Cooked)>().iter() {
            let drawn = world.blueprint().levels()[cell.level_index()].to_draw(cooked);
            items.extend(drawn.outputs().flat_map(|(_, items)| items).cloned());
        }
        items
    }

    fn shown(&self) -> impl Iterator<Item = &Resident> {
        let place = |cell: &Resident| (cell.level, cell.coord);
        let ready = self.cells.iter().filter(|cell| !self.hidden_levels.contains(&cell.level));
        let drawn: HashSet<_> = self.file.blueprint.cells_to_draw(ready.map(place)).collect();
        self.cells.iter().filter(move |cell| drawn.contains(&place(cell)))
    }

    fn shows_strokes(&self) -> bool {
        self.shows_strokes
            .unwrap_or_else(|| !self.cells.iter().any(|cell| cell.drawing.has_solids()))
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        choose_shading(ui, &mut self.shading);
        ui.separator();
        ui.toggle_value(&mut self.shows_grid, "Cell grid");
        let mut shows_strokes = self.shows_strokes();
        if ui.toggle_value(&mut shows_strokes, "Points and lines").changed() {
            self.shows_strokes = Some(shows_strokes);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, host: &mut Host, has_keys: bool) {
        let area = ui.available_rect_before_wrap();
        let ground = ui.interact(area, Id::unique("ground"), Sense::DRAG);
        let (before, was_streaming) = (self.pilot.camera, self.is_streaming());
        let seconds = ui.input(|input| input.stable_dt).min(LONGEST_STEP);
        self.steer(ui, &ground, seconds, has_keys);
        self.pilot.advance(&self.file.blueprint, &self.cells, seconds);

        let started = Instant::now();
        let failures = self.stream.poll(&self.pilot.view());
        self.cells = self.stream.residents();
        self.poll_time = started.elapsed();
        failures.into_iter().for_each(|failure| _ = host.check::<()>(Err(failure)));
        if was_streaming
            || self.is_streaming()
            || self.pilot.is_cruising
            || self.pilot.camera != before
        {
            ui.ctx().request_repaint();
        }

        let lens = Lens::new(area.aspect_ratio(), SPREAD);
        if let Some(viewport) = host.viewport.as_mut().filter(|_| area.is_positive()) {
            let drawings = self.shown().map(|cell| Arc::clone(&cell.drawing)).collect();
            viewport.paint(ui, area, self.render_settings(ui, area, lens), drawings, 1.0);
        }
        if self.shows_grid {
            let levels = self.file.blueprint.levels();
            minimap::boxes(&ui.painter_at(area), levels, &self.cells, &self.pilot.camera, lens);
        }
        crate::ui::card::show(ui, "world", (Align2::LEFT_TOP, area), |ui| self.card(ui, host));
    }

    fn steer(&mut self, ui: &Ui, ground: &Response, seconds: f32, has_keys: bool) {
        if ground.dragged() {
            self.pilot.camera.turn(vector(ground.drag_delta()) * 0.6);
            self.pilot.take_over();
        }
        if ground.hovered() {
            self.pilot.speed = (self.pilot.speed * wheel_zoom(ui)).clamp(1e-3, 1e6);
        }
        if !has_keys || ui.ctx().text_edit_focused() || ui.input(|input| input.modifiers.command) {
            return;
        }
        let held = |key| f32::from(ui.input(|input| input.key_down(key)));
        let axis = |forward, back| held(forward) - held(back);
        let heading = vec3(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S));
        if let Some(heading) = heading.try_normalize() {
            let haste = if ui.input(|input| input.modifiers.shift) { 4.0 } else { 1.0 };
            self.pilot.fly(heading * haste, seconds);
        }
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        self.pilot.is_cruising ^= is_pressed(Key::Space);
        self.shows_grid ^= is_pressed(Key::G);
        if is_pressed(Key::F) {
            self.pilot = Pilot::new(&self.file.blueprint);
        }
    }

    /// How far the widest of the drawn levels that follow the viewer reaches.
    fn widest_reach(&self) -> Option<f32> {
        let levels = drawn_levels(&self.file.blueprint).filter(|it| it.mode() != CellMode::Path);
        levels.filter_map(Level::generation_radius).reduce(f64::max).map(|it| it as f32)
    }

    fn render_settings(&self, ui: &Ui, area: eframe::egui::Rect, lens: Lens) -> RenderSettings {
        let (camera, levels) = (self.pilot.camera, self.file.blueprint.levels());
        // Haze hides where the outermost cells end, unless what is drawn covers everything.
        let outermost = drawn_levels(&self.file.blueprint).next();
        let haze = outermost.filter(|level| level.mode() == CellMode::Xz).and(self.widest_reach());
        let radius = self.pilot.reach.max(camera.distance) * 1.1;
        let is_lit = self.shading != Shading::Glow;
        RenderSettings {
            size: pixels(ui, area),
            pixels_per_point: ui.pixels_per_point(),
            camera,
            lens,
            shading: self.shading,
            sky: if is_lit { Sky::Day } else { Sky::Night },
            shadows: (camera.ahead(radius * 0.6), radius),
            haze: haze.filter(|_| is_lit),
            grids: if self.shows_grid { grids(levels) } else { Vec::new() },
            shows_strokes: self.shows_strokes(),
        }
    }
}

/// One for each size of square, however many levels share it.
fn grids(levels: &[Level]) -> Vec<Grid> {
    let widest =
        |levels: &[Level]| levels.iter().filter_map(Level::generation_radius).reduce(f64::max);
    let alike = levels.chunk_by(|a, b| a.mode() == b.mode() && a.cell_size() == b.cell_size());
    let grid = |alike: &[Level]| Grid {
        spacing: alike[0].cell_size(),
        // A level with no radius is cooked as far as the later ones that read it.
        reach: widest(alike).or_else(|| widest(&levels[alike[0].index()..])).unwrap_or(0.0) as f32,
        colour: theme::level(alike[0].index()),
    };
    alike.filter(|alike| alike[0].mode() == CellMode::Xz).map(grid).collect()
}

fn start_stream(blueprint: Blueprint, host: &Host) -> Stream {
    let (assets, wake) = (Arc::clone(&host.settings.assets), Arc::clone(&host.wake));
    Stream::new(&host.engine, blueprint, host.gpu.clone(), assets, wake)
}
