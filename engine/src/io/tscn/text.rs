//! Godot's text syntax: sections, properties, arrays and strings.

use std::fmt::{self, Display, Formatter, Write as _};
use std::io::Write;

use indexmap::IndexSet;

use crate::file::cannot_write;
use crate::io::SharedFiles;
use crate::{Error, Result};

/// A scene or a resource. What is referred to must come first, so each kind of section is kept apart.
pub(super) struct Document<'a> {
    pub files: &'a mut SharedFiles,
    /// The type and path of each.
    externals: IndexSet<(&'static str, String)>,
    internals: String,
    internal_count: usize,
    /// The nodes, or the main resource.
    pub body: String,
}

impl<'a> Document<'a> {
    pub fn new(files: &'a mut SharedFiles) -> Self {
        let (internals, body) = Default::default();
        Self { files, externals: IndexSet::new(), internals, internal_count: 0, body }
    }

    /// What refers to the resource in another file.
    pub fn external(&mut self, class: &'static str, path: &str) -> String {
        format!("ExtResource(\"{}\")", self.externals.insert_full((class, path.to_owned())).0 + 1)
    }

    /// Adds a resource with these lines of properties, and returns what refers to it.
    pub fn internal(&mut self, class: &str, properties: &str) -> String {
        self.internal_count += 1;
        let id = format!("{class}_{}", self.internal_count);
        _ = write!(self.internals, "\n[sub_resource type=\"{class}\" id=\"{id}\"]\n{properties}");
        format!("SubResource(\"{id}\")")
    }

    /// The name and the parent's path must be identifiers.
    pub fn node(&mut self, name: &str, class: &str, parent: &str) {
        _ = writeln!(self.body, "\n[node name=\"{name}\" type=\"{class}\" parent=\"{parent}\"]");
    }

    /// Gives the last node a property.
    pub fn property(&mut self, name: &str, value: impl Display) {
        _ = writeln!(self.body, "{name} = {value}");
    }

    pub fn write(self, opening: &str, out: &mut dyn Write) -> Result<()> {
        let mut externals = String::new();
        for ((class, path), id) in self.externals.iter().zip(1..) {
            let path = Quoted(path);
            _ = writeln!(externals, "\n[ext_resource type=\"{class}\" path={path} id=\"{id}\"]");
        }
        let pieces = [opening, &externals, &self.internals, &self.body];
        pieces.iter().try_for_each(|piece| out.write_all(piece.as_bytes())).map_err(cannot_write)
    }
}

/// `Class(a, b, c)`.
pub(super) fn constructed(class: &str, values: impl IntoIterator<Item: fmt::Debug>) -> String {
    let mut text = format!("{class}(");
    for (place, value) in values.into_iter().enumerate() {
        _ = write!(text, "{}{value:?}", if place > 0 { ", " } else { "" });
    }
    text + ")"
}

/// The same for floats, which must be finite.
pub(super) fn floats(what: &str, class: &str, values: &[f32]) -> Result<String> {
    check_finite(what, values).map(|()| constructed(class, values))
}

pub(super) fn check_finite(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().all(|value| value.is_finite()) {
        true => Ok(()),
        false => Err(Error::invalid(format!("{what:?} holds a NaN or an infinity"))),
    }
}

pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        for letter in self.0.chars() {
            match letter {
                '"' | '\\' => write!(f, "\\{letter}")?,
                _ if letter.is_ascii_control() => write!(f, "\\u{:04x}", letter as u8)?,
                _ => f.write_char(letter)?,
            }
        }
        f.write_char('"')
    }
}
