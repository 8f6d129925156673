//! The node canvas. It lies over the 3D view, and leaves that whatever input is not its own.

mod frames;
mod layout;
mod paint;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    CursorIcon, Id, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo,
};

use layout::{Layout, Socket, frame_rect, node_rect};

use super::viewport::{vector, wheel_zoom};
use super::{Control, Request};
use crate::cooking::Survey;
use crate::document::{Command, Join, Pin, View, Wire};

const ZOOMS: [f32; 2] = [0.05, 2.5];

/// What the last cooks have to say about the nodes.
#[derive(Default)]
pub struct NodeStatuses {
    /// The time that each node took when it last ran, and whether it has been reused since.
    pub times: HashMap<String, (Duration, bool)>,
    pub fused: Vec<Vec<String>>,
    pub survey: Survey,
    /// What is wrong with each node, and whether that is an error.
    pub marks: HashMap<String, (String, bool)>,
}

/// Some nodes, or a wire, or a frame.
#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    pub nodes: BTreeSet<String>,
    pub wire: Option<Wire>,
    pub frame: Option<usize>,
}

#[derive(Default)]
pub struct Canvas {
    /// From the document's positions to the screen.
    view: TSTransform,
    /// That, and the box round the graph, when they were last fitted to each other.
    fitted: Option<(TSTransform, Rect)>,
    pub selection: Selection,
    drag: Option<Drag>,
    /// Where the menu of the empty canvas was opened, which is where what it adds goes.
    pub menu_at: Option<Pos2>,
}

enum Drag {
    Pan,
    /// With what was selected before.
    Select(BTreeSet<String>),
    Wire(Socket),
    /// Nodes and frames move by whole units, so the rest of the pointer's way is carried.
    Move {
        nodes: Vec<String>,
        frames: Vec<usize>,
        carried: Vec2,
    },
}

pub struct Setting<'a> {
    pub view: &'a View,
    pub statuses: &'a NodeStatuses,
    pub preview: Option<&'a Pin>,
    /// Whether there is no scene under it, so that empty space is its own too.
    pub is_alone: bool,
}

