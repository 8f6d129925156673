//! Reading a tree as the types that a format expects, with errors that point into the text.

use smol_str::SmolStr;

use super::{Json, Shape};
use crate::{Error, Result};

impl Json {
    /// An error about this value.
    pub fn refuse(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.mark)
    }

    pub fn expected(&self, what: &str) -> Error {
        self.refuse(format!("expected {what}, found {}", self.excerpt()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null)
    }

    pub fn bool(&self) -> Result<bool> {
        let Shape::Bool(value) = self.shape else { return Err(self.expected("true or false")) };
        Ok(value)
    }

    pub fn number(&self) -> Result<f64> {
        match self.shape {
            Shape::Number(x) if x.is_finite() => Ok(x),
            _ => Err(self.expected("a finite number")),
        }
    }

    /// A whole number between two inclusive bounds, which may be infinite.
    pub fn whole(&self, min: f64, max: f64) -> Result<f64> {
        match self.shape {
            Shape::Number(x) if x.fract() == 0.0 && (min..=max).contains(&x) => Ok(x),
            _ if max.is_finite() => {
                Err(self.expected(&format!("a whole number from {min} to {max}")))
            }
            _ if min.is_finite() => Err(self.expected(&format!("a whole number of {min} or more"))),
            _ => Err(self.expected("a whole number")),
        }
    }

    pub fn text(&self) -> Result<&SmolStr> {
        let Shape::Text(text) = &self.shape else { return Err(self.expected("a string")) };
        Ok(text)
    }

    /// A string that is not empty.
    pub fn name(&self) -> Result<&SmolStr> {
        let name = self.text().ok().filter(|name| !name.is_empty());
        name.ok_or_else(|| self.expected("a string that is not empty"))
    }

    /// A string that is not blank.
    pub fn prose(&self) -> Result<&SmolStr> {
        let prose = self.text().ok().filter(|prose| !prose.trim().is_empty());
        prose.ok_or_else(|| self.expected("a string that is not blank"))
    }

    /// The value that goes with one of a list of strings.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(name, _)| name == text).map(|&(_, value)| value);
        let names = choices.iter().map(|(name, _)| name);
        chosen.ok_or_else(|| Error::unknown(what, text, names).at(self.mark))
    }

    pub fn items(&self) -> Result<&[Json]> {
        let Shape::Array(items) = &self.shape else { return Err(self.expected("an array")) };
        Ok(items)
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.items()?.iter().map(Self::number).collect()
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.items()?.iter().map(|item| Ok(item.text()?.to_string())).collect()
    }

    pub fn members(&self) -> Result<&[(SmolStr, Json)]> {
        let Shape::Object(members) = &self.shape else { return Err(self.expected("an object")) };
        Ok(members)
    }

    /// An object that has no keys but these.
    pub fn closed(&self, keys: &[&str]) -> Result<Object<'_>> {
        match self.members()?.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, value)) => Err(Error::unknown("key", key, keys).at(value.mark.key())),
            None => Ok(Object(self)),
        }
    }
}

/// An object whose keys have been checked. Its methods name the key in any error.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a>(pub &'a Json);

impl<'a> Object<'a> {
    pub fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(&'a Json) -> Result<T>,
    ) -> Result<Option<T>> {
        let read = |value: &'a Json| read(value).map_err(|error| error.at(value.mark).within(key));
        self.0.get(key).map(read).transpose()
    }

    pub fn required<T>(self, key: &str, read: impl FnOnce(&'a Json) -> Result<T>) -> Result<T> {
        self.optional(key, read)?.ok_or_else(|| self.0.refuse(format!("missing key {key:?}")))
    }

    /// Reads each item of an array. An absent array is empty.
    pub fn each<T>(self, key: &str, mut read: impl FnMut(&'a Json) -> Result<T>) -> Result<Vec<T>> {
        let items = self.optional(key, Json::items)?.unwrap_or_default();
        let read = |(index, item): (usize, &'a Json)| {
            read(item).map_err(|error| error.at(item.mark).within(format_args!("{key}[{index}]")))
        };
        items.iter().enumerate().map(read).collect()
    }
}
