//! Checking a value against a schema, whether it comes from a document or from the API.

use super::{Param, ParamSchema, ParamType};
use crate::field::{Binding, is_text, parse_typed};
use crate::json::{Json, Object, Shape, number_text};
use crate::{Error, Field, Result};

/// An inclusive range, either end of which may be open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    /// An object's `min` and `max`.
    pub fn read(object: Object) -> Result<Self> {
        let (min, max) =
            (object.optional("min", Json::number)?, object.optional("max", Json::number)?);
        Self { min, max }.not_empty()
    }

    pub fn not_empty(self) -> Result<Self> {
        match (self.min, self.max) {
            (Some(min), Some(max)) if min > max => {
                let [min, max] = [min, max].map(number_text);
                Err(Error::invalid(format!("the range is empty: min {min} is above max {max}")))
            }
            _ => Ok(self),
        }
    }

    pub fn check(self, numbers: &[f64]) -> Result<()> {
        for &x in numbers {
            let below = self.min.filter(|&min| x < min).map(|min| ("below the minimum", min));
            let above = self.max.filter(|&max| x > max).map(|max| ("above the maximum", max));
            if let Some((side, bound)) = below.or(above) {
                let [x, bound] = [x, bound].map(number_text);
                return Err(Error::invalid(format!("{x} is {side} of {bound}")));
            }
        }
        Ok(())
    }
}

impl ParamSchema {
    /// The schema of a named value that no node declares: its type follows from its shape.
    pub(crate) fn shaped_like(name: &str, value: Param, bounds: Bounds) -> Result<Self> {
        let ty = match &value {
            Param::Number(_) => ParamType::F32,
            Param::Numbers(numbers) if numbers.len() == 3 => ParamType::Vec3,
            Param::Numbers(numbers) if numbers.len() == 4 => ParamType::Vec4,
            _ => return Err(value.json().expected("a number, or an array of 3 or 4 numbers")),
        };
        bounds.check(value.numbers().unwrap_or_default())?;
        Ok(Self { name: name.to_owned(), min: bounds.min, max: bounds.max, ..Self::of(ty, value) })
    }

    /// [`shaped_like`](Self::shaped_like), for a default that is a field's text.
    pub(crate) fn of_field(name: &str, json: &Json, bounds: Bounds) -> Result<Self> {
        let any = Self { accepts_field: true, ..Self::of(ParamType::F32, Param::Number(0.0)) };
        let default = any.read(json)?;
        let width = match default.field() {
            Some(field) if field.references().is_empty() => Binding::of(&default).width(),
            Some(_) => return Err(Error::invalid("a default cannot read a named value")),
            None => return Self::shaped_like(name, default, bounds),
        };
        let ty = match width {
            Some(1) => ParamType::F32,
            Some(3) => ParamType::Vec3,
            Some(4) => ParamType::Vec4,
            _ => return Err(json.expected("a field that is known to have width 1, 3 or 4")),
        };
        Ok(Self {
            name: name.to_owned(),
            min: bounds.min,
            max: bounds.max,
            ..Self::of(ty, default)
        })
    }

