//! A world's live cells: as a plan round the viewer, and as boxes in the view.

use eframe::egui::{Color32, Painter, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use pcg_engine::glam::{DVec3, Vec3, dvec3};
use pcg_engine::world::{CellMode, Level};

use super::sight::{Sight, edges};
use super::theme;
use crate::flight::Resident;
use crate::scene::{Bounds, Camera};

/// A cube of an `xyz` level, a square of an `xz` one, or a box round the centre of a sector, as
/// offsets from the eye.
fn extent(level: &Level, cell: &Resident, camera: &Camera) -> Option<Bounds> {
    let size = level.cell_size();
    let (min, span) = match (level.mode(), &cell.coord[..]) {
        (CellMode::Xz, &[x, z]) => (dvec3(x as f64, 0.0, z as f64) * size, dvec3(size, 0.0, size)),
        (CellMode::Xyz, &[x, y, z]) => {
            (dvec3(x as f64, y as f64, z as f64) * size, DVec3::splat(size))
        }
        (CellMode::Path, _) => {
            (cell.centre? - dvec3(0.2, 0.0, 0.2) * size, dvec3(0.4, 0.2, 0.4) * size)
        }
        _ => return None,
    };
    Some(Bounds { min: camera.offset_to(min), max: camera.offset_to(min + span) })
}

/// `reach` is the distance from its middle to its edge.
pub fn plan(ui: &mut Ui, levels: &[Level], cells: &[Resident], camera: &Camera, reach: f32) {
    let (response, painter) =
        ui.allocate_painter(Vec2::splat(ui.available_width()), Sense::hover());
    let (middle, scale) = (response.rect.center(), response.rect.width() * 0.5 / reach);
    painter.rect_filled(response.rect, 4.0, theme::CANVAS);
    let place = |at: Vec3| middle + vec2(at.x, at.z) * scale;
    for level in levels {
        let colour = theme::linear(theme::level(level.index()));
        let opacity = if level.mode() == CellMode::Xyz { 0.1 } else { 0.38 };
        let own = cells.iter().filter(|cell| cell.level == level.index());
        for Bounds { min, max } in own.filter_map(|cell| extent(level, cell, camera)) {
            let rect = Rect::from_min_max(place(min), place(max)).shrink(0.5);
            painter.rect_filled(rect, 0.0, colour.gamma_multiply(opacity));
        }
    }
    let ahead = vec2(-camera.yaw.sin(), -camera.yaw.cos());
    let tips = [ahead * 9.0, ahead.rot90() * 4.5 - ahead * 5.0, -ahead.rot90() * 4.5 - ahead * 5.0];
    let arrow = tips.map(|tip| middle + tip).to_vec();
    painter.add(Shape::convex_polygon(arrow, Color32::WHITE, Stroke::new(1.0, Color32::BLACK)));
}

/// The cells that a grid on the ground cannot show: the cubes near the viewer, and the sectors.
pub fn boxes(painter: &Painter, levels: &[Level], cells: &[Resident], sight: &Sight) {
    let camera = &sight.camera;
    for cell in cells {
        let level = &levels[cell.level];
        let Some(bounds) = extent(level, cell, camera).filter(|_| level.mode() != CellMode::Xz)
        else {
            continue;
        };
        let away = bounds.centre().length() / level.cell_size() as f32;
        let opacity = if level.mode() == CellMode::Path { 0.8 } else { 0.5 - away * 0.17 };
        let colour = theme::linear(theme::level(cell.level)).gamma_multiply(opacity);
        if opacity <= 0.0 {
            continue;
        }
        let corners = bounds.corners();
        for ends in edges().filter_map(|edge| sight.segment(edge.map(|it| corners[it]))) {
            painter.line_segment(ends, Stroke::new(1.0, colour));
        }
    }
}
