//! Selecting, moving, deleting and adding single instances.

use anyhow::{Context, Result};
use eframe::egui::{Color32, Grid, Label, PointerButton, RichText, Stroke, TextEdit, Ui};
use pcg_engine::AttributeType;
use pcg_engine::glam::DVec3;

use super::Stage;
use crate::document::paths::name_of;
use crate::document::{Command, EditTable, HandEdit, Inputs, Thing};
use crate::scene::Picked;
use crate::ui::sight::edges;
use crate::ui::spreadsheet::cell;
use crate::ui::{Control, Request, theme};

/// How far an instance is looked for after a cook, or to be the like of a new one.
const SEARCH: f64 = 100.0;
/// A press this near its foot, in points, takes hold of an instance too small to hit.
const REACH: f32 = 10.0;

#[derive(Default)]
pub struct Picker {
    pub picked: Option<Picked>,
    /// The place of the spreadsheet's selected row.
    pub marked: Option<DVec3>,
    /// The instance that is being dragged, as it was, and how far it stands from the ground under the pointer.
    dragged: Option<(Thing, DVec3)>,
    /// The asset of new instances. If it is empty, they have that of their like.
    asset: String,
}

impl Picker {
    pub fn bar(&mut self, ui: &mut Ui, inputs: &Inputs) {
        if inputs.edits.iter().any(|it| it.asset_column.is_some()) {
            ui.weak("asset");
            let like = self.picked.as_ref().map_or("as the nearest", |it| it.batch.asset_id());
            ui.add(TextEdit::singleline(&mut self.asset).hint_text(like).desired_width(100.0))
                .accessible_name("Asset to add");
        }
        ui.weak("A click adds an instance like the selected one, or else like the nearest.");
    }

    /// Returns whether it took the pointer.
    pub fn select(
        &mut self,
        stage: &Stage,
        inputs: &Inputs,
        commands: &mut Vec<Command>,
    ) -> Result<bool> {
        self.paint(stage);
        let (Some(response), Some(pointer)) = (stage.response(), stage.pointer()) else {
            return Ok(false);
        };
        if response.clicked() {
            (self.picked, self.marked) = (stage.scenery.instance(stage.sight.ray(pointer)), None);
        }
        let Some(picked) = &mut self.picked else { return Ok(false) };
        let pressed = stage
            .ui
            .input(|it| it.pointer.press_origin())
            .filter(|_| response.drag_started_by(PointerButton::Primary));
        if let Some(at) = pressed {
            let is_near =
                stage.sight.point(picked.position).is_some_and(|it| it.distance(at) <= REACH);
            let is_hit = || {
                stage
                    .scenery
                    .instance(stage.sight.ray(at))
                    .is_some_and(|it| it.position == picked.position)
            };
            if let Some(under) = stage.place(at, picked.position.y).filter(|_| is_near || is_hit())
            {
                self.dragged = Some((editable(picked, inputs)?.1, picked.position - under));
            }
        }
        let Some((thing, offset)) = &self.dragged else { return Ok(false) };
        let has_moved = pressed.is_some() || response.drag_delta() != [0.0; 2].into();
        if let Some(under) = stage.place(pointer, thing.position.y).filter(|_| has_moved) {
            // It stands as far above the ground as it did.
            let lift = thing.position.y - stage.scenery.draped(thing.position).y;
            let level = (under + *offset).with_y(thing.position.y - lift);
            let to = stage.scenery.draped(level) + DVec3::Y * lift;
            let (table, thing) = editable(picked, inputs)?;
            commands.push(Command::Hand(table.clone(), HandEdit::Move(thing, to)));
            picked.position = to;
        }
        Ok(true)
    }

    pub fn add(
        &mut self,
        stage: &Stage,
        inputs: &Inputs,
        commands: &mut Vec<Command>,
    ) -> Result<bool> {
        self.paint(stage);
        let clicked = stage.pointer().filter(|_| stage.response().is_some_and(|it| it.clicked()));
        let Some(at) = clicked.and_then(|at| stage.place(at, 0.0)) else { return Ok(false) };
        if self.picked.is_none() {
            self.picked = [SEARCH, SEARCH * 10.0]
                .into_iter()
                .find_map(|it| stage.scenery.instance_near(at, it, None));
        }
        let like =
            self.picked.as_ref().context("there is no instance near to copy; select one first")?;
        let (table, mut thing) = editable(like, inputs)?;
        if !self.asset.trim().is_empty() {
            self.asset.trim().clone_into(&mut thing.asset);
        }
        commands.push(Command::Hand(table.clone(), HandEdit::Add(thing, at)));
        Ok(true)
    }

    pub fn deletion(&mut self, inputs: &Inputs) -> Result<Option<Command>> {
        let Some(picked) = &self.picked else { return Ok(None) };
        let (table, thing) = editable(picked, inputs)?;
        (self.picked, self.marked) = (None, None);
        Ok(Some(Command::Hand(table.clone(), HandEdit::Remove(thing))))
    }

