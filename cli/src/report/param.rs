//! Params and their schemas.

use pcg_engine::{Param, ParamSchema};
use serde_json::{Value, json};

use super::{number_text, sparse};

pub fn value(param: &Param) -> Value {
    match param {
        Param::Number(x) => json!(x),
        Param::Numbers(numbers) => json!(numbers),
        // Only a field can be nested too deeply to read back. It is then given as its text.
        _ => serde_json::from_str(&param.to_json()).unwrap_or_else(|_| param.to_json().into()),
    }
}

pub fn schema(schema: &ParamSchema) -> Value {
    sparse(json!({
        "type": schema.param_type().name(),
        "default": value(schema.default()),
        "description": schema.description(),
        "note": schema.note(),
        "enum": Some(schema.choices()).filter(|choices| !choices.is_empty()),
        "acceptsField": schema.accepts_field().then_some(true),
        "min": schema.min(),
        "max": schema.max(),
        "acceptsInfinite": schema.accepts_infinite().then_some(true),
    }))
}

/// `a..b`, `>= a`, `<= b` or nothing, with a note if infinity is accepted.
pub fn range(schema: &ParamSchema) -> String {
    let bounds = match (schema.min().map(number_text), schema.max().map(number_text)) {
        (Some(min), Some(max)) => format!("{min}..{max}"),
        (Some(min), None) => format!(">= {min}"),
        (None, Some(max)) => format!("<= {max}"),
        (None, None) => String::new(),
    };
    let note = if schema.accepts_infinite() { " (±Infinity ok)" } else { "" };
    (bounds + note).trim_start().to_owned()
}
