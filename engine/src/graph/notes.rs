//! Free text beside a node or a graph param. It is saved, and changes no result, key or hash.

use std::sync::Arc;

use super::Graph;
use crate::Result;

enum Noted {
    Node(usize),
    Param(usize),
}

impl Graph {
    /// The note on a node, given its id, or on a graph param, given `$name`.
    pub fn note(&self, on: &str) -> Result<Option<&str>> {
        Ok(match self.noted(on)? {
            Noted::Node(node) => self.nodes[node].note.as_deref(),
            Noted::Param(param) => self.params[param].note.as_deref(),
        })
    }

    /// Replaces or removes a [note](Self::note). It does not count as an edit.
    pub fn set_note(&mut self, on: &str, note: Option<&str>) -> Result<()> {
        let held = match self.noted(on)? {
            Noted::Node(node) => &mut Arc::make_mut(&mut self.nodes[node]).note,
            Noted::Param(param) => &mut Arc::make_mut(&mut self.params)[param].note,
        };
        *held = note.map(Into::into);
        Ok(())
    }

    fn noted(&self, on: &str) -> Result<Noted> {
        match on.strip_prefix('$').filter(|_| !self.index.nodes.contains_key(on)) {
            Some(name) => self.param_index(name).map(Noted::Param),
            None => self.node_index(on).map(Noted::Node),
        }
    }
}
