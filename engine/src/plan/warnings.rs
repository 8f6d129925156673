//! The warnings that need no cook.

use crate::{Graph, Warning};

impl Graph {
    /// What is probably not meant, as far as the document alone tells. `pcg validate` shows these.
    pub fn warnings(&self) -> Vec<Warning> {
        self.unused_assets(self.asset_outputs())
    }
}
