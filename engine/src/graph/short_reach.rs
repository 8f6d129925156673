//! What a level's graph knows of the reaches that are too short for it.

use std::sync::Arc;

use crate::Warning;

/// One node that needs more of an input than a cell gets. It changes no result, so no key has it.
#[derive(Clone, Debug)]
pub(crate) struct ShortReach {
    /// The paths of the nodes that bring the input in.
    pub entries: Vec<Arc<str>>,
    /// The path of the node at fault.
    pub node: String,
    pub warning: Warning,
}
