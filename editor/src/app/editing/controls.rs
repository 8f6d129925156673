//! What the keys and the menus do to the canvas and the view.

use eframe::egui::{Event, FocusDirection, Popup, Pos2, Ui, ViewportCommand, vec2};

use super::{Editing, Mode};
use crate::app::host::Host;
use crate::document::{Clip, Command, Frame, View, Wrapping};
use crate::flight::Pilot;
use crate::ui::canvas::{Selection, extent};
use crate::ui::inspector::{FRAME_BOX, NAME_BOX};
use crate::ui::palette::Palette;
use crate::ui::spreadsheet::Spreadsheet;
use crate::ui::{Choice, Control, Request};

const MODES: [Mode; 3] = [Mode::Scene, Mode::Both, Mode::Graph];

impl Editing {
    /// Keys yield to text boxes, menus and the palette. Returns whether they are the workspace's.
    pub(super) fn take_keys(&mut self, ui: &Ui) -> bool {
        if ui.ctx().text_edit_focused() || Popup::is_any_open(ui.ctx()) || self.palette.is_some() {
            return false;
        }
        self.requests.extend(Control::pressed(ui.ctx()).map(Request::Control));
        let pasted = ui.input(|input| {
            input
                .events
                .iter()
                .find_map(|it| if let Event::Paste(text) = it { Some(text.clone()) } else { None })
        });
        if let Some(text) = pasted {
            let clip = if text == self.clip.text { self.clip.clone() } else { Clip::from(text) };
            self.show_graph();
            self.requests.push(
                Command::Paste { clip, at: self.canvas.position_at(self.pointer(ui)) }.into(),
            );
        }
        true
    }

    /// Where on the screen something new goes.
    fn pointer(&self, ui: &Ui) -> Pos2 {
        let pointer = self.canvas.menu_at.or(ui.ctx().pointer_latest_pos());
        pointer.filter(|&at| self.area.contains(at)).unwrap_or(self.graph_room().center())
    }

    pub(super) fn control(&mut self, control: Control, ui: &Ui, host: &mut Host) {
        let (view, mode) = (self.document.view().cloned(), self.mode());
        match (control, &mut self.flying, view) {
            (Control::NextMode, Some(flying), None) => flying.pilot.is_cruising ^= true,
            (Control::FitGraph, Some(flying), None) => flying.shows_grid ^= true,
            (Control::FrameScene, Some(flying), _) => flying.pilot = Pilot::new(flying.blueprint()),
            (Control::FrameScene, ..) => self.frames_itself = true,
            (Control::NextProblem, ..) if self.problems.is_empty() => {
                host.tell("Nothing is wrong.".to_owned())
            }
            (Control::NextProblem, ..) => {
                self.jump_to(self.problem.map_or(0, |it| it + 1) % self.problems.len())
            }
            (Control::Deselect, ..) => {
                self.canvas.selection = Selection::default();
                self.tools.deselect();
            }
            // What cannot be seen is not deleted.
            (Control::Delete, ..) if self.canvas.selection.is_empty() || mode == Mode::Scene => {
                if mode != Mode::Graph {
                    let command = self.tools.deletion(&self.document.inputs());
                    self.requests.extend(host.check(command).flatten().map(Request::Apply));
                }
            }
            (_, _, Some(view)) => self.control_canvas(control, &view, ui, host),
            (_, _, None) => host.tell("Open a level first, by its name on the card.".to_owned()),
        }
    }

