//! `spaceEvenly`, on the clouds that `selfPrune` is measured on.

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("spaceEvenly", |n| spaced(n).param("minDistance", 1.5)),
    ("spaceEvenly, own radii", |n| spaced(n).field("minDistance", "0.5 + randomField() * 1.5")),
    ("spaceEvenly, all in reach", |n| spaced(n).param("minDistance", 1e4)),
];

fn spaced(count: usize) -> Setup {
    Setup::scatter(count).then("spaceEvenly")
}
