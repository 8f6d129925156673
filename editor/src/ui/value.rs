//! The widget for one value, chosen by its schema, with any refusal shown under it.

use std::collections::HashMap;

use anyhow::Result;
use eframe::egui::{
    self, ComboBox, DragValue, Id, Response, RichText, Sense, Slider, SliderClamping, TextEdit, Ui,
};
use pcg_engine::{Field, Param, ParamType, Scope};

use super::expression::{self, Vocabulary};
use super::{list, theme};
use crate::document::{Command, Document, Draft, Knob, WorldEdit};

const LABEL_WIDTH: f32 = 104.0;
/// A slider over more than this, such as the whole of an integer type, could not be aimed.
const WIDEST_SLIDER: f64 = 1e7;

/// The rows of one card, with what is being typed in each or was refused, by address.
#[derive(Default)]
pub struct Rows(HashMap<String, Typing>);

struct Typing {
    text: Option<String>,
    error: Option<String>,
    /// The value and the draft that it left. If anything else changes those, it goes.
    over: Option<(String, Option<Draft>)>,
}

impl Rows {
    /// A label and a widget. Given a vocabulary, a param that takes a field can be switched to one.
    /// Returns the label, for a menu.
    pub fn row(
        &mut self,
        ui: &mut Ui,
        values: &mut impl Values,
        knob: &Knob,
        vocabulary: Option<&Vocabulary>,
    ) -> Response {
        let (key, value) = (&knob.address.key, &knob.address.value);
        if self.0.get(key).is_some_and(|typing| typing.over != held(values, key)) {
            self.0.remove(key);
        }
        let draft = values.draft(key);
        let typed =
            self.0.get(key).and_then(|it| it.text.clone()).or(draft.clone().map(|it| it.text));
        let takes_field = knob.address.schema.accepts_field();
        let is_expression = matches!(value, Param::Field(_)) || takes_field && typed.is_some();
        let (mut edit, is_free) = (None, knob.driver().is_none());
        let row = ui.horizontal_top(|ui| {
            let label = label(ui, &knob.label, &knob.description);
            ui.add_enabled_ui(is_free, |ui| {
                if vocabulary.is_some() && takes_field {
                    let switch = ui.selectable_label(is_expression, RichText::new("fx").italics());
                    let switch = switch.accessible_name(format!("{key} as an expression"));
                    if switch.on_hover_text("A constant, or an expression").clicked() {
                        edit = Some(Edit::Value(switched(knob, is_expression)));
                    }
                }
                if !is_expression {
                    edit = edit.take().or(self.plain(ui, knob, typed.as_ref()));
                }
            });
            label.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Menu of {key}"))
            });
            label
        });
        if is_expression {
            let text = |ui: &mut Ui| self.text(ui, knob, typed.as_ref(), vocabulary);
            edit = edit.take().or(ui.add_enabled_ui(is_free, text).inner);
        }
        if let Some(name) = knob.driver() {
            ui.label(RichText::new(format!("set by ${name}")).small().weak());
        }
        if let Some(text) = &knob.note {
            note(ui, text);
        }
        let error = self.0.get(key).and_then(|it| it.error.as_ref());
        if let Some(error) = draft.as_ref().map(|it| &it.error).or(error) {
            ui.label(RichText::new(error).small().color(theme::FAULT));
        }
        if draft.is_some() {
            ui.label(
                RichText::new(format!("Until it is mended, this runs: {}", spelled(value)))
                    .small()
                    .weak(),
            );
            if ui.small_button("Go back to that").clicked() {
                edit = Some(Edit::Value(value.clone()));
            }
        }
        if let Some(edit) = edit {
            let text = if let Edit::Text(text) = &edit { Some(text.clone()) } else { None };
            let error = values.set(knob, edit).err().map(|error| format!("{error:#}"));
            self.0.insert(key.clone(), Typing { text, error, over: held(values, key) });
            ui.ctx().request_repaint();
        }
        row.inner
    }

    fn plain(&mut self, ui: &mut Ui, knob: &Knob, typed: Option<&String>) -> Option<Edit> {
        let (key, schema) = (&knob.address.key, &knob.address.schema);
        let mut value = knob.address.value.clone();
        let is_changed = match (schema.param_type(), &mut value) {
            (ParamType::Enum, Param::Text(chosen)) => {
                let menu = ComboBox::from_id_salt(key).selected_text(&*chosen);
                let menu = menu.width(ui.available_width()).show_ui(ui, |ui| {
                    let choices = schema.choices().iter();
                    choices
                        .filter(|it| ui.selectable_value(chosen, (*it).clone(), *it).changed())
                        .count()
                });
                menu.response.accessible_name(key);
                menu.inner.is_some_and(|changes| changes > 0)
            }
            (_, Param::Bool(flag)) => ui.checkbox(flag, "").accessible_name(key).changed(),
            (_, Param::Number(number)) => scalar(ui, knob, number).changed(),
            (ParamType::Vec3 | ParamType::Vec4, Param::Numbers(numbers)) => {
                ui.spacing_mut().item_spacing.x = 3.0;
                let width = ui.available_width() / numbers.len() as f32 - 3.0;
                let boxes = numbers.iter_mut().zip(["x", "y", "z", "w"]).map(|(number, axis)| {
                    let widget = number_box(knob, number).clip_text(true);
                    ui.add_sized([width, 18.0], widget).accessible_name(format!("{key} {axis}"))
                });
                boxes.filter(Response::changed).count() > 0
            }
            (_, Param::Text(path)) if schema.is_path() => {
                // A path that is half typed names no file.
                entered(ui, key, path, f32::INFINITY).map(|typed| *path = typed).is_some()
            }
            (ParamType::NumberList, Param::Numbers(all)) if all.len() <= list::MOST_ENTRIES => {
                list::show(ui, key, all, |ui, it| ui.add_sized([70.0, 18.0], number_box(knob, it)))
            }
            (ParamType::StringList, Param::Texts(all)) if all.len() <= list::MOST_ENTRIES => {
                list::show(ui, key, all, |ui, it| {
                    ui.add(TextEdit::singleline(it).desired_width(120.0))
                })
            }
            _ => return self.text(ui, knob, typed, None),
        };
        is_changed.then_some(Edit::Value(value))
    }

    fn text(
        &mut self,
        ui: &mut Ui,
        knob: &Knob,
        typed: Option<&String>,
        vocabulary: Option<&Vocabulary>,
    ) -> Option<Edit> {
        let (key, value) = (&knob.address.key, &knob.address.value);
        let mut text = typed.cloned().unwrap_or_else(|| spelled(value));
        let id = Id::unique((ui.layer_id(), key));
        let response = match value {
            Param::Text(_) => {
                ui.add(TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY))
            }
            _ => expression::show(ui, id, &mut text, vocabulary.unwrap_or(&Vocabulary::default())),
        };
        if response.lost_focus() && self.0.get(key).is_some_and(|it| it.error.is_none()) {
            self.0.remove(key);
        }
        response.accessible_name(key).changed().then_some(Edit::Text(text))
    }
}

