//! The middle of the window: the scene, the tools' marks and the canvas over it, and the cards over all.

use eframe::egui::{Align2, FontId, Id, PointerButton, Rect, Response, Sense, Ui};
use pcg_engine::glam::{DVec3, Vec3, dvec3, vec2};
use pcg_engine::world::CellMode;

use super::tools::Stage;
use super::{Editing, Mode};
use crate::app::host::Host;
use crate::scene::{Bounds, Lens, RenderSettings, Scenery, Shading, Sky};
use crate::ui::canvas::{Selection, Setting, is_panning};
use crate::ui::palette::Answer;
use crate::ui::sight::Sight;
use crate::ui::viewport::{pixels, vector, wheel_zoom};
use crate::ui::{card, minimap, theme};

/// The tangents of half the view's height, for a graph and for a world.
const SPREADS: [f32; 2] = [0.36, 0.5];
/// With both layers up, the share of the height that the scene is framed in. The graph has the rest.
pub(super) const SCENE_SHARE: f32 = 0.6;

impl Editing {
    pub(super) fn layers(
        &mut self,
        ui: &mut Ui,
        host: &mut Host,
        scenery: &Scenery,
        has_keys: bool,
    ) {
        let has_keys = has_keys && self.take_keys(ui);
        let is_flying = has_keys && self.flying.as_mut().is_some_and(|flying| flying.fly(ui));
        let ground = ui.interact(self.area, Id::unique("ground"), Sense::CLICK | Sense::DRAG);
        // A box must see the click that leaves it before that selects another node.
        self.cards(ui, host);
        if self.mode() != Mode::Graph {
            self.scene(ui, host, scenery);
        }
        let has_pointer = self.mode() != Mode::Scene && self.canvas(ui, &ground);
        if self.mode() != Mode::Graph {
            let (sight, is_cooking) = (self.sight(), self.is_cooking());
            let ground = Some(&ground).filter(|_| !has_pointer);
            let stage = Stage { ui, sight: &sight, scenery, ground, has_keys, is_cooking };
            let is_taken = self.tools.show(&stage, &mut self.document, &mut self.requests);
            if let Some(ground) = ground.filter(|_| !is_taken) {
                self.steer(ui, ground, (&sight, scenery), is_flying);
                self.follow_click(ground, (&sight, scenery));
            }
            host.check(self.tools.take_fault());
        }
        if let Some(mut palette) = self.palette.take() {
            match palette.show(ui.ctx()) {
                Answer::Open => self.palette = Some(palette),
                Answer::Closed => {}
                Answer::Chosen(request) => self.requests.push(*request),
            }
        }
    }

    /// Where the graph is fitted.
    pub(super) fn graph_room(&self) -> Rect {
        let is_large = self.document.view().is_some_and(|view| view.is_large());
        match self.mode {
            Mode::Graph if is_large => self.area.with_min_x(self.area.left() + card::ROOM),
            Mode::Graph => self.area.with_min_y(self.area.top() + self.area.height() * 0.3),
            _ => self.area.split_top_bottom_at_fraction(SCENE_SHARE).1,
        }
    }

    /// Where the scene is framed: clear of the cards on both sides, and of the graph.
    fn scene_room(&self) -> Rect {
        let room = self.area.shrink2([card::ROOM.min(self.area.width() * 0.22), 0.0].into());
        match self.mode {
            Mode::Both => room.split_top_bottom_at_fraction(SCENE_SHARE).0,
            _ => room.with_max_x(self.area.right()).shrink(16.0),
        }
    }

    pub fn sight(&self) -> Sight {
        let area = self.area;
        let lens = Lens::new(area.aspect_ratio(), SPREADS[usize::from(self.flying.is_some())]);
        let centre = (self.scene_room().center() - area.center()) / area.size() * 2.0;
        match &self.flying {
            Some(flying) => Sight { camera: flying.pilot.camera, lens, area },
            None => Sight {
                camera: self.camera,
                lens: Lens { centre: vec2(centre.x, -centre.y), ..lens },
                area,
            },
        }
    }

    fn scene(&mut self, ui: &Ui, host: &mut Host, scenery: &Scenery) {
        let (area, bounds) = (self.area, self.drawing.as_ref().map_or(Bounds::EMPTY, |it| it.1));
        // A view that followed the scene would slide from under a tool.
        self.frames_itself &= !self.tools.is_in_use();
        if self.frames_itself {
            self.camera.frame(
                bounds,
                self.sight().lens.spread * vector(self.scene_room().size() / area.size()),
            );
        }
        let sight @ Sight { camera, lens, .. } = self.sight();
        // Close up, the shadows are spent on what is near.
        let (all, near) = (bounds.radius(), camera.distance * 1.5);
        let settings = RenderSettings {
            size: pixels(ui, area),
            pixels_per_point: ui.pixels_per_point(),
            camera,
            lens,
            shading: self.shading,
            sky: if self.shading == Shading::Glow { Sky::Night } else { Sky::Studio },
            shadows: match !bounds.is_empty() && all > 0.0 && all < near {
                true => (bounds.centre().as_dvec3(), all * 1.12),
                false => (camera.target(), near),
            },
            haze: None,
            grids: Vec::new(),
            shows_ground: self.shows_ground,
            shows_strokes: true,
        };
        let mut settings =
            self.flying.iter().fold(settings, |settings, it| it.dress(settings, &self.place));
        settings.shows_strokes |= self.shows_one_cook();
        let brightness = if self.mode() == Mode::Both { self.brightness } else { 1.0 };
        if let Some(viewport) = host.viewport.as_mut().filter(|_| area.is_positive()) {
            viewport.paint(ui, area, settings, self.drawings(), brightness);
        }
        let painter = ui.painter_at(area);
        if let Some(flying) = self.flying.as_ref().filter(|it| it.shows_grid) {
            minimap::boxes(&painter, flying.blueprint().levels(), &flying.cells, &sight);
        }
        if let Some(outline) = self.outline_of_cell() {
            sight.line(
                &painter,
                &Vec::from_iter(outline.map(|it| scenery.draped(it))),
                theme::ACCENT,
            );
        }
        sight.axes(&painter, area.right_bottom() - eframe::egui::vec2(44.0, 44.0));
    }

