//! The workspace: a document, its cooks, and how they are being looked at.

mod bars;
mod cards;
mod controls;
mod cooks;
mod flying;
mod layers;
mod problems;
mod tools;
mod world_card;

use std::sync::Arc;

use anyhow::Result;
use eframe::egui::{Panel, Rect, Ui};
use pcg_engine::Digest;
use pcg_engine::world::Coord;

use cooks::Wanted;
use flying::Flying;
use problems::Problem;
use tools::Tools;

use super::actions::Action;
use super::host::Host;
use super::path_box::Purpose;
use crate::cooking::{Cook, Outcome};
use crate::document::{Clip, Command, Content, Document, OnDisk, Pin, Place};
use crate::scene::{Bounds, Camera, Drawing, Shading};
use crate::ui::Request;
use crate::ui::canvas::{Canvas, NodeStatuses, Selection};
use crate::ui::knobs::Knobs;
use crate::ui::palette::Palette;
use crate::ui::spreadsheet::Spreadsheet;
use crate::ui::value::Rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Scene,
    Both,
    Graph,
}

pub struct Editing {
    pub document: Document,
    /// A world has one.
    pub flying: Option<Flying>,
    /// Of the graph, or of the world's cell that is inspected.
    pub outcome: Option<Outcome>,
    pub problems: Vec<Problem>,
    /// What widgets and menus have asked for, to do at the end of the frame.
    pub requests: Vec<Request>,
    /// That of the scene and the canvas.
    pub area: Rect,

    cook: Cook,
    /// What was last asked of the cook.
    asked: Option<Wanted>,
    /// The sheet that the state below is about.
    place: Place,
    /// The cell of the open level that is inspected. Until one is chosen it is the one in sight.
    cell: Option<Coord>,
    preview: Option<Pin>,
    /// The last picture that there was, which a cook that fails whole leaves up.
    drawing: Option<(Arc<Drawing>, Bounds)>,
    /// For a pasted graph that has yet to cook, the digest of what it replaced.
    replaced: Option<Option<Digest>>,
    statuses: NodeStatuses,
    /// The one that was last jumped to.
    problem: Option<usize>,

    mode: Mode,
    camera: Camera,
    /// Until the user moves them, the camera and the canvas keep to what there is to see.
    frames_itself: bool,
    fitted_to: Option<Rect>,
    shading: Shading,
    colour_by: Option<String>,
    brightness: f32,
    shows_ground: bool,

    canvas: Canvas,
    /// What was last copied here.
    clip: Clip,
    palette: Option<Palette>,
    knobs: Knobs,
    rows: Rows,
    /// The name of a box that is to get the keys, once it is there.
    focus: Option<&'static str>,
    /// The address of the expression whose diagram is open.
    diagram: Option<String>,
    spreadsheet: Option<Spreadsheet>,
    tools: Tools,
}

impl Editing {
    pub fn new(document: Document, host: &Host) -> Self {
        let flying = match document.content() {
            Content::World(world, _) => Some(Flying::new(world, document.revision(), host)),
            Content::Graph(_) => None,
        };
        let is_space = flying.as_ref().is_some_and(|it| it.pilot.is_space);
        let is_large = document.view().is_some_and(|view| view.is_large());
        Self {
            place: document.place().clone(),
            outcome: None,
            problems: Vec::new(),
            requests: Vec::new(),
            area: Rect::ZERO,
            cook: cooks::start(host),
            asked: None,
            cell: None,
            preview: None,
            drawing: None,
            replaced: None,
            statuses: NodeStatuses::default(),
            problem: None,
            mode: if is_large { Mode::Graph } else { Mode::Both },
            camera: Camera::default(),
            frames_itself: true,
            fitted_to: None,
            shading: if is_space { Shading::Glow } else { Shading::Lit },
            colour_by: None,
            brightness: 1.0,
            shows_ground: !is_space,
            canvas: Canvas::default(),
            clip: Clip::default(),
            palette: None,
            knobs: Knobs::default(),
            rows: Rows::default(),
            focus: None,
            diagram: None,
            spreadsheet: None,
            tools: Tools::default(),
            document,
            flying,
        }
    }

    pub fn follow_files(&mut self, host: &mut Host) {
        if host.check(self.document.follow_files()) == Some(OnDisk::Followed) {
            host.tell("Loaded the changes on disk.".to_owned());
        }
    }

    pub fn finds_new_conflict(&mut self, host: &mut Host) -> bool {
        let known = self.document.conflicts().len();
        self.follow_files(host);
        self.document.conflicts().len() > known
    }

