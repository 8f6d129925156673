//! Tree to text, as `JSON.stringify` writes it.

use std::cmp::Ordering;

use pcg_scheduler::FloatMode;

use super::{Json, Shape};
use crate::ceilings::deeper;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// No whitespace.
    Compact,
    /// No whitespace, and the keys of every object sorted.
    Sorted,
    /// One member or element to a line, indented by two spaces.
    Indented,
}

impl Json {
    pub fn print(&self, layout: Layout) -> String {
        let _mode = FloatMode::standard();
        let mut text = String::new();
        self.write(layout, 0, &mut text);
        text
    }

    /// Enough of the value for an error to show.
    pub(super) fn excerpt(&self) -> String {
        match &self.shape {
            Shape::Number(x) => number_text(*x),
            Shape::Object(_) if self.get("fn").is_some() => "a field".to_owned(),
            Shape::Object(_) => "an object".to_owned(),
            Shape::Array(items) if items.len() > 8 || self.depth > 1 => {
                format!("an array of {}", items.len())
            }
            _ => crate::error::shortened(&self.print(Layout::Compact)),
        }
    }

    fn write(&self, layout: Layout, level: usize, text: &mut String) {
        let (brackets, mut entries): (_, Vec<_>) = match &self.shape {
            Shape::Bool(value) => return text.push_str(if *value { "true" } else { "false" }),
            Shape::Number(x) if x.is_finite() => return text.push_str(&number_text(*x)),
            Shape::Null | Shape::Number(_) => return text.push_str("null"),
            Shape::Text(value) => return text.push_str(&quoted(value)),
            Shape::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Shape::Object(members) => {
                (['{', '}'], members.iter().map(|(key, value)| (Some(&**key), value)).collect())
            }
        };
        if layout == Layout::Sorted {
            entries.sort_by(|a, b| utf16_order(a.0.unwrap_or(""), b.0.unwrap_or("")));
        }
        let is_indented = layout == Layout::Indented && !entries.is_empty();
        let new_line = |text: &mut String, level| {
            if is_indented {
                text.push('\n');
                text.push_str(&"  ".repeat(level));
            }
        };
        text.push(brackets[0]);
        for (index, (key, value)) in entries.into_iter().enumerate() {
            if index > 0 {
                text.push(',');
            }
            new_line(text, level + 1);
            if let Some(key) = key {
                text.push_str(&quoted(key));
                text.push_str(if is_indented { ": " } else { ":" });
            }
            deeper(|| value.write(layout, level + 1, text));
        }
        new_line(text, level);
        text.push(brackets[1]);
    }
}

/// A number as JavaScript prints it.
pub(crate) fn number_text(x: f64) -> String {
    ryu_js::Buffer::new().format(x).to_owned()
}

/// A string as a JSON literal.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The order that JavaScript sorts strings in.
pub(crate) fn utf16_order(a: &str, b: &str) -> Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}
