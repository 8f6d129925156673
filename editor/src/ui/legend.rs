//! What the colours of an attribute mean.

use eframe::egui::{Align, Color32, Layout, Rect, RichText, Sense, Ui, vec2};

use super::card::WIDTH;
use crate::scene::{Colouring, Legend};

const STEPS: usize = 50;
const MOST_NAMES: usize = 12;

pub fn show(ui: &mut Ui, colouring: &Colouring) {
    ui.label(RichText::new(&colouring.attribute).strong());
    let scale = &colouring.scale;
    let colour = |[red, green, blue]: [u8; 3]| Color32::from_rgb(red, green, blue);
    match colouring.legend {
        Legend::Numbers => {
            let [min, max] = scale.number_range();
            let (bar, _) = ui.allocate_exact_size(vec2(WIDTH, 10.0), Sense::hover());
            for step in 0..STEPS {
                let shares = [step, step + 1].map(|step| step as f32 / STEPS as f32);
                let [left, right] = shares.map(|share| bar.left() + WIDTH * share);
                let rect = Rect::from_x_y_ranges(left..=right, bar.y_range());
                ui.painter().rect_filled(rect, 0.0, colour(scale.ramp(shares[0].into())));
            }
            ui.horizontal(|ui| {
                ui.small(short(min));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.small(short(max)));
            });
        }
        Legend::Tuples => {
            let [min, max] = scale.tuple_range();
            for (axis, colour) in ["red", "green", "blue"].into_iter().enumerate() {
                ui.small(format!("{colour}: {} to {}", short(min[axis]), short(max[axis])));
            }
        }
        Legend::Strings => {
            let count = scale.strings().len();
            for (name, bytes) in scale.strings().take(MOST_NAMES) {
                ui.horizontal(|ui| {
                    let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
                    ui.painter().rect_filled(swatch, 2.0, colour(bytes));
                    ui.label(name);
                });
            }
            if count > MOST_NAMES {
                ui.weak(format!("and {} more", count - MOST_NAMES));
            }
        }
    }
}

/// To four significant digits.
fn short(number: f64) -> String {
    format!("{number:.3e}").parse().unwrap_or(number).to_string()
}
