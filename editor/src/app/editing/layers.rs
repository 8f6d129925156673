//! The middle of the window: the scene, the canvas over it, and the cards over both.

use eframe::egui::{Align2, Id, PointerButton, Rect, Response, Sense, Ui, Window};
use pcg_engine::Param;
use pcg_engine::glam::vec2;

use super::{Editing, Mode};
use crate::app::actions::Action;
use crate::app::host::Host;
use crate::app::path_box::Purpose;
use crate::scene::{Lens, RenderSettings, Shading, Sky};
use crate::ui::canvas::{Setting, is_panning};
use crate::ui::inspector::{self, InspectorRequest};
use crate::ui::palette::Answer;
use crate::ui::viewport::{pixels, vector, wheel_zoom};
use crate::ui::{card, diagram, legend, theme};

/// The tangent of half the view's height.
const SPREAD: f32 = 0.36;
/// With both layers up, the share of the height that the scene is framed in. The graph has the rest.
const SCENE_SHARE: f32 = 0.6;

impl Editing {
    pub(super) fn layers(
        &mut self,
        ui: &mut Ui,
        host: &mut Host,
        has_keys: bool,
    ) -> Option<Action> {
        let area = ui.available_rect_before_wrap();
        let pressed = has_keys.then(|| self.pressed(ui.ctx())).flatten();
        if let Some(control) = pressed.or(self.pending.take()) {
            self.control(control, ui, area, host);
        }
        let ground = ui.interact(area, Id::unique("ground"), Sense::CLICK | Sense::DRAG);
        let lens = self.lens(area);
        if self.mode != Mode::Graph {
            self.scene(ui, area, lens, host);
        }
        let has_pointer = self.mode != Mode::Scene && self.canvas(ui, &ground, host);
        if self.mode != Mode::Graph && !has_pointer {
            self.steer(ui, &ground, lens);
        }
        let action = self.palette(ui, host);
        self.diagram(ui, area);
        self.cards(ui, area, host).or(action)
    }

    /// Where the graph is fitted.
    pub(super) fn graph_room(&self, area: Rect) -> Rect {
        match self.mode {
            Mode::Graph => area.with_min_y(area.top() + area.height() * 0.3),
            _ => area.split_top_bottom_at_fraction(SCENE_SHARE).1,
        }
    }

    /// Where the scene is framed: clear of the cards on both sides, and of the graph.
    fn scene_room(&self, area: Rect) -> Rect {
        let room = area.shrink2([card::ROOM.min(area.width() * 0.22), 0.0].into());
        match self.mode {
            Mode::Both => room.split_top_bottom_at_fraction(SCENE_SHARE).0,
            _ => room.with_max_x(area.right()).shrink(16.0),
        }
    }

    fn lens(&self, area: Rect) -> Lens {
        let centre = (self.scene_room(area).center() - area.center()) / area.size() * 2.0;
        Lens { centre: vec2(centre.x, -centre.y), ..Lens::new(area.aspect_ratio(), SPREAD) }
    }

    fn scene(&mut self, ui: &Ui, area: Rect, lens: Lens, host: &mut Host) {
        if self.frames_itself {
            let share = vector(self.scene_room(area).size() / area.size());
            self.camera.frame(self.bounds, lens.spread * share);
        }
        let Some(viewport) = host.viewport.as_mut().filter(|_| area.is_positive()) else { return };
        // Close up, the shadows are spent on what is near.
        let (all, near) = (self.bounds.radius(), self.camera.distance * 1.5);
        let is_whole = !self.bounds.is_empty() && all > 0.0 && all < near;
        let settings = RenderSettings {
            size: pixels(ui, area),
            pixels_per_point: ui.pixels_per_point(),
            camera: self.camera,
            lens,
            shading: self.shading,
            sky: if self.shading == Shading::Glow { Sky::Night } else { Sky::Studio },
            shadows: match is_whole {
                true => (self.bounds.centre().as_dvec3(), all * 1.12),
                false => (self.camera.target(), near),
            },
            haze: None,
            grids: Vec::new(),
            shows_strokes: true,
        };
        let brightness = if self.mode == Mode::Both { self.brightness } else { 1.0 };
        viewport.paint(ui, area, settings, self.drawing.iter().cloned().collect(), brightness);
    }