    /// `has_keys` is false while a dialog is up.
    pub fn show(&mut self, ui: &mut Ui, host: &mut Host, has_keys: bool) -> Option<Action> {
        self.keep_up(host);
        self.receive(ui, host);
        self.flying.iter_mut().for_each(|flying| flying.advance(ui, host));
        self.list_problems();
        let scenery = self.scenery(host);
        self.header(ui);
        if let Some(spreadsheet) = &mut self.spreadsheet {
            let outputs = self.outcome.as_ref().map_or(&[][..], |outcome| &outcome.outputs);
            let panel = Panel::bottom("spreadsheet").resizable(true).default_size(230.0);
            if let Some((at, is_instance)) =
                panel.min_size(80.0).show(ui, |ui| spreadsheet.show(ui, outputs)).inner
            {
                self.select_row(at, is_instance, &scenery);
            }
        }
        self.area = ui.available_rect_before_wrap();
        self.layers(ui, host, &scenery, has_keys);

        let mut action = None;
        while !self.requests.is_empty() {
            let request = self.requests.remove(0);
            action = self.grant(request, ui, host).or(action);
            self.keep_up(host);
            ui.ctx().request_repaint();
        }
        self.canvas.menu_at.take_if(|_| !eframe::egui::Popup::is_any_open(ui.ctx()));
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.document.end_gesture();
        }
        let warnings = self.document.take_warnings();
        if !warnings.is_empty() {
            host.warn(warnings.join("\n"));
        }
        self.keep_up(host);
        self.ask(ui, host, &scenery);
        action
    }

    /// Carries out a command, and selects what it makes.
    pub fn apply(&mut self, command: &Command, host: &mut Host) -> Result<()> {
        let applied = self.document.apply(command)?;
        host.report_edit(Ok(()));
        applied.remark.into_iter().for_each(|remark| host.tell(remark));
        if !applied.made.is_empty() {
            self.canvas.selection = Selection::of(applied.made);
        }
        Ok(())
    }

    fn grant(&mut self, request: Request, ui: &Ui, host: &mut Host) -> Option<Action> {
        match request {
            Request::Apply(command) => {
                let outcome = self.apply(&command, host);
                host.check(outcome);
            }
            Request::Control(control) => self.control(control, ui, host),
            Request::Preview(pin) => {
                self.preview = Some(pin).filter(|pin| self.preview.as_ref() != Some(pin))
            }
            Request::GoTo(place) => _ = host.report_edit(self.document.go_to(place)),
            Request::Enter(wrapper) => {
                let mut place = self.document.place().clone();
                place.trail.push(wrapper);
                self.requests.push(Request::GoTo(place));
            }
            Request::Reveal(node) => {
                self.show_graph();
                let room = self.graph_room();
                self.canvas.reveal(self.document.view()?, &node, room);
                self.fitted_to = Some(room);
            }
            Request::Palette(at, join) => {
                let registry = self.document.view()?.graph.registry();
                self.palette =
                    Some(Palette::of_new_nodes(registry, (at, self.canvas.position_at(at)), join));
                self.show_graph();
            }
            Request::Inspect(cell) => self.cell = Some(cell),
            Request::Diagram(address) => self.diagram = Some(address),
            Request::EditInView(file) => {
                self.tools.take_up(&self.document.inputs(), file);
                (self.mode, self.canvas.selection) = (Mode::Scene, Selection::default());
            }
            Request::Choose(choice) => return Some(Action::Ask(Purpose::Edit(choice))),
        }
        None
    }

    /// Lets go of what was about an earlier state of the document, or another of its sheets.
    fn keep_up(&mut self, host: &Host) {
        if let (Some(flying), Content::World(world, _)) =
            (&mut self.flying, self.document.content())
        {
            flying.follow(world, self.document.revision());
        }
        let (view, place) = (self.document.view(), self.document.place());
        self.preview.take_if(|pin| view.is_none_or(|view| view.output(pin).is_err()));
        if *place == self.place {
            return;
        }
        if place.level != self.place.level {
            (self.cell, self.outcome, self.drawing, self.colour_by) = (None, None, None, None);
            (self.cook, self.asked) = (cooks::start(host), None);
        }
        // Coming up out of a wrapper leaves that selected.
        let left =
            self.place.trail.get(place.trail.len()).filter(|_| place.level == self.place.level);
        self.canvas.selection = Selection::of(left.cloned());
        self.place = place.clone();
        (self.preview, self.fitted_to, self.diagram, self.palette) = (None, None, None, None);
        (self.statuses, self.rows) = Default::default();
        self.show_graph();
    }

    fn show_graph(&mut self) {
        if self.mode == Mode::Scene {
            self.mode = Mode::Both;
        }
    }

    /// A world with no level open has only its scene.
    fn mode(&self) -> Mode {
        if self.document.view().is_some() { self.mode } else { Mode::Scene }
    }
}
