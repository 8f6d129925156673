//! Undo and redo, as the bytes of the edited files. States share those that they have in common.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use super::files::Bytes;

const MOST_STEPS: usize = 1000;

#[derive(Clone)]
pub struct State {
    /// The graph's or the world's own file.
    pub root: PathBuf,
    pub edited: BTreeMap<PathBuf, Bytes>,
}

/// The states before and after the present one.
#[derive(Default)]
pub struct History {
    past: VecDeque<State>,
    future: Vec<State>,
    gesture: Option<String>,
}

impl History {
    /// Keeps a state that an edit has left, unless that edit continues a gesture.
    pub fn record(&mut self, left: State, gesture: Option<String>) {
        if gesture.is_none() || gesture != self.gesture {
            self.past.push_back(left);
        }
        if self.past.len() > MOST_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.gesture = gesture;
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn earlier(&self) -> Option<&State> {
        self.past.back()
    }

    pub fn later(&self) -> Option<&State> {
        self.future.last()
    }

    /// The document has gone to the [`earlier`](Self::earlier) state, from this one.
    pub fn undone(&mut self, left: State) {
        self.end_gesture();
        self.past.pop_back();
        self.future.push(left);
    }

    pub fn redone(&mut self, left: State) {
        self.end_gesture();
        self.future.pop();
        self.past.push_back(left);
    }
}