fn held(values: &impl Values, address: &str) -> Option<(String, Option<Draft>)> {
    Some((spelled(&values.get(address)?), values.draft(address)))
}

/// A box whose text counts only once it is left. Returns that, if it is new.
pub fn entered(ui: &mut Ui, name: &str, held: &str, width: f32) -> Option<String> {
    let id = box_id(name);
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| held.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.accessible_name(name).lost_focus() && text != held && !is_given_up).then_some(text)
}

pub fn box_id(name: &str) -> Id {
    Id::unique(("entered", name))
}

pub enum Edit {
    Value(Param),
    Text(String),
}

/// What a row reads and changes: the sheet on a document's canvas, or its world.
pub trait Values {
    fn get(&self, address: &str) -> Option<Param>;
    fn draft(&self, address: &str) -> Option<Draft>;
    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()>;
}

impl Values for Document {
    fn get(&self, address: &str) -> Option<Param> {
        self.view()?.graph.get(address).ok()
    }

    fn draft(&self, address: &str) -> Option<Draft> {
        self.view()?.sheet.layout.drafts.get(address).cloned()
    }

    /// Text that a node refuses is kept, as a draft.
    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()> {
        let address = knob.address.key.clone();
        let addresses = [address.clone()].into_iter().chain(knob.also.clone()).collect();
        let text = match edit {
            Edit::Value(value) => return self.apply(&Command::Set { addresses, value }).map(drop),
            Edit::Text(text) => text,
        };
        let outcome = self.apply(&match knob.address.value {
            Param::Text(_) => Command::Set { addresses, value: text.as_str().into() },
            _ => Command::SetText { address: address.clone(), text: text.clone() },
        });
        match outcome {
            Err(error) if matches!(knob.address.scope, Scope::Node { .. }) => {
                let draft = Some(Draft { text, error: format!("{error:#}") });
                self.apply(&Command::SetDraft { address, draft }).map(drop)
            }
            outcome => outcome.map(drop),
        }
    }
}

pub struct WorldParams<'a>(pub &'a mut Document);

