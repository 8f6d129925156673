//! How nodes and wires look.

use std::collections::{HashMap, HashSet};

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2,
};

use super::layout::{Layout, Node, Socket, curve};
use super::{Selection, Setting, frames};
use crate::document::{NODE_WIDTH, Pin, Wire};
use crate::ui::{text, theme};

/// Zoomed out further, a node's small print cannot be read, and it shows only its name.
const LEAST_DETAILED_ZOOM: f32 = 0.62;
/// That name is never smaller than this many points.
const LEAST_TEXT: f32 = 8.0;
const LEAST_SHADED_NODES: usize = 12;

struct NodePainter<'a> {
    painter: &'a Painter,
    zoom: f32,
    setting: &'a Setting<'a>,
    outputs: HashMap<&'a Pin, &'a str>,
}

pub fn graph(
    painter: &Painter,
    layout: &Layout,
    setting: &Setting,
    selection: &Selection,
    lit_wire: Option<&Wire>,
) {
    let outputs = setting.view.sheet.outputs.iter().map(|it| (&it.pin, &*it.name)).collect();
    let (zoom, chains) = (layout.zoom, &setting.statuses.fused);
    let nodes = NodePainter { painter, zoom, setting, outputs };
    let steps = chains.iter().flat_map(|chain| chain.windows(2));
    let steps: HashSet<_> = steps.map(|pair| (&pair[0], &pair[1])).collect();
    let fused: HashSet<_> = chains.iter().flatten().collect();
    let seen =
        || layout.nodes.iter().filter(|it| painter.clip_rect().intersects(it.rect.expand(90.0)));
    // A shade under a large graph parts it from the scene.
    let is_shaded = !setting.is_alone && layout.nodes.len() >= LEAST_SHADED_NODES;
    if let Some(all) =
        layout.nodes.iter().map(|it| it.rect).reduce(Rect::union).filter(|_| is_shaded)
    {
        painter.rect_filled(
            all.expand(8.0 + 24.0 * zoom),
            10.0,
            theme::CANVAS.gamma_multiply(0.55),
        );
    }
    frames::paint(painter, layout, selection.frame);

    let band = theme::FUSED.gamma_multiply(0.42);
    for link in
        layout.wires.iter().filter(|it| steps.contains(&(&it.wire.from.node, &it.wire.to.node)))
    {
        painter.line(link.path.clone(), Stroke::new(11.0 * zoom, band));
    }
    for node in seen().filter(|node| fused.contains(&node.of.id)) {
        painter.rect_filled(node.rect.expand(3.5 * zoom), 8.0 * zoom, band);
    }
    for link in &layout.wires {
        let is_attached =
            [&link.wire.from, &link.wire.to].iter().any(|it| selection.nodes.contains(&it.node));
        let (width, colour) = match Some(link.wire) {
            wire if wire == selection.wire.as_ref() => (3.4, theme::OUTPUT),
            wire if wire == lit_wire => (3.4, Color32::WHITE),
            _ if is_attached => (2.4, Color32::WHITE),
            _ => (1.8, theme::pin(link.kind)),
        };
        let width = (width * zoom).max(width * 0.8);
        // A dark edge keeps it in sight over a light scene.
        painter
            .line(link.path.clone(), Stroke::new(width + 2.6, theme::CANVAS.gamma_multiply(0.85)));
        painter.line(link.path.clone(), Stroke::new(width, colour));
    }
    seen().for_each(|node| nodes.node(node, selection.nodes.contains(&node.of.id)));
}

pub fn loose_wire(painter: &Painter, layout: &Layout, socket: &Socket, end: Pos2) {
    let [from, to] = if socket.is_output { [socket.centre, end] } else { [end, socket.centre] };
    painter.line(curve(from, to, layout.zoom), Stroke::new(2.0, Color32::WHITE));
}

pub fn selection_box(painter: &Painter, rect: Rect) {
    let (fill, edge) = (theme::ACCENT.gamma_multiply(0.12), Stroke::new(1.0, theme::ACCENT));
    painter.rect(rect, 2.0, fill, edge, StrokeKind::Inside);
}

