//! Drawing and dragging roads, outlines and points.

use std::path::PathBuf;

use eframe::egui::{Color32, Key, PointerButton, Pos2, Stroke, Ui};
use pcg_engine::glam::{DVec3, Vec3Swizzles};

use super::{Stage, choose};
use crate::document::{Command, Document, Inputs, Line, LineEdit, LineTable, Shape, Table};
use crate::ui::value::entered;
use crate::ui::{Request, theme};

/// How near, in points, the pointer must be to a handle.
const REACH: f32 = 9.0;
/// The points of a larger table are shown at their own heights, and not on the ground.
const MOST_DRAPED: usize = 2000;
const MOST_COLUMNS: usize = 5;

#[derive(Default)]
pub struct Pen {
    file: PathBuf,
    /// The table as it is at a revision of the document.
    read: Option<(u64, Result<Table, String>)>,
    /// A point's row.
    selected: Option<usize>,
    /// Whether each click adds a point, even on another line's.
    is_down: bool,
    /// The points of a line that is still too short for the table.
    pending: Vec<DVec3>,
    /// The rows that are being dragged, and their height.
    dragged: Option<(Vec<usize>, f64)>,
}

/// A point, or the middle of the segment after one.
#[derive(Clone, Copy)]
struct Handle {
    row: usize,
    place: DVec3,
    on_screen: Pos2,
    is_middle: bool,
}

impl Pen {
    pub fn on(file: PathBuf) -> Self {
        Self { file, ..Self::default() }
    }

    /// Ends the line that is being drawn.
    pub fn lift(&mut self) {
        (self.selected, self.is_down, self.pending) = (None, false, Vec::new());
    }

