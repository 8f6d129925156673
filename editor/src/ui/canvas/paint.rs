//! How nodes and wires look.

use std::collections::{BTreeSet, HashMap, HashSet};

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2,
};
use pcg_engine::{Category, Graph, NodePin};

use super::Setting;
use super::layout::{Layout, Node, Socket, curve};
use crate::document::NODE_WIDTH;
use crate::ui::{text, theme};

/// Text smaller than this many points cannot be read, and is left out.
const LEAST_TEXT: f32 = 4.5;

struct NodePainter<'a> {
    painter: &'a Painter,
    zoom: f32,
    setting: &'a Setting<'a>,
    outputs: HashMap<NodePin<'a>, &'a str>,
}

pub fn graph(
    painter: &Painter,
    layout: &Layout,
    setting: &Setting,
    selection: &BTreeSet<String>,
    hovered_wire: Option<usize>,
) {
    let outputs = setting.document.graph().outputs().map(|(name, pin)| (pin, name)).collect();
    let (zoom, chains) = (layout.zoom, &setting.statuses.fused);
    let nodes = NodePainter { painter, zoom, setting, outputs };
    let steps = chains.iter().flat_map(|chain| chain.windows(2));
    let steps: HashSet<_> = steps.map(|pair| (&*pair[0], &*pair[1])).collect();
    let fused: HashSet<_> = chains.iter().flatten().map(String::as_str).collect();
    let seen =
        || layout.nodes.iter().filter(|it| painter.clip_rect().intersects(it.rect.expand(90.0)));

    let band = theme::FUSED.gamma_multiply(0.42);
    for link in layout.wires.iter().filter(|link| steps.contains(&(link.from.0, link.to.0))) {
        painter.line(link.path.clone(), Stroke::new(11.0 * zoom, band));
    }
    for node in seen().filter(|node| fused.contains(node.view.id())) {
        painter.rect_filled(node.rect.expand(3.5 * zoom), 8.0 * zoom, band);
    }
    for (place, link) in layout.wires.iter().enumerate() {
        let is_selected = selection.contains(link.from.0) || selection.contains(link.to.0);
        let (width, colour) = match hovered_wire == Some(place) {
            true => (3.2, theme::FAULT),
            false if is_selected => (2.4, Color32::WHITE),
            false => (1.8, theme::pin(link.kind).gamma_multiply(0.85)),
        };
        painter.line(link.path.clone(), Stroke::new((width * zoom).max(1.0), colour));
    }
    seen().for_each(|node| nodes.node(node, selection.contains(node.view.id())));
}

pub fn loose_wire(painter: &Painter, layout: &Layout, socket: &Socket, end: Pos2) {
    let [from, to] = if socket.is_output { [socket.centre, end] } else { [end, socket.centre] };
    painter.line(curve(from, to, layout.zoom), Stroke::new(2.0, Color32::WHITE));
}

pub fn selection_box(painter: &Painter, rect: Rect) {
    let (fill, edge) = (theme::ACCENT.gamma_multiply(0.12), Stroke::new(1.0, theme::ACCENT));
    painter.rect(rect, 2.0, fill, edge, StrokeKind::Inside);
}

fn category(graph: &Graph, node: &Node) -> Category {
    graph
        .registry()
        .node_type(node.view.type_name())
        .map_or(Category::Composite, |it| it.category())
}

