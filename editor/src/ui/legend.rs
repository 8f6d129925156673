//! What the colours of an attribute mean.

use eframe::egui::{Align, Layout, Rect, RichText, Sense, Ui, vec2};

use super::card::WIDTH;
use super::theme;
use crate::scene::{Colouring, Legend, ramp};

const STEPS: usize = 50;
const MOST_NAMES: usize = 12;

pub fn show(ui: &mut Ui, colouring: &Colouring) {
    ui.label(RichText::new(&colouring.attribute).strong());
    match &colouring.legend {
        Legend::Range { min, max } => {
            let (bar, _) = ui.allocate_exact_size(vec2(WIDTH, 10.0), Sense::hover());
            for step in 0..STEPS {
                let shares = [step, step + 1].map(|step| step as f32 / STEPS as f32);
                let [left, right] = shares.map(|share| bar.left() + WIDTH * share);
                let rect = Rect::from_x_y_ranges(left..=right, bar.y_range());
                ui.painter().rect_filled(rect, 0.0, theme::linear(ramp(shares[0])));
            }
            ui.horizontal(|ui| {
                ui.small(short(*min));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.small(short(*max)));
            });
        }
        Legend::Components { min, max } => {
            for (axis, colour) in ["red", "green", "blue"].into_iter().enumerate() {
                ui.small(format!("{colour}: {} to {}", short(min[axis]), short(max[axis])));
            }
        }
        Legend::Names(names) => {
            for (name, colour) in names.iter().take(MOST_NAMES) {
                ui.horizontal(|ui| {
                    let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
                    ui.painter().rect_filled(swatch, 2.0, theme::linear(*colour));
                    ui.label(name);
                });
            }
            if names.len() > MOST_NAMES {
                ui.weak(format!("and {} more", names.len() - MOST_NAMES));
            }
        }
    }
}

/// To four significant digits.
fn short(number: f64) -> String {
    format!("{number:.3e}").parse().unwrap_or(number).to_string()
}