    /// Places round the square that is inspected.
    fn outline_of_cell(&self) -> Option<impl Iterator<Item = DVec3>> {
        const STEPS: usize = 24;
        let level = self.flying.as_ref()?.blueprint().levels().get(self.place.level?)?;
        let (&[x, z], CellMode::Xz) = (&self.cell?[..], level.mode()) else { return None };
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
        let corners =
            corners.map(|it| dvec3(x as f64 + it.0, 0.0, z as f64 + it.1) * level.cell_size());
        let along = move |step: usize| {
            corners[step / STEPS % 4]
                .lerp(corners[(step / STEPS + 1) % 4], (step % STEPS) as f64 / STEPS as f64)
        };
        Some((0..=4 * STEPS).map(along))
    }

    fn steer(&mut self, ui: &Ui, ground: &Response, seen: (&Sight, &Scenery), is_flying: bool) {
        if let Some(flying) = &mut self.flying {
            return flying.steer(ui, ground, seen, is_flying);
        }
        let (before, moved) = (self.camera, vector(ground.drag_delta()));
        if ground.dragged_by(PointerButton::Primary) {
            self.camera.orbit(moved);
        } else if is_panning(ground) {
            self.camera.pan(moved / vector(ground.rect.size()), seen.0.lens);
        }
        if ground.hovered() && wheel_zoom(ui) != 1.0 {
            self.camera.zoom(wheel_zoom(ui));
        }
        if self.camera != before {
            self.frames_itself = false;
            ui.ctx().request_repaint();
        }
    }

    /// A click that no tool has taken chooses the cell to inspect, and an instance's row.
    fn follow_click(&mut self, ground: &Response, (sight, scenery): (&Sight, &Scenery)) {
        let Some(ray) =
            ground.interact_pointer_pos().filter(|_| ground.clicked()).map(|at| sight.ray(at))
        else {
            return;
        };
        let picked = self.tools.picked();
        if let (Some(flying), Some(level)) = (&self.flying, self.place.level)
            && let Some(place) = picked.map(|it| it.position).or_else(|| scenery.ground(ray))
        {
            self.cell = Some(flying.cell_at(&flying.blueprint().levels()[level], place));
        }
        if let (Some(spreadsheet), Some(outcome), Some(picked)) =
            (&mut self.spreadsheet, &self.outcome, picked)
        {
            spreadsheet.select(&outcome.outputs, picked);
        }
    }

    /// Selects in the view what a row of the spreadsheet stands for.
    pub(super) fn select_row(&mut self, offset: Vec3, is_instance: bool, scenery: &Scenery) {
        let cooked = self.outcome.as_ref().and_then(|it| it.pickable.as_ref());
        let place = cooked.map_or(DVec3::ZERO, |it| it.cooked.origin().into()) + offset.as_dvec3();
        self.tools
            .mark(place, is_instance.then(|| scenery.instance_near(place, 1e-3, None)).flatten());
        self.canvas.selection = Selection::default();
    }

    /// Returns whether it took the pointer.
    fn canvas(&mut self, ui: &Ui, ground: &Response) -> bool {
        let (room, Some(view)) = (self.graph_room(), self.document.view()) else { return false };
        if self.fitted_to.is_none_or(|fitted| fitted != room && self.canvas.is_fitted(view)) {
            self.canvas.fit(view, room);
            self.fitted_to = Some(room);
        }
        if view.nodes.is_empty() && self.palette.is_none() {
            let painter = ui.painter();
            let hint = painter.layout_no_wrap(
                "Press Tab to add a node".into(),
                FontId::proportional(18.0),
                theme::TEXT,
            );
            let rect = Align2::CENTER_CENTER.anchor_size(room.center(), hint.size());
            painter.rect_filled(rect.expand(10.0), 8.0, theme::BAR.gamma_multiply(0.85));
            painter.galley(rect.min, hint, theme::TEXT);
        }
        let (statuses, preview) = (&self.statuses, self.preview.as_ref());
        let setting = Setting { view, statuses, preview, is_alone: self.mode == Mode::Graph };
        self.canvas.show(ui, ground, &setting, &mut self.requests)
    }
}