impl Selection {
    pub fn of(nodes: impl IntoIterator<Item = String>) -> Self {
        Self { nodes: nodes.into_iter().collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Canvas {
    pub fn position_at(&self, pointer: Pos2) -> pcg_engine::glam::Vec2 {
        vector((self.view.inverse() * pointer).to_vec2())
    }

    pub fn fit(&mut self, view: &View, room: Rect) {
        let all = extent(view, |_| true, true).unwrap_or(Rect::ZERO);
        let scaling =
            (room.size() / all.expand2([36.0, 20.0].into()).size()).min_elem().clamp(ZOOMS[0], 1.0);
        self.view = TSTransform::new(room.center() - all.center() * scaling, scaling);
        self.fitted = Some((self.view, all));
    }

    /// Whether neither the view nor a node at its edge has moved since it was fitted.
    pub fn is_fitted(&self, view: &View) -> bool {
        self.fitted == Some((self.view, extent(view, |_| true, true).unwrap_or(Rect::ZERO)))
    }

    /// Selects a node, and puts it in the middle of a room, large enough to read.
    pub fn reveal(&mut self, view: &View, node: &str, room: Rect) {
        if let Some(rect) = extent(view, |it| it == node, false) {
            let scaling = self.view.scaling.max(0.8);
            self.view = TSTransform::new(room.center() - rect.center() * scaling, scaling);
            self.selection = Selection::of([node.to_owned()]);
        }
    }

    pub fn zoom_to(&mut self, scaling: f32, fixed: Pos2) {
        let scaling = scaling.clamp(ZOOMS[0], ZOOMS[1]);
        self.view = TSTransform::new(fixed - self.view.inverse() * fixed * scaling, scaling);
    }

    /// `ground` is the response of the whole area, under the nodes. Returns whether it took the pointer,
    /// so that the scene should not.
    pub fn show(
        &mut self,
        ui: &Ui,
        ground: &Response,
        setting: &Setting,
        requests: &mut Vec<Request>,
    ) -> bool {
        let (view, selection) = (setting.view, &mut self.selection);
        selection.nodes.retain(|node| view.node(node).is_ok());
        selection.wire.take_if(|wire| !view.sheet.wires.contains(wire));
        selection.frame.take_if(|frame| *frame >= view.sheet.layout.frames.len());
        let layout = Layout::new(view, self.view);
        let mut responses = self.frames(ui, &layout, requests);
        for node in layout.nodes.iter().filter(|it| ground.rect.expand(20.0).intersects(it.rect)) {
            responses.push(self.node(ui, node, setting, requests));
            responses.extend(node.sockets.iter().map(|it| self.socket(ui, it, view, requests)));
        }
        if responses.iter().any(is_panning) {
            self.drag = Some(Drag::Pan);
        }
        let is_over_node = responses.iter().any(Response::contains_pointer);
        let pointer = ui.input(|input| input.pointer.latest_pos());
        let is_free = ground.hovered() && !is_over_node && !ground.dragged() && self.drag.is_none();
        let hovered_wire = pointer.filter(|_| is_free).and_then(|at| layout.wire_at(at));
        let owns_ground = setting.is_alone || ui.input(|input| input.modifiers.command);
        self.ground(ui, ground, &layout, owns_ground, requests);

        let is_hovered = is_over_node || hovered_wire.is_some() || ground.hovered() && owns_ground;
        let has_pointer = self.drag.is_some() || is_hovered && !ground.dragged();
        if let Some(pointer) = pointer.filter(|_| is_hovered && wheel_zoom(ui) != 1.0) {
            self.zoom_to(self.view.scaling * wheel_zoom(ui), pointer);
        }
        if hovered_wire.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        let insertion = self.insertion(view, &layout);
        let lit_wire = hovered_wire.or(insertion.as_ref().map(|it| it.1));
        paint::graph(&ui.painter_at(ground.rect), &layout, setting, &self.selection, lit_wire);
        if let Some(pointer) = pointer {
            self.drag_to(ui, pointer, (&layout, ground.rect), requests);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            requests.extend(
                insertion.map(|(node, wire)| Command::Insert { node, wire: wire.clone() }.into()),
            );
            self.drag = None;
        }
        has_pointer
    }

    /// Clicks and drags that begin on a wire, or on nothing.
    fn ground(
        &mut self,
        ui: &Ui,
        ground: &Response,
        layout: &Layout,
        owns_it: bool,
        requests: &mut Vec<Request>,
    ) {
        let (pressed_at, is_adding) =
            ui.input(|it| (it.pointer.press_origin(), it.modifiers.shift));
        let wire_at = |at: Option<Pos2>| layout.wire_at(at?);
        if ground.drag_started() && is_panning(ground) {
            self.drag = (owns_it || wire_at(pressed_at).is_some()).then_some(Drag::Pan);
        } else if ground.drag_started() && owns_it {
            self.drag = Some(Drag::Select(if is_adding {
                self.selection.nodes.clone()
            } else {
                BTreeSet::new()
            }));
        } else if ground.clicked() || ground.secondary_clicked() {
            self.menu_at = ground.interact_pointer_pos();
            self.selection =
                Selection { wire: wire_at(self.menu_at).cloned(), ..Selection::default() };
        }
        ground.context_menu(|ui| match (&self.selection.wire, self.menu_at) {
            (Some(wire), Some(at)) => {
                if ui.button("Insert a node…").clicked() {
                    requests.push(Request::Palette(at, Some(Join::Into(wire.clone()))));
                }
                Control::menu(ui, &[&[Control::Delete]], requests);
            }
            _ => Control::menu(ui, Control::OF_CANVAS, requests),
        });
        if !ground.context_menu_opened() && requests.is_empty() {
            self.menu_at = None;
        }
    }

    /// A node with no wires that is being dragged, and the wire under it that it would go into.
    fn insertion<'a>(&self, view: &View, layout: &Layout<'a>) -> Option<(String, &'a Wire)> {
        let Some(Drag::Move { nodes, frames, .. }) = &self.drag else { return None };
        let ([id], []) = (&nodes[..], &frames[..]) else { return None };
        let is_wired = view.sheet.wires.iter().any(|it| it.from.node == *id || it.to.node == *id);
        let rect = layout.nodes.iter().find(|node| node.of.id == *id && !is_wired)?.rect;
        let wire = layout.wire_within(rect.center(), rect.height() * 0.5)?;
        view.ends_for(id, wire).map(|_| (id.clone(), wire))
    }

    fn drag_to(
        &mut self,
        ui: &Ui,
        pointer: Pos2,
        (layout, area): (&Layout, Rect),
        requests: &mut Vec<Request>,
    ) {
        let painter = ui.painter_at(area);
        let (moved, pressed_at) = ui.input(|it| (it.pointer.delta(), it.pointer.press_origin()));
        match &mut self.drag {
            Some(Drag::Pan) => self.view.translation += moved,
            Some(Drag::Select(before)) if let Some(start) = pressed_at => {
                let rect = Rect::from_two_pos(start, pointer);
                let inside = layout.nodes.iter().filter(|node| rect.intersects(node.rect));
                self.selection =
                    Selection::of(inside.map(|node| node.of.id.clone()).chain(before.clone()));
                paint::selection_box(&painter, rect);
            }
            Some(Drag::Move { nodes, frames, carried }) => {
                *carried += moved / self.view.scaling;
                let by = carried.round();
                *carried -= by;
                if by != Vec2::ZERO {
                    requests.push(
                        Command::Move {
                            nodes: nodes.clone(),
                            frames: frames.clone(),
                            by: vector(by),
                        }
                        .into(),
                    );
                }
            }
            Some(Drag::Wire(start)) => {
                let end = layout.end_for(start, pointer);
                paint::loose_wire(&painter, layout, start, end.map_or(pointer, |it| it.centre));
                if !ui.input(|it| it.pointer.primary_released()) {
                    return;
                }
                let join = if start.is_output { Join::After } else { Join::Before };
                match end.map(|end| if start.is_output { [&*start, end] } else { [end, &*start] }) {
                    Some([from, to]) => requests.push(
                        Command::Connect(Wire { from: from.pin.clone(), to: to.pin.clone() })
                            .into(),
                    ),
                    None if layout.node_at(pointer).is_some() || !area.contains(pointer) => {}
                    None => requests.push(Request::Palette(pointer, Some(join(start.pin.clone())))),
                }
            }
            _ => {}
        }
    }

    /// A drag is only known for one some way from where it began.
    fn start_moving(&mut self, response: &Response, nodes: Vec<String>, frames: Vec<usize>) {
        let missed = response.total_drag_delta().unwrap_or_default() - response.drag_delta();
        self.drag = Some(Drag::Move { nodes, frames, carried: missed / self.view.scaling });
    }

    fn node(
        &mut self,
        ui: &Ui,
        node: &layout::Node,
        setting: &Setting,
        requests: &mut Vec<Request>,
    ) -> Response {
        let (id, mark) = (&node.of.id, setting.statuses.marks.get(&node.of.id));
        let response = ui.interact(node.rect, Id::unique(("node", id)), Sense::CLICK | Sense::DRAG);
        let state = mark.map_or("", |it| if it.1 { ", failing" } else { ", with a warning" });
        response
            .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("node {id}{state}")));
        let is_grabbed = response.drag_started_by(PointerButton::Primary);
        if response.clicked()
            || (is_grabbed || response.secondary_clicked()) && !self.selection.nodes.contains(id)
        {
            let mut nodes = std::mem::take(&mut self.selection).nodes;
            nodes.retain(|_| ui.input(|input| input.modifiers.shift));
            if !nodes.remove(id) {
                nodes.insert(id.clone());
            }
            self.selection.nodes = nodes;
        }
        if is_grabbed {
            self.start_moving(
                &response,
                self.selection.nodes.iter().cloned().collect(),
                Vec::new(),
            );
        }
        if response.double_clicked() {
            requests.extend(match node.of.is_wrapper {
                true => Some(Request::Enter(id.clone())),
                false => node.of.outputs.first().map(|it| Request::Preview(it.pin.clone())),
            });
        }
        response.context_menu(|ui| {
            if node.of.is_wrapper {
                Control::menu(ui, &[&[Control::Enter], &[]], requests);
            }
            Control::menu(ui, Control::OF_NODES, requests);
        });
        let texts = mark.map(|it| &it.0).into_iter().chain(&node.of.note);
        texts.fold(response, Response::on_hover_text)
    }

