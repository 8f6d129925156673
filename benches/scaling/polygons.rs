//! Nodes that combine, cut and fill outlines.

use super::Case;

pub const CASES: &[Case] = &[];
