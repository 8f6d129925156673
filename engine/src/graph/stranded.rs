//! Numbers in bodies that look like frozen copies of a graph param, which cannot reach them.

use std::f64::consts::{PI, SQRT_2};

use rustc_hash::FxHashMap;

use super::Graph;
use crate::Param;
use crate::ceilings::deeper;
use crate::json::{Json, Shape, number_text};

/// A value in a wrapper's body that matches a graph param too exactly for chance, and so probably
/// should follow it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stranded {
    /// The graph param's name.
    pub name: String,
    /// The wrapper's id, or `outer > inner` for a nested one.
    pub wrapper: String,
    /// The `node.param` in the body that holds the value.
    pub slot: String,
    /// The number or tuple found.
    pub value: Param,
}

/// The graph params that each value would betray, by its bits.
type ParamsByValue<'a> = FxHashMap<Vec<u64>, Vec<&'a str>>;

impl Graph {
    /// Each place where a body holds a long number that equals a graph param, or its diagonal (× √2).
    pub fn stranded(&self) -> Vec<Stranded> {
        let (mut by_value, mut found) = (ParamsByValue::default(), Vec::new());
        for (name, value) in self.params.keys().zip(self.param_values.iter()) {
            let diagonal = if let Param::Number(x) = value { Some([x * SQRT_2]) } else { None };
            for copy in value.numbers().into_iter().chain(diagonal.as_ref().map(|it| &it[..])) {
                if copy.iter().any(|&x| is_telling(x)) {
                    by_value.entry(bits(copy)).or_default().push(name);
                }
            }
        }
        if !by_value.is_empty() {
            self.search_bodies("", &by_value, &mut found);
        }
        found
    }

    fn search_bodies(&self, outer: &str, by_value: &ParamsByValue, found: &mut Vec<Stranded>) {
        for node in &self.nodes {
            let Some(body) = node.payload().map(|payload| &payload.body) else { continue };
            let wrapper = format!("{outer}{}", node.id);
            for (slot, held) in body.slots() {
                each_literal(&held.json(), &mut |value| {
                    let names = value.numbers().and_then(|numbers| by_value.get(&bits(numbers)));
                    found.extend(names.into_iter().flatten().map(|&name| Stranded {
                        name: name.to_owned(),
                        wrapper: wrapper.clone(),
                        slot: body.address_of(slot),
                        value: value.clone(),
                    }));
                });
            }
            deeper(|| body.search_bodies(&format!("{wrapper} > "), by_value, found));
        }
    }
}

/// Visits every tuple, and every number whether in a tuple or not.
fn each_literal(json: &Json, visit: &mut impl FnMut(Param)) {
    deeper(|| match &json.shape {
        Shape::Number(x) => visit(Param::Number(*x)),
        Shape::Array(items) => {
            if items.len() > 1
                && let Ok(tuple) = json.numbers()
            {
                visit(Param::Numbers(tuple));
            }
            items.iter().for_each(|item| each_literal(item, visit));
        }
        Shape::Object(members) => {
            members.iter().for_each(|(_, member)| each_literal(member, visit))
        }
        _ => {}
    });
}

fn bits(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|x| x.to_bits()).collect()
}

/// Whether a number has at least ten digits and is no constant that two authors would both write.
fn is_telling(x: f64) -> bool {
    const FACTORS: [f64; 7] = [0.25, 1.0 / 3.0, 0.5, 1.0, 2.0, 3.0, 4.0];
    let text = number_text(x);
    let mantissa = text.split('e').next().unwrap_or_default().trim_start_matches(['-', '0', '.']);
    let multiples =
        [SQRT_2, 3.0_f64.sqrt(), PI].map(|base| FACTORS.map(|by| [base * by, base / by]));
    let is_common = multiples.as_flattened().as_flattened().contains(&x.abs())
        || [180.0 / PI, PI / 180.0].contains(&x.abs());
    mantissa.bytes().filter(u8::is_ascii_digit).count() >= 10 && !is_common
}