impl NodePainter<'_> {
    fn node(&self, node: &Node, is_selected: bool) {
        let (painter, zoom, rect, id) = (self.painter, self.zoom, node.rect, node.view.id());
        let (statuses, radius) = (self.setting.statuses, (5.0 * zoom).round() as u8);
        painter.rect_filled(rect, radius, theme::NODE);
        let title = rect.with_max_y(rect.top() + 21.0 * zoom);
        let colour = theme::category(category(self.setting.document.graph(), node));
        painter.rect_filled(title, CornerRadius { nw: radius, ne: radius, sw: 0, se: 0 }, colour);
        let edge = match (is_selected, statuses.at_fault.as_deref() == Some(id)) {
            (_, true) => Stroke::new(2.0, theme::FAULT),
            (true, _) => Stroke::new(2.0, Color32::WHITE),
            _ => Stroke::new(1.0, theme::EDGE),
        };
        painter.rect_stroke(rect, radius, edge, StrokeKind::Outside);

        let (inset, mut room) = (vec2(7.0 * zoom, 0.0), NODE_WIDTH - 14.0);
        if let Some(&(time, is_cached)) = statuses.times.get(id) {
            let colour = Color32::WHITE.gamma_multiply(if is_cached { 0.45 } else { 0.9 });
            let at = (title.right_center() - inset, Align2::RIGHT_CENTER);
            room -= self.text(at, &text::duration(time), 10.0, room, colour) + 4.0;
        }
        self.text(
            (title.left_center() + inset, Align2::LEFT_CENTER),
            id,
            14.0,
            room,
            Color32::WHITE,
        );
        let at = (title.left_bottom() + vec2(7.0, 9.5) * zoom, Align2::LEFT_CENTER);
        let file = node.view.file().and_then(|path| path.rsplit('/').next());
        let kind = node.view.primitive().or(file).unwrap_or(node.view.type_name());
        let mut room = NODE_WIDTH - 12.0;
        if node.view.note().is_some() {
            self.note_sign(title.right_bottom() + vec2(-11.0, 9.5) * zoom);
            room -= 14.0;
        }
        self.text(at, kind, 11.5, room, theme::TEXT);
        node.sockets.iter().for_each(|socket| self.socket(socket));
    }

    /// A slip of paper with two lines on it.
    fn note_sign(&self, centre: Pos2) {
        let slip = Rect::from_center_size(centre, vec2(10.0, 10.0) * self.zoom);
        self.painter.rect_filled(slip, self.zoom, theme::NOTE);
        for drop in [-1.5, 1.5] {
            let ends = [-3.0, 3.0].map(|side| centre + vec2(side, drop) * self.zoom);
            self.painter.line_segment(ends, Stroke::new(self.zoom, theme::NODE));
        }
    }

    fn socket(&self, Socket { pin, kind, is_output, centre }: &Socket) {
        let output = self.outputs.get(&pin.as_pair()).filter(|_| *is_output);
        let is_previewed = *is_output && self.setting.preview == Some(pin);
        let ring = output.map_or(theme::CANVAS, |_| theme::OUTPUT);
        let ring = Stroke::new(1.6 * self.zoom, ring);
        self.painter.circle(*centre, 4.2 * self.zoom, theme::pin(*kind), ring);
        if is_previewed {
            self.painter.circle_stroke(*centre, 9.0 * self.zoom, Stroke::new(2.0, theme::ACCENT));
        }
        let inset = vec2(9.0 * self.zoom, 0.0);
        let at = match is_output {
            true => (*centre - inset, Align2::RIGHT_CENTER),
            false => (*centre + inset, Align2::LEFT_CENTER),
        };
        let chosen = output.copied().filter(|name| *name != pin.to_string());
        let colour = output.map_or(theme::FAINT, |_| theme::OUTPUT);
        self.text(at, chosen.unwrap_or(&pin.name), 11.0, NODE_WIDTH * 0.48, colour);
    }

    /// The size, the room and the width that it returns are before the zoom.
    fn text(&self, at: (Pos2, Align2), text: &str, size: f32, room: f32, colour: Color32) -> f32 {
        // Each size takes room in the font atlas, so there are few.
        let size = (size * self.zoom * 2.0).round() * 0.5;
        if size < LEAST_TEXT {
            return 0.0;
        }
        let mut job =
            LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), colour);
        job.wrap = TextWrapping::truncate_at_width(room * self.zoom);
        let galley = self.painter.layout_job(job);
        let rect = at.1.anchor_size(at.0, galley.size());
        self.painter.galley(rect.min, galley, colour);
        rect.width() / self.zoom
    }
}
