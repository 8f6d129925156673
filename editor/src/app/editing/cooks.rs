//! Keeping the cook up with the document, and what it gives to draw.

use std::sync::Arc;

use eframe::egui::Ui;
use pcg_engine::world::Coord;
use pcg_engine::{Digest, Item};

use super::Editing;
use crate::app::host::Host;
use crate::cooking::{Answer, Cook, Outcome, Request, Subject};
use crate::document::{Content, Pin, Place};
use crate::scene::{Drawing, Pickable, Scenery};

#[derive(PartialEq)]
pub(super) struct Wanted {
    revision: u64,
    place: Place,
    cell: Option<Coord>,
    preview: Option<Pin>,
    colour_by: Option<String>,
}

pub(super) fn start(host: &Host) -> Cook {
    Cook::new(host.engine.clone(), host.gpu.clone(), Arc::clone(&host.wake))
}

impl Editing {
    /// After a change of engine or of models.
    pub fn restart(&mut self, host: &Host) {
        (self.cook, self.asked) = (start(host), None);
        self.flying.iter_mut().for_each(|flying| flying.restart(host));
    }

    pub fn is_cooking(&self) -> bool {
        let is_behind =
            |it: &super::Flying| it.is_streaming() || it.revision != self.document.revision();
        self.flying.as_ref().is_some_and(is_behind)
            || self.cook.is_busy()
            || self.asked != self.wanted()
    }

    /// Whether there is more to come about the nodes.
    #[cfg(test)]
    pub fn is_surveying(&self) -> bool {
        self.cook.is_surveying()
    }

    /// The digest of the graph's outputs as they are now, if that is known.
    pub fn digest(&self) -> Option<Digest> {
        let summary = self.outcome.as_ref()?.summary.as_ref()?;
        (self.preview.is_none() && !self.is_cooking()).then_some(summary.digest)
    }

    /// Says after the next cook whether it gave this digest.
    pub fn compare_with(&mut self, digest: Option<Digest>) {
        self.replaced = Some(digest);
    }

    /// The pin that is cooked for the preview, which is another for a node that is bypassed.
    pub fn previewed(&self) -> Option<Pin> {
        self.document
            .view()?
            .sheet
            .giver(self.preview.as_ref()?)
            .filter(|it| it.input_name().is_none())
    }

    /// Whether the view shows the cook of one graph, and not a whole world.
    pub(super) fn shows_one_cook(&self) -> bool {
        self.flying.is_none() || self.preview.is_some() || self.colour_by.is_some()
    }

    pub fn drawings(&self) -> Vec<Arc<Drawing>> {
        match self.flying.as_ref().filter(|_| !self.shows_one_cook()) {
            Some(flying) => flying.shown.iter().map(|cell| Arc::clone(&cell.drawing)).collect(),
            None => self.drawing.iter().map(|(drawing, _)| Arc::clone(drawing)).collect(),
        }
    }

    fn pickables(&self) -> Vec<Arc<Pickable>> {
        match self.flying.as_ref().filter(|_| !self.shows_one_cook()) {
            Some(flying) => flying.shown.iter().map(|cell| Arc::clone(&cell.pickable)).collect(),
            None => self.outcome.iter().filter_map(|it| it.pickable.clone()).collect(),
        }
    }

    pub fn scenery(&self, host: &Host) -> Scenery {
        Scenery { pickables: self.pickables(), assets: Arc::clone(&host.settings.assets) }
    }

    /// All that is drawn.
    pub fn items(&self) -> Vec<Item> {
        let items = |it: &Arc<Pickable>| {
            Vec::from_iter(it.cooked.outputs().flat_map(|(_, items)| items).cloned())
        };
        self.pickables().iter().flat_map(items).collect()
    }

    fn wanted(&self) -> Option<Wanted> {
        self.document.view().map(|_| Wanted {
            revision: self.document.revision(),
            place: self.document.place().clone(),
            cell: self.cell,
            preview: self.previewed(),
            colour_by: self.colour_by.clone(),
        })
    }

    pub(super) fn ask(&mut self, ui: &Ui, host: &Host, scenery: &Scenery) {
        let (Some(view), place) = (self.document.view().cloned(), self.document.place()) else {
            return;
        };
        let subject = match (self.document.content(), self.flying.as_ref().zip(place.level)) {
            (Content::World(world, _), Some((flying, level))) => {
                // One cell is cooked with all that it reads, which would slow the world down.
                let is_in_use = flying.is_streaming() || ui.input(|it| it.pointer.any_down());
                if is_in_use && !self.shows_one_cook() && self.asked.is_some() {
                    return;
                }
                let (level, sight) = (&world.levels()[level], self.sight());
                let ray = sight.ray(sight.area.center());
                let in_sight = || scenery.ground(ray).or(ray.at_height(0.0)).unwrap_or(ray.origin);
                let fits = |cell: &Coord| cell.len() == flying.cell_at(level, ray.origin).len();
                let cell =
                    self.cell.filter(fits).unwrap_or_else(|| flying.cell_at(level, in_sight()));
                self.cell = Some(cell);
                Subject::Cell(world.clone(), level.name().to_owned(), cell)
            }
            (Content::Graph(graph), _) => Subject::Graph(graph.clone()),
            (Content::World(..), None) => return,
        };
        if self.asked != self.wanted() {
            self.asked = self.wanted();
            self.cook.request(Request {
                subject,
                sheet: (view, place.trail.clone()),
                preview: self.previewed(),
                colour_by: self.colour_by.clone(),
                assets: self.shows_one_cook().then(|| Arc::clone(&host.settings.assets)),
            });
        }
    }

    pub(super) fn receive(&mut self, ui: &Ui, host: &mut Host) {
        while let Some(answer) = self.cook.take() {
            match answer {
                Answer::Cooked(outcome) => self.take_outcome(*outcome, host),
                Answer::Surveyed(survey) if !self.cook.is_surveying() => {
                    self.statuses.survey = survey
                }
                Answer::Surveyed(_) => {}
            }
            // The status line has already been drawn.
            ui.ctx().request_repaint();
        }
    }

    fn take_outcome(&mut self, outcome: Outcome, host: &mut Host) {
        // A cook reports on the outermost graph's nodes.
        if self.place.trail.is_empty() {
            for node in &outcome.nodes {
                let (time, is_cached) =
                    self.statuses.times.entry(node.id().to_owned()).or_default();
                *is_cached = node.is_cached();
                if !node.is_cached() {
                    *time = node.elapsed();
                }
            }
            self.statuses.fused.clone_from(&outcome.fused);
        }
        if outcome.drawing.is_some() || outcome.error.is_none() {
            self.drawing.clone_from(&outcome.drawing);
        }
        if let Some((before, summary)) = self.replaced.take().zip(outcome.summary.as_ref()) {
            let verdict = match before {
                Some(before) if before == summary.digest => ", the same as before",
                Some(_) => ", which differs from the cook before",
                None => "",
            };
            host.tell(format!("The pasted graph cooks to {}{verdict}.", summary.digest));
        }
        self.spreadsheet.iter_mut().for_each(|spreadsheet| spreadsheet.outdate());
        self.outcome = Some(outcome);
    }
}
