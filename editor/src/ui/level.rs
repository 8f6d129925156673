//! One level of a world: its cells, and what it gives to its graph.

use std::sync::Arc;

use eframe::egui::{ComboBox, RichText, Ui};
use pcg_engine::world::{Blueprint, CellMode, Level};
use pcg_engine::{Address, ParamType};
use serde_json::{Value, json};

use super::value::{entered, label, note_box, optional};
use super::{Request, theme};
use crate::document::{Command, Content, Document, WorldEdit};
use crate::json::{self, members};

const NUMBERS: [(&str, &str, f64); 5] = [
    ("generationRadius", "Cells whose centres are this near are wanted.", 500.0),
    ("retainRadius", "Cells farther than this are dropped.", 700.0),
    ("halo", "How far outside itself a cell looks. Giving one claims that it has no seams.", 0.0),
    ("aheadArc", "How far ahead on the path cells are wanted.", 100.0),
    ("behindArc", "How far behind on the path cells are wanted.", 20.0),
];

/// The level that is open.
pub struct LevelRows {
    world: Blueprint,
    json: Arc<Value>,
    index: usize,
}

impl LevelRows {
    pub fn of(document: &Document) -> Option<Self> {
        let Content::World(world, json) = document.content() else { return None };
        Some(Self { world: world.clone(), json: Arc::clone(json), index: document.place().level? })
    }

    fn level(&self) -> &Level {
        &self.world.levels()[self.index]
    }

    fn json(&self) -> &Value {
        &self.json["levels"][self.index]
    }

    fn put(&self, keys: &[&str], value: Option<Value>) -> Request {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Command::World(WorldEdit::Put { level: self.index, keys, value }).into()
    }

    pub fn settings(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let (level, index, json) = (self.level(), self.index, self.json());
        ui.horizontal(|ui| {
            ui.label(RichText::new("Level").heading().strong());
            if let Some(name) = entered(ui, "Name of the level", level.name(), f32::INFINITY) {
                requests.push(Command::World(WorldEdit::RenameLevel { level: index, name }).into());
            }
        });
        ui.weak(format!("runs {}", json["graph"].as_str().unwrap_or_default()));
        let mut note = level.note().unwrap_or_default().to_owned();
        if note_box(ui, &mut note).changed() {
            requests
                .push(self.put(&["note"], Some(note.as_str().into()).filter(|_| !note.is_empty())));
        }
        if level.mode() != CellMode::Unbounded {
            self.cells(ui, requests);
        }
        ui.label(RichText::new("drawn and baked").small().color(theme::ACCENT));
        ui.horizontal_wrapped(|ui| {
            for output in level.outputs() {
                let is_baked = |name: &str| level.baked_outputs().any(|it| it == name);
                if ui
                    .checkbox(&mut is_baked(output), output)
                    .accessible_name(format!("Bake {output}"))
                    .clicked()
                {
                    let baked = Vec::from_iter(
                        level.outputs().filter(|it| is_baked(it) != (*it == output)),
                    );
                    let are_all = baked.len() == level.outputs().len();
                    requests.push(self.put(&["bakeOutputs"], (!are_all).then(|| baked.into())));
                }
            }
        });
        for key in ["bind", "inputs", "set"].into_iter().filter(|key| json.get(key).is_some()) {
            ui.label(RichText::new(key).small().color(theme::ACCENT));
            members(&json[key])
                .for_each(|(address, _)| self.given(ui, [key, address], address, requests));
        }
        ui.separator();
        ui.horizontal(|ui| {
            let mut button = |name, edit| {
                requests.extend(ui.button(name).clicked().then(|| Command::World(edit).into()))
            };
            button("Move it up", WorldEdit::RaiseLevel(index));
            button("Remove the level", WorldEdit::RemoveLevel(index));
        });
    }

    fn cells(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let (level, json) = (self.level(), self.json());
        ui.horizontal(|ui| {
            label(ui, "cellSize", "The side of a cell. Levels go from coarse to fine.");
            let size = entered(ui, "cellSize of the level", &json["cellSize"].to_string(), 70.0);
            requests.extend(size.map(|it| self.put(&["cellSize"], Some(typed(&it)))));
        });
        let fits = |key: &str| match level.mode() {
            CellMode::Path => key != "halo",
            _ => !key.ends_with("Arc"),
        };
        for (key, description, usual) in NUMBERS.into_iter().filter(|it| fits(it.0)) {
            ui.horizontal(|ui| {
                label(ui, key, description);
                let new = optional(ui, &format!("{key} of the level"), json[key].as_f64(), usual);
                requests.extend(new.map(|it| self.put(&[key], it.map(json::number))));
            });
        }
        let earlier =
            self.world.levels()[..self.index].iter().filter(|it| it.mode() == level.mode());
        let choices = [
            ("cellMode", "Squares or cubes.", "xz", vec!["xyz"]),
            ("space", "In cell space, positions are as fine everywhere.", "world", vec!["cell"]),
            (
                "replaces",
                "A level that shows the same in less detail.",
                "nothing",
                earlier.map(Level::name).collect(),
            ),
        ];
        for (key, description, usual, others) in
            choices.into_iter().filter(|_| level.mode() != CellMode::Path)
        {
            ui.horizontal(|ui| {
                label(ui, key, description);
                let held = json[key].as_str().unwrap_or(usual);
                ComboBox::from_id_salt(key).selected_text(held).show_ui(ui, |ui| {
                    for (place, name) in [usual].into_iter().chain(others).enumerate() {
                        if ui.selectable_label(name == held, name).clicked() {
                            requests.push(self.put(&[key], (place > 0).then(|| name.into())));
                        }
                    }
                });
            });
        }
    }

