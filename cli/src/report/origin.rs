//! What a cell's positions are offsets from. A report says nothing of an origin of zero.

use pcg_engine::Cooked;
use serde_json::{Value, json};

use super::item::components;

fn of(cooked: &Cooked) -> Option<[f64; 3]> {
    Some(cooked.origin()).filter(|&origin| origin != [0.0; 3])
}

/// A whole line, or nothing.
pub fn line(cooked: &Cooked) -> String {
    let line = |origin: [f64; 3]| format!("positions are offsets from {}\n", components(&origin));
    of(cooked).map(line).unwrap_or_default()
}

pub fn added(mut report: Value, cooked: &Cooked) -> Value {
    if let Some(origin) = of(cooked) {
        report["origin"] = json!(origin);
    }
    report
}
