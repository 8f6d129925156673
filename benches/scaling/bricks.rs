//! Nodes that lay bricks, and bars that cross.

use super::Case;

pub const CASES: &[Case] = &[];
