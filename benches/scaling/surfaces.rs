//! Surface, network and line-of-sight nodes.

use super::{Case, Setup};

pub const CASES: &[Case] = &[("connectPoints", |n| {
    Setup::scatter(n).then("connectPoints").field("radius", "constant(1)")
})];