impl NodePainter<'_> {
    fn node(&self, node: &Node, is_selected: bool) {
        let (painter, zoom, rect, id) = (self.painter, self.zoom, node.rect, &node.of.id);
        let (view, radius) = (self.setting.view, (5.0 * zoom).round() as u8);
        let is_bypassed = view.sheet.layout.bypassed.contains_key(id);
        let colour = if is_bypassed { theme::EDGE } else { theme::category(node.of.category) };
        if node.of.is_wrapper {
            // A second card behind it says that there is more inside.
            let behind = rect.translate(vec2(3.5, -3.5) * zoom);
            painter.rect(
                behind,
                radius,
                theme::NODE,
                Stroke::new(1.0, theme::FAINT),
                StrokeKind::Inside,
            );
        }
        if zoom < LEAST_DETAILED_ZOOM {
            painter.rect_filled(rect, radius, colour);
            self.name_alone(view.title(id), rect);
        } else {
            painter.rect_filled(rect, radius, theme::NODE);
            let title = rect.with_max_y(rect.top() + 21.0 * zoom);
            painter.rect_filled(
                title,
                CornerRadius { nw: radius, ne: radius, sw: 0, se: 0 },
                colour,
            );
            self.words(node, title, is_bypassed);
        }
        let mark = self.setting.statuses.marks.get(id);
        let mark = mark.map(|&(_, is_error)| if is_error { theme::FAULT } else { theme::OUTPUT });
        let edge = match (is_selected, mark) {
            (true, _) => Stroke::new(2.0, Color32::WHITE),
            (_, Some(colour)) => Stroke::new(2.0, colour),
            _ => Stroke::new(1.0, theme::EDGE),
        };
        painter.rect_stroke(rect, radius, edge, StrokeKind::Outside);
        if let Some(colour) = mark {
            painter.circle(rect.left_top(), 7.0, colour, Stroke::new(1.0, theme::CANVAS));
            painter.text(
                rect.left_top(),
                Align2::CENTER_CENTER,
                "!",
                FontId::monospace(12.0),
                theme::CANVAS,
            );
        }
        if is_bypassed {
            let y = node.sockets.first().map_or(rect.center().y, |it| it.centre.y);
            painter.hline(rect.x_range(), y, Stroke::new(2.0 * zoom, theme::OUTPUT));
        }
        node.sockets.iter().for_each(|socket| self.socket(socket));
    }

    fn name_alone(&self, name: &str, rect: Rect) {
        let size = (24.0 * self.zoom).round().clamp(LEAST_TEXT, 12.0);
        let mut job = LayoutJob::simple(
            name.to_owned(),
            FontId::proportional(size),
            Color32::WHITE,
            rect.width() - 3.0,
        );
        (job.wrap.max_rows, job.halign) = ((rect.height() / (size * 1.15)) as usize, Align::Center);
        if job.wrap.max_rows > 0 {
            let galley = self.painter.layout_job(job);
            self.painter.galley(
                rect.center() - vec2(0.0, galley.size().y * 0.5),
                galley,
                Color32::WHITE,
            );
        }
    }

    fn words(&self, node: &Node, title: Rect, is_bypassed: bool) {
        let (zoom, id, statuses) = (self.zoom, &node.of.id, self.setting.statuses);
        let (inset, room) = (vec2(7.0 * zoom, 0.0), NODE_WIDTH - 14.0);
        let at = (title.left_center() + inset, Align2::LEFT_CENTER);
        let taken = self.text(at, self.setting.view.title(id), 14.0, room, Color32::WHITE);
        if let Some(&(time, is_cached)) = statuses.times.get(id).filter(|_| taken < room - 42.0) {
            let colour = Color32::WHITE.gamma_multiply(if is_cached { 0.45 } else { 0.9 });
            self.text(
                (title.right_center() - inset, Align2::RIGHT_CENTER),
                &text::duration(time),
                10.0,
                room,
                colour,
            );
        }
        let at = (title.left_bottom() + vec2(7.0, 9.5) * zoom, Align2::LEFT_CENTER);
        let mut room = NODE_WIDTH - 12.0;
        if node.of.note.is_some() {
            self.note_sign(title.right_bottom() + vec2(-11.0, 9.5) * zoom);
            room -= 14.0;
        }
        self.text(at, &node.of.kind, 11.5, room, theme::TEXT);

        // Under it stands the file that it reads, and what it writes.
        let writes = statuses.survey.get(id).map_or(&[][..], |it| &it.writes);
        let mark = if node.of.category == pcg_engine::Category::Spawn { "" } else { "@" };
        let words =
            node.of.path.iter().cloned().chain(writes.iter().map(|it| format!("{mark}{it}")));
        let caption =
            if is_bypassed { "bypassed".to_owned() } else { Vec::from_iter(words).join(" ") };
        if !caption.is_empty() {
            let backing = self.painter.add(eframe::egui::Shape::Noop);
            let at = node.rect.left_bottom() + vec2(5.0, 9.5) * zoom;
            let width = self.text(
                (at, Align2::LEFT_CENTER),
                &caption,
                10.5,
                NODE_WIDTH - 8.0,
                theme::FUSED,
            );
            let rect =
                Rect::from_min_size(at - vec2(4.0, 7.0) * zoom, vec2(width + 8.0, 14.0) * zoom);
            self.painter.set(
                backing,
                eframe::egui::Shape::rect_filled(rect, 3.0, theme::CANVAS.gamma_multiply(0.9)),
            );
        }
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
        let output = self.outputs.get(pin).filter(|_| *is_output);
        let is_previewed = *is_output && self.setting.preview == Some(pin);
        let ring = output.map_or(theme::CANVAS, |_| theme::OUTPUT);
        let ring = Stroke::new(1.6 * self.zoom, ring);
        self.painter.circle(*centre, 4.2 * self.zoom, theme::pin(*kind), ring);
        if is_previewed {
            self.painter.circle_stroke(*centre, 9.0 * self.zoom, Stroke::new(2.0, theme::ACCENT));
        }
        if self.zoom < LEAST_DETAILED_ZOOM {
            return;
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
        let mut job =
            LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), colour);
        job.wrap = TextWrapping::truncate_at_width(room * self.zoom);
        let galley = self.painter.layout_job(job);
        let rect = at.1.anchor_size(at.0, galley.size());
        self.painter.galley(rect.min, galley, colour);
        rect.width() / self.zoom
    }
}
