//! Carrying out a command, on a copy of the document's files.

mod clipboard;
mod collapse;
mod hand_edits;
mod knobs;
mod nodes;
mod outputs;
mod starters;
mod users;
mod values;
mod wiring;
mod world;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use pcg_engine::Graph;
use pcg_engine::glam::Vec2;

pub use clipboard::Clip;
pub use starters::{STARTERS, Starter};
use users::Renames;

use super::layout::within_reach;
use super::paths::{folder_of, name_of};
use super::sheet::Sheet;
use super::{Command, Content, Layout, Present, View, is_layout};

/// What a command has to report.
#[derive(Debug, Default)]
pub struct Applied {
    /// The nodes that it made, to be selected.
    pub made: Vec<String>,
    /// What the user may not expect of it.
    pub remark: Option<String>,
}

pub(super) struct Edit<'a> {
    present: Present,
    opened: &'a Content,
    applied: Applied,
    /// Whether the content is that of the files, so that they need not be loaded again.
    is_loaded: bool,
}

impl<'a> Edit<'a> {
    pub fn run(
        before: &Present,
        opened: &'a Content,
        command: &Command,
    ) -> Result<(Present, Applied)> {
        let applied = Applied::default();
        let mut edit = Self { present: before.clone(), opened, applied, is_loaded: false };
        let file = before.view.as_ref().map_or(&before.root, |view| &view.source.file);
        let outcome = edit.apply(command).and_then(|()| edit.finish(before));
        outcome.map_err(|error| without_place(error, file))?;
        Ok((edit.present, edit.applied))
    }

