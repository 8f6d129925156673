//! The status line, and the strip of messages.

use eframe::egui::{
    self, Align2, Area, Id, Label, Order, ProgressBar, RichText, ScrollArea, Sense, Ui, vec2,
};

use super::App;
use super::actions::Action;
use crate::document::paths::name_of;
use crate::scene::DrawCounts;
use crate::ui::text::{counted, duration, grouped};
use crate::ui::{card, theme};

/// How long a message that is no fault stays.
const NOTICE_SECONDS: f64 = 6.0;

pub fn line(ui: &mut Ui, app: &App) {
    let rate = app.host.viewport.as_ref().and_then(|viewport| viewport.frames_per_second());
    let mut parts: Vec<_> = rate.map(|rate| format!("{rate:.0} fps")).into_iter().collect();
    let (editing, mut digest) = (&app.editing, None);
    let outcome = editing.outcome.as_ref();
    if let Some((outcome, summary)) = outcome.and_then(|it| Some((it, it.summary.as_ref()?))) {
        let device = if summary.dispatches > 0 { "GPU" } else { "CPU" };
        let counts = [
            (outcome.outputs.len(), "output"),
            (summary.points, "point"),
            (summary.instances, "instance"),
        ];
        let subject = if editing.flying.is_some() { "the cell: " } else { "" };
        parts.extend([
            format!("{subject}{} on the {device}", duration(summary.elapsed)),
            format!("{} cooked, {} cached", summary.cooked, summary.cached),
            counts.map(|(number, noun)| counted(number, noun)).join(", "),
        ]);
        digest = Some(summary.digest);
    }
    parts.push(drawn(editing.drawings().iter().map(|it| it.counts).sum()));
    if let Some((cells, time)) = editing.flying.as_ref().and_then(|it| it.last_edit) {
        parts.push(format!("last edit: {} in {}", counted(cells, "cell"), duration(time)));
    }
    ui.horizontal(|ui| {
        if let Some(bake) = &app.bake {
            let [done, total] = bake.progress();
            let text = format!("baking: {} of {}", grouped(done), counted(total, "cell"));
            ui.add(
                ProgressBar::new(done as f32 / total.max(1) as f32).text(text).desired_width(240.0),
            );
            if ui.button("Cancel the bake").clicked() {
                bake.cancel();
            }
            ui.separator();
        }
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
        if editing.is_cooking() {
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

/// It floats at the top of the view, clear of the cards and the graph, so that the view does not jump when a message comes.
pub fn strip(context: &egui::Context, app: &mut App) -> Option<Action> {
    let now = context.time();
    let notice = &mut app.host.notice;
    notice.take_if(|it| !it.is_fault && now - *it.first_shown.get_or_insert(now) > NOTICE_SECONDS);
    let (area, editing) = (app.editing.area, &mut app.editing);
    let conflicts = Vec::from_iter(editing.document.conflicts().iter().map(|it| name_of(it)));
    if notice.is_none() && editing.problems.is_empty() && conflicts.is_empty() {
        return None;
    }
    let mut action = None;
    let strip = Area::new(Id::unique("strip")).order(Order::Foreground).pivot(Align2::CENTER_TOP);
    strip.fixed_pos(area.center_top() + vec2(0.0, 10.0)).fade_in(false).show(context, |ui| {
        ui.set_max_width((area.width() - 2.0 * card::ROOM).max(card::WIDTH));
        theme::card().inner_margin([10, 6]).show(ui, |ui| {
            if !conflicts.is_empty() {
                ui.horizontal(|ui| {
                    let text = format!(
                        "{} has changed on disk, and has unsaved edits here.",
                        conflicts.join(", ")
                    );
                    ui.colored_label(theme::OUTPUT, text);
                    action = ui.button("Load the file").clicked().then_some(Action::Reload);
                    if ui.button("Keep mine").clicked() {
                        editing.document.keep_edits();
                    }
                });
            }
            let problems = ScrollArea::vertical().id_salt("problems").max_height(84.0);
            let clicked = (!editing.problems.is_empty()).then(|| {
                problems.show(ui, |ui| {
                    let rows = editing.problems.iter().map(|problem| {
                        let (kind, colour) = if problem.is_error {
                            ("", theme::FAULT)
                        } else {
                            ("Warning: ", theme::OUTPUT)
                        };
                        let text = RichText::new(format!("{kind}{}", problem.text)).color(colour);
                        ui.add(Label::new(text).wrap().sense(Sense::CLICK))
                            .on_hover_cursor(egui::CursorIcon::PointingHand)
                    });
                    rows.enumerate().fold(None, |clicked, (place, row)| {
                        clicked.or(row.clicked().then_some(place))
                    })
                })
            });
            clicked.and_then(|it| it.inner).inspect(|&problem| editing.jump_to(problem));
            let Some(shown) = notice else { return };
            let colour = if shown.is_fault { theme::FAULT } else { theme::TEXT };
            let row = ui.horizontal_top(|ui| {
                let is_dismissed = ui.small_button("×").accessible_name("Dismiss").clicked();
                let text =
                    Label::new(RichText::new(&shown.text).color(colour)).wrap().selectable(true);
                ScrollArea::vertical()
                    .id_salt("notice")
                    .max_height(72.0)
                    .show(ui, |ui| ui.add(text));
                is_dismissed
            });
            notice.take_if(|_| row.inner);
        });
    });
    action
}
