//! The tree itself.

use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::Mark;

/// A JSON value. Cloning shares its children.
#[derive(Clone, Debug)]
pub(crate) struct Json {
    pub shape: Shape,
    pub mark: Mark,
    /// How many arrays and objects are nested here, this one included.
    pub depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Null,
    Bool(bool),
    Number(f64),
    Text(SmolStr),
    Array(Arc<[Json]>),
    Object(Arc<[(SmolStr, Json)]>),
}

impl Json {
    pub const NULL: Self = Self::leaf(Shape::Null);

    const fn leaf(shape: Shape) -> Self {
        Self { shape, mark: Mark::NONE, depth: 0 }
    }

    pub fn array(items: impl IntoIterator<Item = impl Into<Json>>) -> Self {
        let items: Arc<[Json]> = items.into_iter().map(Into::into).collect();
        let depth = items.iter().map(|item| item.depth).max().unwrap_or(0) + 1;
        Self { shape: Shape::Array(items), mark: Mark::NONE, depth }
    }

    /// As in JavaScript, keys that are array indices come first, and a repeated key keeps its
    /// first place and its last value.
    pub fn object(members: impl IntoIterator<Item = (impl Into<SmolStr>, Json)>) -> Self {
        let mut members: Vec<(SmolStr, Json)> =
            members.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let repeats = |at: usize| members[..at].iter().any(|(key, _)| *key == members[at].0);
        if members.len() > 16 || (1..members.len()).any(repeats) {
            members = members.into_iter().collect::<IndexMap<_, _>>().into_iter().collect();
        }
        if members.iter().any(|(key, _)| array_index(key).is_some()) {
            members.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
        }
        let depth = members.iter().map(|(_, value)| value.depth).max().unwrap_or(0) + 1;
        Self { shape: Shape::Object(members.into()), mark: Mark::NONE, depth }
    }

    /// An object of the members that have a value.
    pub fn sparse<'a>(members: impl IntoIterator<Item = (&'a str, Option<Json>)>) -> Self {
        Self::object(members.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }

    pub fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    /// A member of an object. Anything else has none.
    pub fn get(&self, key: &str) -> Option<&Json> {
        let Shape::Object(members) = &self.shape else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The first number, at any depth, that passes a test.
    pub fn find_number(&self, test: fn(f64) -> bool) -> Option<f64> {
        crate::ceilings::deeper(|| match &self.shape {
            Shape::Number(x) => test(*x).then_some(*x),
            Shape::Array(items) => items.iter().find_map(|item| item.find_number(test)),
            Shape::Object(members) => members.iter().find_map(|(_, value)| value.find_number(test)),
            _ => None,
        })
    }
}

pub(crate) fn array_index(key: &str) -> Option<u32> {
    let is_canonical = key == "0" || key.starts_with(|first| matches!(first, '1'..='9'));
    is_canonical.then(|| key.parse().ok()).flatten().filter(|&index| index < u32::MAX)
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::leaf(Shape::Bool(value))
    }
}

impl From<f64> for Json {
    fn from(value: f64) -> Self {
        Self::leaf(Shape::Number(value))
    }
}

impl From<&str> for Json {
    fn from(value: &str) -> Self {
        Self::leaf(Shape::Text(value.into()))
    }
}
