//! The node canvas. It lies over the 3D view, and leaves that whatever input is not its own.

mod layout;
mod paint;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    CursorIcon, Id, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, pos2,
};

use layout::{Layout, Socket};

use super::viewport::{vector, wheel_zoom};
use crate::document::{Command, Document, Pin, Positions, Wire, node_size};

const ZOOMS: [f32; 2] = [0.05, 2.5];

/// What the last cooks have to say about the nodes.
#[derive(Default)]
pub struct NodeStatuses {
    /// The time that each node took when it last ran, and whether it has been reused since.
    pub times: HashMap<String, (Duration, bool)>,
    pub fused: Vec<Vec<String>>,
    pub at_fault: Option<String>,
}

#[derive(Default)]
pub struct Canvas {
    /// From the document's positions to the screen.
    view: TSTransform,
    /// The view and the positions that were last fitted to each other.
    fitted: (TSTransform, Positions),
    pub selection: BTreeSet<String>,
    drag: Option<Drag>,
}

enum Drag {
    Pan,
    Select,
    Wire(Socket),
}

/// What the user did on the canvas in one frame.
#[derive(Default)]
pub struct CanvasResponse {
    pub command: Option<Command>,
    pub preview: Option<Pin>,
    /// Whether the canvas took the pointer, so that the scene under it should not.
    pub has_pointer: bool,
}

pub struct Setting<'a> {
    pub document: &'a Document,
    pub statuses: &'a NodeStatuses,
    pub preview: Option<&'a Pin>,
    /// Whether there is no scene under it, so that empty space is its own too.
    pub is_alone: bool,
}

impl Canvas {
    pub fn position_at(&self, pointer: Pos2) -> pcg_engine::glam::Vec2 {
        vector((self.view.inverse() * pointer).to_vec2())
    }

    pub fn fit(&mut self, document: &Document, room: Rect) {
        let rects = document.graph().nodes().map(|node| {
            let (at, size) = (document.positions().of(node.id()), node_size(node));
            Rect::from_min_size(pos2(at.x, at.y), size.to_array().into())
        });
        let all = rects.reduce(Rect::union).unwrap_or(Rect::ZERO).expand2([36.0, 12.0].into());
        let scaling = (room.size() / all.size()).min_elem().clamp(ZOOMS[0], 1.0);
        self.view = TSTransform::new(room.center() - all.center() * scaling, scaling);
        self.fitted = (self.view, document.positions().clone());
    }

    /// Whether neither the view nor a node has moved since it was fitted.
    pub fn is_fitted(&self, document: &Document) -> bool {
        self.fitted.0 == self.view && self.fitted.1 == *document.positions()
    }

    pub fn zoom_to(&mut self, scaling: f32, fixed: Pos2) {
        let scaling = scaling.clamp(ZOOMS[0], ZOOMS[1]);
        self.view = TSTransform::new(fixed - self.view.inverse() * fixed * scaling, scaling);
    }

    /// `ground` is the response of the whole area, under the nodes.
    pub fn show(&mut self, ui: &Ui, ground: &Response, setting: &Setting) -> CanvasResponse {
        self.selection.retain(|node| setting.document.graph().node(node).is_ok());
        let (layout, mut asked) =
            (Layout::new(setting.document, self.view), CanvasResponse::default());
        let mut is_over_node = false;
        for node in layout.nodes.iter().filter(|it| ground.rect.expand(20.0).intersects(it.rect)) {
            let response = self.node(ui, node, &mut asked);
            let sockets = node.sockets.iter().map(|it| self.socket(ui, it, &mut asked));
            let response = sockets.fold(response, |all, socket| all | socket);
            is_over_node |= response.contains_pointer();
            if is_panning(&response) {
                self.drag = Some(Drag::Pan);
            }
        }
        let pointer = ui.input(|input| input.pointer.latest_pos());
        let wire_at = |at: Option<Pos2>| layout.wire_at(at?);
        let is_free = ground.hovered() && !is_over_node && !ground.dragged() && self.drag.is_none();
        let hovered_wire = wire_at(pointer.filter(|_| is_free));

        let owns_ground = setting.is_alone || ui.input(|input| input.modifiers.command);
        let pressed_at = ui.input(|input| input.pointer.press_origin());
        if ground.drag_started() && is_panning(ground) {
            self.drag = (owns_ground || wire_at(pressed_at).is_some()).then_some(Drag::Pan);
        } else if ground.drag_started() && owns_ground {
            self.drag = Some(Drag::Select);
        } else if ground.clicked() {
            match wire_at(pointer) {
                Some(wire) => asked.command = Some(Command::Cut(layout.wires[wire].wire())),
                None => self.selection.clear(),
            }
        }
        let is_hovered = is_over_node || hovered_wire.is_some() || ground.hovered() && owns_ground;
        asked.has_pointer = self.drag.is_some() || is_hovered && !ground.dragged();
        if let Some(pointer) = pointer.filter(|_| is_hovered && wheel_zoom(ui) != 1.0) {
            self.zoom_to(self.view.scaling * wheel_zoom(ui), pointer);
        }
        if hovered_wire.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }

