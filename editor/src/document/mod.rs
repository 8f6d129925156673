//! A graph or a world being edited, with every file that it reads. Nothing here knows of a window.
//!
//! A document is the bytes that its [`Files`] would have if it were saved. A [`Command`] changes those,
//! and stands only if the engine can still load them, so what is saved always loads. Undo goes back
//! to earlier bytes. The [`Content`] and the [`View`] are worked out from them.

mod arrange;
mod command;
mod content;
mod drawn;
mod edits;
mod files;
mod following;
mod history;
mod knobs;
mod layout;
mod panel;
pub mod paths;
mod sheet;
mod storage;
#[cfg(test)]
mod tests;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;

pub use arrange::{NODE_WIDTH, PIN_PITCH, TITLE_HEIGHT};
pub use command::{Command, Join, Template, WorldEdit, Wrapping};
pub use content::Content;
pub use drawn::{
    Brush, EditTable, HandEdit, Inputs, Line, LineEdit, LineTable, Mask, Shape, Table, Thing,
};
use edits::Edit;
pub use edits::{Applied, Clip, STARTERS, Starter};
use files::{Bytes, Files};
pub use following::OnDisk;
use history::{History, State};
pub use knobs::{Card, Knob};
pub use layout::{Draft, Frame, Layout};
pub use panel::Panel;
pub use sheet::{Pin, Wire};
use storage::Scratch;
pub use view::{Node, Place, Socket, View, kinds_fit};

pub struct Document {
    present: Present,
    history: History,
    /// It changes whenever there is something else to cook.
    revision: u64,
    /// The content as it was opened, which the knobs are compared with.
    opened: Content,
    /// Where it is saved.
    path: Option<PathBuf>,
    /// Where it is until then.
    scratch: Option<Scratch>,
    /// What the disk holds of each file that has been saved, or has changed there since an edit.
    on_disk: BTreeMap<PathBuf, Option<Bytes>>,
    /// The files that have ever been edited, whose changes on disk are therefore steps of undo.
    touched: BTreeSet<PathBuf>,
    /// Those that have changed on disk and could not be followed, and the revision that last tried.
    unfollowed: (BTreeSet<PathBuf>, u64),
    /// Those that have changed both on disk and here.
    conflicts: BTreeSet<PathBuf>,
    /// The rest is worked out from the present.
    all_files: BTreeSet<PathBuf>,
    inputs: Arc<Inputs>,
    card: Arc<Card>,
    world_card: Arc<Card>,
    /// What is wrong with the files beside the graph, and whether the user has been told.
    warnings: BTreeMap<String, bool>,
}

/// All that a command can change.
#[derive(Clone)]
struct Present {
    root: PathBuf,
    files: Files,
    content: Content,
    place: Place,
    /// A world has none until one of its levels is opened.
    view: Option<Arc<View>>,
}

impl Present {
    /// Opens the view again. `top` is the graph that its trail starts from, if that is known.
    fn look(&mut self, top: Option<pcg_engine::Graph>) -> Result<()> {
        let file = match (self.content.is_world(), self.place.level) {
            (false, _) => self.root.clone(),
            (true, Some(level)) => {
                content::level_file(&self.files.json(&self.root)?, &self.root, level)?
            }
            (true, None) => {
                self.view = None;
                return Ok(());
            }
        };
        let top = top.map_or_else(|| self.files.graph(&file), Ok)?;
        if let Content::Graph(graph) = &mut self.content {
            graph.clone_from(&top);
        }
        self.view = Some(View::open(&mut self.files, (top, file), &self.place.trail)?.into());
        Ok(())
    }

    fn look_at_content(&mut self) -> Result<()> {
        self.look(if let Content::Graph(graph) = &self.content {
            Some(graph.clone())
        } else {
            None
        })
    }

    /// Reads everything again. If the place is gone, it goes up to one that is there.
    fn reload(&mut self) -> Result<()> {
        self.content = Content::load(&mut self.files, &self.root, self.content.is_world())?;
        loop {
            match self.look_at_content() {
                Err(_) if self.place.trail.pop().is_some() || self.place.level.take().is_some() => {
                }
                outcome => return outcome,
            }
        }
    }

    fn state(&self) -> State {
        State { root: self.root.clone(), edited: self.files.edited.clone() }
    }
}

impl Document {
    pub fn content(&self) -> &Content {
        &self.present.content
    }

    /// The world's JSON, if it is one.
    pub fn world(&self) -> Option<&Arc<Value>> {
        if let Content::World(_, json) = self.content() { Some(json) } else { None }
    }

    pub fn view(&self) -> Option<&Arc<View>> {
        self.present.view.as_ref()
    }

    pub fn place(&self) -> &Place {
        &self.present.place
    }

    /// Puts another sheet on the canvas. It is no edit.
    pub fn go_to(&mut self, place: Place) -> Result<()> {
        let mut present = Present { place, ..self.present.clone() };
        present.look_at_content()?;
        self.adopt(present, false);
        Ok(())
    }

    /// It changes whenever there is something else to cook, but not when a node is only moved.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The knobs of the graph on the canvas.
    pub fn card(&self) -> Arc<Card> {
        Arc::clone(&self.card)
    }

