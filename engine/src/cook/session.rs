//! Editing and recooking.

use std::fmt;

use pcg_kernels::tape::TapeCache;

use super::memo::Memo;
use super::{CookOptions, Cooked, Engine};
use crate::gpu::Log;
use crate::{Graph, Result};

/// A graph with every node's last result, so that a cook redoes only what an edit has reached.
///
/// A cook that fails or is cancelled keeps what it finished, and the next carries on from there.
/// Cached and fresh results are the same bytes.
pub struct Session {
    engine: Engine,
    graph: Graph,
    memo: Memo,
    pub(crate) tapes: TapeCache,
}

impl Session {
    pub(super) fn new(engine: Engine, graph: Graph) -> Self {
        Self { engine, graph, memo: Memo::default(), tapes: TapeCache::default() }
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The graph, to edit or to replace with an edited copy.
    pub fn graph_mut(&mut self) -> &mut Graph {
        self.memo.forget_removed(&self.graph);
        &mut self.graph
    }

    /// Ends the session and gives the graph back.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// Cooks every declared output.
    pub fn cook(&mut self) -> Result<Cooked> {
        self.cook_with(&CookOptions::new())
    }

    /// Cooks what `options` asks for. Nodes that it does not need keep their results.
    pub fn cook_with(&mut self, options: &CookOptions) -> Result<Cooked> {
        self.memo.forget_removed(&self.graph);
        self.engine.cook_cached(
            &self.graph,
            options,
            &self.tapes,
            Some(&self.memo),
            &Log::default(),
        )
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("graph", &self.graph).finish_non_exhaustive()
    }
}
