//! The card with a graph's title and the params worth turning.

use anyhow::Result;
use eframe::egui::{Button, DragValue, RichText, Ui};

use super::theme;
use super::value::{Drafts, Values, label};
use crate::document::{Card, Command, Document};

#[derive(Default)]
pub struct Knobs {
    tab: usize,
    drafts: Drafts,
}

impl Knobs {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> Result<()> {
        let (card, meta) = (document.card(), document.graph().meta().cloned().unwrap_or_default());
        ui.label(
            RichText::new(meta.title.as_deref().unwrap_or(document.name())).heading().strong(),
        );
        if let Some(description) = &meta.description {
            ui.weak(description);
        }
        ui.separator();
        let mut command = seed(ui, document.graph().seed())
            .map(|seed| Command::Set { addresses: vec!["seed".to_owned()], value: seed.into() });
        self.sections(ui, document, &card);
        for problem in &card.problems {
            ui.label(RichText::new(problem).small().color(theme::OUTPUT));
        }
        ui.separator();
        if footer(ui, &card)? {
            command = Some(Command::ResetKnobs);
        }
        command.map_or(Ok(()), |command| document.apply(&command))
    }

    pub fn sections(&mut self, ui: &mut Ui, values: &mut impl Values, card: &Card) {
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
            for knob in knobs {
                ui.push_id(&knob.address.key, |ui| self.drafts.row(ui, values, knob, false));
            }
        }
    }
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
