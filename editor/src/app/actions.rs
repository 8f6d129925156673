//! What menus, shortcuts and dialogs ask the program to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use eframe::egui::{self, ViewportCommand};
use pcg_engine::io::{Exporter, Format};
use pcg_engine::{Backend, CookOptions};

use super::dialogs::Dialog;
use super::path_box::{PathBox, Purpose};
use super::{App, Subject, Workspace};
use crate::document::{Command, Document, Template};

#[derive(Clone)]
pub enum Action {
    /// Goes on to something else, once unsaved work has been asked about.
    Leave(Next),
    Ask(Purpose),
    /// Saves, asking where if need be, and then leaves.
    Save {
        then: Option<Next>,
    },
    Import,
    CopyJson,
    Undo,
    Redo,
    Reload,
    Backend(Backend),
    Models,
    Help,
}

#[derive(Clone)]
pub enum Next {
    Empty,
    File(PathBuf),
    Example(&'static Path),
    Pasted(String),
    Quit,
}

impl App {
    pub(super) fn act(&mut self, context: &egui::Context, action: Action) {
        let outcome = self.try_to(context, action);
        self.host.check(outcome);
        context.request_repaint();
    }

    fn try_to(&mut self, context: &egui::Context, action: Action) -> Result<()> {
        let has_unsaved_work = self.editing().is_some_and(|it| it.document.has_unsaved_work());
        match (action, &mut self.workspace) {
            (Action::Leave(next), _) if has_unsaved_work => {
                self.dialog = Some(Dialog::Unsaved(next))
            }
            (Action::Leave(next), _) => self.go(context, next)?,
            (
                Action::Ask(purpose @ (Purpose::Open | Purpose::Model(_))),
                Workspace::World(flying),
            ) => {
                self.dialog = Some(Dialog::Path(PathBox::new(purpose, Some(flying.path()), "")));
            }
            (Action::Ask(purpose), Workspace::Graph(editing)) => {
                if let Purpose::Portable = purpose {
                    // A refusal comes before the trouble of choosing a name.
                    editing.document.graph().to_portable_json()?;
                }
                let (path, name) = (editing.document.path(), editing.document.name());
                self.dialog = Some(Dialog::Path(PathBox::new(purpose, path, name)));
            }
            (Action::Save { then }, Workspace::Graph(editing)) => {
                match editing.document.path().map(Path::to_owned) {
                    // What has only just changed on disk must be seen before it is overwritten.
                    Some(_) if editing.finds_new_conflict(&mut self.host) => {}
                    Some(path) => self.use_path(context, Purpose::Save { then }, &path)?,
                    None => self.try_to(context, Action::Ask(Purpose::Save { then }))?,
                }
            }
            (Action::Import, _) => self.dialog = Some(Dialog::Import(String::new(), None)),
            (Action::CopyJson, Workspace::Graph(editing)) => {
                context.copy_text(editing.document.graph().to_json()?);
                self.host.tell("Copied the graph's JSON.".to_owned());
            }
            (Action::Undo, Workspace::Graph(editing)) => editing.document.undo(),
            (Action::Redo, Workspace::Graph(editing)) => editing.document.redo(),
            (Action::Reload, Workspace::Graph(editing)) => {
                editing.document.reload()?;
                editing.has_conflict = false;
            }
            (Action::Backend(backend), _) => {
                self.host.switch_backend(backend);
                self.restart();
            }
            (Action::Models, _) => self.dialog = Some(Dialog::Models),
            (Action::Help, _) => self.dialog = Some(Dialog::Help),
            (_, Workspace::World(_)) => {}
        }
        Ok(())
    }

    /// Leaves without asking. If the next thing cannot be opened, the present one stays.
    pub(super) fn go(&mut self, context: &egui::Context, next: Next) -> Result<()> {
        let subject = match &next {
            Next::Empty => Subject::Graph(Document::empty().into()),
            Next::File(path) => Subject::open(path)?,
            Next::Example(path) => Subject::example(&mut self.examples, path)?,
            Next::Pasted(text) => Subject::Graph(Document::pasted(text)?.into()),
            Next::Quit => {
                self.is_closing = true;
                context.send_viewport_cmd(ViewportCommand::Close);
                return Ok(());
            }
        };
        let before = self.editing().and_then(|editing| editing.digest());
        self.host.notice = None;
        self.host.viewport.iter_mut().for_each(|viewport| viewport.clear());
        self.workspace = Workspace::new(subject, &self.host);
        if let (Next::Pasted(_), Some(editing)) = (next, self.editing()) {
            editing.compare_with(before);
        }
        Ok(())
    }

    pub(super) fn use_path(
        &mut self,
        context: &egui::Context,
        purpose: Purpose,
        path: &Path,
    ) -> Result<()> {
        match (purpose, &mut self.workspace) {
            (Purpose::Open, _) => {
                Subject::open(path)?;
                self.try_to(context, Action::Leave(Next::File(path.to_owned())))?;
            }
            (Purpose::Model(id), _) => {
                let model = crate::importing::importer().model(path)?;
                model.warnings().iter().for_each(|it| self.host.warn(format!("Warning: {it}")));
                Arc::make_mut(&mut self.host.settings.assets).insert(id, model);
                self.restart();
                self.dialog = Some(Dialog::Models);
            }
            (Purpose::Save { then }, Workspace::Graph(editing)) => {
                editing.document.save(path)?;
                editing.has_conflict = false;
                self.host.tell(format!("Saved {}", path.display()));
                if let Some(next) = then {
                    self.act(context, Action::Leave(next));
                }
            }
            (Purpose::Node(at), Workspace::Graph(editing)) => {
                editing.add(Template::File(path.to_owned()), at)?;
            }
            (Purpose::Param { address, .. }, Workspace::Graph(editing)) => {
                editing.document.apply(&Command::SetPath { address, file: path.to_owned() })?;
            }
            (Purpose::Portable, Workspace::Graph(editing)) => {
                editing.document.export_portable(path)?;
                self.host.tell(format!("Exported {}", path.display()));
            }
            (Purpose::Export(_), Workspace::Graph(_)) => self.export(path.to_owned())?,
            (_, Workspace::World(_)) => {}
        }
        Ok(())
    }

    /// After a change of engine or of models.
    pub(super) fn restart(&mut self) {
        match &mut self.workspace {
            Workspace::Graph(editing) => editing.restart(&self.host),
            Workspace::World(flying) => flying.restart(&self.host),
        }
    }

    /// Cooks what is shown once more, on a thread, so that the file is of the graph as it is now.
    fn export(&mut self, path: PathBuf) -> Result<()> {
        let Workspace::Graph(editing) = &self.workspace else { return Ok(()) };
        Format::of_path(&path)?;
        editing.document.spare_files(&path)?;
        let assets = self.host.settings.assets.iter();
        let exporter = assets.fold(Exporter::new(), |it, (id, model)| it.asset(id, model.clone()));
        let (graph, preview) = (editing.document.graph().clone(), editing.preview.clone());
        let engine = self.host.engine.clone();
        self.host.tell(format!("Exporting {}…", path.display()));
        self.exports.push(std::thread::spawn(move || {
            let options = match preview {
                Some(pin) => CookOptions::new().pin(pin.node, pin.name),
                None => CookOptions::new(),
            };
            exporter.save(&engine.cook_with(&graph, &options)?, &path)?;
            Ok(format!("Exported {}", path.display()))
        }));
        Ok(())
    }
}
