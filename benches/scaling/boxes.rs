//! Nodes that cut, place and test boxes.

use super::Case;

pub const CASES: &[Case] = &[];