    fn steer(&mut self, ui: &Ui, ground: &Response, lens: Lens) {
        let (before, moved) = (self.camera, vector(ground.drag_delta()));
        if ground.dragged_by(PointerButton::Primary) {
            self.camera.orbit(moved);
        } else if is_panning(ground) {
            self.camera.pan(moved / vector(ground.rect.size()), lens);
        }
        if ground.hovered() && wheel_zoom(ui) != 1.0 {
            self.camera.zoom(wheel_zoom(ui));
        }
        if self.camera != before {
            self.frames_itself = false;
            ui.ctx().request_repaint();
        }
    }

    /// Returns whether it took the pointer.
    fn canvas(&mut self, ui: &Ui, ground: &Response, host: &mut Host) -> bool {
        let room = self.graph_room(ground.rect);
        if self
            .fitted_to
            .is_none_or(|fitted| fitted != room && self.canvas.is_fitted(&self.document))
        {
            self.canvas.fit(&self.document, room);
            self.fitted_to = Some(room);
        }
        let setting = Setting {
            document: &self.document,
            statuses: &self.statuses,
            preview: self.preview.as_ref(),
            is_alone: self.mode == Mode::Graph,
        };
        let asked = self.canvas.show(ui, ground, &setting);
        if self.document.graph().nodes().len() == 0 && self.palette.is_none() {
            let (hint, font) =
                ("Press Tab to add a node", eframe::egui::FontId::proportional(18.0));
            ui.painter().text(room.center(), Align2::CENTER_CENTER, hint, font, theme::FAINT);
        }
        if let Some(command) = asked.command {
            self.apply(&command, host);
        }
        if let Some(pin) = asked.preview {
            self.toggle_preview(pin);
        }
        asked.has_pointer
    }

    fn palette(&mut self, ui: &Ui, host: &mut Host) -> Option<Action> {
        let mut palette = self.palette.take()?;
        let at = self.canvas.position_at(palette.at);
        match palette.show(ui.ctx()) {
            Answer::Open => self.palette = Some(palette),
            Answer::Closed => {}
            Answer::Add(template) => host.report_edit(self.add(template, at)),
            Answer::AddFile => return Some(Action::Ask(Purpose::Node(at))),
        }
        None
    }

    fn diagram(&mut self, ui: &Ui, area: Rect) {
        let Some(address) = &self.diagram else { return };
        let mut is_open = false;
        if let Ok(Param::Field(field)) = self.document.graph().get(address) {
            is_open = true;
            let window = Window::new(address).id(Id::unique("diagram")).open(&mut is_open);
            let window =
                window.default_pos(area.min + [card::ROOM, 10.0].into()).collapsible(false);
            window.default_size([760.0, 320.0]).show(ui.ctx(), |ui| diagram::show(ui, &field));
        }
        self.diagram.take_if(|_| !is_open);
    }

    fn cards(&mut self, ui: &Ui, area: Rect, host: &mut Host) -> Option<Action> {
        let above_graph = area.split_top_bottom_at_fraction(SCENE_SHARE).0;
        let clear = if self.mode == Mode::Both { above_graph } else { area };
        let knobs = |ui: &mut Ui| self.knobs.show(ui, &mut self.document);
        host.check(card::show(ui, "knobs", (Align2::LEFT_TOP, clear), knobs));

        let selection = &self.canvas.selection;
        let selected =
            selection.first().filter(|_| selection.len() == 1 && self.mode != Mode::Scene);
        let colouring = self.outcome.as_ref().and_then(|outcome| outcome.colouring.as_ref());
        if let Some(colouring) = colouring.filter(|_| self.mode != Mode::Graph) {
            let taken = if selected.is_some() { card::ROOM - 10.0 } else { 0.0 };
            let place = (Align2::RIGHT_TOP, clear.with_max_x(clear.right() - taken));
            card::show(ui, "legend", place, |ui| legend::show(ui, colouring));
        }
        let (id, preview) = (selected?, self.preview.as_ref());
        let request = card::show(ui, "inspector", (Align2::RIGHT_TOP, clear), |ui| {
            ui.push_id(id, |ui| {
                inspector::show(ui, &mut self.document, &mut self.drafts, id, preview)
            })
        });
        match request.inner? {
            InspectorRequest::Apply(command) => self.apply(&command, host),
            InspectorRequest::Preview(pin) => self.toggle_preview(pin),
            InspectorRequest::Diagram(address) => self.diagram = Some(address),
            InspectorRequest::ChooseFile { address, is_input } => {
                return Some(Action::Ask(Purpose::Param { address, is_input }));
            }
        }
        None
    }
}