    /// Its default, or a plain value that it accepts in place of a field, for pcg-ts to read.
    pub(crate) fn plain_default(&self) -> Param {
        let x = 0_f64.clamp(self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX));
        match (&self.default, self.ty.width()) {
            (Param::Field(_), Some(width @ 2..)) => Param::Numbers(vec![x; width]),
            (Param::Field(_), _) => Param::Number(x),
            (plain, _) => plain.clone(),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.min, max: self.max }
    }

    /// Reads a node's param as a document may give it.
    pub(crate) fn read(&self, json: &Json) -> Result<Param> {
        match self.takes_as_field(json) {
            true => parse_typed(json, |tree| self.read_spelled(tree)),
            false => self.read_spelled(json),
        }
    }

    /// The value that some JSON gives, still to be [admitted](Self::admit).
    pub(crate) fn decode(&self, json: &Json) -> Result<Param> {
        match self.takes_as_field(json) {
            true => parse_typed(json, |tree| self.decode_spelled(tree)),
            false => self.decode_spelled(json),
        }
    }

    /// No param takes both fields and strings, so a string can be a field's text.
    fn takes_as_field(&self, json: &Json) -> bool {
        self.accepts_field && is_text(json)
    }

    fn read_spelled(&self, json: &Json) -> Result<Param> {
        match (self.ty, &json.shape) {
            (ParamType::F32, Shape::Array(_))
            | (ParamType::Vec3 | ParamType::Vec4, Shape::Number(_))
            | (ParamType::NumberList, Shape::Number(_)) => Err(self.mismatch(json)),
            _ => self.admit(self.decode_spelled(json)?).map_err(|error| error.at(json.mark)),
        }
    }

    /// [`decode`](Self::decode), but a string is only a string.
    pub(crate) fn decode_spelled(&self, json: &Json) -> Result<Param> {
        match json.shape {
            Shape::Object(_) if self.accepts_field => Field::from_spec(json).map(Param::Field),
            Shape::Object(_) => Err(self.no_fields().at(json.mark)),
            _ => Param::literal(json).map_err(|_| self.mismatch(json)),
        }
    }

    /// Checks a value by the API's rules, and gives it the form that nodes read.
    pub(crate) fn admit(&self, value: Param) -> Result<Param> {
        use ParamType as Type;
        let width = self.ty.width();
        let value = match (self.ty, value) {
            (_, Param::Field(field)) if self.accepts_field => return Ok(Param::Field(field)),
            (_, Param::Field(_)) => return Err(self.no_fields()),
            (Type::Vec3 | Type::Vec4 | Type::NumberList, Param::Number(x))
                if self.accepts_field =>
            {
                Param::Numbers(vec![x; width.unwrap_or(1)])
            }
            (Type::StringList, Param::Numbers(none)) if none.is_empty() => Param::Texts(vec![]),
            (Type::Items, Param::Numbers(none)) if none.is_empty() => Param::Items(vec![]),
            (_, value) => value,
        };
        let fits = match (self.ty, &value) {
            (Type::F32, Param::Number(_))
            | (Type::Bool, Param::Bool(_))
            | (Type::String, Param::Text(_))
            | (Type::StringList, Param::Texts(_))
            | (Type::NumberList, Param::Numbers(_))
            | (Type::Items, Param::Items(_)) => true,
            (Type::F32, Param::Numbers(tuple)) => self.accepts_field && !tuple.is_empty(),
            (Type::I32, Param::Number(x)) => x.fract() == 0.0,
            (Type::U32, Param::Number(x)) => x.fract() == 0.0 && *x >= 0.0,
            (Type::Vec3 | Type::Vec4, Param::Numbers(vector)) => Some(vector.len()) == width,
            (Type::Enum, Param::Text(text)) if self.choices.contains(text) => true,
            (Type::Enum, Param::Text(text)) => {
                self.refuse_former_choice(text)?;
                return Err(Error::unknown("value", text, &self.choices));
            }
            _ => false,
        };
        match (fits, &value) {
            (true, _) => {}
            (false, Param::Items(_)) => {
                return Err(Error::invalid(format!(
                    "expected {}, found items",
                    self.expectation()
                )));
            }
            (false, _) => return Err(self.mismatch(&value.json())),
        }
        let numbers = value.numbers().unwrap_or_default();
        let is_refused = |x: &&f64| x.is_nan() || x.is_infinite() && !self.accepts_infinite;
        if let Some(&x) = numbers.iter().find(is_refused) {
            return Err(Json::from(x).expected("a finite number"));
        }
        if width.is_some() {
            self.bounds().check(numbers)?;
        }
        Ok(value)
    }

    fn mismatch(&self, found: &Json) -> Error {
        if let (ParamType::NumberList, Shape::Array(entries)) = (self.ty, &found.shape)
            && let Some(nested) = entries.iter().find(|it| matches!(it.shape, Shape::Array(_)))
        {
            return nested.expected("a number, as this is one flat list");
        }
        let or_field = if self.accepts_field { " or a field" } else { "" };
        let error = found.expected(&(self.expectation() + or_field));
        let is_field = |entry: &Json| matches!(entry.shape, Shape::Object(_));
        let hint = match (&found.shape, self.accepts_field) {
            (Shape::Array(entries), true) if entries.iter().any(is_field) => {
                "an array holds only numbers; for fields, use vec(a, b, c)"
            }
            (Shape::Array(_), true) if self.ty == ParamType::F32 => {
                "for a tuple, write \"vec(a, b, c)\""
            }
            (Shape::Text(_), false) if self.ty.width().is_some() => {
                r#"it takes no field; to make it follow a graph param, list it in "targets""#
            }
            _ => return error,
        };
        error.because(hint)
    }

    fn no_fields(&self) -> Error {
        Error::invalid(format!("expected {}; this param takes no field", self.expectation()))
    }

    fn expectation(&self) -> String {
        match self.ty {
            ParamType::F32 => "a number",
            ParamType::I32 => "a whole number",
            ParamType::U32 => "a whole number of 0 or more",
            ParamType::Bool => "true or false",
            ParamType::String => "a string",
            ParamType::Enum => return format!("one of {}", pcg_kernels::choices(&self.choices)),
            ParamType::Vec3 => "an array of 3 numbers",
            ParamType::Vec4 => "an array of 4 numbers",
            ParamType::StringList => "an array of strings",
            ParamType::NumberList => "an array of numbers",
            ParamType::Items => "items from the host, which in JSON are []",
        }
        .to_owned()
    }
}

impl Param {
    /// A plain value, typed by its own shape. An empty array is a list of numbers.
    pub(crate) fn literal(json: &Json) -> Result<Self> {
        match &json.shape {
            Shape::Bool(value) => Ok(Self::Bool(*value)),
            Shape::Number(x) => Ok(Self::Number(*x)),
            Shape::Text(text) => Ok(Self::Text(text.to_string())),
            Shape::Array(items) => match items.first().map(|first| &first.shape) {
                Some(Shape::Text(_)) => json.texts().map(Self::Texts),
                _ => json.numbers().map(Self::Numbers),
            },
            Shape::Null | Shape::Object(_) => Err(json.expected("a plain value")),
        }
    }
}