    fn apply(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Add { template, at, join } => {
                self.showing_loose_ends(|it| it.add(template, *at, join.as_ref()))
            }
            Command::Remove(nodes) => self.showing_loose_ends(|it| it.remove(nodes)),
            Command::Paste { clip, at } => {
                self.showing_loose_ends(|it| it.paste(clip, *at).map(drop))
            }
            Command::Duplicate(nodes) => self.showing_loose_ends(|it| it.duplicate(nodes)),
            Command::Bypass(nodes) => self.bypass(nodes),
            Command::Collapse { nodes, into } => self.collapse(nodes, into),
            Command::SetLabel { node, label } => self.set_label(node, label),
            Command::SetId { node, id } => self.set_id(node, id),
            Command::SetNote { node, note } => self.set_note(node, note),

            Command::Connect(wire) => self.showing_loose_ends(|it| it.connect(wire)),
            Command::Cut(wire) => self.showing_loose_ends(|it| it.cut(wire)),
            Command::Insert { node, wire } => self.showing_loose_ends(|it| it.insert(node, wire)),
            Command::Expose(pin) => self.showing_loose_ends(|it| it.expose(pin)),
            Command::Declare { pin, name } => self.declare(pin, name.as_deref()),
            Command::SetAsset { output, is_asset } => self.set_asset(output, *is_asset),
            Command::Rename { output, name } => self.rename(output, name),
            Command::Undeclare(output) => self.undeclare(output),

            Command::Set { addresses, value } => self.set(addresses, value),
            Command::SetText { address, text } => self.set_text(address, text),
            Command::SetDraft { address, draft } => self.layout(|layout| match draft {
                Some(draft) => _ = layout.drafts.insert(address.clone(), draft.clone()),
                None => _ = layout.drafts.remove(address),
            }),
            Command::SetPath { address, file } => self.set_path(address, file),
            Command::MakeKnob(address) => self.make_knob(address),
            Command::RemoveKnob(name) => self.remove_knob(name),
            Command::SetRange { knob, range } => self.set_range(knob, *range),
            Command::ResetKnobs => self.reset_knobs(),

            Command::Move { nodes, frames, by } => self.layout(|layout| {
                nodes.iter().for_each(|node| layout.place(node, layout.position(node) + *by));
                let chosen = layout.frames.iter_mut().zip(0..).filter(|it| frames.contains(&it.1));
                chosen.for_each(|(it, _)| it.at = within_reach(Vec2::from(it.at) + *by).into());
            }),
            Command::SetFrame { place, frame } => self.layout(|Layout { frames, .. }| {
                frames.splice(
                    (*place).min(frames.len())..(place + 1).min(frames.len()),
                    frame.clone(),
                );
            }),
            Command::Arrange => {
                let view = self.view()?;
                let nodes = Vec::from_iter(view.nodes.iter());
                self.layout(|layout| layout.arrange(&nodes, &view.sheet.wires, Vec2::ZERO))
            }

            Command::SetMap(map) => {
                let Present { root, files, .. } = &mut self.present;
                let mut document = files.json(root)?;
                crate::json::put(&mut document, &["map"], map.clone());
                files.write_json(root, &document)?;
                self.is_loaded = true;
                self.present.reload()
            }
            Command::World(edit) => self.edit_world(edit),
            Command::Line(table, edit) => table.edit(&mut self.present.files, edit),
            Command::Hand(table, edit) => table.edit(&mut self.present.files, edit),
            Command::AllowEdits { level, output } => self.allow_edits(*level, output),
            Command::Paint(mask, brush) => mask.paint(&mut self.present.files, brush),
        }
    }

    /// Has the engine load what has changed.
    fn finish(&mut self, before: &Present) -> Result<()> {
        let Present { root, files, content, .. } = &mut self.present;
        let mut edited = files.edited.iter().filter(|(path, _)| !is_layout(path));
        if !self.is_loaded && edited.any(|(path, it)| before.files.edited.get(path) != Some(it)) {
            *content = Content::load(files, root, content.is_world())?;
        }
        Ok(())
    }

    fn view(&self) -> Result<Arc<View>> {
        self.present.view.clone().context("open one of the world's levels first")
    }

    /// Where the paths of the sheet on the canvas start.
    fn folder(&self) -> Result<std::path::PathBuf> {
        Ok(folder_of(&self.view()?.source.file).to_owned())
    }

    /// Changes the sheet on the canvas.
    fn sheet<T>(&mut self, change: impl FnOnce(&mut Sheet, &View) -> Result<T>) -> Result<T> {
        let view = self.view()?;
        let mut sheet = view.sheet.clone();
        let made = change(&mut sheet, &view)?;
        self.store(&sheet, &Renames::default(), None).map(|()| made)
    }

    /// Puts a sheet in place of the one on the canvas, and mends whatever runs it. `graph` is what the
    /// engine would make of it, if that is known.
    fn store(&mut self, sheet: &Sheet, renames: &Renames, graph: Option<Graph>) -> Result<()> {
        let view = self.view()?;
        if *sheet == view.sheet {
            return Ok(());
        }
        sheet.store(&mut self.present.files, &view.source, &view.sheet)?;
        self.mend_users(&view, sheet, renames)?;
        // A graph that is kept has the meshes and the tables that it has read.
        let top = graph.filter(|_| self.present.place.trail.is_empty());
        self.is_loaded = top.is_some() && !self.present.content.is_world();
        self.present.look(top)
    }

    /// Changes only how the sheet is drawn, which needs nothing loaded.
    fn layout(&mut self, change: impl FnOnce(&mut Layout)) -> Result<()> {
        let before = self.view()?;
        let mut view = View::clone(&before);
        change(&mut view.sheet.layout);
        view.sheet.store(&mut self.present.files, &view.source, &before.sheet)?;
        self.present.view = Some(view.into());
        Ok(())
    }
}

/// A line and a column in text that was never saved would mean nothing to the user.
fn without_place(error: anyhow::Error, file: &Path) -> anyhow::Error {
    let Some(refusal) = error.downcast_ref::<pcg_engine::Error>() else { return error };
    let (Some(named), Some(line), Some(column)) =
        (refusal.file(), refusal.line(), refusal.column())
    else {
        return error;
    };
    let text = refusal.to_string();
    let cause =
        text.strip_prefix(&format!("{}:{line}:{column}: ", named.display())).unwrap_or(&text);
    let listed = cause.split_once("]: ").filter(|(list, _)| !list.contains(' '));
    let cause = listed.map_or(cause, |(_, cause)| cause);
    if named == file { anyhow!("{cause}") } else { anyhow!("{}: {cause}", name_of(named)) }
}
