//! Opening, saving, and following changes that other programs make.

use std::path::{Path, absolute};

use anyhow::{Result, ensure};
use pcg_engine::{Graph, Watch};

use super::history::State;
use super::{Document, History, Panel, Positions, bodies, paths};
use crate::importing;

/// What [`Document::follow_files`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDisk {
    Same,
    /// The graph or something that it reads has changed, and the document has followed.
    Followed,
    /// The graph's file has changed, but so has the document, which is left as it is.
    Conflict,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let path = absolute(path)?;
        // Watching starts first, so that a write during the reading is not missed.
        let mut watch = Watch::of([path.clone(), Panel::path(&path)]);
        let graph = importing::graph(&path)?;
        watch.include(graph.files());
        let mut document = Self { watch, ..Self::new(&name_of(&path), graph.clone()) };
        match Positions::load(&Positions::path(&path)) {
            Ok(None) => {}
            Ok(Some(mut positions)) => {
                positions.fit(&graph);
                document.history = History::new(graph, positions);
            }
            Err(error) => document.warnings.push(format!("{error:#}")),
        }
        document.path = Some(path);
        document.read_panel();
        Ok(document)
    }

    /// The same, but tied to no file, as an example is.
    pub fn detached(self) -> Self {
        let example_folder = Some(self.graph().folder().to_owned());
        Self { path: None, example_folder, watch: Watch::default(), ..self }
    }

    /// Writes the graph and its positions, each whole or not at all.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let path = absolute(path)?;
        let graph = self.moved(self.graph(), path.parent().unwrap_or(&path))?;
        paths::spare_inputs(&graph, &path)?;
        let text = graph.to_json()?;
        // A file that already says the same keeps its author's formatting.
        let on_disk = path.is_file().then(|| Graph::load(&path)?.to_json());
        if on_disk.and_then(Result::ok).as_ref() != Some(&text) {
            pcg_engine::write_file(&path, text.as_bytes())?;
        }
        self.watch.restart(&path);
        if graph.edits() != self.graph().edits() {
            if let Ok(loaded) = self.moved(&self.loaded, graph.folder()) {
                self.loaded = loaded;
            }
            let mut bodies = self.history.state().bodies.clone();
            bodies.include(bodies::files(&graph));
            self.history.amend(graph, bodies);
            self.describe();
        }
        self.positions().save(&Positions::path(&path))?;
        self.end_gesture();
        self.saved = Some(self.history.state().revision.whole);
        self.name = name_of(&path);
        self.path = Some(path);
        Ok(())
    }

    /// The same graph, reading the same things from another folder.
    fn moved(&self, graph: &Graph, folder: &Path) -> Result<Graph> {
        let mut graph = graph.clone();
        match self.example_folder.as_deref() == Some(graph.folder()) {
            true => paths::take_along(&mut graph, folder)?,
            false => graph.move_to(folder)?,
        }
        Ok(graph)
    }

    /// Writes the graph in the form that pcg-ts reads.
    pub fn export_portable(&self, path: &Path) -> Result<()> {
        self.spare_files(path)?;
        Ok(pcg_engine::write_file(path, self.graph().to_portable_json()?.as_bytes())?)
    }

    /// Refuses to export over the graph's own file, or one that it reads.
    pub fn spare_files(&self, path: &Path) -> Result<()> {
        ensure!(!self.is_own_file(path), "that is the graph's own file");
        paths::spare_inputs(self.graph(), path)
    }

    pub(super) fn is_own_file(&self, path: &Path) -> bool {
        self.path().is_some_and(|own| paths::is_same_file(own, path))
    }

    /// Looks at the files. If a graph's cannot be read, the document stays as it is.
    pub fn follow_files(&mut self) -> Result<OnDisk> {
        let (mut files, bodies) = (self.graph().files(), bodies::files(self.graph()));
        files.retain(|file| !bodies.contains(file));
        files.extend(self.path.iter().flat_map(|path| [path.clone(), Panel::path(path)]));
        let changed = self.watch.changes(files);
        let Some(path) = self.path.clone().filter(|path| changed.contains(path)) else {
            if changed.is_empty() {
                return Ok(if self.follow_bodies()? { OnDisk::Followed } else { OnDisk::Same });
            }
            self.read_panel();
            return Ok(OnDisk::Followed);
        };
        if !path.exists() {
            self.saved = None;
            anyhow::bail!("{} is gone; save to write it again", path.display());
        }
        if self.has_unsaved_work() {
            self.saved = None;
            return Ok(OnDisk::Conflict);
        }
        self.reload().map(|()| OnDisk::Followed)
    }

    /// Takes the graph from its file again, as a step that can be undone if the file says otherwise.
    pub fn reload(&mut self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut bodies = Watch::of(bodies::files(self.graph()));
        let graph = importing::graph(path)?;
        bodies.include(bodies::files(&graph));
        self.loaded = graph.clone();
        if graph.to_json().is_ok_and(|text| self.graph().to_json() == Ok(text)) {
            self.history.amend(graph, bodies);
        } else {
            let mut state = State { graph, bodies, ..self.history.state().clone() };
            state.positions.fit(&state.graph);
            self.history.record(state, true, None);
        }
        self.saved = Some(self.history.state().revision.whole);
        self.read_panel();
        Ok(())
    }

    fn read_panel(&mut self) {
        match self.path.as_deref().map(|path| Panel::load(&Panel::path(path))) {
            Some(Ok(panel)) => self.panel = panel,
            Some(Err(error)) => self.warnings.push(format!("{error:#}")),
            None => {}
        }
        self.describe();
    }
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
