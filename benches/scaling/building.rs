//! Nodes that repeat points, cut and bridge paths, and smooth meshes.

use super::Case;

pub const CASES: &[Case] = &[];
