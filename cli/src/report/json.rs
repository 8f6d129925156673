//! JSON as JavaScript prints it.

use std::time::Duration;

use serde_json::Value;

use super::number_text;

/// A whole JSON report: indented by two spaces, and ending with a newline.
pub fn pretty(value: &Value) -> String {
    let mut text = String::new();
    write(value, Some(0), &mut text);
    text + "\n"
}

/// JSON with no white space.
pub fn compact(value: &Value) -> String {
    let mut text = String::new();
    write(value, None, &mut text);
    text
}

/// Text as a JSON string.
pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// An object without its `null` members, for keys that are left out when they do not apply.
pub fn sparse(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| !value.is_null());
    }
    object
}

/// A time, for a key that ends in `Ms`.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn write(value: &Value, level: Option<usize>, text: &mut String) {
    let (brackets, entries): (_, Vec<_>) = match value {
        Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Value::Object(members) => {
            (['{', '}'], members.iter().map(|(key, value)| (Some(key.as_str()), value)).collect())
        }
        Value::Number(number) if number.is_f64() => {
            return text.extend(number.as_f64().map(number_text));
        }
        _ => return text.push_str(&value.to_string()),
    };
    let level = level.filter(|_| !entries.is_empty());
    let new_line = |level: Option<usize>| level.map(|level| format!("\n{}", "  ".repeat(level)));
    let inner = level.map(|level| level + 1);
    text.push(brackets[0]);
    for (place, (key, value)) in entries.into_iter().enumerate() {
        text.extend((place > 0).then_some(','));
        text.extend(new_line(inner));
        if let Some(key) = key {
            text.push_str(&quoted(key));
            text.push_str(if level.is_some() { ": " } else { ":" });
        }
        write(value, inner, text);
    }
    text.extend(new_line(level));
    text.push(brackets[1]);
}
