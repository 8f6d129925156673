//! The whole program without a window, worked by pointer and keys.

use std::path::Path;

use eframe::egui::{Event, Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use pcg_engine::glam::Vec3;
use pcg_engine::{Digest, Item};

use crate::app::{App, Settings};
use crate::document::Document;
use crate::examples::Examples;
use crate::testing::until;

pub struct Driver(pub Harness<'static, App>);

impl Driver {
    pub fn open(path: &Path) -> Self {
        let builder = Harness::builder().with_size([1400.0, 900.0]).with_step_dt(0.25);
        let mut driver = Self(builder.build_eframe(|window| {
            let document = Document::open(path).unwrap();
            App::new(&window.egui_ctx, None, Settings::default(), Examples::new(), document)
        }));
        driver.settle();
        driver
    }

    pub fn document(&self) -> &Document {
        &self.0.state().editing.document
    }

    /// The digest that the status line shows, once all edits have cooked.
    pub fn digest(&mut self) -> Digest {
        let digest = self.0.state().editing.digest().unwrap();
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
            let App { editing, exports, bake, .. } = self.0.state();
            exports.is_empty() && bake.is_none() && !editing.is_cooking() && !editing.is_surveying()
        });
        self.0.run_steps(2);
    }

    pub fn click(&mut self, label: &str) {
        self.reach(label).click();
        self.settle();
    }

    /// Chooses from the menu of a widget.
    pub fn choose(&mut self, label: &str, entry: &str) {
        self.reach(label).click_secondary();
        self.settle();
        self.click(entry);
    }

    /// Types over the text of a box, and leaves it.
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.enter(text);
    }

    /// Scrolls a widget into sight.
    fn reach<'a>(&'a mut self, label: &'a str) -> egui_kittest::Node<'a> {
        self.0.get_by_label(label).scroll_to_me();
        self.0.run_steps(3);
        self.0.get_by_label(label)
    }

    /// Where the ground is on the screen, at an X and a Z.
    pub fn ground(&self, x: f64, z: f64) -> Pos2 {
        let App { editing, host, .. } = self.0.state();
        editing.sight().point(editing.scenery(host).draped([x, 0.0, z].into())).unwrap()
    }

    pub fn problems(&self) -> Vec<&str> {
        self.0.state().editing.problems.iter().map(|it| &*it.text).collect()
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    /// The places of the instances that are drawn.
    pub fn instances(&self) -> Vec<Vec3> {
        let items = self.0.state().editing.items();
        let batches = items.iter().filter_map(Item::as_instances).flatten();
        batches.flat_map(|it| it.pose().iter::<Vec3>("P").unwrap()).collect()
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

    /// Drops a wire on nothing, to the right of its pin, and adds the palette's best match there.
    pub fn add_after(&mut self, output: &str, search: &str) {
        let pin = self.centre(&format!("output {output}"));
        self.drag(pin, pin + [45.0, -45.0].into());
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
        if from != to {
            self.0.hover_at(from.lerp(to, 0.5));
            self.0.hover_at(to);
        }
        self.0.drop_at(to);
        self.settle();
    }

    pub fn wire(&mut self, output: &str, input: &str) {
        self.drag(self.centre(&format!("output {output}")), self.centre(&format!("input {input}")));
    }
}
