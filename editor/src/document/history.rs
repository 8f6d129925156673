//! Undo and redo, as whole states. States share their nodes, so each is small.

use std::collections::VecDeque;

use pcg_engine::{Graph, Watch};

use super::{Positions, bodies};

const MOST_STEPS: usize = 1000;

/// Tells states apart. A number is never given out twice, so undoing to a saved state is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// Of what is cooked.
    pub graph: u64,
    /// Of what is saved.
    pub whole: u64,
}

#[derive(Clone)]
pub struct State {
    pub graph: Graph,
    pub positions: Positions,
    /// The graph files that its wrappers run, as they were when they were read.
    pub bodies: Watch,
    pub revision: Revision,
}

pub struct History {
    past: VecDeque<State>,
    present: State,
    future: Vec<State>,
    last_number: u64,
    gesture: Option<String>,
}

impl History {
    pub fn new(graph: Graph, positions: Positions) -> Self {
        let bodies = Watch::of(bodies::files(&graph));
        let present = State { graph, positions, bodies, revision: Revision::default() };
        Self { past: VecDeque::new(), present, future: Vec::new(), last_number: 0, gesture: None }
    }

    pub fn state(&self) -> &State {
        &self.present
    }

    /// Moves to a changed copy of the present state. It takes that one's place if it continues the
    /// same gesture.
    pub fn record(&mut self, mut state: State, needs_cook: bool, gesture: Option<String>) {
        self.last_number += 1;
        state.revision.whole = self.last_number;
        if needs_cook {
            state.revision.graph = self.last_number;
        }
        let left = std::mem::replace(&mut self.present, state);
        if gesture.is_none() || gesture != self.gesture {
            self.past.push_back(left);
        }
        if self.past.len() > MOST_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.gesture = gesture;
    }

    /// Changes the graph in a way that is neither a step of undo nor work to save.
    pub fn amend(&mut self, graph: Graph, bodies: Watch) {
        self.last_number += 1;
        self.present.revision.graph = self.last_number;
        (self.present.graph, self.present.bodies) = (graph, bodies);
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.present, earlier));
        }
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        if let Some(later) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.present, later));
        }
    }
}
