//! Ids, and edits by id.

use super::{Case, Setup};

pub const CASES: &[Case] = &[
    ("assignId", identified),
    ("applyEdits, a tenth moved", |n| {
        let some =
            identified(n).then("filterByExpression").field("predicate", "randomField() < 0.1");
        let moves = some.then("jitterPoints").then("setAttribute").param("name", "op");
        let moves = moves.param("type", "string").param("stringValue", "move");
        identified(n).then("applyEdits").input("edits", moves)
    }),
];

fn identified(count: usize) -> Setup {
    Setup::scatter(count).then("assignId")
}
