//! The status line, and the strip of messages above it.

use eframe::egui::{self, Align2, Area, Id, Label, Order, Rect, RichText, ScrollArea, Ui, vec2};

use super::actions::Action;
use super::{App, Workspace};
use crate::scene::DrawCounts;
use crate::ui::text::{counted, duration, grouped};
use crate::ui::theme;

/// How long a message that is no fault stays.
const NOTICE_SECONDS: f64 = 6.0;

pub fn line(ui: &mut Ui, app: &App) {
    let rate = app.host.viewport.as_ref().and_then(|viewport| viewport.frames_per_second());
    let mut parts: Vec<_> = rate.map(|rate| format!("{rate:.0} fps")).into_iter().collect();
    let (backend, mut digest) = (app.host.settings.backend, None);
    let is_busy = match &app.workspace {
        Workspace::Graph(editing) => {
            let outcome = editing.outcome.as_ref();
            if let Some(summary) = outcome.and_then(|outcome| outcome.summary.as_ref()) {
                let device = if summary.dispatches > 0 { "GPU" } else { "CPU" };
                let outputs = outcome.map_or(0, |outcome| outcome.outputs.len());
                parts.extend([
                    format!("{} on the {device}", duration(summary.elapsed)),
                    format!("{} cooked, {} cached", summary.cooked, summary.cached),
                    [
                        (outputs, "output"),
                        (summary.points, "point"),
                        (summary.instances, "instance"),
                    ]
                    .map(|(number, noun)| counted(number, noun))
                    .join(", "),
                ]);
                digest = Some(summary.digest);
            }
            parts.extend(editing.drawing.as_ref().map(|drawing| drawn(drawing.counts)));
            editing.is_cooking()
        }
        Workspace::World(flying) => {
            parts.extend([format!("back end: {backend}"), drawn(flying.counts())]);
            flying.is_streaming()
        }
    };
    ui.horizontal(|ui| {
        for part in parts {
            ui.label(part);
            ui.separator();
        }
        if let Some(digest) = digest.map(|digest| digest.to_string()) {
            let label = Label::new(RichText::new(&digest).monospace()).sense(egui::Sense::CLICK);
            if ui
                .add(label)
                .on_hover_text("The digest, as pcg hash gives it. Click to copy.")
                .clicked()
            {
                ui.ctx().copy_text(digest);
            }
        }
        if is_busy {
            ui.colored_label(theme::ACCENT, "cooking…");
        }
    });
}

fn drawn(counts: DrawCounts) -> String {
    let mut text = format!("scene of {}", counted(counts.triangles, "triangle"));
    if counts.strokes > 0 {
        text += &format!(", {} segments and points", grouped(counts.strokes));
    }
    if counts.left_out > 0 {
        text += &format!("; {} elements are too many to draw", grouped(counts.left_out));
    }
    text
}

/// It floats at the foot of `area`, so that the view does not jump when a message comes.
pub fn strip(context: &egui::Context, app: &mut App, area: Rect) -> Option<Action> {
    let now = context.time();
    let notice = &mut app.host.notice;
    notice.take_if(|it| !it.is_fault && now - *it.first_shown.get_or_insert(now) > NOTICE_SECONDS);
    let warnings = match &app.workspace {
        Workspace::Graph(editing) => {
            let summary = editing.outcome.as_ref().and_then(|it| it.summary.as_ref());
            summary.map_or(&[][..], |summary| &summary.warnings)
        }
        Workspace::World(flying) => flying.warnings(),
    };
    let warnings =
        warnings.iter().map(|it| format!("Warning: {it}")).reduce(|all, one| all + "\n" + &one);
    let mut editing = match &mut app.workspace {
        Workspace::Graph(editing) => Some(editing),
        Workspace::World(_) => None,
    };
    let failure =
        editing.as_ref().and_then(|it| Some(it.outcome.as_ref()?.error.as_ref()?.message.clone()));
    let conflict = editing.as_mut().map(|editing| &mut editing.has_conflict).filter(|has| **has);
    if notice.is_none() && failure.is_none() && warnings.is_none() && conflict.is_none() {
        return None;
    }
    let mut action = None;
    let strip = Area::new(Id::unique("strip")).order(Order::Foreground).pivot(Align2::LEFT_BOTTOM);
    strip.fixed_pos(area.left_bottom() + vec2(10.0, -8.0)).fade_in(false).show(context, |ui| {
        ui.set_max_width(area.width() - 20.0);
        theme::card().inner_margin([10, 6]).show(ui, |ui| {
            if let Some(has_conflict) = conflict {
                ui.horizontal(|ui| {
                    ui.colored_label(
                        theme::OUTPUT,
                        "The file has changed on disk, and so has the graph here.",
                    );
                    action = ui.button("Load the file").clicked().then_some(Action::Reload);
                    *has_conflict = !ui.button("Keep mine").clicked();
                });
            }
            if let Some(failure) = failure {
                message(ui, "failure", RichText::new(failure).color(theme::FAULT));
            }
            if let Some(warnings) = warnings {
                message(ui, "warnings", RichText::new(warnings).color(theme::OUTPUT));
            }
            let Some(shown) = notice else { return };
            let colour = if shown.is_fault { theme::FAULT } else { theme::TEXT };
            let row = ui.horizontal_top(|ui| {
                let is_dismissed = ui.small_button("×").accessible_name("Dismiss").clicked();
                message(ui, "notice", RichText::new(&shown.text).color(colour));
                is_dismissed
            });
            notice.take_if(|_| row.inner);
        });
    });
    action
}

fn message(ui: &mut Ui, id: &str, text: RichText) {
    let area = ScrollArea::vertical().id_salt(id).max_height(72.0);
    area.show(ui, |ui| ui.add(Label::new(text).wrap().selectable(true)));
}
