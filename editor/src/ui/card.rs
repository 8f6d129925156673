//! A card that floats in a corner of the view.

use eframe::egui::{Align2, Area, Id, Rect, ScrollArea, Ui};

use super::theme;

pub const WIDTH: f32 = 290.0;
const MARGIN: f32 = 10.0;
/// What a card's frame adds to each side of its contents.
const FRAME: f32 = 13.0;
/// How much of the view's width one card takes.
pub const ROOM: f32 = WIDTH + 2.0 * (FRAME + MARGIN);

/// It scrolls once it is as tall as `area`.
pub fn show<T>(
    ui: &Ui,
    name: &str,
    (corner, area): (Align2, Rect),
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let (area, id) = (area.shrink(MARGIN), Id::unique(name));
    let height = (area.height() - 2.0 * FRAME).max(40.0);
    let card = Area::new(id).pivot(corner).fixed_pos(corner.pos_in_rect(&area)).fade_in(false);
    let shown = card.show(ui.ctx(), |ui| {
        ui.set_max_height(height + 2.0 * FRAME);
        theme::card().show(ui, |ui| {
            ui.set_width(WIDTH);
            ScrollArea::vertical().max_height(height).show(ui, contents).inner
        })
    });
    shown.inner.inner
}
