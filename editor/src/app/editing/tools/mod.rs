//! What the pointer does in the 3D view.

mod brush;
mod pen;
mod picker;

use std::path::{Path, PathBuf};

use anyhow::Result;
use eframe::egui::{ComboBox, Key, Modifiers, Painter, Pos2, Response, Ui};
use pcg_engine::glam::DVec3;

use brush::Brush;
use pen::Pen;
use picker::Picker;

use crate::document::paths::name_of;
use crate::document::{Command, Document, Inputs};
use crate::scene::{Picked, Scenery};
use crate::ui::Request;
use crate::ui::sight::Sight;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tool {
    #[default]
    Select,
    Add,
    Draw,
    Paint,
}

const TOOLS: [(Tool, &str, Key, &str); 4] = [
    (Tool::Select, "Select", Key::Num1, "Click an instance, and then drag it or delete it"),
    (Tool::Add, "Add", Key::Num2, "Click the ground to add an instance like the selected one"),
    (Tool::Draw, "Draw", Key::Num3, "Draw and drag roads, outlines and points"),
    (Tool::Paint, "Paint", Key::Num4, "Paint a mask"),
];

#[derive(Default)]
pub struct Tools {
    tool: Tool,
    picker: Picker,
    pen: Pen,
    brush: Brush,
    /// What a tool could not do.
    fault: Option<anyhow::Error>,
}

/// What a tool works on in one frame.
pub struct Stage<'a> {
    pub ui: &'a Ui,
    pub sight: &'a Sight,
    pub scenery: &'a Scenery,
    /// That of the whole view, unless the canvas has the pointer.
    pub ground: Option<&'a Response>,
    pub has_keys: bool,
    pub is_cooking: bool,
}

impl Stage<'_> {
    /// Alt leaves the pointer to the camera.
    fn response(&self) -> Option<&Response> {
        self.ground.filter(|_| !self.ui.input(|input| input.modifiers.alt))
    }

    fn pointer(&self) -> Option<Pos2> {
        self.response().and_then(|it| it.interact_pointer_pos().or(it.hover_pos()))
    }

    /// The ground at a point of the screen, or where there is none, the plane at a height.
    fn place(&self, at: Pos2, height: f64) -> Option<DVec3> {
        let ray = self.sight.ray(at);
        self.scenery.ground(ray).or_else(|| ray.at_height(height))
    }

    fn painter(&self) -> Painter {
        self.ui.painter_at(self.sight.area)
    }
}

impl Tools {
    pub fn bar(&mut self, ui: &mut Ui, document: &mut Document, requests: &mut Vec<Request>) {
        for (tool, name, key, about) in TOOLS {
            let button = ui.selectable_value(&mut self.tool, tool, name);
            button
                .on_hover_text(format!("{about} ({})", key.symbol_or_name()))
                .accessible_name(format!("{name} tool"));
        }
        ui.separator();
        match self.tool {
            Tool::Select => {}
            Tool::Add => self.picker.bar(ui, &document.inputs()),
            Tool::Draw => self.pen.bar(ui, document, requests),
            Tool::Paint => self.brush.bar(ui, &document.inputs()),
        }
    }

    /// Draws the tool's marks, and returns whether it took the pointer.
    pub fn show(
        &mut self,
        stage: &Stage,
        document: &mut Document,
        requests: &mut Vec<Request>,
    ) -> bool {
        let is_pressed =
            |key| stage.has_keys && stage.ui.input_mut(|it| it.consume_key(Modifiers::NONE, key));
        self.tool = TOOLS.into_iter().find(|it| is_pressed(it.2)).map_or(self.tool, |it| it.0);
        self.picker.keep_up(stage);
        let (inputs, mut commands) = (document.inputs(), Vec::<Command>::new());
        let outcome = match self.tool {
            Tool::Select => self.picker.select(stage, &inputs, &mut commands),
            Tool::Add => self.picker.add(stage, &inputs, &mut commands),
            Tool::Draw => Ok(self.pen.show(stage, document, &mut commands)),
            Tool::Paint => Ok(self.brush.show(stage, &inputs, &mut commands)),
        };
        requests.extend(commands.into_iter().map(Request::Apply));
        outcome.map_err(|fault| self.fault = Some(fault)).unwrap_or(true)
    }

    pub fn take_fault(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }

    pub fn is_in_use(&self) -> bool {
        self.tool != Tool::Select || self.picker.picked.is_some()
    }

    /// Takes up the tool for a table or a mask.
    pub fn take_up(&mut self, inputs: &Inputs, file: PathBuf) {
        match inputs.masks.iter().any(|it| it.file == file) {
            true => (self.tool, self.brush.file) = (Tool::Paint, file),
            false => (self.tool, self.pen) = (Tool::Draw, Pen::on(file)),
        }
    }

    pub fn picked(&self) -> Option<&Picked> {
        self.picker.picked.as_ref().filter(|_| matches!(self.tool, Tool::Select | Tool::Add))
    }

    /// Marks a place, and selects the instance there if there is one.
    pub fn mark(&mut self, place: DVec3, picked: Option<Picked>) {
        (self.tool, self.picker.marked, self.picker.picked) = (Tool::Select, Some(place), picked);
    }

    pub fn card(&self, ui: &mut Ui, inputs: &Inputs, requests: &mut Vec<Request>) {
        self.picker.card(ui, inputs, requests);
    }

    pub fn deselect(&mut self) {
        (self.picker.picked, self.picker.marked) = (None, None);
        self.pen.lift();
    }

    /// What deletes the instance or the point that is selected.
    pub fn deletion(&mut self, inputs: &Inputs) -> Result<Option<Command>> {
        match self.tool {
            Tool::Select | Tool::Add => self.picker.deletion(inputs),
            Tool::Draw => Ok(self.pen.deletion(inputs)),
            Tool::Paint => Ok(None),
        }
    }
}

/// A menu of files, which starts on the first. Returns whether another was chosen.
fn choose<'a>(
    ui: &mut Ui,
    chosen: &mut PathBuf,
    files: impl Iterator<Item = &'a Path> + Clone,
) -> bool {
    let before = chosen.clone();
    if let Some(first) = files.clone().next().filter(|_| files.clone().all(|it| it != chosen)) {
        *chosen = first.to_owned();
    }
    let menu = ComboBox::from_id_salt("file of the tool").selected_text(name_of(chosen)).show_ui(
        ui,
        |ui| {
            files.for_each(|file| _ = ui.selectable_value(chosen, file.to_owned(), name_of(file)));
        },
    );
    menu.response.accessible_name("File to edit");
    *chosen != before
}
