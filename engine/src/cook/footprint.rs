//! What a cell was cooked from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::data::ContentKey;
use crate::named_files::Reads;

/// All that a cell could see when it was cooked. While that stays the same, so do its outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footprint {
    /// Its level's graph, settings and binds, and its own coordinate.
    pub graph: ContentKey,
    /// The items that it was handed, by their address.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, ContentKey>,
    #[serde(flatten)]
    pub reads: Reads,
}

impl Footprint {
    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        const ENTRY_BYTES: usize = 512;
        let entries = self.inputs.len() + self.reads.files.len() + self.reads.images.len();
        let pixels = self.reads.images.iter().map(|it| size_of_val(&it.part.pixels[..]));
        size_of::<Self>() + entries * ENTRY_BYTES + pixels.sum::<usize>()
    }
}
