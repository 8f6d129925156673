//! A graph being edited: its commands, history and files. Nothing here knows of a window.

mod arrange;
mod bodies;
mod command;
mod history;
mod knobs;
mod panel;
mod paths;
mod positions;
mod storage;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use pcg_engine::{Address, Graph, NodeView, Watch};

pub use arrange::{NODE_WIDTH, PIN_PITCH, TITLE_HEIGHT, node_size};
pub use command::{Command, Pin, Template, Wire};
use history::History;
pub use knobs::{Card, Knob, has_widget};
pub use panel::Panel;
pub use positions::Positions;
pub use storage::OnDisk;

use crate::importing;

pub struct Document {
    history: History,
    /// The graph as it was opened, which the knobs are compared with.
    loaded: Graph,
    name: String,
    path: Option<PathBuf>,
    /// For an example, the folder that it was unpacked in.
    example_folder: Option<PathBuf>,
    /// The revision that the files hold. It is `None` for work that no file has.
    saved: Option<u64>,
    watch: Watch,
    /// The graph's revision, and its bodies' files, when those were last to be read again.
    last_attempt: Option<(u64, Watch)>,
    panel: Option<Panel>,
    addresses: Arc<[Address]>,
    card: Arc<Card>,
    /// What was wrong with the files beside the graph, which do not stop it from opening.
    warnings: Vec<String>,
}

impl Document {
    /// A document with no file, and nothing to lose yet.
    pub fn new(name: &str, graph: Graph) -> Self {
        let history = History::new(graph.clone(), Positions::arranged(&graph));
        let mut document = Self {
            saved: Some(history.state().revision.whole),
            history,
            loaded: graph,
            name: name.to_owned(),
            path: None,
            example_folder: None,
            watch: Watch::default(),
            last_attempt: None,
            panel: None,
            addresses: Arc::default(),
            card: Arc::default(),
            warnings: Vec::new(),
        };
        document.describe();
        document
    }

    pub fn empty() -> Self {
        Self::new("untitled", importing::importer().graph(Graph::new(1)))
    }

    /// A document of pasted JSON, which counts as unsaved work.
    pub fn pasted(text: &str) -> Result<Self> {
        Ok(Self {
            saved: None,
            ..Self::new("pasted", importing::importer().graph(Graph::from_json(text)?))
        })
    }

    pub fn graph(&self) -> &Graph {
        &self.history.state().graph
    }

    pub fn positions(&self) -> &Positions {
        &self.history.state().positions
    }

    /// It changes whenever the graph does, but not when a node is only moved or given a note.
    pub fn graph_revision(&self) -> u64 {
        self.history.state().revision.graph
    }

    pub fn addresses(&self) -> Arc<[Address]> {
        Arc::clone(&self.addresses)
    }

    pub fn card(&self) -> Arc<Card> {
        Arc::clone(&self.card)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.saved != Some(self.history.state().revision.whole)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Carries a command out as one step of undo. One that is refused changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<()> {
        let mut state = self.history.state().clone();
        command.apply(&mut state.graph, &mut state.positions, &self.loaded)?;
        let is_edited = state.graph.edits() != self.graph().edits();
        let [before, after] = [self.graph(), &state.graph].map(|it| it.nodes().map(NodeView::note));
        let is_noted = before.ne(after);
        if is_edited || is_noted {
            // The engine holds some values that a file cannot, and those would strand the work.
            state.graph.to_json()?;
        }
        if let Command::Add { .. } = command {
            let files = bodies::files(&state.graph);
            let is_cycle = files.iter().any(|file| self.is_own_file(file));
            ensure!(!is_cycle, "a graph cannot run its own file, or one that runs it");
            state.bodies.include(files);
        }
        if is_edited || is_noted || state.positions != *self.positions() {
            self.history.record(state, is_edited, command.gesture());
        }
        if is_edited {
            self.describe();
        }
        Ok(())
    }

    /// Until this is called, a drag or some typing keeps adding to one step of undo.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        self.history.undo();
        self.describe();
    }

    pub fn redo(&mut self) {
        self.history.redo();
        self.describe();
    }

    fn describe(&mut self) {
        let folder = self.history.state().graph.folder();
        if self.loaded.folder() != folder {
            // Otherwise its paths would count as turned knobs, and a reset would break them.
            _ = self.loaded.move_to(folder);
        }
        self.addresses = self.graph().addresses().into();
        let changes = knobs::changes(&self.loaded, self.graph());
        self.card = Arc::new(Card::new(&self.addresses, self.panel.as_ref(), changes));
    }
}
