//! Opening, saving, and following changes that other programs make.

use std::path::{Path, absolute};

use anyhow::Result;
use pcg_engine::{Graph, Param};

use super::{Document, History, Panel, Positions, images};
use crate::watch::Watch;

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
        let watch = Watch::of([path.clone(), Panel::path(&path)]);
        let graph = Graph::load(&path)?;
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
        Self { path: None, watch: Watch::default(), ..self }
    }

    /// Writes the graph and its positions, each whole or not at all.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let path = absolute(path)?;
        let graph = images::moved(self.graph(), path.parent().unwrap_or(&path))?;
        let text = graph.to_json()?;
        // A file that already says the same keeps its author's formatting.
        let on_disk = path.is_file().then(|| Graph::load(&path)?.to_json());
        if on_disk.and_then(Result::ok).as_ref() != Some(&text) {
            pcg_engine::write_file(&path, text.as_bytes())?;
        }
        self.watch.restart(&path);
        if graph.edits() != self.graph().edits() {
            self.history.replace_graph(graph);
            self.describe();
        }
        self.positions().save(&Positions::path(&path))?;
        self.end_gesture();
        self.saved = Some(self.history.state().revision);
        self.name = name_of(&path);
        self.path = Some(path);
        Ok(())
    }

    /// Looks at the files. If the graph's cannot be read, the document stays as it is.
    pub fn follow_files(&mut self) -> Result<OnDisk> {
        let folder = self.graph().folder().to_owned();
        let images = images::paths(self.graph()).into_iter().map(|path| folder.join(path));
        let own = self.path.iter().flat_map(|path| [path.clone(), Panel::path(path)]);
        let changed = self.watch.changes(own.chain(images));
        let Some(path) = self.path.clone().filter(|path| changed.contains(path)) else {
            if changed.is_empty() {
                return Ok(OnDisk::Same);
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

    /// Takes the graph from its file again, as a step that can be undone.
    pub fn reload(&mut self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut graph = Graph::load(path)?;
        self.loaded = graph.clone();
        for node in self.graph().nodes() {
            for (schema, value) in node.params().filter(|(_, it)| matches!(it, Param::Items(_))) {
                // What was bound to a node that has gone goes with it.
                _ = graph.set(&format!("{}.{}", node.id(), schema.name()), value.clone());
            }
        }
        let mut state = self.history.state().clone();
        state.positions.fit(&graph);
        state.graph = graph;
        self.history.record(state, true, None);
        self.saved = Some(self.history.state().revision);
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
