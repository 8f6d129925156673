//! Path nodes.

use super::{Case, Setup};

pub const CASES: &[Case] = &[("pointsToPath", |n| Setup::scatter(n).then("pointsToPath"))];
