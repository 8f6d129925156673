//! The widget for one value, chosen by its schema, with any refusal shown under it.

use std::collections::HashMap;

use anyhow::Result;
use eframe::egui::{
    self, ComboBox, DragValue, Id, Response, RichText, Slider, SliderClamping, TextEdit, Ui,
};
use pcg_engine::{Field, Param, ParamType};

use super::theme;
use crate::document::{Command, Document, Knob};
use crate::flight::Stream;

const LABEL_WIDTH: f32 = 96.0;
/// A slider over more than this, such as the whole of an integer type, could not be aimed.
const WIDEST_SLIDER: f64 = 1e7;

/// Text that is being typed or was refused, by address.
#[derive(Default)]
pub struct Drafts(HashMap<String, Draft>);

struct Draft {
    text: Option<String>,
    error: Option<String>,
    /// The value that it was typed over, as text. If anything else changes that, the draft goes.
    over: String,
}

impl Drafts {
    /// A label and a widget. With `offers_field`, a param that takes a field can be switched to one.
    pub fn row(&mut self, ui: &mut Ui, values: &mut impl Values, knob: &Knob, offers_field: bool) {
        let (key, value) = (&knob.address.key, &knob.address.value);
        let is_over = |draft: &Draft| values.get(key).is_some_and(|it| spelled(&it) == draft.over);
        if self.0.get(key).is_some_and(|draft| !is_over(draft)) {
            self.0.remove(key);
        }
        let typed = self.0.get(key).and_then(|draft| draft.text.clone());
        let takes_field = knob.address.schema.accepts_field();
        // A plain list is typed as text too, and stays a list while it is.
        let is_list = knob.address.schema.param_type() == ParamType::NumberList;
        let is_expression =
            matches!(value, Param::Field(_)) || takes_field && !is_list && typed.is_some();
        let mut edit = None;
        ui.add_enabled_ui(knob.driver().is_none(), |ui| {
            ui.horizontal(|ui| {
                label(ui, &knob.label, &knob.description);
                if offers_field && takes_field {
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
            if is_expression {
                edit = edit.take().or(self.text(ui, knob, typed.as_ref()));
            }
        });
        if let Some(name) = knob.driver() {
            ui.label(RichText::new(format!("set by ${name}")).small().weak());
        }
        if let Some(text) = &knob.note {
            note(ui, text);
        }
        if let Some(edit) = edit {
            self.commit(values, knob, edit);
            ui.ctx().request_repaint();
        }
        if let Some(error) = self.0.get(key).and_then(|draft| draft.error.as_ref()) {
            ui.label(RichText::new(error).small().color(theme::FAULT));
        }
    }

    fn commit(&mut self, values: &mut impl Values, knob: &Knob, edit: Edit) {
        let text = if let Edit::Text(text) = &edit { Some(text.clone()) } else { None };
        let error = values.set(knob, edit).err().map(|error| format!("{error:#}"));
        if let Some(over) = values.get(&knob.address.key) {
            self.0.insert(knob.address.key.clone(), Draft { text, error, over: spelled(&over) });
        }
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
            _ => return self.text(ui, knob, typed),
        };
        is_changed.then_some(Edit::Value(value))
    }

    fn text(&mut self, ui: &mut Ui, knob: &Knob, typed: Option<&String>) -> Option<Edit> {
        let (key, value) = (&knob.address.key, &knob.address.value);
        let mut text = typed.cloned().unwrap_or_else(|| spelled(value));
        let widget = match value {
            Param::Text(_) => TextEdit::singleline(&mut text),
            _ => TextEdit::multiline(&mut text).font(egui::TextStyle::Monospace).desired_rows(1),
        };
        let id = Id::unique((ui.layer_id(), key));
        let response = ui.add(widget.id(id).desired_width(f32::INFINITY)).accessible_name(key);
        if response.lost_focus() && self.0.get(key).is_some_and(|draft| draft.error.is_none()) {
            self.0.remove(key);
        }
        response.changed().then_some(Edit::Text(text))
    }
}

pub enum Edit {
    Value(Param),
    Text(String),
}

/// What a row reads and changes: a document, or a running world.
pub trait Values {
    fn get(&self, address: &str) -> Option<Param>;
    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()>;
}

impl Values for Document {
    fn get(&self, address: &str) -> Option<Param> {
        self.graph().get(address).ok()
    }

    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()> {
        let address = knob.address.key.clone();
        let addresses = [address.clone()].into_iter().chain(knob.also.clone()).collect();
        self.apply(&match edit {
            Edit::Value(value) => Command::Set { addresses, value },
            Edit::Text(text) if matches!(knob.address.value, Param::Text(_)) => {
                Command::Set { addresses, value: Param::Text(text) }
            }
            Edit::Text(text) => Command::SetText { address, text },
        })
    }
}

impl Values for Stream {
    fn get(&self, address: &str) -> Option<Param> {
        let mut params = self.world().blueprint().params().iter();
        params.find(|it| address.strip_prefix('$') == Some(it.name())).map(|it| it.value().clone())
    }

    /// Only a string is typed, since a world's knobs hold neither fields nor lists.
    fn set(&mut self, knob: &Knob, edit: Edit) -> Result<()> {
        let value = match edit {
            Edit::Value(value) => value,
            Edit::Text(text) => Param::Text(text),
        };
        self.set_param(knob.address.schema.name(), value)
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

pub fn label(ui: &mut Ui, text: &str, description: &str) {
    let size = egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
        ui.set_min_size(size);
        let response = ui.add(egui::Label::new(text).truncate());
        if !description.is_empty() {
            response.on_hover_text(description);
        }
    });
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
