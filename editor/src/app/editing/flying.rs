//! A world in the 3D view: a fly-through, with its cells streaming in.

use std::time::{Duration, Instant};

use eframe::egui::{Key, PointerButton, Response, Ui};
use pcg_engine::glam::{DVec3, vec3};
use pcg_engine::world::{Blueprint, CellMode, Coord, Level};

use crate::app::host::Host;
use crate::document::Place;
use crate::flight::{Pilot, Resident, Stream, cell_holding, drawn_levels};
use crate::scene::{Grid, RenderSettings, Scenery, Shading, Sky};
use crate::ui::canvas::is_panning;
use crate::ui::sight::Sight;
use crate::ui::theme;
use crate::ui::viewport::{vector, wheel_zoom};

/// A frame that took longer moves the viewer no farther.
const LONGEST_STEP: f32 = 0.5;

pub struct Flying {
    pub stream: Stream,
    pub pilot: Pilot,
    /// The document's revision that is streaming.
    pub(super) revision: u64,
    pub(super) cells: Vec<Resident>,
    /// Those of them that are drawn.
    pub(super) shown: Vec<Resident>,
    pub(super) poll_time: Duration,
    /// When the edit that is cooking was made, and how many cells had been cooked by then.
    edited: Option<(Instant, u64)>,
    /// How many cells the last edit cooked again, and in what time.
    pub last_edit: Option<(usize, Duration)>,
    pub(super) shows_grid: bool,
    /// Unless the user says, points and lines show only with a level open, or where there is nothing
    /// solid, since they are mostly what one level hands to the next.
    shows_strokes: Option<bool>,
    /// Whether the keys that are held were pressed with Ctrl, which may be let go before them.
    is_in_shortcut: bool,
    pub(super) hidden_levels: Vec<String>,
    /// What is typed in the box that takes the viewer somewhere.
    pub(super) destination: String,
}

impl Flying {
    pub fn new(blueprint: &Blueprint, revision: u64, host: &Host) -> Self {
        let (assets, wake) = (host.settings.assets.clone(), host.wake.clone());
        Self {
            stream: Stream::new(&host.engine, blueprint.clone(), host.gpu.clone(), assets, wake),
            pilot: Pilot::new(blueprint),
            revision,
            cells: Vec::new(),
            shown: Vec::new(),
            poll_time: Duration::ZERO,
            edited: None,
            last_edit: None,
            shows_grid: false,
            shows_strokes: None,
            is_in_shortcut: false,
            hidden_levels: Vec::new(),
            destination: String::new(),
        }
    }

    /// After a change of engine or of models.
    pub fn restart(&mut self, host: &Host) {
        self.stream = Self::new(self.blueprint(), self.revision, host).stream;
    }

    pub fn blueprint(&self) -> &Blueprint {
        self.stream.world().blueprint()
    }

