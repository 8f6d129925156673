//! All that is wrong at present, and the way to each.

use pcg_engine::Warning;
use pcg_engine::world::Coord;

use super::Editing;
use crate::advice;
use crate::document::Place;
use crate::ui::Request;

pub struct Problem {
    pub text: String,
    pub is_error: bool,
    place: Place,
    node: Option<String>,
    cell: Option<Coord>,
}

impl Editing {
    /// Errors come first, and each node on the canvas gets the mark of its first.
    pub(super) fn list_problems(&mut self) {
        let (here, mut problems) = (self.document.place(), Vec::<Problem>::new());
        let mut add = |text: String, is_error: bool, place: &Place, node: Option<&str>, cell| {
            // Several cooks may find the same fault, and word it differently. An error says it all.
            let code =
                |text: &str| text.rsplit_once(" [").filter(|_| !is_error).map(|it| it.1.to_owned());
            let is_same = |it: &Problem| {
                let is_on_it = it.place == *place && node.is_some() && it.node.as_deref() == node;
                it.text == text || is_on_it && (it.is_error || code(&it.text) == code(&text))
            };
            if !problems.iter().any(is_same) {
                problems.push(Problem {
                    text,
                    is_error,
                    place: place.clone(),
                    node: node.map(str::to_owned),
                    cell,
                });
            }
        };
        let top = Place { level: here.level, trail: Vec::new() };
        let mut warnings = Vec::<(&Warning, Place, Option<&str>)>::new();
        for (view, node) in
            self.document.view().iter().flat_map(|view| view.nodes.iter().map(move |it| (view, it)))
        {
            let (id, layout) = (&*node.id, &view.sheet.layout);
            let is_its = |address: &str| address.rsplit_once('.').is_some_and(|it| it.0 == id);
            for (address, draft) in layout.drafts.iter().filter(|it| is_its(it.0)) {
                add(
                    format!("{address} is unfinished: {}", cause(&draft.error)),
                    true,
                    here,
                    Some(id),
                    None,
                );
            }
            let inputs =
                node.inputs.iter().filter(|it| it.is_required && !layout.bypassed.contains_key(id));
            for input in inputs.filter(|it| view.sheet.feeder(&it.pin).is_none()) {
                add(
                    format!("{} needs a wire to its input {}", view.title(id), input.pin.name),
                    true,
                    here,
                    Some(id),
                    None,
                );
            }
            if let Some(finding) = self.statuses.survey.get(id) {
                finding
                    .error
                    .iter()
                    .for_each(|it| add(advice::of_text(it), true, here, Some(id), None));
                warnings.extend(finding.warnings.iter().map(|it| (it, here.clone(), Some(id))));
            }
        }
        if let Some(outcome) = &self.outcome {
            outcome.error.iter().for_each(|it| {
                add(advice::of_text(&it.message), true, &top, it.node.as_deref(), None)
            });
            warnings.extend(
                outcome
                    .summary
                    .iter()
                    .flat_map(|it| &it.warnings)
                    .map(|it| (it, top.clone(), it.node())),
            );
        }
        if let Some(flying) = &self.flying {
            let place = |level: Option<&str>| {
                let level = level.and_then(|name| flying.blueprint().level(name).ok());
                Place { level: level.map(|it| it.index()), trail: Vec::new() }
            };
            for failure in flying.stream.failures() {
                let text = advice::of_text(&failure.error.to_string());
                add(text, true, &place(Some(&failure.level)), failure.error.node(), failure.coord);
            }
            warnings.extend(
                flying.stream.warnings().iter().map(|it| (it, place(it.level()), it.node())),
            );
        }
        warnings
            .into_iter()
            .for_each(|(it, place, node)| add(advice::of_warning(it), false, &place, node, None));

        let on_canvas = problems.iter().rev().filter(|it| it.place == *here);
        self.statuses.marks = on_canvas
            .filter_map(|it| Some((it.node.clone()?, (it.text.clone(), it.is_error))))
            .collect();
        self.problems = problems;
    }

    pub fn jump_to(&mut self, problem: usize) {
        self.problem = Some(problem);
        let Some(Problem { place, node, cell, .. }) = self.problems.get(problem) else { return };
        if place.level.is_some() || self.flying.is_none() {
            self.requests.push(Request::GoTo(place.clone()));
            self.requests.extend(
                cell.map(Request::Inspect).into_iter().chain(node.clone().map(Request::Reveal)),
            );
        }
    }
}

/// An error without the node and the param that it is of.
fn cause(error: &str) -> &str {
    let named = error.split_once("param \"").and_then(|it| it.1.split_once("\": "));
    named.map_or(error, |it| it.1)
}
