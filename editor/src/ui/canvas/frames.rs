//! Titled frames behind the nodes, and notes among them.

use eframe::egui::{
    Align2, Color32, CursorIcon, FontId, Id, Painter, PointerButton, Rect, Response, Role, Sense,
    Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};

use super::layout::Layout;
use super::{Canvas, Selection};
use crate::document::{Command, Frame};
use crate::ui::{Control, Request, theme};

const LEAST_SIZE: Vec2 = vec2(70.0, 36.0);

/// A frame's title bar stays large enough to read, by growing upward.
fn title_bar(rect: Rect, zoom: f32) -> Rect {
    let bottom = rect.top() + 24.0 * zoom;
    Rect::from_x_y_ranges(rect.x_range(), rect.top().min(bottom - 18.0)..=bottom)
}

impl Canvas {
    /// A frame is held by its title and takes along what is in it. Each has a corner to size it by.
    pub(super) fn frames(
        &mut self,
        ui: &Ui,
        layout: &Layout,
        requests: &mut Vec<Request>,
    ) -> Vec<Response> {
        let mut responses = Vec::new();
        for (place, &(frame, rect)) in layout.frames.iter().enumerate() {
            let handle = if frame.is_note { rect } else { title_bar(rect, layout.zoom) };
            let handle =
                ui.interact(handle, Id::unique(("frame", place)), Sense::CLICK | Sense::DRAG);
            handle.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("frame {}", frame.text))
            });
            let is_grabbed = handle.drag_started_by(PointerButton::Primary);
            if is_grabbed || handle.clicked() || handle.secondary_clicked() {
                self.selection = Selection { frame: Some(place), ..Selection::default() };
            }
            if is_grabbed {
                let holds = |other: Rect| !frame.is_note && rect.contains_rect(other);
                let nodes =
                    layout.nodes.iter().filter(|it| holds(it.rect)).map(|it| it.of.id.clone());
                let frames = (0..layout.frames.len())
                    .filter(|&it| it == place || holds(layout.frames[it].1));
                self.start_moving(&handle, nodes.collect(), frames.collect());
            }
            requests.extend(handle.double_clicked().then_some(Request::Control(Control::Rename)));
            handle.context_menu(|ui| {
                Control::menu(ui, &[&[Control::Rename, Control::Delete]], requests)
            });

            let corner = Rect::from_center_size(rect.max, Vec2::splat(14.0));
            let corner = ui.interact(corner, Id::unique(("frame corner", place)), Sense::DRAG);
            if let Some(to) =
                corner.interact_pointer_pos().filter(|_| corner.dragged_by(PointerButton::Primary))
            {
                let size = ((to - rect.min) / layout.zoom).max(LEAST_SIZE).round().into();
                requests.push(
                    Command::SetFrame { place, frame: Some(Frame { size, ..frame.clone() }) }
                        .into(),
                );
            }
            responses.extend([handle, corner.on_hover_cursor(CursorIcon::ResizeNwSe)]);
        }
        responses
    }
}

pub(super) fn paint(painter: &Painter, layout: &Layout, selected: Option<usize>) {
    let zoom = layout.zoom;
    for (place, &(frame, rect)) in layout.frames.iter().enumerate() {
        let hue = if frame.is_note { theme::NOTE } else { theme::linear(theme::level(place + 1)) };
        let edge = if selected == Some(place) {
            Stroke::new(2.0, Color32::WHITE)
        } else {
            Stroke::new(1.0, hue.gamma_multiply(0.5))
        };
        let font = |size: f32, least: f32| FontId::proportional((size * zoom).max(least).round());
        if frame.is_note {
            painter.rect(rect, 3.0, hue, edge, StrokeKind::Inside);
            let inside = rect.shrink(7.0 * zoom);
            let text =
                painter.layout(frame.text.clone(), font(13.0, 7.0), theme::CANVAS, inside.width());
            painter.with_clip_rect(inside.intersect(painter.clip_rect())).galley(
                inside.min,
                text,
                theme::CANVAS,
            );
        } else {
            let bar = title_bar(rect, zoom);
            painter.rect_filled(
                rect,
                5.0,
                theme::CANVAS.lerp_to_gamma(hue, 0.12).gamma_multiply(0.7),
            );
            painter.rect_filled(bar, 5.0, theme::CANVAS.lerp_to_gamma(hue, 0.35));
            painter.rect_stroke(rect.union(bar), 5.0, edge, StrokeKind::Inside);
            painter.text(
                bar.left_center() + vec2(7.0, 0.0),
                Align2::LEFT_CENTER,
                &frame.text,
                font(15.0, 12.0),
                Color32::WHITE,
            );
        }
        let grip = [rect.max - vec2(9.0, 3.0), rect.max - vec2(3.0, 9.0)];
        painter.line_segment(grip, Stroke::new(1.5, if frame.is_note { theme::EDGE } else { hue }));
    }
}