    pub fn follow(&mut self, blueprint: &Blueprint, revision: u64) {
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.edited = Some((Instant::now(), self.stream.world().total_cooked()));
            self.stream.reload(blueprint.clone());
            self.pilot.reach = Pilot::reach(blueprint);
        }
    }

    pub fn is_streaming(&self) -> bool {
        !self.stream.is_settled()
    }

    fn shows_strokes(&self, place: &Place) -> bool {
        let has_solids = || self.cells.iter().any(|cell| cell.drawing.has_solids());
        self.shows_strokes.unwrap_or_else(|| place.level.is_some() || !has_solids())
    }

    pub fn toolbar(&mut self, ui: &mut Ui, place: &Place) {
        ui.toggle_value(&mut self.shows_grid, "Cell grid");
        let mut shows_strokes = self.shows_strokes(place);
        if ui.toggle_value(&mut shows_strokes, "Points and lines").changed() {
            self.shows_strokes = Some(shows_strokes);
        }
    }

    /// Moves on by one frame.
    pub fn advance(&mut self, ui: &Ui, host: &mut Host) {
        let (before, was_streaming) = (self.pilot.camera, self.is_streaming());
        self.pilot.advance(self.stream.world().blueprint(), &self.cells, seconds(ui));
        let started = Instant::now();
        let failures = self.stream.poll(&self.pilot.view());
        self.cells = self.stream.residents();
        let levels = self.stream.world().blueprint().levels();
        let is_shown =
            |cell: &&Resident| !self.hidden_levels.iter().any(|it| it == levels[cell.level].name());
        self.shown = self.stream.to_draw(self.cells.iter().filter(is_shown));
        self.poll_time = started.elapsed();
        failures.into_iter().for_each(|failure| _ = host.check::<()>(Err(failure)));
        if let Some((began, cooked)) = self.edited.take_if(|_| self.stream.is_settled()) {
            self.last_edit = Some((
                (self.stream.world().total_cooked().saturating_sub(cooked)) as usize,
                began.elapsed(),
            ));
        }
        if was_streaming
            || self.is_streaming()
            || self.pilot.is_cruising
            || self.pilot.camera != before
        {
            ui.ctx().request_repaint();
        }
    }

    /// Moves the viewer by the keys that are held, and says whether any are.
    pub fn fly(&mut self, ui: &Ui) -> bool {
        self.is_in_shortcut =
            ui.input(|it| it.modifiers.command || self.is_in_shortcut && !it.keys_down.is_empty());
        let held = |key| f32::from(!self.is_in_shortcut && ui.input(|input| input.key_down(key)));
        let axis = |forward, back| held(forward) - held(back);
        let heading = vec3(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S));
        let Some(heading) = heading.try_normalize() else { return false };
        let haste = if ui.input(|input| input.modifiers.shift) { 4.0 } else { 1.0 };
        self.pilot.fly(heading * haste, seconds(ui));
        ui.ctx().request_repaint();
        true
    }

    /// Panning and the wheel go by how far the ground under the pointer is.
    pub fn steer(
        &mut self,
        ui: &Ui,
        ground: &Response,
        (sight, scenery): (&Sight, &Scenery),
        is_flying: bool,
    ) {
        let (pilot, zoom) = (&mut self.pilot, if ground.hovered() { wheel_zoom(ui) } else { 1.0 });
        let Some(ray) =
            ground.hover_pos().or(ground.interact_pointer_pos()).map(|at| sight.ray(at))
        else {
            return;
        };
        let distance =
            || scenery.ground(ray).map_or(pilot.reach * 0.5, |at| at.distance(ray.origin) as f32);
        if ground.dragged_by(PointerButton::Primary) {
            pilot.camera.turn(vector(ground.drag_delta()) * 0.6);
        } else if is_panning(ground) {
            let mut camera = crate::scene::Camera { distance: distance(), ..pilot.camera };
            camera.pan(vector(ground.drag_delta() / ground.rect.size()), sight.lens);
            pilot.camera.eye = camera.eye;
        } else if zoom == 1.0 {
            return;
        } else if is_flying || pilot.is_cruising {
            return pilot.speed = (pilot.speed * zoom).clamp(1e-3, 1e6);
        } else {
            pilot.camera.eye = ray.at(distance() * (1.0 - zoom.recip()));
        }
        pilot.take_over();
        ui.ctx().request_repaint();
    }

    /// The cell of a level that holds a place, or for a path, the viewer's place on that.
    pub fn cell_at(&self, level: &Level, place: DVec3) -> Coord {
        let Some(length) = level.path_length() else { return cell_holding(level, place) };
        let sectors = (length / level.cell_size()).round().max(1.0);
        [(self.pilot.arc / length * sectors).clamp(0.0, sectors - 1.0) as i64].into()
    }

    /// How far the widest of the drawn levels that follow the viewer reaches.
    pub(super) fn widest_reach(&self) -> Option<f32> {
        let levels = drawn_levels(self.blueprint()).filter(|it| it.mode() != CellMode::Path);
        levels.filter_map(Level::generation_radius).reduce(f64::max).map(|it| it as f32)
    }

    /// Gives a picture the sky, the shadows and the grids of a world.
    pub fn dress(&self, settings: RenderSettings, place: &Place) -> RenderSettings {
        let camera = self.pilot.camera;
        // Haze hides where the outermost cells end, unless what is drawn covers everything.
        let outermost = drawn_levels(self.blueprint()).next();
        let haze = outermost.filter(|level| level.mode() == CellMode::Xz).and(self.widest_reach());
        let radius = self.pilot.reach.max(camera.distance) * 1.1;
        let is_lit = settings.shading != Shading::Glow;
        RenderSettings {
            sky: if is_lit { Sky::Day } else { Sky::Night },
            shadows: (camera.ahead(radius * 0.6), radius),
            haze: haze.filter(|_| is_lit),
            grids: if self.shows_grid { grids(self.blueprint().levels()) } else { Vec::new() },
            shows_strokes: self.shows_strokes(place),
            ..settings
        }
    }
}

fn seconds(ui: &Ui) -> f32 {
    ui.input(|input| input.stable_dt).min(LONGEST_STEP)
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
