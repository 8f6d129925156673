//! What menus, shortcuts and dialogs ask the program to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use eframe::egui::{self, ViewportCommand};
use pcg_engine::Backend;
use pcg_engine::io::{Exporter, Format};

use super::App;
use super::bake_form::BakeForm;
use super::dialogs::Dialog;
use super::editing::Editing;
use super::path_box::{PathBox, Purpose};
use crate::cooking::probe;
use crate::document::paths::name_of;
use crate::document::{Command, Content, Document, Template, WorldEdit, Wrapping};
use crate::ui::Choice;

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
    Bake,
    Map,
    Models,
    Help,
}

#[derive(Clone)]
pub enum Next {
    Empty,
    EmptyWorld,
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
        let document = &mut self.editing.document;
        match action {
            Action::Leave(next) if document.has_unsaved_work() => {
                self.dialog = Some(Dialog::Unsaved(next))
            }
            Action::Leave(next) => self.go(context, next)?,
            Action::Ask(purpose) => {
                if let (Purpose::Portable, Content::Graph(graph)) = (&purpose, document.content()) {
                    // A refusal comes before the trouble of choosing a name.
                    graph.to_portable_json()?;
                }
                self.dialog =
                    Some(Dialog::Path(PathBox::new(purpose, document.path(), &document.name())));
            }
            Action::Save { then } => match document.path().map(Path::to_owned) {
                // What has only just changed on disk must be seen before it is overwritten.
                Some(_) if self.editing.finds_new_conflict(&mut self.host) => {}
                Some(path) => self.use_path(context, Purpose::Save { then }, &path)?,
                None => self.try_to(context, Action::Ask(Purpose::Save { then }))?,
            },
            Action::Import => self.dialog = Some(Dialog::Import(String::new(), None)),
            Action::CopyJson => {
                if let Content::Graph(graph) = document.content() {
                    context.copy_text(graph.to_json()?);
                    self.host.tell("Copied the graph's JSON.".to_owned());
                }
            }
            Action::Undo => document.undo()?,
            Action::Redo => document.redo()?,
            Action::Reload => document.load_conflicts()?,
            Action::Backend(backend) => {
                self.host.switch_backend(backend);
                self.editing.restart(&self.host);
            }
            Action::Bake => {
                ensure!(
                    document.content().is_world(),
                    "only a world is baked; File > Export writes a graph"
                );
                ensure!(self.bake.is_none(), "a bake is under way; the status line can cancel it");
                let form = self.bake_form.clone().unwrap_or_else(|| BakeForm::new(&self.editing));
                self.dialog = Some(Dialog::Bake(form));
            }
            Action::Map => self.dialog = Some(Dialog::Map(document.map()?, None)),
            Action::Models => self.dialog = Some(Dialog::Models),
            Action::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }

    /// Leaves without asking. If the next thing cannot be opened, the present one stays.
    pub(super) fn go(&mut self, context: &egui::Context, next: Next) -> Result<()> {
        let document = match &next {
            Next::Empty => Document::empty()?,
            Next::EmptyWorld => Document::empty_world()?,
            Next::File(path) => Document::open(path)?,
            Next::Example(path) => self.examples.open(path)?,
            Next::Pasted(text) => Document::pasted(text)?,
            Next::Quit => {
                self.is_closing = true;
                context.send_viewport_cmd(ViewportCommand::Close);
                return Ok(());
            }
        };
        let before = self.editing.digest();
        (self.host.notice, self.bake_form) = (None, None);
        self.host.viewport.iter_mut().for_each(|viewport| viewport.clear());
        self.editing = Editing::new(document, &self.host);
        if let Next::Pasted(_) = next {
            self.editing.compare_with(before);
        }
        Ok(())
    }

    pub(super) fn use_path(
        &mut self,
        context: &egui::Context,
        purpose: Purpose,
        path: &Path,
    ) -> Result<()> {
        let file = path.to_owned();
        match purpose {
            Purpose::Open => {
                Document::open(path)?;
                self.try_to(context, Action::Leave(Next::File(file)))?;
            }
            Purpose::Model(id) => {
                let model = crate::importing::importer().model(path)?;
                model.warnings().iter().for_each(|it| self.host.warn(format!("Warning: {it}")));
                Arc::make_mut(&mut self.host.settings.assets).insert(id, model);
                self.editing.restart(&self.host);
                self.dialog = Some(Dialog::Models);
            }
            Purpose::Save { then } => self.save(context, path, then)?,
            Purpose::Edit(choice) => {
                let command = match choice {
                    Choice::Node(at, join) => {
                        Command::Add { template: Template::File(file), at, join }
                    }
                    Choice::Param { address, .. } => Command::SetPath { address, file },
                    Choice::Body(nodes) => Command::Collapse { nodes, into: Wrapping::File(file) },
                    Choice::Level(is_unbounded) => {
                        let name =
                            path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                        Command::World(WorldEdit::AddLevel {
                            name,
                            is_unbounded,
                            graph: Some(file),
                        })
                    }
                };
                self.editing.apply(&command, &mut self.host)?;
            }
            Purpose::Portable => {
                self.editing.document.export_portable(path)?;
                self.host.tell(format!("Exported {}", path.display()));
            }
            Purpose::Export(_) => self.export(file)?,
        }
        Ok(())
    }

    /// It does not go on to the next thing while there is something to be told.
    fn save(&mut self, context: &egui::Context, path: &Path, then: Option<Next>) -> Result<()> {
        let document = &mut self.editing.document;
        let written = Vec::from_iter(document.save(path)?.iter().map(|it| name_of(it)));
        let unfinished = document.unfinished().into_iter();
        let unfinished = Vec::from_iter(
            unfinished.map(|(address, file)| format!("{address} in {}", name_of(&file))),
        );
        if !unfinished.is_empty() {
            self.host.warn(format!(
                "Saved, but with unfinished text: {}. The graph has the last value that was valid, and the text is kept beside it.",
                unfinished.join(", ")
            ));
            return Ok(());
        }
        self.host.tell(match written.is_empty() {
            true => "There is nothing to save.".to_owned(),
            false => format!("Saved {}.", written.join(", ")),
        });
        then.into_iter().for_each(|next| self.act(context, Action::Leave(next)));
        Ok(())
    }

    pub(super) fn exporter(&self) -> Exporter {
        let assets = self.host.settings.assets.iter();
        assets.fold(Exporter::new(), |it, (id, model)| it.asset(id, model.clone()))
    }

    /// Cooks what is shown once more, on a thread, so that the file is of the graph as it is now.
    fn export(&mut self, path: PathBuf) -> Result<()> {
        let document = &self.editing.document;
        let Content::Graph(graph) = document.content() else { bail!("File > Bake writes a world") };
        Format::of_path(&path)?;
        document.spare_files(&path)?;
        let graph = match self.editing.previewed() {
            Some(pin) => probe(graph, &document.place().trail, &pin)?,
            None => graph.clone(),
        };
        let (engine, exporter) = (self.host.engine.clone(), self.exporter());
        self.host.tell(format!("Exporting {}…", path.display()));
        self.exports.push(std::thread::spawn(move || {
            exporter.save(&engine.cook(&graph)?, &path)?;
            Ok(format!("Exported {}", path.display()))
        }));
        Ok(())
    }
}
