//! A payload with a name.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::graph::Payload;

/// A small graph that a wrapper node can name instead of writing it out.
#[derive(Clone, Debug)]
pub struct Primitive {
    name: SmolStr,
    hash: SmolStr,
    pub(crate) payload: Arc<Payload>,
}

impl Primitive {
    /// The name that a `ref` gives.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content hash, with which a `ref` can pin this version.
    pub fn hash(&self) -> &str {
        &self.hash
    }
}
