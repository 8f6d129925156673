//! The selected node: its name, its params, from their schemas, and its outputs. Or the selected frame.

use eframe::egui::{RichText, TextEdit, Ui};
use pcg_engine::{Address, NodeView, Param, PinKind, Scope};

use super::expression::Vocabulary;
use super::level::LevelRows;
use super::value::{Rows, box_id, entered, label, note_box};
use super::{Choice, Request};
use crate::document::paths::{folder_of, real};
use crate::document::{Command, Document, Frame, Knob, Pin, Socket, View};

pub const NAME_BOX: &str = "Name of the node";
pub const FRAME_BOX: &str = "Text of the frame";

pub struct Inspector<'a> {
    pub document: &'a mut Document,
    pub rows: &'a mut Rows,
    pub vocabulary: &'a Vocabulary,
    pub preview: Option<&'a Pin>,
    pub requests: &'a mut Vec<Request>,
}

impl Inspector<'_> {
    pub fn node(&mut self, ui: &mut Ui, view: &View, id: &str) {
        let name = ui.scope(|ui| {
            ui.style_mut().override_font_id = Some(eframe::egui::FontId::proportional(16.0));
            entered(ui, NAME_BOX, view.title(id), f32::INFINITY)
        });
        if let Some(label) = name.inner {
            self.requests.push(Command::SetLabel { node: id.to_owned(), label }.into());
        }
        let Ok(node) = view.graph.node(id) else {
            ui.weak("An input of the wrapper that runs this graph.");
            return;
        };
        self.heading(ui, view, node);
        ui.separator();
        let level = LevelRows::of(self.document).filter(|_| self.document.place().trail.is_empty());
        if let Some(level) = level.as_ref().filter(|_| node.type_name() == "dataInput") {
            level.input(ui, id, self.requests);
        }
        for address in view.addresses.iter() {
            match &address.scope {
                Scope::Node { node: owner, .. } if owner == id => {
                    let is_given =
                        level.as_ref().is_some_and(|it| it.param(ui, address, self.requests));
                    if !is_given {
                        self.param(ui, view, node, address, level.as_ref());
                    }
                }
                Scope::Inline { node, .. } if node == id => {
                    ui.indent(&address.key, |ui| {
                        self.rows.row(ui, self.document, &Knob::new(address), None)
                    });
                }
                _ => {}
            }
        }
        ui.separator();
        view.node(id)
            .into_iter()
            .flat_map(|it| &it.outputs)
            .for_each(|it| self.output(ui, view, it));
    }

    fn heading(&mut self, ui: &mut Ui, view: &View, node: NodeView) {
        let (id, registry) = (node.id(), view.graph.registry());
        ui.horizontal_wrapped(|ui| {
            ui.weak(node.primitive().or(node.file()).unwrap_or(node.type_name()));
            if node.body().is_some() && ui.small_button("Go in").clicked() {
                self.requests.push(Request::Enter(id.to_owned()));
            }
            if view.title(id) != id {
                ui.weak(format!("id: {id}"));
                let button = ui.small_button("Use the name as its id");
                if button.on_hover_text("Whatever the node draws at random will change").clicked() {
                    let command =
                        Command::SetId { node: id.to_owned(), id: view.title(id).to_owned() };
                    self.requests.push(command.into());
                }
            }
        });
        let description = match (node.primitive(), node.file()) {
            (Some(name), _) => registry.primitive(name).ok().map(|it| it.description()),
            (_, Some(_)) => node.body().and_then(|body| body.meta()?.description.as_deref()),
            _ => registry.node_type(node.type_name()).ok().map(|it| it.description()),
        };
        ui.label(RichText::new(description.unwrap_or_default()).small().weak());
        let mut note = node.note().unwrap_or_default().to_owned();
        if note_box(ui, &mut note).accessible_name(format!("Note on {id}")).changed() {
            self.requests.push(Command::SetNote { node: id.to_owned(), note }.into());
        }
    }

    fn param(
        &mut self,
        ui: &mut Ui,
        view: &View,
        node: NodeView,
        address: &Address,
        level: Option<&LevelRows>,
    ) {
        let (knob, key) = (Knob::new(address), &address.key);
        let is_field = matches!(address.value, Param::Field(_));
        let mut ask = |is_clicked: bool, request: Request| {
            self.requests.extend(is_clicked.then_some(request))
        };
        let label = self.rows.row(ui, self.document, &knob, Some(self.vocabulary));
        let mut binds = Vec::new();
        label.context_menu(|ui| {
            if let Some(name) = knob.driver() {
                return ask(
                    ui.button("Remove the knob").clicked(),
                    Command::RemoveKnob(name.to_owned()).into(),
                );
            }
            let name = if is_field { "Make a knob that scales it" } else { "Make a knob" };
            ask(ui.button(name).clicked(), Command::MakeKnob(key.clone()).into());
            let reset = Command::Set {
                addresses: vec![key.clone()],
                value: address.schema.default().clone(),
            };
            ask(ui.button("Back to the default").clicked(), reset.into());
            ask(
                is_field && ui.button("Show as a diagram").clicked(),
                Request::Diagram(key.clone()),
            );
            level.inspect(|level| level.menu(ui, address, &mut binds));
        });
        if let (Param::Text(path), true) = (&address.value, address.schema.is_path()) {
            ui.horizontal(|ui| {
                let address = knob.driver().map_or(key.clone(), |it| format!("${it}"));
                let choice = Choice::Param { address, is_input: node.type_name() == "dataInput" };
                ask(ui.button("Choose a file…").clicked(), Request::Choose(choice));
                let (file, inputs) =
                    (real(&folder_of(&view.source.file).join(path)), self.document.inputs());
                let is_drawn = inputs.lines.iter().any(|it| it.file == file);
                if is_drawn || inputs.masks.iter().any(|it| it.file == file) {
                    let button =
                        ui.button(if is_drawn { "Draw in the view" } else { "Paint in the view" });
                    ask(button.clicked(), Request::EditInView(file));
                }
            });
        }
        self.requests.append(&mut binds);
    }

    fn output(&mut self, ui: &mut Ui, view: &View, Socket { pin, kind, .. }: &Socket) {
        let mut outputs = view.sheet.outputs.iter().filter(|it| it.pin == *pin);
        let chosen = outputs.clone().find(|it| !view.sheet.is_passing(it));
        let mut ask = |is_clicked: bool, request: Request| {
            self.requests.extend(is_clicked.then_some(request))
        };
        ui.horizontal(|ui| {
            label(ui, &pin.name, "");
            let button = ui.selectable_label(self.preview == Some(pin), "Preview");
            ask(
                button.accessible_name(format!("Preview {pin}")).clicked(),
                Request::Preview(pin.clone()),
            );
            let tick = ui
                .checkbox(&mut chosen.is_some(), "")
                .on_hover_text("An output, whatever is wired to it");
            let declare = Command::Declare { pin: pin.clone(), name: None };
            let command = chosen.map_or(declare, |it| Command::Undeclare(it.name.clone()));
            ask(tick.accessible_name(format!("Output {pin}")).clicked(), command.into());
            match (chosen, outputs.next()) {
                (Some(output), _) => {
                    if let Some(name) =
                        entered(ui, &format!("Name of {pin}"), &output.name, f32::INFINITY)
                    {
                        ask(true, Command::Rename { output: output.name.clone(), name }.into());
                    }
                }
                (None, Some(passing)) => {
                    let hide = ui
                        .small_button("shown ×")
                        .on_hover_text("It is shown until it is wired. Stop showing it");
                    ask(hide.clicked(), Command::Undeclare(passing.name.clone()).into());
                }
                (None, None) => _ = ui.weak("not an output"),
            }
        });
        let can_be_mesh = matches!(kind, PinKind::Geometry | PinKind::Any) && !view.sheet.is_body;
        if let Some(output) = chosen.filter(|_| can_be_mesh) {
            let mut is_asset = output.is_asset;
            let tick = ui.checkbox(&mut is_asset, "Asset mesh");
            let tick =
                tick.on_hover_text("Draws the instances whose asset id is the output's name");
            let is_clicked = tick.accessible_name(format!("Asset {pin}")).clicked();
            ask(is_clicked, Command::SetAsset { output: output.name.clone(), is_asset }.into());
        }
    }

    pub fn frame(&mut self, ui: &mut Ui, place: usize, mut frame: Frame) {
        ui.label(RichText::new(if frame.is_note { "Note" } else { "Frame" }).heading().strong());
        let text = match frame.is_note {
            true => TextEdit::multiline(&mut frame.text),
            false => TextEdit::singleline(&mut frame.text),
        };
        let text = ui.add(text.id(box_id(FRAME_BOX)).desired_width(f32::INFINITY));
        if text.accessible_name(FRAME_BOX).changed() {
            self.requests.push(Command::SetFrame { place, frame: Some(frame) }.into());
        }
    }
}