    fn control_canvas(&mut self, control: Control, view: &View, ui: &Ui, host: &mut Host) {
        let (Selection { wire, frame, .. }, at) = (self.canvas.selection.clone(), self.pointer(ui));
        let nodes = Vec::from_iter(
            self.canvas.selection.nodes.iter().filter(|_| self.mode != Mode::Scene).cloned(),
        );
        let collapse = |into| Command::Collapse { nodes: nodes.clone(), into }.into();
        let request = match control {
            Control::PreviousMode => return self.mode = MODES[(self.mode as usize + 2) % 3],
            Control::NextMode => return self.mode = MODES[(self.mode as usize + 1) % 3],
            Control::AddNode => {
                ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
                Request::Palette(at, wire.map(crate::document::Join::Into))
            }
            Control::AddFrame | Control::AddNote => {
                return self.add_frame(view, at, control == Control::AddNote);
            }
            Control::Paste => return ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste),
            Control::SelectAll => {
                return self.canvas.selection =
                    Selection::of(view.nodes.iter().map(|it| it.id.clone()));
            }
            Control::Leave => {
                let mut place = self.place.clone();
                if place.trail.pop().is_none() {
                    place.level = None;
                }
                Request::GoTo(place)
            }
            Control::Find => {
                return self.palette =
                    Some(Palette::of_sheet(view, self.area.center_top() + vec2(-150.0, 40.0)));
            }
            Control::FitGraph => return self.fitted_to = None,
            Control::LayOut => {
                self.fitted_to = None;
                Command::Arrange.into()
            }
            Control::ActualSize => return self.canvas.zoom_to(1.0, self.graph_room().center()),
            Control::Spreadsheet => {
                return self.spreadsheet = self.spreadsheet.is_none().then(Spreadsheet::default);
            }
            Control::Delete if let Some(wire) = wire => Command::Cut(wire).into(),
            Control::Delete if let Some(place) = frame => {
                self.canvas.selection = Selection::default();
                Command::SetFrame { place, frame: None }.into()
            }
            Control::Rename if frame.is_some() => return self.focus = Some(FRAME_BOX),
            Control::Preview if nodes.is_empty() => return self.preview = None,
            _ if nodes.is_empty() => return host.tell("Select a node first.".to_owned()),

            Control::Copy | Control::Cut => {
                let Some(clip) = host.check(self.document.copy(&nodes)) else { return };
                ui.ctx().copy_text(clip.text.clone());
                self.clip = clip;
                return self
                    .requests
                    .extend((control == Control::Cut).then(|| Command::Remove(nodes).into()));
            }
            Control::Duplicate => Command::Duplicate(nodes).into(),
            Control::Delete => Command::Remove(nodes).into(),
            Control::Rename => return self.focus = Some(NAME_BOX),
            Control::Bypass => Command::Bypass(nodes).into(),
            Control::Collapse => collapse(Wrapping::Subgraph),
            Control::CollapseToFile => Request::Choose(Choice::Body(nodes)),
            Control::LoopOverItems => collapse(Wrapping::ForEachItem),
            Control::LoopOverPoints => collapse(Wrapping::ForEachPoint),
            Control::Repeat => collapse(Wrapping::Repeat),
            Control::Enter => Request::Enter(nodes[0].clone()),
            Control::Preview => match view.node(&nodes[0]).ok().and_then(|it| it.outputs.first()) {
                Some(first) => Request::Preview(first.pin.clone()),
                None => return,
            },
            Control::Deselect | Control::NextProblem | Control::FrameScene => return,
        };
        self.requests.push(request);
    }

    /// A frame goes round the selected nodes, if there are any.
    fn add_frame(&mut self, view: &View, pointer: Pos2, is_note: bool) {
        let around =
            extent(view, |node| !is_note && self.canvas.selection.nodes.contains(node), false);
        let (at, size) = match around {
            Some(rect) => {
                ((rect.min - vec2(16.0, 38.0)).into(), (rect.size() + vec2(32.0, 62.0)).into())
            }
            None => (
                self.canvas.position_at(pointer).round().into(),
                if is_note { [180.0, 70.0] } else { [340.0, 160.0] },
            ),
        };
        let (place, text) =
            (view.sheet.layout.frames.len(), if is_note { "Note" } else { "Frame" }.to_owned());
        self.requests.push(
            Command::SetFrame { place, frame: Some(Frame { text, at, size, is_note }) }.into(),
        );
        self.canvas.selection = Selection { frame: Some(place), ..Selection::default() };
        self.focus = Some(FRAME_BOX);
        self.show_graph();
    }
}
