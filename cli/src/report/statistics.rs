//! What an attribute's values come to.

use pcg_engine::{Attribute, AttributeType};
use serde_json::{Value, json};

use super::sparse;

/// How many of a string attribute's values are shown.
const STRINGS_SHOWN: usize = 8;

pub struct Statistics<'a> {
    pub attribute: Attribute<'a>,
    pub values: Values<'a>,
}

pub enum Values<'a> {
    Numbers { spread: Option<Spread>, non_finite: usize },
    Strings { distinct: usize, first: Vec<&'a str> },
}

/// For each component, over its finite values. A component that has none is NaN.
#[derive(Default)]
pub struct Spread {
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    pub mean: Vec<f64>,
}

impl<'a> Statistics<'a> {
    pub fn of(attribute: Attribute<'a>) -> Self {
        if attribute.ty() == AttributeType::String {
            let mut first = attribute.distinct_texts();
            let distinct = first.len();
            first.truncate(STRINGS_SHOWN);
            return Self { attribute, values: Values::Strings { distinct, first } };
        }
        let (mut spread, mut finite) = (Spread::default(), 0);
        for component in 0..attribute.tuple_size() {
            let (mut min, mut max, mut sum, mut count) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0);
            attribute.numbers(component).filter(|x| x.is_finite()).for_each(|x| {
                (min, max) = (if x < min { x } else { min }, if x > max { x } else { max });
                (sum, count) = (sum + x, count + 1);
            });
            spread.min.push(if count > 0 { min } else { f64::NAN });
            spread.max.push(if count > 0 { max } else { f64::NAN });
            spread.mean.push(sum / count as f64);
            finite += count;
        }
        let non_finite = attribute.len() * attribute.tuple_size() - finite;
        let spread = (finite > 0).then_some(spread);
        Self { attribute, values: Values::Numbers { spread, non_finite } }
    }

    pub fn json(&self) -> Value {
        let it = self.attribute;
        let (name, ty, size) = (it.name(), it.ty().name(), it.tuple_size());
        match &self.values {
            Values::Numbers { spread, non_finite } => sparse(json!({
                "name": name, "type": ty, "tupleSize": size,
                "min": spread.as_ref().map(|spread| &spread.min),
                "max": spread.as_ref().map(|spread| &spread.max),
                "mean": spread.as_ref().map(|spread| &spread.mean),
                "nonFinite": non_finite,
            })),
            Values::Strings { distinct, first } => json!({
                "name": name, "type": ty, "tupleSize": size, "distinct": distinct, "values": first,
            }),
        }
    }
}
