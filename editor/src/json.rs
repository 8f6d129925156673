//! JSON as people write it: each node, wire or level on a line of its own where it fits.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, Value};

const LINE_WIDTH: usize = 140;

fn text(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).ok().context("it is not UTF-8; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}'))
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(serde_json::from_str(text(bytes)?)?)
}

/// For what the engine has read or written, and so has held to its own limit on depth.
pub fn parse_checked(bytes: &[u8]) -> Result<Value> {
    let mut parser = Deserializer::from_str(text(bytes)?);
    parser.disable_recursion_limit();
    Ok(Value::deserialize(&mut parser)?)
}

pub fn of(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// A whole number is written without a point.
pub fn number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number { whole.into() } else { number.into() }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn items_mut(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

pub fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Sets or removes what some keys lead to. An object on the way is made if it is needed, and goes if
/// it is left empty.
pub fn put(object: &mut Value, keys: &[impl AsRef<str>], value: Option<Value>) {
    let Some((key, inner)) = keys.split_first() else { return };
    let key = key.as_ref();
    if !object.is_object() {
        *object = Value::Object(Default::default());
    }
    let value = if inner.is_empty() {
        value
    } else {
        let mut member = object.get_mut(key).map(Value::take).unwrap_or_default();
        put(&mut member, inner, value);
        Some(member).filter(|it| members(it).next().is_some())
    };
    match (value, object.as_object_mut()) {
        (Some(value), Some(object)) => _ = object.insert(key.to_owned(), value),
        (None, Some(object)) => _ = object.shift_remove(key),
        (_, None) => {}
    }
}

/// What an object or a list holds, with the keys of an object's.
fn entries(value: &Value) -> impl Iterator<Item = (Option<&String>, &Value)> {
    let members = members(value).map(|(key, it)| (Some(key), it));
    members.chain(items(value).iter().map(|it| (None, it)))
}

pub fn print(document: &Value) -> String {
    let mut text = String::new();
    write(document, 0, &mut text);
    text + "\n"
}

fn write(value: &Value, depth: usize, text: &mut String) {
    let is_table = depth == 1 && items(value).len() > 1 && value[0].is_object();
    let room = LINE_WIDTH.saturating_sub(text.len() - text.rfind('\n').unwrap_or(0));
    let is_open = value.is_object() || items(value).iter().any(|it| !it.is_number());
    let start = text.len();
    if depth > 0 && !is_table || !is_open {
        if in_line(value, if is_open { start + room } else { usize::MAX }, text) {
            return;
        }
        text.truncate(start);
    }
    text.push(if value.is_object() { '{' } else { '[' });
    for (place, (key, entry)) in entries(value).enumerate() {
        *text += &format!("{}\n{}", if place > 0 { "," } else { "" }, "  ".repeat(depth + 1));
        text.extend(key.map(|key| format!("{}: ", of(key))));
        write(entry, depth + 1, text);
    }
    *text += &format!("\n{}{}", "  ".repeat(depth), if value.is_object() { '}' } else { ']' });
}

/// It gives up, and says so, once the text is longer than `most`.
fn in_line(value: &Value, most: usize, text: &mut String) -> bool {
    let [open, close] = match value {
        Value::Object(members) if !members.is_empty() => ["{ ", " }"],
        Value::Array(_) => ["[", "]"],
        plain => {
            *text += &plain.to_string();
            return text.len() <= most;
        }
    };
    *text += open;
    let fits = entries(value).enumerate().all(|(place, (key, entry))| {
        *text += if place > 0 { ", " } else { "" };
        text.extend(key.map(|key| format!("{}: ", of(key))));
        text.len() <= most && in_line(entry, most, text)
    });
    *text += close;
    fits
}