    fn table<'a>(&self, inputs: &'a Inputs) -> Option<&'a LineTable> {
        inputs.lines.iter().find(|it| it.file == self.file)
    }

    fn follow(&mut self, document: &mut Document, table: &LineTable) {
        if self.read.as_ref().is_none_or(|(revision, _)| *revision != document.revision()) {
            let read = document.table(table).map_err(|error| format!("{error:#}"));
            self.read = Some((document.revision(), read));
        }
    }

    pub fn deletion(&mut self, inputs: &Inputs) -> Option<Command> {
        let command = self
            .table(inputs)
            .zip(self.selected)
            .map(|(table, row)| Command::Line(table.clone(), LineEdit::Remove(row)));
        self.lift();
        command
    }

    pub fn bar(&mut self, ui: &mut Ui, document: &mut Document, requests: &mut Vec<Request>) {
        let inputs = document.inputs();
        if inputs.lines.is_empty() {
            ui.weak("Nothing here reads a CSV file to draw in. Tab adds drawn roads, outlines or points.");
            return;
        }
        if choose(ui, &mut self.file, inputs.lines.iter().map(|it| &*it.file)) {
            *self = Self::on(self.file.clone());
        }
        let Some(lines) = self.table(&inputs) else { return };
        self.follow(document, lines);
        let mut edit = |edit| requests.push(Command::Line(lines.clone(), edit).into());
        match (self.read.as_ref().map(|it| &it.1), self.selected) {
            (Some(Err(error)), _) => _ = ui.colored_label(theme::FAULT, error),
            (Some(Ok(table)), Some(row)) if !self.is_down => {
                for column in table.attributes().take(MOST_COLUMNS) {
                    ui.weak(column);
                    if let Some(text) =
                        entered(ui, &format!("{column} of the line"), table.cell(row, column), 64.0)
                    {
                        edit(LineEdit::Set { row, column: column.to_owned(), text });
                    }
                }
                if lines.shape != Shape::Points && ui.button("Delete the line").clicked() {
                    edit(LineEdit::RemoveLine(row));
                    self.lift();
                }
            }
            _ if self.is_down => _ = ui.weak("Click to go on. Enter ends the line."),
            _ => _ = ui.weak("Click the ground to draw, or drag a point."),
        }
    }

    /// Returns whether it took the pointer.
    pub fn show(
        &mut self,
        stage: &Stage,
        document: &mut Document,
        commands: &mut Vec<Command>,
    ) -> bool {
        let inputs = document.inputs();
        let Some(table) = self.table(&inputs) else { return false };
        self.follow(document, table);
        let Some((_, Ok(rows))) = &self.read else { return false };
        let (next_row, lines) = (rows.len(), table.lines(rows));
        if self.selected.is_some_and(|row| lines.iter().flatten().all(|it| it.0 != row)) {
            self.lift();
        }
        let handles = self.paint(stage, table.shape, &lines);
        let handle_at = |at: Pos2| {
            let distance =
                |it: &Handle| it.on_screen.distance(at) + if it.is_middle { 2.0 } else { 0.0 };
            handles
                .iter()
                .filter(|it| distance(it) <= REACH)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        if stage.has_keys && stage.ui.input(|input| input.key_pressed(Key::Enter)) {
            self.lift();
        }
        if !stage.ui.input(|input| input.pointer.any_down()) {
            self.dragged = None;
        }
        let (Some(response), Some(pointer)) = (stage.response(), stage.pointer()) else {
            return false;
        };
        let hovered = handle_at(pointer)
            .filter(|it| self.dragged.is_none() && !(it.is_middle && self.is_down));
        hovered.inspect(|it| {
            _ = stage.painter().circle_stroke(it.on_screen, REACH, Stroke::new(1.5, Color32::WHITE))
        });
        let mut edit = |edit| commands.push(Command::Line(table.clone(), edit));

        let grabbed = stage
            .ui
            .input(|it| it.pointer.press_origin())
            .filter(|_| response.drag_started_by(PointerButton::Primary));
        if let Some(&Handle { row, place, is_middle, .. }) = grabbed.and_then(handle_at) {
            // The points of a junction move together, unless Shift is held.
            let is_joined = |it: &&(usize, DVec3)| {
                it.0 == row || it.1.xz() == place.xz() && !stage.ui.input(|it| it.modifiers.shift)
            };
            let rows = if is_middle {
                vec![row + 1]
            } else {
                lines.iter().flatten().filter(is_joined).map(|it| it.0).collect()
            };
            if is_middle {
                edit(LineEdit::Insert { row, is_after: true, at: place });
            }
            self.lift();
            (self.selected, self.dragged) =
                (Some(row + usize::from(is_middle)), Some((rows, place.y)));
        }
        if let Some((rows, height)) = &self.dragged {
            if let Some(to) = stage
                .place(pointer, *height)
                .filter(|_| grabbed.is_some() || response.drag_delta() != [0.0; 2].into())
            {
                edit(LineEdit::Move { rows: rows.clone(), to });
            }
            return true;
        }
        let tip = self.selected.and_then(|row| tip(&lines, table.shape, row, self.is_down));
        let from = self.pending.last().copied().or(tip.map(|it| stage.scenery.draped(it.1)));
        // A point that is put on another makes a junction.
        let is_snapped = self.is_down || stage.ui.input(|input| input.modifiers.shift);
        let at = hovered
            .map(|it| it.place)
            .or_else(|| stage.place(pointer, from.map_or(0.0, |it| it.y)));
        if let Some(ends) = from.zip(at).filter(|_| hovered.is_none() || is_snapped) {
            stage.sight.line(
                &stage.painter(),
                &[ends.0, ends.1],
                Color32::WHITE.gamma_multiply(0.7),
            );
        }
        match (at.filter(|_| response.clicked()), hovered) {
            (None, _) => return false,
            (_, Some(handle)) if self.is_down && Some(handle.row) == self.selected => self.lift(),
            (_, Some(handle)) if !is_snapped => {
                self.lift();
                self.selected = Some(handle.row);
            }
            (Some(at), _) if let Some((row, _, is_after)) = tip => {
                edit(LineEdit::Insert { row, is_after, at });
                (self.selected, self.is_down) = (Some(row + usize::from(is_after)), true);
            }
            (Some(at), _) => {
                self.pending.push(at);
                (self.selected, self.is_down) = (None, table.shape != Shape::Points);
                if self.pending.len() == table.shape.least_points() {
                    self.selected = Some(next_row + self.pending.len() - 1);
                    edit(LineEdit::Start(std::mem::take(&mut self.pending)));
                }
            }
        }
        true
    }

    fn paint(&self, stage: &Stage, shape: Shape, lines: &[Line]) -> Vec<Handle> {
        let (painter, mut handles) = (stage.painter(), Vec::new());
        let drapes = lines.iter().map(Vec::len).sum::<usize>() <= MOST_DRAPED;
        for line in lines {
            let mut places = Vec::from_iter(
                line.iter().map(|it| if drapes { stage.scenery.draped(it.1) } else { it.1 }),
            );
            places.extend(places.first().copied().filter(|_| shape == Shape::Closed));
            let is_selected = line.iter().any(|it| Some(it.0) == self.selected);
            stage.sight.line(
                &painter,
                &places,
                if is_selected { Color32::WHITE } else { theme::OUTPUT },
            );
            for (step, &(row, _)) in line.iter().enumerate() {
                let middle = places.get(step + 1).map(|next| (next.midpoint(places[step]), true));
                for (place, is_middle) in middle.into_iter().chain([(places[step], false)]) {
                    let on_screen =
                        stage.sight.point(place).filter(|it| stage.sight.area.contains(*it));
                    handles.extend(on_screen.map(|on_screen| Handle {
                        row,
                        place,
                        on_screen,
                        is_middle,
                    }));
                }
            }
        }
        stage.sight.line(&painter, &self.pending, Color32::WHITE);
        let dark = Stroke::new(1.5, theme::CANVAS);
        for at in self.pending.iter().filter_map(|it| stage.sight.point(*it)) {
            painter.circle(at, 5.0, Color32::WHITE, dark);
        }
        for &Handle { row, on_screen, is_middle, .. } in &handles {
            match (is_middle, Some(row) == self.selected) {
                (true, _) => {
                    painter.circle(on_screen, 2.5, theme::OUTPUT, Stroke::new(1.0, theme::CANVAS))
                }
                (_, true) => {
                    painter.circle(on_screen, 6.5, theme::ACCENT, Stroke::new(2.0, Color32::WHITE))
                }
                _ => painter.circle(on_screen, 5.0, theme::OUTPUT, dark),
            };
        }
        handles
    }
}

/// If a click would go on from a row: that row, its place, and whether the new point comes after it.
fn tip(lines: &[Line], shape: Shape, row: usize, is_down: bool) -> Option<(usize, DVec3, bool)> {
    let line = lines.iter().find(|line| line.iter().any(|it| it.0 == row))?;
    let step = line.iter().position(|it| it.0 == row)?;
    let goes_on = match shape {
        Shape::Open => step == 0 || step + 1 == line.len(),
        Shape::Closed => is_down,
        Shape::Points => false,
    };
    goes_on.then_some((row, line[step].1, step > 0))
}