impl Values for WorldParams<'_> {
    fn get(&self, address: &str) -> Option<Param> {
        let card = self.0.world_card();
        let mut knobs = card.sections.iter().flat_map(|(_, knobs)| knobs);
        Some(knobs.find(|it| it.address.key == address)?.address.value.clone())
    }

    fn draft(&self, _: &str) -> Option<Draft> {
        None
    }

    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()> {
        let value = match (edit, &knob.address.value) {
            (Edit::Value(value), _) => value,
            (Edit::Text(text), Param::Text(_)) => Param::Text(text),
            (Edit::Text(text), Param::Texts(_)) => Param::Texts(serde_json::from_str(&text)?),
            (Edit::Text(text), _) => Param::Numbers(serde_json::from_str(&text)?),
        };
        let address = knob.address.key.clone();
        self.0.apply(&Command::World(WorldEdit::Turn { address, value })).map(drop)
    }
}

/// A string as itself, a field as it was typed, and anything else as JSON.
fn spelled(value: &Param) -> String {
    match value {
        Param::Text(text) => text.clone(),
        Param::Field(field) => field.to_text(),
        other => other.to_json(),
    }
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).small().color(theme::NOTE)).wrap());
}

pub fn note_box(ui: &mut Ui, note: &mut String) -> Response {
    let edit = TextEdit::multiline(note).hint_text("Add a note").text_color(theme::NOTE);
    ui.add(edit.desired_rows(1).desired_width(f32::INFINITY))
}

pub fn label(ui: &mut Ui, text: &str, description: &str) -> Response {
    let size = egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
    let cell =
        ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(text).truncate().sense(Sense::CLICK))
        });
    if description.is_empty() { cell.inner } else { cell.inner.on_hover_text(description) }
}

/// A number that may be absent. Returns the new one.
pub fn optional(ui: &mut Ui, name: &str, held: Option<f64>, usual: f64) -> Option<Option<f64>> {
    let (mut is_given, mut number) = (held.is_some(), held.unwrap_or(usual));
    ui.checkbox(&mut is_given, "").accessible_name(format!("Give {name}"));
    if is_given {
        let speed = (number.abs() * 0.005).max(0.05);
        ui.add(
            DragValue::new(&mut number)
                .speed(speed)
                .custom_formatter(|it, _| it.to_string())
                .update_while_editing(false),
        )
        .accessible_name(name);
    }
    Some(is_given.then_some(number)).filter(|new| *new != held)
}

/// A constant as a field that gives it, or a field as the constant that it gives, or the default.
fn switched(knob: &Knob, is_expression: bool) -> Param {
    let (value, default) = (&knob.address.value, knob.address.schema.default());
    match value {
        Param::Field(field) => {
            let spec: serde_json::Value =
                serde_json::from_str(&field.to_json()).unwrap_or_default();
            let constant = Some(&spec["value"]).filter(|_| spec["fn"] == "constant");
            let number = constant.and_then(|it| it.as_f64()).map(Param::Number);
            let numbers = || serde_json::from_value(constant?.clone()).ok().map(Param::Numbers);
            let is_vector = matches!(default, Param::Numbers(_));
            number.or_else(|| numbers().filter(|_| is_vector)).unwrap_or_else(|| default.clone())
        }
        _ if is_expression => value.clone(),
        _ => format!("constant({})", value.to_json())
            .parse::<Field>()
            .map_or(value.clone(), Param::Field),
    }
}

fn scalar(ui: &mut Ui, knob: &Knob, number: &mut f64) -> Response {
    let unit = knob.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
    let range = knob.min.zip(knob.max).filter(|(min, max)| min < max && max - min <= WIDEST_SLIDER);
    let Some((min, max)) = range else {
        return ui.add(number_box(knob, number).suffix(unit)).accessible_name(&knob.address.key);
    };
    // The box is apart from the slider, so that a typed value is not rounded to its steps.
    ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(30.0);
    let slider = Slider::new(number, min..=max).clamping(SliderClamping::Edits).show_value(false);
    let slider = ui.add(slider.step_by(knob.step().unwrap_or(0.0)));
    if slider.changed() {
        // Steps add up with a rounding error, which would show in the file.
        *number = format!("{number:.12e}").parse::<f64>().map_or(*number, |it| it + 0.0);
    }
    let typed = ui.add_sized([62.0, 18.0], number_box(knob, number).suffix(unit).clip_text(true));
    slider.accessible_name(format!("{} slider", knob.address.key))
        | typed.accessible_name(&knob.address.key)
}

fn number_box<'a>(knob: &Knob, number: &'a mut f64) -> DragValue<'a> {
    let is_integer = knob.is_integer();
    let finest = if is_integer { 0.2 } else { 0.005 };
    let speed = (number.abs() * 0.005).max(finest);
    let widget = DragValue::from_get_set(move |new| {
        // Adding zero drops the sign of −0, which a file cannot hold.
        *number = new.map_or(*number, |it| if is_integer { it.round() } else { it } + 0.0);
        *number
    });
    let [min, max] = [knob.min.unwrap_or(f64::MIN), knob.max.unwrap_or(f64::MAX)];
    widget
        .speed(speed)
        .range(min.min(max)..=max)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|number, _| number.to_string())
}
