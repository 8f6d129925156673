//! Nodes that search for neighbours.

use super::{Case, Setup};

pub const CASES: &[Case] =
    &[("selfPrune", |n| Setup::scatter(n).then("selfPrune").param("minDistance", 1.5))];
