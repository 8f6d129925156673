//! Grammars.

use super::Case;

pub const CASES: &[Case] = &[];