    /// Once a cook is over, it finds its instance again, which may have moved or gone.
    pub fn keep_up(&mut self, stage: &Stage) {
        if !stage.ui.input(|input| input.pointer.any_down()) {
            self.dragged = None;
        }
        let is_still = !stage.is_cooking && self.dragged.is_none();
        if let Some(old) = self.picked.take_if(|it| is_still && !stage.scenery.holds(it)) {
            let distance = if old.id.is_some() { SEARCH } else { 1e-3 };
            self.picked = stage.scenery.instance_near(old.position, distance, old.id);
        }
    }

    fn paint(&self, stage: &Stage) {
        let painter = stage.painter();
        if let Some(Picked { position, corners, .. }) = &self.picked {
            for edge in edges() {
                stage.sight.line(
                    &painter,
                    &edge.map(|it| position + corners[it].as_dvec3()),
                    Color32::WHITE,
                );
            }
        }
        let foot = self.picked.as_ref().map(|it| it.position).or(self.marked);
        if let Some(at) = foot.and_then(|it| stage.sight.point(it)) {
            painter.circle_stroke(at, 7.0, Stroke::new(4.5, theme::CANVAS));
            painter.circle_stroke(at, 7.0, Stroke::new(2.0, theme::OUTPUT));
        }
    }

    pub fn card(&self, ui: &mut Ui, inputs: &Inputs, requests: &mut Vec<Request>) {
        let Some(picked) = &self.picked else { return };
        ui.horizontal(|ui| {
            ui.label(RichText::new(picked.batch.asset_id()).heading().strong());
            ui.weak(format!("in {}", picked.output));
        });
        let [x, y, z] = picked.position.to_array();
        let attributes = picked.batch.pose().all().chain(picked.batch.channels().all());
        let attributes =
            attributes.filter(|it| it.name() != "P" && it.id(picked.index).is_none()).map(|it| {
                let part = |part| match (it.ty(), it.number(picked.index, part)) {
                    (AttributeType::F32, Some(number)) => format!("{number:.3}"),
                    _ => cell(it, picked.index, part),
                };
                (it.name(), Vec::from_iter((0..it.tuple_size()).map(part)).join(", "))
            });
        let id = picked.id.map_or("none".to_owned(), |it| it.to_string());
        Grid::new("instance").min_col_width(60.0).show(ui, |ui| {
            for (name, text) in
                [("id", id), ("P", format!("{x:.2}, {y:.2}, {z:.2}"))].into_iter().chain(attributes)
            {
                ui.weak(name);
                ui.add(Label::new(RichText::new(text).monospace()).selectable(true));
                ui.end_row();
            }
        });
        ui.separator();
        match editable(picked, inputs) {
            Ok((table, _)) => {
                ui.weak(format!("Drag it to move it. Edits go to {}.", name_of(&table.file)));
                if ui.button("Delete it").clicked() {
                    requests.push(Request::Control(Control::Delete));
                }
            }
            Err(_) if table_of(picked, inputs).is_none() => {
                ui.weak("To move or delete instances, their graph needs ids and a table of edits.");
                if ui.button("Allow hand edits").clicked() {
                    requests.push(
                        Command::AllowEdits { level: picked.level, output: picked.output.clone() }
                            .into(),
                    );
                }
            }
            Err(error) => _ = ui.weak(error.to_string()),
        }
    }
}

fn table_of<'a>(picked: &Picked, inputs: &'a Inputs) -> Option<&'a EditTable> {
    inputs.edits.iter().find(|it| it.level == picked.level && it.outputs.contains(&picked.output))
}

fn editable<'a>(picked: &Picked, inputs: &'a Inputs) -> Result<(&'a EditTable, Thing)> {
    let table = table_of(picked, inputs)
        .context("these instances take no edits yet; press Allow hand edits on the card")?;
    let id = picked.id.context(
        "these instances have no ids; put an assignId after the node that scatters them",
    )?;
    let attributes = picked.batch.pose().all().chain(picked.batch.channels().all());
    let attributes = attributes.filter(|it| it.name() != "P" && it.ty() == AttributeType::F32);
    let numbers = attributes.flat_map(|it| {
        (0..it.tuple_size()).filter_map(move |part| {
            let column = match it.tuple_size() {
                1 => it.name().to_owned(),
                2..=4 => format!("{}_{}", it.name(), ["x", "y", "z", "w"][part]),
                _ => format!("{}_{part}", it.name()),
            };
            Some((column, it.number(picked.index, part)?))
        })
    });
    let (asset, position) = (picked.batch.asset_id().to_owned(), picked.position);
    Ok((table, Thing { id, asset, position, numbers: numbers.collect() }))
}
