//! Values that a world gives to all of its levels' graphs.

use smol_str::SmolStr;

use crate::field::value_name;
use crate::json::{self, Json};
use crate::param::Bounds;
use crate::{Error, Param, Result};

/// A named value of a world. It sets the graph param of that name in each level's graph, and where
/// a graph declares none, fields read it by name.
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldParam {
    pub(super) name: SmolStr,
    pub(super) value: Param,
    pub(super) bounds: Bounds,
    pub(super) description: Option<SmolStr>,
    pub(super) note: Option<SmolStr>,
}

impl WorldParam {
    /// The value is a plain one: neither a field nor items.
    /// [`Blueprint::with_params`](super::Blueprint::with_params) checks it.
    pub fn new(name: &str, value: impl Into<Param>) -> Self {
        let (name, value) = (name.into(), value.into());
        Self { name, value, bounds: Bounds::default(), description: None, note: None }
    }

    /// Limits each of its numbers to an inclusive range, either end of which may be open.
    pub fn with_bounds(self, min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self { bounds: Bounds { min: min.into(), max: max.into() }, ..self }
    }

    /// Says what it does, for whoever turns it.
    pub fn with_description(self, text: &str) -> Self {
        Self { description: Some(text.into()), ..self }
    }

    /// Adds free text, which changes no result.
    pub fn with_note(self, text: &str) -> Self {
        Self { note: Some(text.into()), ..self }
    }

    /// Its name, without a `$`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds.
    pub fn value(&self) -> &Param {
        &self.value
    }

    /// The least that its numbers may be.
    pub fn min(&self) -> Option<f64> {
        self.bounds.min
    }

    /// The most that its numbers may be.
    pub fn max(&self) -> Option<f64> {
        self.bounds.max
    }

    /// What it does.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// Its author's note.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// Its address in a graph.
    pub(super) fn address(&self) -> String {
        format!("${}", self.name)
    }

    pub(super) fn check(&self) -> Result<()> {
        value_name(&Json::from(self.name()))?;
        if self.name.starts_with('$') {
            return Err(Error::invalid("its name may not start with \"$\""));
        }
        if let Param::Field(_) | Param::Items(_) = self.value {
            return Err(Error::invalid("expected a plain value, not a field or items"));
        }
        let (numbers, ends) = (self.value.numbers(), [self.bounds.min, self.bounds.max]);
        if numbers.is_none() && ends != [None; 2] {
            return Err(Error::invalid("only numbers have a min or a max; remove them"));
        }
        let numbers = numbers.unwrap_or_default();
        let mut all = numbers.iter().chain(ends.iter().flatten());
        all.try_for_each(|&x| Json::from(x).number().map(drop))?;
        self.bounds.not_empty()?.check(numbers)
    }

    /// Replaces its value with one of the same kind.
    pub(super) fn turn(&mut self, value: Param) -> Result<()> {
        let (fits, kind) = match (&self.value, &value) {
            // An empty array is a list of either kind.
            (Param::Texts(_), Param::Numbers(none)) | (Param::Numbers(none), Param::Texts(_))
                if none.is_empty() =>
            {
                (true, "")
            }
            (Param::Number(_), new) => (matches!(new, Param::Number(_)), "a number"),
            (Param::Bool(_), new) => (matches!(new, Param::Bool(_)), "true or false"),
            (Param::Text(_), new) => (matches!(new, Param::Text(_)), "a string"),
            (Param::Texts(_), new) => (matches!(new, Param::Texts(_)), "an array of strings"),
            (_, new) => (matches!(new, Param::Numbers(_)), "an array of numbers"),
        };
        if !fits {
            return Err(value.json().expected(kind));
        }
        self.value = value;
        self.check()
    }

    /// The value that a person means by `text`: JSON or, for a string, the text itself.
    pub(super) fn parse(&self, text: &str) -> Result<Param> {
        match self.value {
            Param::Text(_) if !text.trim_start().starts_with('"') => Ok(text.into()),
            _ => json::read(text, Param::literal),
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.within(format_args!("world param {:?}", self.name)).in_world()
    }
}
