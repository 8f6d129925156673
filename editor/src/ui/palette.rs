//! The searchable menu of nodes to add, or of those on the canvas.

use eframe::egui::{
    self, Area, Button, Id, Key, Modifiers, Order, Pos2, RichText, ScrollArea, TextEdit, Ui,
};
use pcg_engine::glam::Vec2;
use pcg_engine::{Category, ParamSchema, Registry};

use super::{Choice, Request, theme};
use crate::document::{Command, Join, STARTERS, Template, View};

pub struct Palette {
    at: Pos2,
    hint: &'static str,
    entries: Vec<Entry>,
    query: String,
    chosen: usize,
}

struct Entry {
    request: Request,
    name: String,
    heading: String,
    description: String,
    /// More text that finds it.
    details: String,
}

pub enum Answer {
    Open,
    Closed,
    Chosen(Box<Request>),
}

impl Palette {
    /// It opens at a point of the screen, and the node goes to a place on the canvas.
    pub fn of_new_nodes(
        registry: &Registry,
        (at, place): (Pos2, Vec2),
        join: Option<Join>,
    ) -> Self {
        let entry =
            |template, [name, heading, description]: [&str; 3], params: &[ParamSchema]| Entry {
                request: Command::Add { template, at: place, join: join.clone() }.into(),
                name: name.to_owned(),
                heading: heading.to_owned(),
                description: description.to_owned(),
                details: params
                    .iter()
                    .flat_map(|it| [it.name(), " ", it.description(), " "])
                    .collect(),
            };
        let starters = STARTERS.iter();
        let starters = starters
            .map(|it| entry(Template::Starter(it), [it.name, "start", it.description], &[]));
        let file = Entry {
            request: Request::Choose(Choice::Node(place, join.clone())),
            name: "graph file…".to_owned(),
            heading: "start".to_owned(),
            description: "Runs another graph's file as one node.".to_owned(),
            details: String::new(),
        };
        // A wrapper needs a body, which a starter or a primitive brings.
        let mut types: Vec<_> =
            registry.node_types().filter(|it| it.category() != Category::Composite).collect();
        types.sort_by_key(|it| (it.category() != Category::Source, it.category().name()));
        let types = types.into_iter().map(|it| {
            let words = [it.name(), it.category().name(), it.description()];
            entry(Template::Type(it.name().to_owned()), words, it.params())
        });
        let primitives =
            registry.primitive_names().into_iter().flat_map(|it| registry.primitive(it));
        let primitives = primitives.map(|it| {
            entry(
                Template::Primitive(it.name().to_owned()),
                [it.name(), "primitive", it.description()],
                it.params(),
            )
        });
        let entries = starters.chain([file]).chain(types).chain(primitives).collect();
        Self { at, hint: "Add a node", entries, query: String::new(), chosen: 0 }
    }

    /// Its nodes, which are also found by their notes and by what their params hold.
    pub fn of_sheet(view: &View, at: Pos2) -> Self {
        let entry = |node: &crate::document::Node| {
            let params = view.graph.node(&node.id).into_iter().flat_map(|it| it.params());
            let given = params.filter(|(schema, value)| schema.default() != *value);
            Entry {
                request: Request::Reveal(node.id.clone()),
                name: view.title(&node.id).to_owned(),
                heading: node.kind.clone(),
                description: node.note.clone().unwrap_or_default(),
                details: given.map(|(_, value)| value.to_json()).chain([node.id.clone()]).collect(),
            }
        };
        let mut entries = Vec::from_iter(view.nodes.iter().map(entry));
        entries.sort_by(|a, b| a.heading.cmp(&b.heading));
        Self { at, hint: "Find a node", entries, query: String::new(), chosen: 0 }
    }

    /// The entries that have every word of the query, those with them in their name first.
    fn matches(&self) -> Vec<&Entry> {
        let query = self.query.trim().to_lowercase();
        let rank = |entry: &Entry| {
            let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
            let name = entry.name.to_lowercase();
            let about = format!("{name} {} {}", entry.heading, entry.description).to_lowercase();
            let all = format!("{about} {}", entry.details.to_lowercase());
            let ranks = [
                name == query,
                name.starts_with(&query),
                has_all(&name),
                has_all(&about),
                has_all(&all),
            ];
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
                let search = TextEdit::singleline(&mut self.query).hint_text(self.hint);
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
                let heading = RichText::new(&entry.heading).small().weak();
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
        picked.map(|entry| Answer::Chosen(entry.request.clone().into()))
    }
}