    /// A row for one of its binds, inputs or settings.
    fn given(
        &self,
        ui: &mut Ui,
        keys @ [key, address]: [&str; 2],
        name: &str,
        requests: &mut Vec<Request>,
    ) {
        let given = &self.json()[key][address];
        let text = |key: &str| given[key].as_str();
        ui.horizontal_wrapped(|ui| {
            // In the level's own list, a row's name is a whole address.
            _ = if name == address { ui.small(name) } else { label(ui, name, address) };
            let remove = ui.small_button("×").on_hover_text("Leave it to the graph");
            requests.extend(
                remove
                    .accessible_name(format!("Unbind {address}"))
                    .clicked()
                    .then(|| self.put(&keys, None)),
            );
            match (key, text("output")) {
                ("set", _) => {
                    let held = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
                    let new = entered(ui, &format!("{address} in the level"), &held, f32::INFINITY);
                    requests.extend(new.map(|it| self.put(&keys, Some(typed(&it)))));
                }
                ("inputs", _) => {
                    _ = ui.colored_label(
                        theme::FUSED,
                        given.as_str().or(text("file")).unwrap_or("the host's"),
                    )
                }
                (_, Some(output)) => {
                    _ = ui.colored_label(
                        theme::FUSED,
                        format!("{}: {output}", text("level").unwrap_or("parent")),
                    )
                }
                _ => {
                    _ = ui.colored_label(
                        theme::FUSED,
                        format!("the cell's {}", text("from").unwrap_or_default()),
                    )
                }
            }
        });
        let has_box = matches!(self.level().mode(), CellMode::Xz | CellMode::Xyz);
        if has_box && (key == "inputs" || key == "bind" && text("output").is_some()) {
            ui.horizontal(|ui| {
                label(
                    ui,
                    "    reach",
                    "A cell gets only what is this near, so an edit farther off leaves it alone.",
                );
                if let Some(reach) =
                    optional(ui, &format!("reach of {address}"), given["reach"].as_f64(), 50.0)
                {
                    let mut given =
                        if given.is_string() { json!({ "file": given }) } else { given.clone() };
                    json::put(&mut given, &["reach"], reach.map(json::number));
                    requests.push(self.put(&keys, Some(given)));
                }
            });
        }
    }

    /// If the level gives a param its value, shows that and says so.
    pub fn param(&self, ui: &mut Ui, address: &Address, requests: &mut Vec<Request>) -> bool {
        let key =
            ["bind", "set"].into_iter().find(|key| self.json()[key].get(&address.key).is_some());
        key.inspect(|key| self.given(ui, [key, &address.key], address.schema.name(), requests))
            .is_some()
    }

    /// The entries of a param's menu that hand it to the level.
    pub fn menu(&self, ui: &mut Ui, address: &Address, requests: &mut Vec<Request>) {
        let sources: &[&str] = match (address.schema.param_type(), self.level().mode()) {
            (ParamType::U32, _) => &["seed", "levelSeed", "worldSeed"],
            (ParamType::F32, CellMode::Path) => &["sMin", "sMax", "pathLength", "coord"],
            (ParamType::Bool, CellMode::Path) => &["closed"],
            (ParamType::Vec3, CellMode::Xz | CellMode::Xyz) => {
                &["min", "max", "haloMin", "haloMax", "coord"]
            }
            _ => &[],
        };
        ui.separator();
        for from in
            sources.iter().filter(|from| ui.button(format!("Take the cell's {from}")).clicked())
        {
            requests.push(self.put(&["bind", &address.key], Some(json!({ "from": from }))));
        }
        if ui.button("Set it for this level only").clicked() {
            requests.push(self.put(&["set", &address.key], Some(typed(&address.value.to_json()))));
        }
    }

    /// Where a `dataInput` node gets its items.
    pub fn input(&self, ui: &mut Ui, node: &str, requests: &mut Vec<Request>) {
        let (address, earlier) = (format!("{node}.items"), &self.world.levels()[..self.index]);
        if self.json()["inputs"].get(node).is_some() {
            return self.given(ui, ["inputs", node], "items", requests);
        } else if self.json()["bind"].get(&address).is_some() {
            return self.given(ui, ["bind", &address], "items", requests);
        }
        ui.horizontal(|ui| {
            label(ui, "items", "An output of an earlier level.");
            let menu =
                ComboBox::from_id_salt("items").selected_text("from a level…").show_ui(ui, |ui| {
                    for (level, output) in
                        earlier.iter().flat_map(|it| it.outputs().map(|name| (it.name(), name)))
                    {
                        if ui.selectable_label(false, format!("{level}: {output}")).clicked() {
                            let bind = json!({ "from": "level", "level": level, "output": output });
                            requests.push(self.put(&["bind", &address], Some(bind)));
                        }
                    }
                    if earlier.is_empty() {
                        ui.weak("No level comes before this one.");
                    }
                });
            menu.response.accessible_name(address.as_str());
        });
    }
}

/// JSON, or else the text itself.
fn typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
