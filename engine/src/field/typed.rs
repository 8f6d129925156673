//! A field that was given as a string, and so is saved as one.

use std::sync::Arc;

use smol_str::SmolStr;

use super::parse::end_of_operand;
use super::print::literal;
use crate::ceilings::deeper;
use crate::json::{Json, Mark, Shape, Source};

/// A field's text as it was typed. The marks of the field's spec count its bytes.
#[derive(Clone)]
pub(super) struct Typed {
    pub text: SmolStr,
    /// Whether it was an array, with a string for each line.
    pub is_array: bool,
    /// The file that holds it, for the errors that come only when it is evaluated.
    pub source: Option<Arc<Source>>,
}

impl Typed {
    /// Where a part of it is, for a message.
    pub fn place(&self, mark: Mark) -> String {
        self.source.as_ref().and_then(|source| source.place(mark)).unwrap_or_else(|| {
            let before = self.text.get(..mark.offset().unwrap_or(0)).unwrap_or_default();
            format!("character {} of its text", before.chars().count() + 1)
        })
    }

    /// The text, with other inline values for some names.
    pub fn with_values(&self, spec: &Json, values: &[(SmolStr, Vec<f64>)]) -> String {
        let mut changes = Vec::new();
        for (name, value) in values {
            each_inline(spec, name, &mut |start| changes.push((start, value)));
        }
        changes.sort_unstable_by_key(|&(start, _)| start);
        let (mut text, mut copied) = (String::new(), 0);
        for (start, value) in changes {
            text += &self.text[copied..start];
            text += &literal(&inline_json(value));
            copied = end_of_operand(&self.text, start);
        }
        text + &self.text[copied..]
    }
}

/// Whether this is a `param` of that name.
pub(super) fn reads(spec: &Json, name: &str) -> bool {
    let holds =
        |key, text: &str| spec.get(key).is_some_and(|it| it.text().is_ok_and(|it| it == text));
    holds("fn", "param") && holds("name", name)
}

pub(super) fn inline_json(value: &[f64]) -> Json {
    if let [x] = value { (*x).into() } else { Json::array(value.iter().copied()) }
}

/// Visits the offset of each inline value of a name.
fn each_inline(json: &Json, name: &str, visit: &mut impl FnMut(usize)) {
    deeper(|| match &json.shape {
        _ if reads(json, name) => {
            json.get("value").and_then(|it| it.mark.offset()).into_iter().for_each(visit);
        }
        Shape::Array(items) => items.iter().for_each(|item| each_inline(item, name, visit)),
        Shape::Object(members) => members.iter().for_each(|(_, it)| each_inline(it, name, visit)),
        _ => {}
    });
}