        let painter = ui.painter_at(ground.rect);
        paint::graph(&painter, &layout, setting, &self.selection, hovered_wire);
        match (&self.drag, pointer) {
            (Some(Drag::Pan), _) => self.view.translation += ui.input(|it| it.pointer.delta()),
            (Some(Drag::Select), Some(pointer)) if let Some(start) = pressed_at => {
                let rect = Rect::from_two_pos(start, pointer);
                let inside = layout.nodes.iter().filter(|node| rect.intersects(node.rect));
                self.selection = inside.map(|node| node.view.id().to_owned()).collect();
                paint::selection_box(&painter, rect);
            }
            (Some(Drag::Wire(start)), Some(pointer)) => {
                let end = layout.socket_at(pointer, !start.is_output);
                paint::loose_wire(&painter, &layout, start, end.map_or(pointer, |it| it.centre));
                if let Some(end) = end.filter(|_| ui.input(|it| it.pointer.primary_released())) {
                    let [from, to] = if start.is_output { [start, end] } else { [end, start] };
                    let wire = Wire { from: from.pin.clone(), to: to.pin.clone() };
                    asked.command = Some(Command::Connect(wire));
                }
            }
            _ => {}
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.drag = None;
        }
        asked
    }

    fn node(&mut self, ui: &Ui, node: &layout::Node, asked: &mut CanvasResponse) -> Response {
        let id = node.view.id();
        let response = ui.interact(node.rect, Id::unique(("node", id)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("node {id}")));
        let is_grabbed = response.drag_started_by(PointerButton::Primary);
        if response.clicked() || is_grabbed && !self.selection.contains(id) {
            if !ui.input(|input| input.modifiers.shift) {
                self.selection.clear();
            }
            if !self.selection.remove(id) {
                self.selection.insert(id.to_owned());
            }
        }
        // A drag is only known for one some way from where it began.
        let moved = if is_grabbed { response.total_drag_delta() } else { None };
        let moved = moved.unwrap_or(response.drag_delta());
        if response.dragged_by(PointerButton::Primary) && moved != Vec2::ZERO {
            let nodes = self.selection.iter().cloned().collect();
            asked.command = Some(Command::Move { nodes, by: vector(moved / self.view.scaling) });
        }
        if response.double_clicked() {
            asked.preview = node.sockets.iter().find(|it| it.is_output).map(|it| it.pin.clone());
        }
        match node.view.note() {
            Some(note) => response.on_hover_text(note),
            None => response,
        }
    }

    fn socket(&mut self, ui: &Ui, socket: &Socket, asked: &mut CanvasResponse) -> Response {
        let side = if socket.is_output { "output" } else { "input" };
        let rect = Rect::from_center_size(socket.centre, Vec2::splat(16.0 * self.view.scaling));
        let response =
            ui.interact(rect, Id::unique((side, &socket.pin)), Sense::CLICK | Sense::DRAG);
        let label = || format!("{side} {}", socket.pin);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label()));
        if response.drag_started_by(PointerButton::Primary) {
            self.drag = Some(Drag::Wire(socket.clone()));
        }
        if response.double_clicked() && socket.is_output {
            asked.preview = Some(socket.pin.clone());
        }
        response.on_hover_cursor(CursorIcon::Crosshair).on_hover_text(socket.kind.name())
    }
}

pub fn is_panning(response: &Response) -> bool {
    response.dragged_by(PointerButton::Secondary) || response.dragged_by(PointerButton::Middle)
}