    fn socket(
        &mut self,
        ui: &Ui,
        socket: &Socket,
        view: &View,
        requests: &mut Vec<Request>,
    ) -> Response {
        let (pin, side) = (&socket.pin, if socket.is_output { "output" } else { "input" });
        let rect = Rect::from_center_size(socket.centre, Vec2::splat(16.0 * self.view.scaling));
        let response = ui.interact(rect, Id::unique((side, pin)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{side} {pin}")));
        if response.drag_started_by(PointerButton::Primary) {
            self.drag = Some(Drag::Wire(socket.clone()));
        }
        if response.double_clicked() && socket.is_output {
            requests.push(Request::Preview(pin.clone()));
        }
        response.context_menu(|ui| {
            let mut entry = |name: &str, request: Request| {
                requests.extend(ui.button(name).clicked().then_some(request))
            };
            if !socket.is_output {
                return entry(
                    "Make it an input of this graph",
                    Command::Expose(pin.clone()).into(),
                );
            }
            entry("Preview it", Request::Preview(pin.clone()));
            entry("Make it an output", Command::Declare { pin: pin.clone(), name: None }.into());
            for output in
                view.sheet.outputs.iter().filter(|it| it.pin != *pin && !view.sheet.is_passing(it))
            {
                let command =
                    Command::Declare { pin: pin.clone(), name: Some(output.name.clone()) };
                entry(&format!("Give the output {} from here", output.name), command.into());
            }
        });
        response.on_hover_cursor(CursorIcon::Crosshair).on_hover_text(socket.kind.name())
    }
}

/// The box round some nodes, and perhaps the frames, before the zoom.
pub fn extent(view: &View, has_node: impl Fn(&str) -> bool, has_frames: bool) -> Option<Rect> {
    let nodes = view.nodes.iter().filter(|it| has_node(&it.id)).map(|it| node_rect(view, it));
    let frames = view.sheet.layout.frames.iter().filter(|_| has_frames).map(frame_rect);
    nodes.chain(frames).reduce(Rect::union)
}

pub fn is_panning(response: &Response) -> bool {
    response.dragged_by(PointerButton::Secondary) || response.dragged_by(PointerButton::Middle)
}
