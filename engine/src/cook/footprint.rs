//! What a cell was cooked from.

use serde::{Deserialize, Serialize};

/// All that a cell could see when it was cooked. While that stays the same, so do its outputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footprint {}
