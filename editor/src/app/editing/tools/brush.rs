//! Painting a mask.

use std::f64::consts::TAU;
use std::path::PathBuf;

use eframe::egui::{Color32, DragValue, Key, PointerButton, Slider, Ui};
use pcg_engine::glam::{DVec2, Vec3Swizzles, dvec2, dvec3};

use super::{Stage, choose};
use crate::document::{self, Command, Inputs};
use crate::ui::theme;

pub struct Brush {
    pub file: PathBuf,
    radius: f64,
    value: f64,
    strength: f64,
    /// Where the stroke has got to.
    last: Option<DVec2>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { file: PathBuf::new(), radius: 0.0, value: 0.0, strength: 0.5, last: None }
    }
}

impl Brush {
    pub fn bar(&mut self, ui: &mut Ui, inputs: &Inputs) {
        if inputs.masks.is_empty() {
            ui.weak("Nothing here reads a PNG to paint. Tab adds a painted mask.");
            return;
        }
        let is_other = choose(ui, &mut self.file, inputs.masks.iter().map(|it| &*it.file));
        if let Some(mask) = inputs
            .masks
            .iter()
            .find(|it| it.file == self.file)
            .filter(|_| is_other || self.radius == 0.0)
        {
            self.radius = (mask.corners[0] - mask.corners[1]).abs().max_element() / 40.0;
        }
        ui.weak("radius");
        let speed = self.radius * 0.01;
        ui.add(DragValue::new(&mut self.radius).speed(speed).range(1e-3..=1e6).max_decimals(2))
            .accessible_name("Radius");
        ui.spacing_mut().slider_width = 70.0;
        for (name, number) in [("value", &mut self.value), ("strength", &mut self.strength)] {
            ui.weak(name);
            ui.add(Slider::new(number, 0.0..=1.0).max_decimals(3));
        }
        ui.weak("Shift paints the opposite. [ and ] size it.");
    }

    /// Returns whether it took the pointer.
    pub fn show(&mut self, stage: &Stage, inputs: &Inputs, commands: &mut Vec<Command>) -> bool {
        let Some(mask) = inputs.masks.iter().find(|it| it.file == self.file) else { return false };
        let line = |places: Vec<DVec2>, colour| {
            let places = places.into_iter().map(|it| stage.scenery.draped(dvec3(it.x, 0.0, it.y)));
            stage.sight.line(&stage.painter(), &Vec::from_iter(places), colour);
        };
        let [first, last] = mask.corners;
        let corners = [first, dvec2(last.x, first.y), last, dvec2(first.x, last.y), first];
        let edges = corners
            .windows(2)
            .flat_map(|it| (0..=16).map(|step| it[0].lerp(it[1], f64::from(step) / 16.0)));
        line(edges.collect(), theme::OUTPUT);

        let presses = |key| i32::from(stage.has_keys && stage.ui.input(|it| it.key_pressed(key)));
        self.radius *= 1.25_f64.powi(presses(Key::CloseBracket) - presses(Key::OpenBracket));
        let is_down = stage.response().is_some_and(|it| {
            it.clicked()
                || it.is_pointer_button_down_on()
                    && stage.ui.input(|it| it.pointer.button_down(PointerButton::Primary))
        });
        let at = stage.pointer().and_then(|at| stage.place(at, 0.0)).map(|it| it.xz());
        let Some(at) = at else { return is_down };
        line(
            (0..=40)
                .map(|step| at + DVec2::from_angle(f64::from(step) / 40.0 * TAU) * self.radius)
                .collect(),
            Color32::WHITE,
        );
        if !is_down {
            self.last = None;
        } else if self.last.is_none_or(|last| last.distance(at) > self.radius * 0.25) {
            let value =
                if stage.ui.input(|it| it.modifiers.shift) { 1.0 - self.value } else { self.value };
            let ends = [self.last.replace(at).unwrap_or(at), at];
            commands.push(Command::Paint(
                mask.clone(),
                document::Brush { ends, radius: self.radius, value, strength: self.strength },
            ));
        }
        is_down
    }
}
