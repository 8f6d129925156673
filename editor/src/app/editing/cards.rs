//! What floats over the view: the knobs on the left, and on the right whatever is selected.

use eframe::egui::text::CCursorRange;
use eframe::egui::text_edit::TextEditState;
use eframe::egui::{Align2, Id, Rect, RichText, Ui, Window};
use pcg_engine::Param;

use super::layers::SCENE_SHARE;
use super::{Editing, Mode};
use crate::app::host::Host;
use crate::document::{Command, View};
use crate::json::items;
use crate::ui::expression::Vocabulary;
use crate::ui::inspector::Inspector;
use crate::ui::level::LevelRows;
use crate::ui::value::box_id;
use crate::ui::{card, diagram, knobs, legend, theme};

impl Editing {
    pub(super) fn cards(&mut self, ui: &Ui, host: &mut Host) {
        let above_graph = self.area.split_top_bottom_at_fraction(SCENE_SHARE).0;
        let clear = if self.mode() == Mode::Both { above_graph } else { self.area };
        card::show(ui, "knobs", (Align2::LEFT_TOP, clear), |ui| match &mut self.flying {
            Some(flying) => {
                flying.card(ui, (&mut self.document, &mut self.knobs), host, &mut self.requests)
            }
            None => self.graph_card(ui, host),
        });
        let is_taken = self.right_card(ui, clear);
        let colouring = self.outcome.as_ref().and_then(|outcome| outcome.colouring.as_ref());
        if let Some(colouring) = colouring.filter(|_| self.mode != Mode::Graph) {
            let taken = if is_taken { card::ROOM - 10.0 } else { 0.0 };
            let place = (Align2::RIGHT_TOP, clear.with_max_x(clear.right() - taken));
            card::show(ui, "legend", place, |ui| legend::show(ui, colouring));
        }
        self.diagram(ui);
    }

    fn graph_card(&mut self, ui: &mut Ui, host: &mut Host) {
        let Some(view) = self.document.view().cloned() else { return };
        let (meta, wrapper) =
            (view.graph.meta().cloned().unwrap_or_default(), self.place.trail.last());
        let title = meta.title.or(wrapper.cloned()).unwrap_or_else(|| self.document.name());
        ui.label(RichText::new(title).heading().strong());
        meta.description.inspect(|description| _ = ui.weak(description));
        ui.separator();
        // A body is seeded by its wrapper.
        if let Some(seed) = wrapper.is_none().then(|| knobs::seed(ui, view.graph.seed())).flatten()
        {
            self.requests.push(
                Command::Set { addresses: vec!["seed".to_owned()], value: seed.into() }.into(),
            );
        }
        self.knobs.of_graph(ui, &mut self.document, &mut self.requests);
        if self.place.trail.is_empty() {
            ui.separator();
            if host.check(knobs::footer(ui, &self.document.card())) == Some(true) {
                self.requests.push(Command::ResetKnobs.into());
            }
        } else {
            ui.weak("A param's menu makes it a param of the wrapper. U goes up.");
        }
    }

    /// Returns whether there is one.
    fn right_card(&mut self, ui: &Ui, clear: Rect) -> bool {
        let (place, selection) = ((Align2::RIGHT_TOP, clear), self.canvas.selection.clone());
        let view = self.document.view().cloned().filter(|_| self.mode != Mode::Scene);
        let node = selection.nodes.first().filter(|_| selection.nodes.len() == 1);
        let frame = view
            .as_ref()
            .zip(selection.frame)
            .and_then(|(view, it)| Some((it, view.sheet.layout.frames.get(it)?.clone())));
        if let Some(view) = view.as_ref().filter(|_| node.is_some() || frame.is_some()) {
            let vocabulary = node.map(|node| self.vocabulary(view, node)).unwrap_or_default();
            if let Some(name) = self.focus.take() {
                let text = node.map(|it| view.title(it)).or(frame.as_ref().map(|it| &*it.1.text));
                let mut state = TextEditState::default();
                state.cursor.set_char_range(text.map(CCursorRange::select_all_str));
                state.store(ui.ctx(), box_id(name));
                ui.memory_mut(|memory| memory.request_focus(box_id(name)));
            }
            let mut inspector = Inspector {
                document: &mut self.document,
                rows: &mut self.rows,
                vocabulary: &vocabulary,
                preview: self.preview.as_ref(),
                requests: &mut self.requests,
            };
            card::show(ui, "inspector", place, |ui| match (node, frame) {
                (Some(node), _) => ui.push_id(node, |ui| inspector.node(ui, view, node)).inner,
                (_, Some((place, frame))) => inspector.frame(ui, place, frame),
                _ => {}
            });
        } else if self.tools.picked().is_some() && self.mode() != Mode::Graph {
            card::show(ui, "instance", place, |ui| {
                self.tools.card(ui, &self.document.inputs(), &mut self.requests)
            });
        } else if let Some(level) =
            LevelRows::of(&self.document).filter(|_| view.is_some() && selection.is_empty())
        {
            let has_knobs = self
                .document
                .view()
                .is_some_and(|it| it.addresses.iter().any(|it| it.key.starts_with('$')));
            if !self.place.trail.is_empty() && !has_knobs {
                return false;
            }
            card::show(ui, "level", place, |ui| {
                if self.place.trail.is_empty() {
                    level.settings(ui, &mut self.requests);
                }
                if has_knobs {
                    ui.label(RichText::new("the graph's own knobs").small().color(theme::ACCENT));
                    self.knobs.of_graph(ui, &mut self.document, &mut self.requests);
                }
            });
        } else {
            return false;
        }
        true
    }

    /// The attributes that come into a node, or that it has if those are not known, and the names in reach.
    fn vocabulary(&self, view: &View, node: &str) -> Vocabulary {
        let survey = &self.statuses.survey;
        let feeders = view.sheet.wires.iter().filter(|it| it.to.node == node);
        let mut findings = Vec::from_iter(feeders.filter_map(|it| survey.get(&it.from.node)));
        findings.extend(survey.get(node).filter(|_| findings.is_empty()));
        let world = self.document.world().filter(|_| self.place.trail.is_empty());
        let of_world =
            world.iter().flat_map(|it| items(&it["params"])).filter_map(|it| it["name"].as_str());
        Vocabulary {
            attributes: findings.iter().flat_map(|it| &it.attributes).cloned().collect(),
            names: view.names().chain(of_world).map(str::to_owned).collect(),
        }
    }

    fn diagram(&mut self, ui: &Ui) {
        let (Some(address), Some(view)) = (&self.diagram, self.document.view()) else { return };
        let mut is_open = false;
        if let Ok(Param::Field(field)) = view.graph.get(address) {
            is_open = true;
            let window = Window::new(address).id(Id::unique("diagram")).open(&mut is_open);
            let window =
                window.default_pos(self.area.min + [card::ROOM, 10.0].into()).collapsible(false);
            window.default_size([760.0, 320.0]).show(ui.ctx(), |ui| diagram::show(ui, &field));
        }
        self.diagram.take_if(|_| !is_open);
    }
}
