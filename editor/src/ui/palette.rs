//! The searchable menu of nodes, primitives and graph files.

use eframe::egui::{
    self, Area, Button, Id, Key, Modifiers, Order, Pos2, RichText, ScrollArea, TextEdit, Ui,
};
use pcg_engine::{Category, Registry};

use super::theme;
use crate::document::Template;

pub struct Palette {
    /// Where it was opened, which is where the node goes.
    pub at: Pos2,
    entries: Vec<Entry>,
    query: String,
    chosen: usize,
}

struct Entry {
    answer: Answer,
    name: String,
    heading: &'static str,
    description: String,
}

#[derive(Clone)]
pub enum Answer {
    Open,
    Closed,
    Add(Template),
    /// The file is still to be chosen.
    AddFile,
}

impl Palette {
    pub fn new(registry: &Registry, at: Pos2) -> Self {
        // A wrapper needs a body, which a primitive brings.
        let mut types: Vec<_> =
            registry.node_types().filter(|it| it.category() != Category::Composite).collect();
        types.sort_by_key(|it| (it.category() != Category::Source, it.category().name()));
        let types = types.into_iter().map(|it| Entry {
            answer: Answer::Add(Template::Type(it.name().to_owned())),
            name: it.name().to_owned(),
            heading: it.category().name(),
            description: it.description().to_owned(),
        });
        let primitives = registry.primitive_names().into_iter().map(|name| Entry {
            answer: Answer::Add(Template::Primitive(name.to_owned())),
            name: name.to_owned(),
            heading: "primitive",
            description: registry.primitive(name).map_or("", |it| it.description()).to_owned(),
        });
        let file = Entry {
            answer: Answer::AddFile,
            name: "graph file…".to_owned(),
            heading: "file",
            description: "Runs another graph's file as one node.".to_owned(),
        };
        let entries = [file].into_iter().chain(types).chain(primitives).collect();
        Self { at, entries, query: String::new(), chosen: 0 }
    }

    /// The entries that have every word of the query, those with them in their name first.
    fn matches(&self) -> Vec<&Entry> {
        let query = self.query.trim().to_lowercase();
        let rank = |entry: &Entry| {
            let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
            let name = entry.name.to_lowercase();
            let all = format!("{name} {} {}", entry.heading, entry.description.to_lowercase());
            let ranks = [name == query, name.starts_with(&query), has_all(&name), has_all(&all)];
            ranks.into_iter().position(|holds| holds)
        };
        let mut ranked: Vec<_> =
            self.entries.iter().filter_map(|it| Some((rank(it)?, it))).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, entry)| entry).collect()
    }

    pub fn show(&mut self, context: &egui::Context) -> Answer {
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape, Key::Tab];
        let [up, down, enter, escape, _] =
            keys.map(|key| context.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)));
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        let area = Area::new(Id::unique("palette")).order(Order::Foreground).fixed_pos(self.at);
        let shown = area.show(context, |ui| {
            let card = theme::card().show(ui, |ui| {
                ui.set_width(280.0);
                let search = TextEdit::singleline(&mut self.query).hint_text("Add a node");
                let search =
                    ui.add(search.desired_width(f32::INFINITY)).accessible_name("Search nodes");
                search.request_focus();
                let from = if search.changed() { 0 } else { self.chosen };
                let last = self.matches().len().saturating_sub(1);
                self.chosen = (from + down).saturating_sub(up).min(last);
                self.list(ui, search.changed() || up + down > 0, enter > 0)
            });
            card.inner
        });
        match shown.inner {
            Some(answer) => answer,
            None if escape > 0 || shown.response.clicked_elsewhere() => Answer::Closed,
            None => Answer::Open,
        }
    }

    fn list(&self, ui: &mut Ui, scrolls: bool, takes_chosen: bool) -> Option<Answer> {
        let matches = self.matches();
        let mut picked = matches.get(self.chosen).filter(|_| takes_chosen);
        let list = ScrollArea::vertical().max_height(300.0).min_scrolled_height(300.0);
        list.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (place, entry) in matches.iter().enumerate() {
                let is_grouped = self.query.trim().is_empty();
                let heading = RichText::new(entry.heading).small().weak();
                if is_grouped && (place == 0 || matches[place - 1].heading != entry.heading) {
                    ui.add_space(5.0);
                    ui.label(heading.clone());
                }
                let row = Button::selectable(place == self.chosen, &entry.name);
                let row = row.right_text(if is_grouped { RichText::default() } else { heading });
                let row = ui.add_sized([ui.available_width(), 19.0], row);
                if scrolls && place == self.chosen {
                    row.scroll_to_me(None);
                }
                if row.on_hover_text(&entry.description).clicked() {
                    picked = Some(entry);
                }
            }
        });
        ui.separator();
        let about = matches.get(self.chosen).map_or("Nothing matches.", |it| &it.description);
        ui.label(RichText::new(about).small().weak());
        picked.map(|entry| entry.answer.clone())
    }
}