    pub fn world_card(&self) -> Arc<Card> {
        Arc::clone(&self.world_card)
    }

    /// The files that can be edited in the 3D view.
    pub fn inputs(&self) -> Arc<Inputs> {
        Arc::clone(&self.inputs)
    }

    pub fn table(&mut self, lines: &LineTable) -> Result<Table> {
        lines.read(&mut self.present.files)
    }

    /// The `map` of the graph or the world, which is null if it has none.
    pub fn map(&mut self) -> Result<Value> {
        Ok(self.present.files.json(&self.present.root)?["map"].take())
    }

    pub fn name(&self) -> String {
        let stem = self.present.root.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        let untold = self.warnings.iter_mut();
        untold
            .filter_map(|(it, told)| (!std::mem::replace(told, true)).then(|| it.clone()))
            .collect()
    }

    /// Some of the nodes on the canvas, as a graph of their own.
    pub fn copy(&self, nodes: &[String]) -> Result<Clip> {
        Clip::of(&self.present, nodes)
    }

    /// Carries a command out as one step of undo. One that is refused changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<Applied> {
        let (present, applied) = Edit::run(&self.present, &self.opened, command)?;
        let (before, after) = (&self.present.files.edited, &present.files.edited);
        let changed = after.iter().filter(|&(path, bytes)| before.get(path) != Some(bytes));
        let changed: Vec<_> = changed.map(|(path, _)| path.clone()).collect();
        if !changed.is_empty() {
            let needs_cook = command.can_change_result() && changed.iter().any(|it| !is_layout(it));
            self.touched.extend(changed);
            self.history.record(self.present.state(), command.gesture());
            self.adopt(present, needs_cook);
        }
        Ok(applied)
    }

    /// Until this is called, a drag or some typing keeps adding to one step of undo.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn can_undo(&self) -> bool {
        self.history.earlier().is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.history.later().is_some()
    }

    pub fn undo(&mut self) -> Result<()> {
        let Some(state) = self.history.earlier().cloned() else { return Ok(()) };
        self.restore(state).map(|left| self.history.undone(left))
    }

    pub fn redo(&mut self) -> Result<()> {
        let Some(state) = self.history.later().cloned() else { return Ok(()) };
        self.restore(state).map(|left| self.history.redone(left))
    }

    /// Returns the state that it left.
    fn restore(&mut self, State { root, edited }: State) -> Result<State> {
        let (left, mut present) = (self.present.state(), Present { root, ..self.present.clone() });
        present.files.edited = edited;
        let mut paths = left.edited.keys().chain(present.files.edited.keys());
        let differs = |path: &PathBuf| self.present.files.held(path) != present.files.held(path);
        let needs_cook = paths.any(|path| !is_layout(path) && differs(path));
        match needs_cook {
            true => present.reload().context("that step no longer fits the files on disk")?,
            false => present.look_at_content()?,
        }
        self.adopt(present, needs_cook);
        Ok(left)
    }

    fn adopt(&mut self, present: Present, needs_cook: bool) {
        let is_alike =
            |old: &Arc<View>, new: &Arc<View>| Arc::ptr_eq(&old.addresses, &new.addresses);
        let is_only_moved =
            self.view().zip(present.view.as_ref()).is_some_and(|it| is_alike(it.0, it.1));
        self.present = present;
        self.revision += u64::from(needs_cook);
        if needs_cook || !is_only_moved {
            self.describe();
        }
    }

    fn describe(&mut self) {
        let Present { root, files, content, place, view } = &mut self.present;
        self.all_files = content.all_files(root);
        self.inputs = Inputs::of(content, root).into();
        let changes = match (&self.opened, &*content) {
            (Content::World(opened, _), Content::World(world, _)) => {
                self.world_card = knobs::of_world(opened, world).into();
                Vec::new()
            }
            (Content::Graph(opened), Content::Graph(graph)) if place.trail.is_empty() => {
                knobs::changes(opened, graph)
            }
            _ => Vec::new(),
        };
        let Some(view) = view else { return self.card = Arc::default() };
        let panel = Panel::read(files, &view.source.file);
        let faults = [panel.as_ref().err(), Layout::read(files, &view.source.file).as_ref().err()]
            .map(|fault| fault.map(|it| format!("{it:#}")));
        let told = |fault: String| (fault.clone(), self.warnings.get(&fault) == Some(&true));
        self.warnings = faults.into_iter().flatten().map(told).collect();
        let panel = panel.ok().flatten().filter(|_| !view.sheet.is_body);
        self.card = Card::new(&view.addresses, panel.as_ref(), changes).into();
    }
}

fn is_layout(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "layout")
}

/// The name itself if that is free, or else with the first number from 2 that makes it so.
pub fn fresh_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    // An id such as `pointGrid_0` counts on from 0.
    let numbered = (if stem.ends_with('_') { 0 } else { 2 }..).map(|it: u64| format!("{stem}{it}"));
    [name.to_owned()].into_iter().chain(numbered).find(|it| !is_taken(it)).unwrap_or_default()
}
