//! An expression as a read-only tree, with its result on the right.

use eframe::egui::{Align2, FontId, Pos2, Rect, ScrollArea, Sense, Stroke, Ui, Vec2, vec2};
use pcg_engine::Field;
use serde_json::Value;

use super::theme;

const CELL: Vec2 = vec2(150.0, 30.0);
const BOX: Vec2 = vec2(126.0, 22.0);
const MOST_LETTERS: usize = 18;

struct Term {
    label: String,
    is_call: bool,
    depth: usize,
    row: f32,
    operands: Vec<usize>,
}

pub fn show(ui: &mut Ui, field: &Field) {
    let Ok(spec) = serde_json::from_str(&field.to_json()) else {
        ui.label("This expression is nested too deeply to draw.");
        return;
    };
    let (mut terms, mut rows) = (Vec::new(), 0);
    add(&spec, 0, &mut terms, &mut rows);
    let deepest = terms.iter().map(|term| term.depth).max().unwrap_or(0);
    ScrollArea::both().show(ui, |ui| {
        let size = vec2((deepest + 1) as f32, rows as f32) * CELL;
        let (response, painter) = ui.allocate_painter(size, Sense::hover());
        let rect = |term: &Term| {
            let centre = vec2((deepest - term.depth) as f32 + 0.5, term.row + 0.5) * CELL;
            Rect::from_center_size(response.rect.min + centre, BOX)
        };
        for term in &terms {
            for &operand in &term.operands {
                let (from, to) = (rect(&terms[operand]).right_center(), rect(term).left_center());
                let bend = |end: Pos2| Pos2::new(from.x.midpoint(to.x), end.y);
                painter.line(vec![from, bend(from), bend(to), to], Stroke::new(1.0, theme::FAINT));
            }
            let fill = if term.is_call { ui.visuals().selection.bg_fill } else { theme::EDGE };
            painter.rect_filled(rect(term), 4.0, fill);
            let mut label: String = term.label.chars().take(MOST_LETTERS).collect();
            if label.len() < term.label.len() {
                label.push('…');
                ui.interact(
                    rect(term),
                    response.id.with((term.depth, term.row.to_bits())),
                    Sense::hover(),
                )
                .on_hover_text(&term.label);
            }
            let font = FontId::proportional(12.0);
            painter.text(rect(term).center(), Align2::CENTER_CENTER, label, font, theme::TEXT);
        }
    });
}

/// Adds a term after its operands, level with their middle, and returns its place.
fn add(spec: &Value, depth: usize, terms: &mut Vec<Term>, rows: &mut usize) -> usize {
    let (mut operands, mut words) = (Vec::new(), Vec::new());
    match spec["fn"].as_str() {
        Some(function) => {
            words.push(function.to_owned());
            gather(spec, &mut operands, &mut words);
        }
        None => words.push(spec.to_string()),
    }
    let operands: Vec<_> = operands.into_iter().map(|it| add(it, depth + 1, terms, rows)).collect();
    let row = match operands.first().zip(operands.last()) {
        Some((&first, &last)) => terms[first].row.midpoint(terms[last].row),
        None => std::mem::replace(rows, *rows + 1) as f32,
    };
    let is_call = spec["fn"].is_string();
    terms.push(Term { label: words.join(" "), is_call, depth, row, operands });
    terms.len() - 1
}

/// Sorts a call's members into the expressions that it reads and the settings that label it.
fn gather<'a>(members: &'a Value, operands: &mut Vec<&'a Value>, words: &mut Vec<String>) {
    for (key, value) in members.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            ("fn" | "description", _) => {}
            ("args", Value::Array(arguments)) => operands.extend(arguments),
            _ if value["fn"].is_string() => operands.push(value),
            ("bind", Value::Object(bindings)) => {
                words.extend(bindings.keys().cloned());
                operands.extend(bindings.values());
            }
            ("opts" | "cases", _) => gather(value, operands, words),
            ("name" | "base", Value::String(name)) => words.push(name.clone()),
            _ => words.push(format!("{key}: {value}")),
        }
    }
}
