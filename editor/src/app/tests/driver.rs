//! The whole program without a window, worked by pointer and keys.

use std::path::Path;

use eframe::egui::{Event, Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use pcg_engine::Digest;

use crate::app::{App, Settings, Subject, Workspace};
use crate::document::Document;
use crate::examples::Examples;
use crate::testing::until;

pub struct Driver(pub Harness<'static, App>);

impl Driver {
    pub fn open(path: &Path) -> Self {
        let builder = Harness::builder().with_size([1400.0, 900.0]).with_step_dt(0.25);
        let mut driver = Self(builder.build_eframe(|window| {
            let subject = Subject::open(path).unwrap();
            App::new(&window.egui_ctx, None, Settings::default(), Examples::new(), subject)
        }));
        driver.settle();
        driver
    }

    pub fn document(&mut self) -> &Document {
        &self.0.state_mut().editing().unwrap().document
    }

    /// The digest that the status line shows, once all edits have cooked.
    pub fn digest(&mut self) -> Digest {
        let digest = self.0.state_mut().editing().unwrap().digest().unwrap();
        assert!(self.shows(&digest.to_string()));
        digest
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    pub fn text_in(&self, label: &str) -> String {
        self.0.get_by_label(label).value().unwrap()
    }

    pub fn settle(&mut self) {
        self.0.run_steps(2);
        until(|| {
            self.0.step();
            let app = self.0.state_mut();
            let is_busy = match &app.workspace {
                Workspace::Graph(editing) => editing.is_cooking(),
                Workspace::World(flying) => flying.is_streaming(),
            };
            app.exports.is_empty() && !is_busy
        });
        self.0.run_steps(2);
    }

    pub fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Types over all that the focused box holds.
    pub fn overtype(&mut self, text: &str) {
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.overtype(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Adds the palette's best match.
    pub fn add(&mut self, search: &str, at: [f32; 2]) {
        self.0.hover_at(at.into());
        self.press(Modifiers::NONE, Key::Tab);
        self.enter(search);
    }

    pub fn export(&mut self, entry: &str) {
        self.click("File");
        self.0.get_by_label_contains("Export").click();
        self.settle();
        self.click(entry);
    }

    pub fn centre(&self, label: &str) -> Pos2 {
        self.0.get_by_label(label).rect().center()
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(from.lerp(to, 0.5));
        self.0.hover_at(to);
        self.0.drop_at(to);
        self.settle();
    }

    pub fn wire(&mut self, output: &str, input: &str) {
        self.drag(self.centre(&format!("output {output}")), self.centre(&format!("input {input}")));
    }
}
