//! The graph files that are wrappers' bodies. The engine reads each once, as it loads a graph.

use std::path::PathBuf;

use anyhow::{Context, Result};
use pcg_engine::{Graph, NodeView};

use super::Document;
use crate::importing;

/// Those among [`Graph::files`] that are graphs.
pub(super) fn files(graph: &Graph) -> Vec<PathBuf> {
    let (mut files, mut waiting) = (Vec::new(), vec![graph]);
    while let Some(next) = waiting.pop() {
        files.extend(next.nodes().filter_map(NodeView::file).map(|it| graph.folder().join(it)));
        waiting.extend(next.nodes().filter_map(NodeView::body));
    }
    files
}

impl Document {
    /// Reads the bodies again if they are out of date, as they also are after an undo to before they
    /// changed, and says whether it did. A save holds only their names, so this is no edit.
    pub(super) fn follow_bodies(&mut self) -> Result<bool> {
        let state = self.history.state();
        let mut bodies = state.bodies.now();
        // After a failure, either an edit or another change on disk may have mended things.
        let attempt = Some((state.revision.graph, bodies.clone()));
        if bodies == state.bodies || attempt == self.last_attempt {
            return Ok(false);
        }
        self.last_attempt = attempt;
        let outcome = match self.path.is_some() && !self.has_unsaved_work() {
            true => self.reload(),
            false => importing::reread(self.graph()).map(|graph| {
                bodies.include(files(&graph));
                self.history.amend(graph, bodies);
                // A param that follows its file's default has not been turned.
                if let Ok(loaded) = importing::reread(&self.loaded) {
                    self.loaded = loaded;
                }
                self.describe();
            }),
        };
        outcome.context("a node's graph file has changed, but its last version stays in use")?;
        Ok(true)
    }
}
