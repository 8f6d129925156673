//! The params worth turning, of a graph or of a world.

use anyhow::Result;
use eframe::egui::containers::menu::MenuConfig;
use eframe::egui::{Button, DragValue, Popup, PopupCloseBehavior, Response, RichText, Ui};

use super::value::{Rows, Values, WorldParams, label, optional};
use super::{Request, theme};
use crate::document::{Card, Command, Document, Knob, WorldEdit};
use crate::json::items;

#[derive(Default)]
pub struct Knobs {
    tab: usize,
    rows: Rows,
    /// The name of a world param that is about to be added.
    new_name: String,
}

impl Knobs {
    /// Those of the graph on the canvas, but for the ones that its world turns.
    pub fn of_graph(&mut self, ui: &mut Ui, document: &mut Document, requests: &mut Vec<Request>) {
        let (card, world) = (document.card(), document.world().cloned().unwrap_or_default());
        let of_world = items(&world["params"]).iter().filter(|_| document.place().trail.is_empty());
        let of_world =
            Vec::from_iter(of_world.filter_map(|it| Some(format!("${}", it["name"].as_str()?))));
        let is_shown = |knob: &Knob| !of_world.contains(&knob.address.key);
        self.sections(ui, document, &card, is_shown, |knob, asked| {
            let knob = knob.to_owned();
            requests.push(match asked {
                Some(range) => Command::SetRange { knob, range }.into(),
                None => Command::RemoveKnob(knob).into(),
            });
        });
        for problem in &card.problems {
            ui.label(RichText::new(problem).small().color(theme::OUTPUT));
        }
    }

    pub fn of_world(&mut self, ui: &mut Ui, document: &mut Document, requests: &mut Vec<Request>) {
        let (card, world) = (document.world_card(), document.world().cloned().unwrap_or_default());
        let mut edit = |edit| requests.push(Command::World(edit).into());
        self.sections(
            ui,
            &mut WorldParams(document),
            &card,
            |_| true,
            |param, asked| {
                let param = param.to_owned();
                edit(match asked {
                    Some(range) => WorldEdit::SetRange { param, range },
                    None => WorldEdit::RemoveParam(param),
                });
            },
        );
        let has_knob =
            |name: &&str| card.sections[0].1.iter().any(|it| it.address.schema.name() == *name);
        for name in items(&world["params"])
            .iter()
            .filter_map(|it| it["name"].as_str())
            .filter(|it| !has_knob(it))
        {
            ui.horizontal(|ui| {
                label(ui, name, "");
                ui.weak("nothing reads it");
                if ui.small_button("×").accessible_name(format!("Remove ${name}")).clicked() {
                    edit(WorldEdit::RemoveParam(name.to_owned()));
                }
            });
        }
        let add = ui
            .small_button("Add a param…")
            .on_hover_text("For any level's expressions to read as $name");
        staying_open(Popup::menu(&add)).show(|ui| {
            let name =
                ui.text_edit_singleline(&mut self.new_name).accessible_name("Name of the param");
            if name.lost_focus() && !self.new_name.trim().is_empty() {
                edit(WorldEdit::AddParam(std::mem::take(&mut self.new_name)));
                ui.close();
            }
            name.request_focus();
        });
    }

    /// A knob's menu gives `ask` its name, and a new range, or none to remove it.
    fn sections(
        &mut self,
        ui: &mut Ui,
        values: &mut impl Values,
        card: &Card,
        is_shown: impl Fn(&Knob) -> bool,
        mut ask: impl FnMut(&str, Option<[Option<f64>; 2]>),
    ) {
        self.tab = self.tab.min(card.sections.len().saturating_sub(1));
        if card.is_tabbed {
            ui.horizontal_wrapped(|ui| {
                for (place, (title, _)) in card.sections.iter().enumerate() {
                    ui.selectable_value(&mut self.tab, place, title);
                }
            });
        }
        for (place, (title, knobs)) in card.sections.iter().enumerate() {
            if card.is_tabbed && place != self.tab {
                continue;
            }
            if !card.is_tabbed && !title.is_empty() {
                ui.label(RichText::new(title).small().color(theme::ACCENT));
            }
            for knob in knobs.iter().filter(|it| is_shown(it)) {
                let label =
                    ui.push_id(&knob.address.key, |ui| self.rows.row(ui, values, knob, None));
                if let Some(name) = knob.address.key.strip_prefix('$') {
                    menu(&label.inner, knob).into_iter().for_each(|asked| ask(name, asked));
                }
            }
        }
    }
}

/// For a menu with boxes to type in.
fn staying_open(popup: Popup<'_>) -> Popup<'_> {
    let behaviour = PopupCloseBehavior::CloseOnClickOutside;
    let config = MenuConfig::new().close_behavior(behaviour);
    let info = eframe::egui::UiStackInfo::new(eframe::egui::UiKind::Menu);
    popup.close_behavior(behaviour).info(info.with_tag_value(MenuConfig::MENU_CONFIG_TAG, config))
}

fn menu(label: &Response, knob: &Knob) -> Option<Option<[Option<f64>; 2]>> {
    let mut asked = None;
    staying_open(Popup::context_menu(label)).show(|ui| {
        if let pcg_engine::Param::Number(value) = knob.address.value {
            let range = [knob.min, knob.max];
            for (end, name, usual) in
                [(0, "min", value.min(0.0)), (1, "max", (value * 2.0).max(1.0))]
            {
                ui.horizontal(|ui| {
                    ui.label(name);
                    if let Some(new) = optional(ui, name, range[end], usual) {
                        asked =
                            Some(Some(if end == 0 { [new, range[1]] } else { [range[0], new] }));
                    }
                });
            }
        }
        if ui.button("Remove the knob").clicked() {
            asked = Some(None);
            ui.close();
        }
    });
    asked
}

/// Returns whether the knobs are to be reset.
pub fn footer(ui: &mut Ui, card: &Card) -> Result<bool> {
    let row = ui.horizontal(|ui| {
        let is_changed = !card.changes.is_empty();
        let reset = ui.add_enabled(is_changed, Button::new("Reset"));
        let copy = ui.add_enabled(is_changed, Button::new("Copy --set flags"));
        ui.weak(format!("{} changed", card.changes.len()));
        if copy.on_hover_text("For any pcg command, on the file as it was opened").clicked() {
            ui.ctx().copy_text(card.flags()?);
        }
        Ok(reset.clicked())
    });
    row.inner
}

/// The new seed, if it was changed.
pub fn seed(ui: &mut Ui, before: u32) -> Option<u32> {
    let mut seed = before;
    ui.horizontal(|ui| {
        label(ui, "seed", "Every random choice follows from this.");
        let widget = DragValue::new(&mut seed).speed(0.1).update_while_editing(false);
        ui.add(widget).accessible_name("Seed value");
        if ui.button("Next").on_hover_text("The next seed").clicked() {
            seed = seed.wrapping_add(1);
        }
    });
    (seed != before).then_some(seed)
}
