//! The selected node: its params, from their schemas, and its outputs.

use eframe::egui::{Id, RichText, TextEdit, Ui};
use pcg_engine::{NodeView, Param, PinKind, Scope};

use super::theme;
use super::value::{Drafts, label};
use crate::document::{Command, Document, Knob, Pin};

/// What the inspector cannot do by itself.
pub enum InspectorRequest {
    Apply(Command),
    Preview(Pin),
    Diagram(String),
    ChooseFile { address: String, is_input: bool },
}

pub fn show(
    ui: &mut Ui,
    document: &mut Document,
    drafts: &mut Drafts,
    id: &str,
    preview: Option<&Pin>,
) -> Option<InspectorRequest> {
    let graph = document.graph().clone();
    let (node, registry, mut request) = (graph.node(id).ok()?, graph.registry(), None);
    let description = match (node.primitive(), node.file()) {
        (Some(name), _) => registry.primitive(name).ok().map(|it| it.description()),
        (_, Some(_)) => node.body().and_then(|body| body.meta()?.description.as_deref()),
        _ => registry.node_type(node.type_name()).ok().map(|it| it.description()),
    };
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(id).heading().strong());
        ui.weak(node.primitive().or(node.file()).unwrap_or(node.type_name()));
    });
    ui.label(RichText::new(description.unwrap_or_default()).small().weak());
    let mut note = node.note().unwrap_or_default().to_owned();
    let note_box = TextEdit::multiline(&mut note).hint_text("Add a note").text_color(theme::NOTE);
    let note_box = ui.add(note_box.desired_rows(1).desired_width(f32::INFINITY));
    if note_box.accessible_name(format!("Note on {id}")).changed() {
        request = Some(InspectorRequest::Apply(Command::SetNote { node: id.to_owned(), note }));
    }
    ui.separator();

    let is_input = node.type_name() == "dataInput";
    for address in document.addresses().iter() {
        match &address.scope {
            Scope::Node { node, driver, .. } if node == id => {
                drafts.row(ui, document, &Knob::new(address), true);
                if matches!(address.value, Param::Field(_))
                    && ui.link(RichText::new("Show as a diagram").small()).clicked()
                {
                    request = Some(InspectorRequest::Diagram(address.key.clone()));
                }
                if address.schema.is_path() && ui.button("Choose a file…").clicked() {
                    let address =
                        driver.as_ref().map_or(address.key.clone(), |it| format!("${it}"));
                    request = Some(InspectorRequest::ChooseFile { address, is_input });
                }
            }
            Scope::Inline { node, .. } if node == id => {
                ui.indent(&address.key, |ui| drafts.row(ui, document, &Knob::new(address), false));
            }
            _ => {}
        }
    }
    ui.separator();
    outputs(ui, document, node, preview).or(request)
}

fn outputs(
    ui: &mut Ui,
    document: &Document,
    node: NodeView,
    preview: Option<&Pin>,
) -> Option<InspectorRequest> {
    let mut request = None;
    for declaration in node.outputs() {
        let pin = Pin::from((node.id(), declaration.name()));
        let declared = document.graph().outputs().find(|&(_, from)| from == pin.as_pair());
        let declared = declared.map(|(name, _)| name.to_owned());
        ui.horizontal(|ui| {
            label(ui, &pin.name, "");
            let button = ui.selectable_label(preview == Some(&pin), "Preview");
            if button.accessible_name(format!("Preview {pin}")).clicked() {
                request = Some(InspectorRequest::Preview(pin.clone()));
            }
            let tick =
                ui.checkbox(&mut declared.is_some(), "").on_hover_text("An output of the graph");
            if tick.accessible_name(format!("Output {pin}")).clicked() {
                let declare = Command::Declare { pin: pin.clone(), name: pin.to_string() };
                request = Some(InspectorRequest::Apply(
                    declared.clone().map_or(declare, Command::Undeclare),
                ));
            }
            match declared.clone() {
                Some(output) => {
                    let renamed = rename(ui, &pin, &output).filter(|name| *name != output);
                    let command = renamed
                        .map(|name| InspectorRequest::Apply(Command::Rename { output, name }));
                    request = request.take().or(command);
                }
                None => _ = ui.weak("not an output"),
            }
        });
        let gives_geometry = matches!(declaration.kind(), PinKind::Geometry | PinKind::Any);
        if let Some(output) = declared.filter(|_| gives_geometry) {
            let mut is_asset = document.graph().asset_outputs().any(|asset| asset == output);
            let tick = ui.checkbox(&mut is_asset, "Asset mesh");
            let tick =
                tick.on_hover_text("Draws the instances whose asset id is the output's name");
            if tick.accessible_name(format!("Asset {pin}")).clicked() {
                request = Some(InspectorRequest::Apply(Command::SetAsset { output, is_asset }));
            }
        }
    }
    request
}

/// The new name, once it has been typed.
fn rename(ui: &mut Ui, pin: &Pin, output: &str) -> Option<String> {
    let id = Id::unique(("output name", pin));
    let mut name = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| output.to_owned());
    let response = ui.add(TextEdit::singleline(&mut name).id(id).desired_width(f32::INFINITY));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, name.clone()));
    }
    response.accessible_name(format!("Name of {pin}")).lost_focus().then_some(name)
}
